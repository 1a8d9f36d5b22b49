//! Which folders are projects, in every ecosystem.

use hostcheck_project::{Ecosystem, discover};

use crate::support::{Files, commands, testing_with};

const NODE: &str = r#"{"name":"a","scripts":{"test":"mocha"}}"#;
const CRATE: &str = "[package]\nname = \"a\"\n";
const PYTEST: &str = "def test_a():\n    assert True\n";

#[test]
fn a_member_or_a_dependency_is_no_sample_whatever_its_name() {
    for name in ["templates", "examples", "demo", "fixtures"] {
        let folder = format!("libs/{name}");
        let with = |files: &[(&str, &str)]| {
            let roots = [
                folder.clone(),
                "samples/unlisted".to_owned(),
                format!("{folder}/testdata/a"),
            ];
            let paths = roots.iter().flat_map(|root| {
                files
                    .iter()
                    .map(move |(name, text)| (format!("{root}/{name}"), text))
            });
            paths.fold(Files::default(), |all, (path, text)| all.with(&path, text))
        };
        let node = with(&[("package.json", NODE)]);
        let python = with(&[("pyproject.toml", ""), ("test_a.py", PYTEST)]);
        let cargo = with(&[("Cargo.toml", CRATE), ("tests/a.rs", "")]);
        let go = with(&[("go.mod", "module a"), ("a_test.go", "")]);
        let cases = [
            (
                node.with("package.json", r#"{"workspaces":["libs/*"]}"#),
                format!("{folder}: npm test"),
            ),
            (
                node.with(
                    "pnpm-workspace.yaml",
                    "all: &all\n- libs/*\npackages: *all\n",
                ),
                format!("{folder}: pnpm test"),
            ),
            (
                node.with(
                    "app/package.json",
                    format!(r#"{{"dependencies":{{"a":"file:../{folder}"}}}}"#),
                ),
                format!("{folder}: npm test"),
            ),
            (
                python.with(
                    "pyproject.toml",
                    "[tool.uv.workspace]\nmembers = [\"libs/*\"]",
                ),
                format!("{folder}: python3 -m pytest"),
            ),
            (
                python.with(
                    "pyproject.toml",
                    format!("[tool.poetry.dependencies]\na = {{ path = \"{folder}\" }}"),
                ),
                format!("{folder}: python3 -m pytest"),
            ),
            (
                cargo.with("Cargo.toml", "[workspace]\nmembers = [\"libs/*\"]"),
                ": cargo test --workspace --no-fail-fast".to_owned(),
            ),
            (
                cargo.with(
                    "app/Cargo.toml",
                    format!("{CRATE}[dependencies]\nb.path = \"../{folder}\""),
                ),
                format!("{folder}: cargo test --no-fail-fast"),
            ),
            (
                go.with("go.work", format!("use (\n ./{folder}\n)")),
                format!("{folder}: go test ./..."),
            ),
            (
                go.with("go.mod", format!("module b\nreplace a => ./{folder}")),
                format!("{folder}: go test ./..."),
            ),
        ];
        for (files, expected) in cases {
            assert_eq!(commands(&files), [expected]);
        }
    }
}

#[test]
fn the_only_project_is_no_sample() {
    let demo = Files::new(&[("README.md", ""), ("demo/package.json", NODE)]);
    assert_eq!(commands(&demo), ["demo: npm test"]);
    assert_eq!(
        commands(&demo.with("app/package.json", NODE)),
        ["app: npm test"]
    );
    assert_eq!(
        commands(&demo.with("test_a.py", PYTEST)),
        [": python3 -m pytest"]
    );
    assert_eq!(
        commands(&Files::new(&[("example/test_a.py", PYTEST)])),
        [": python3 -m pytest"]
    );
    assert_eq!(
        commands(&Files::new(&[("vendor/a/package.json", NODE)])),
        [""; 0]
    );
}

#[test]
fn a_python_subpackage_named_like_a_sample_is_part_of_its_project() {
    let data = Files::new(&[
        ("pyproject.toml", ""),
        ("shop/__init__.py", ""),
        ("shop/templates/test_a.py", PYTEST),
    ]);
    assert_eq!(commands(&data), [""; 0]);
    assert_eq!(
        commands(&data.with("shop/templates/__init__.py", "")),
        [": python3 -m pytest"]
    );
}

#[test]
fn source_is_read_by_its_syntax_and_not_by_its_words() {
    let case = "import unittest\nNOTE = '''\nimport pytest\ndef test_a(): pass\n'''\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
    let python = Files::new(&[
        ("setup.py", "# pytest is not used\nsetup()"),
        ("test_a.py", case),
    ]);
    assert_eq!(commands(&python), [": python3 -m unittest discover"]);
    assert_eq!(
        commands(&python.with("setup.py", "setup(tests_require=['pytest-cov>=5'])")),
        [": python3 -m pytest"]
    );
    let typed = Files::new(&[
        (
            "setup.py",
            "setup(package_dir={\n  'x': 'y',\n  '': 'code',\n})",
        ),
        ("mypy.ini", ""),
        ("code/a.py", ""),
    ]);
    assert_eq!(commands(&typed), [": mypy code"]);

    let rust = |source: &str| {
        commands(&Files::new(&[
            ("a/Cargo.toml", CRATE),
            ("a/src/lib.rs", source),
        ]))
    };
    assert_eq!(rust("fn latest() {} // #[test]"), [""; 0]);
    for source in [
        "#[tokio::test]\nasync fn a() {}",
        "/// ```\n/// a();\n/// ```\npub fn a() {}",
        "#![doc = include_str!(\"../README.md\")]",
    ] {
        assert_eq!(rust(source), ["a: cargo test --no-fail-fast"], "{source}");
    }
}

fn build_files(paths: &[&str]) -> Vec<String> {
    let files = paths
        .iter()
        .fold(Files::default(), |files, path| files.with(path, ""));
    let projects = discover(&files.listed(), &[]).unwrap().into_iter();
    let custom = projects.filter(|it| {
        it.ecosystem == Ecosystem::Custom && it.test.is_none() && it.checks.is_empty()
    });
    custom.filter_map(|it| it.build_file).collect()
}

#[test]
fn a_build_system_that_we_do_not_run_is_a_project_without_commands() {
    let names = "pom.xml build.gradle.kts build.sbt Shop.csproj Gemfile shop.gemspec composer.json mix.exs Package.swift CMakeLists.txt meson.build MODULE.bazel pubspec.yaml build.zig shop.cabal stack.yaml deno.json";
    for path in names.split(' ').map(|name| format!("api/{name}")) {
        assert_eq!(build_files(&["package.json", &path]), [path.as_str()]);
    }
    let nested = [
        "Gemfile",
        "api/pom.xml",
        "api/core/pom.xml",
        "api/tool/build.gradle",
        "examples/a/mix.exs",
        "test/app/composer.json",
    ];
    assert_eq!(build_files(&nested), ["Gemfile", "api/pom.xml"]);
}

#[test]
fn where_a_known_ecosystem_shares_the_folder_it_takes_the_callers_command() {
    let files = Files::new(&[("Gemfile", ""), ("package.json", NODE)]).listed();
    let projects = discover(&files, &[testing_with("make test")]).unwrap();
    let found: Vec<_> = projects
        .iter()
        .map(|it| (it.ecosystem, it.test.as_deref()))
        .collect();
    assert_eq!(
        found,
        [
            (Ecosystem::Node, Some("make test")),
            (Ecosystem::Custom, None)
        ]
    );
}

#[test]
fn a_report_is_expected_where_discovery_found_a_known_runners_tests() {
    let expects = |files: &[(&str, &str)]| {
        let projects = discover(&Files::new(files).listed(), &[testing_with("./check")]).unwrap();
        projects[0].expects_a_report()
    };
    assert!(expects(&[("go.mod", ""), ("a_test.go", "")]));
    assert!(expects(&[("web/package.json", NODE)]));
    assert!(!expects(&[("go.mod", ""), ("a.go", "")]));
    assert!(!expects(&[("Cargo.toml", CRATE), ("src/lib.rs", "")]));
    assert!(!expects(&[(
        "package.json",
        r#"{"scripts":{"test":"node smoke.js"}}"#
    )]));
}

#[test]
fn a_go_module_for_benchmarks_has_a_test_command_only_if_it_has_tests() {
    let is_tested = |folder: &str, more: &str| {
        let text = format!("package a\nfunc BenchmarkAdd(b *testing.B) {{}}\n{more}");
        let files = Files::new(&[("go.mod", "module a")])
            .with(&format!("{folder}/go.mod"), "module b")
            .with(&format!("{folder}/a_test.go"), text);
        discover(&files.listed(), &[]).unwrap()[1].test.is_some()
    };
    assert!(!is_tested("benchmarks", ""));
    assert!(is_tested("benchmarks", "func ExampleAdd() {}"));
    assert!(is_tested("hash", ""));
}
