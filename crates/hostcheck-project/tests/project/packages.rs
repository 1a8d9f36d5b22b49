//! The package that a file belongs to, and the paths that a unit may write in.

use hostcheck_project::packages::{FileKind, Writable, kind_of, package_of};

use crate::support::Files;

#[track_caller]
fn assert_packages(files: &Files, expected: &[(&str, &str)]) {
    for (path, wanted) in expected {
        let found = package_of(&files.with(path, "").listed(), path).unwrap();
        let found = found.map_or("none".to_owned(), |id| {
            format!("{} {}", id.ecosystem.name(), id.root)
        });
        assert_eq!(found.trim_end(), *wanted, "{path}");
    }
}

#[test]
fn code_belongs_to_the_nearest_package_that_builds_its_language() {
    let files = Files::new(&[
        ("package.json", r#"{"workspaces":["packages/*"]}"#),
        ("packages/templates/package.json", r#"{"name":"t"}"#),
        ("lib/esm/package.json", r#"{"type":"module"}"#),
        ("examples/shop/package.json", r#"{"name":"shop"}"#),
        ("api/pom.xml", ""),
        ("api/core/pom.xml", ""),
        ("ml/pyproject.toml", ""),
        ("engine/CMakeLists.txt", ""),
        (
            "tool/Cargo.toml",
            "[dependencies]\nzip = { path = \"vendor/zip\" }",
        ),
        ("tool/vendor/zip/Cargo.toml", ""),
    ]);
    assert_packages(
        &files,
        &[
            ("packages/templates/a.ts", "node packages/templates"),
            ("lib/esm/a.js", "node"),
            ("api/site.js", "node"),
            ("api/core/src/A.java", "custom api"),
            ("api/core/pom.xml", "custom api"),
            ("api/core/app.properties", "custom api"),
            ("ml/cart/a.py", "python ml"),
            ("ml/cart/_fast.c", "python ml"),
            ("engine/a.cpp", "custom engine"),
            ("tool/vendor/zip/src/lib.rs", "cargo tool"),
            ("examples/shop/a.js", "none"),
            ("scripts/release.py", "none"),
            ("scripts/release.sh", "none"),
            ("Stray.java", "none"),
        ],
    );
}

#[test]
fn a_python_tree_without_a_manifest_belongs_to_the_root() {
    assert_packages(
        &Files::new(&[("tests/test_a.py", "")]),
        &[("cart.py", "python"), ("examples/a.py", "none")],
    );
    assert_packages(
        &Files::new(&[("cart/__init__.py", "")]),
        &[("cart/a.py", "python"), ("tool.py", "none")],
    );
}

#[test]
fn a_files_kind_goes_by_its_name() {
    for (kind, paths) in [
        (
            FileKind::Compiled,
            "A.java a.kt a.cs a.c a.CPP a.swift a.rs a.go a.pyx",
        ),
        (
            FileKind::Script,
            "a.js a.tsx a.py manage.py a.rb a.sh a.php",
        ),
        (
            FileKind::BuildFile,
            "api/pom.xml build.gradle.kts setup.py A.csproj go.mod deps.cmake",
        ),
        (FileKind::Other, "README.md data.json a.xml LICENSE c"),
    ] {
        paths
            .split(' ')
            .for_each(|path| assert_eq!(kind_of(path), kind, "{path}"));
    }
}

#[test]
fn writable_paths_are_a_packages_source_and_tests_in_either_tree() {
    let base = Files::new(&[
        ("package.json", r#"{"workspaces":["packages/*"]}"#),
        (
            "packages/flat/package.json",
            r#"{"description":"no \"workspaces\"","keywords":["workspaces"]}"#,
        ),
        ("packages/deep/package.json", "{}"),
        ("packages/deep/src/a.js", ""),
        ("crates/Cargo.toml", "workspace.members = []"),
    ]);
    let trees = [
        base.listed(),
        base.without("packages/flat/package.json").listed(),
    ];
    let mut writable = Writable::new([trees[0].tree(), trees[1].tree()], &["tools"]);
    for path in [
        "packages/flat/util/a.js",
        "packages/deep/src/a.js",
        "packages/deep/test/a.js",
        "tools/lib/a.rb",
    ] {
        assert!(writable.covers(path).unwrap(), "{path}");
    }
    for path in [
        "docs/a.md",
        "packages/deep/docs/a.md",
        "packages/flat/vendor/a.js",
        "crates/notes/a.md",
    ] {
        assert!(!writable.covers(path).unwrap(), "{path}");
    }
}
