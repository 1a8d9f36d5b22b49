//! A file that cannot be read is an error, and never an absent file.

use std::io;

use hostcheck_project::commands::expected_runners;
use hostcheck_project::packages::{Writable, package_of};
use hostcheck_project::{KnownRoles, Purpose, Roles, discover};
use hostcheck_tree::{Files, MemoryTree, PathKind, SourceTree};

use crate::support::testing_with;

const FILES: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"scripts":{"test":"make && just && sh t.sh && turbo test && tox && nox"}}"#,
    ),
    ("pnpm-workspace.yaml", "packages: [web]"),
    ("web/package.json", "{}"),
    ("examples/a/package.json", "{}"),
    ("Makefile", "include rules.mk"),
    ("rules.mk", ""),
    ("justfile", ""),
    ("t.sh", ""),
    ("turbo.json", ""),
    ("tox.ini", ""),
    ("noxfile.py", ""),
    ("setup.py", ""),
    ("mypy.ini", ""),
    ("requirements.txt", ""),
    ("test_a.py", ""),
    ("a/Cargo.toml", ""),
    ("a/src/lib.rs", ""),
    ("go.mod", ""),
    ("go.work", ""),
];

struct Damaged(MemoryTree, &'static str);

impl SourceTree for Damaged {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        self.0.kind(path)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match path == self.1 {
            true => Err(io::Error::other("the object is missing")),
            false => self.0.read(path),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.0.list(path)
    }
}

fn damaged(files: &[(&str, &str)], path: &'static str) -> Files {
    let paths = files.iter().map(|(path, _)| (*path).to_owned()).collect();
    Files::new(Damaged(files.iter().copied().collect(), path), paths)
}

#[test]
fn discovery_names_the_file_that_it_could_not_read() {
    for (path, _) in FILES
        .iter()
        .filter(|(path, _)| !path.starts_with("examples/"))
    {
        let error = discover(&damaged(FILES, path), &[]).expect_err(path);
        assert_eq!(error.path(), *path);
    }
}

#[test]
fn so_do_the_questions_about_commands_and_packages() {
    let projects = discover(&damaged(FILES, ""), &[testing_with("make")]).unwrap();
    assert!(expected_runners(&damaged(FILES, "rules.mk"), &projects[0]).is_err());
    assert!(package_of(&damaged(FILES, "pnpm-workspace.yaml"), "examples/a/a.js").is_err());
    let files = damaged(&[("package.json", "{}")], "package.json");
    assert!(
        Writable::new([files.tree(); 2], &[])
            .covers("docs/a.md")
            .is_err()
    );
}

#[test]
fn a_role_is_not_decided_without_a_file_that_could_change_it() {
    let files = [
        ("package.json", r#"{"scripts":{"test":"jest"}}"#),
        ("jest.config.js", ""),
        ("helpers.js", ""),
        ("src/cart.js", ""),
        ("test/a.test.js", "require('../helpers');"),
    ];
    let projects = discover(&damaged(&files, ""), &[]).unwrap();
    for (path, _) in files {
        let (tree, known) = (damaged(&files, path), KnownRoles::default());
        let roles = Roles::new(&projects, &tree, &tree, &known);
        let decision = roles.and_then(|roles| roles.of(Purpose::Tests, "helpers.js"));
        assert_eq!(decision.expect_err(path).path(), path);
    }
}
