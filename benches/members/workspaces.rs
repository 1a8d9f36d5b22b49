//! Generated workspaces. As a rule one member is tested, so that the rest cost only their presence.

use hostcheck_testkit::{BASE, TestRepo, UNIT};
use serde_json::json;

type File = (String, String);

/// Which members the unit changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// The source and the tests of the first.
    One,
    /// That, and the source and the manifest of each other one. No run covers those, so the
    /// verdict is inconclusive.
    All,
}

fn file(path: impl Into<String>, text: impl ToString) -> File {
    (path.into(), text.to_string())
}

/// `member` gives a member's files at the base (0) or with the unit's edit (1).
fn workspace(
    root: Vec<File>,
    members: usize,
    edit: Edit,
    member: impl Fn(usize, u32) -> Vec<File>,
) -> TestRepo {
    let repo = TestRepo::new();
    let files = (0..members).flat_map(|number| member(number, 0));
    repo.import(BASE, None, "Generate", root.into_iter().chain(files));
    let edited = match edit {
        Edit::One => 1,
        Edit::All => members,
    };
    let files = (0..edited).flat_map(|number| member(number, 1));
    repo.import(UNIT, Some(BASE), "Edit", files);
    repo
}

/// The first `tested` members have a test script. The root's runs only the very first.
fn node(members: usize, tested: usize, edit: Edit) -> TestRepo {
    let manifest = json!({
        "name": "root",
        "private": true,
        "workspaces": ["packages/*"],
        "scripts": {"test": "npm test --workspace p0"},
    });
    let root = vec![
        file("package.json", manifest),
        file(".gitignore", "node_modules\n"),
    ];
    workspace(root, members, edit, |number, revision| {
        let mut manifest = json!({"name": format!("p{number}"), "main": "src/index.js"});
        let mut tests = "const test = require('node:test');\nconst assert = require('node:assert');
const { next } = require('../src/index.js');\ntest('next', () => assert.equal(next(1), 2));\n"
            .to_owned();
        if number < tested {
            manifest["scripts"] = json!({"test": "node --test"});
        }
        if number == 0 {
            tests += &"test('zero', () => assert.equal(next(0), 1));\n".repeat(revision as usize);
        } else {
            manifest["version"] = json!(format!("1.0.{revision}"));
            manifest["dependencies"] = json!({format!("p{}", number / 2): "*"});
        }
        let sum = ["n + 1", "1 + n"][revision as usize];
        let folder = format!("packages/p{number}");
        vec![
            file(format!("{folder}/package.json"), manifest),
            file(
                format!("{folder}/src/index.js"),
                format!("exports.next = (n) => {sum};\n"),
            ),
            file(format!("{folder}/test/next.test.js"), tests),
        ]
    })
}

/// Installed as npm does it: one `node_modules` links to every member.
pub fn hoisted(members: usize, edit: Edit) -> TestRepo {
    hoist(node(members, 1, edit), members)
}

/// The same, but each member is a project of its own, whose tests are run.
pub fn projects(members: usize, edit: Edit) -> TestRepo {
    hoist(node(members, members, edit), members)
}

fn hoist(repo: TestRepo, members: usize) -> TestRepo {
    for number in 0..members {
        repo.symlink(
            format!("node_modules/p{number}"),
            format!("../packages/p{number}"),
        );
    }
    repo
}

/// Installed as pnpm does it: each member's `node_modules` links to what it depends on.
pub fn isolated(members: usize, edit: Edit) -> TestRepo {
    let repo = node(members, 1, edit);
    for number in 1..members {
        let name = format!("p{}", number / 2);
        repo.symlink(
            format!("packages/p{number}/node_modules/{name}"),
            format!("../../{name}"),
        );
    }
    repo
}

pub fn cargo(members: usize, edit: Edit) -> TestRepo {
    let manifest = "[workspace]\nresolver = \"2\"\nmembers = [\"crates/*\"]\ndefault-members = [\"crates/p0\"]\n";
    workspace(
        vec![file("Cargo.toml", manifest)],
        members,
        edit,
        |number, revision| {
            let mut manifest = format!("[package]\nname = \"p{number}\"\nedition = \"2021\"\n");
            let test = |name, n| {
                format!(
                    "#[test]\nfn {name}() {{\n    assert_eq!(p{number}::next({n}), {});\n}}\n",
                    n + 1
                )
            };
            let mut tests = test("next", 1);
            if number == 0 {
                tests += &test("zero", 0).repeat(revision as usize);
            } else {
                let (table, other) = (["dependencies", "dev-dependencies"][number % 2], number / 2);
                manifest += &format!(
                    "version = \"1.0.{revision}\"\n[{table}]\np{other} = {{ path = \"../p{other}\" }}\n"
                );
            }
            let sum = ["n + 1", "1 + n"][revision as usize];
            let folder = format!("crates/p{number}");
            vec![
                file(format!("{folder}/Cargo.toml"), manifest),
                file(
                    format!("{folder}/src/lib.rs"),
                    format!("pub fn next(n: u32) -> u32 {{\n    {sum}\n}}\n"),
                ),
                file(format!("{folder}/tests/next.rs"), tests),
            ]
        },
    )
}
