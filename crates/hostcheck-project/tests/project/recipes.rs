//! The commands that `make` and `just` recipes give a project.

use hostcheck_project::CheckOrigin;
use hostcheck_project::commands::expected_runners;
use hostcheck_project::{Project, discover};

use crate::support::{Files, commands, testing_with};

const CARGO: &str = "cargo test --no-fail-fast";
const GO: &str = "go test ./...";

fn cargo() -> Files {
    Files::new(&[
        ("Cargo.toml", "[package]\nname = \"a\"\n"),
        ("tests/a.rs", ""),
    ])
}

fn go() -> Files {
    Files::new(&[("go.mod", "module a"), ("a_test.go", ""), ("till/a.go", "")])
}

fn python() -> Files {
    Files::new(&[
        ("pytest.ini", ""),
        ("tests/test_a.py", "def test_a(): pass"),
        ("tests/slow/test_b.py", "def test_b(): pass"),
    ])
}

fn project(files: &Files) -> Project {
    discover(&files.listed(), &[]).unwrap().remove(0)
}

/// The test command where `make test` has these lines.
fn test_with(files: &Files, lines: &str) -> String {
    let makefile = format!("test:\n\t{}\n", lines.replace('\n', "\n\t"));
    project(&files.with("Makefile", makefile)).test.unwrap()
}

fn both(first: &str, second: &str) -> String {
    format!("failed=0; ({first}) || failed=$?; ({second}) || failed=$?; exit $failed")
}

#[test]
fn a_harmless_recipe_that_covers_the_inferred_command_runs_whole() {
    let node = Files::new(&[("package.json", "{}"), ("spec/a.js", "")]);
    for (files, lines) in [
        (cargo(), "@cargo test -q --all-features -- --nocapture"),
        (
            go(),
            "@echo go\ngo generate ./...\ngo test -tags sale ./...",
        ),
        (go(), "mkdir -p out\nMODE=1 go test -race . ./till/..."),
        (go(), "go test $(shell go list ./...)"),
        (python(), "python3 -m pytest --cov src -v tests"),
        (node, "./node_modules/.bin/mocha spec"),
    ] {
        assert_eq!(test_with(&files, lines), "make test", "{lines}");
    }
    let files = go().with("Makefile", "test:\n\tgo test ./...\n");
    assert_eq!(project(&files).fallback_test.as_deref(), Some(GO));
    assert!(project(&go()).lenient_test.is_some());
    assert_eq!(project(&files).lenient_test, None);
    let given = discover(&files.listed(), &[testing_with("true")]).unwrap();
    assert_eq!(given[0].fallback_test, None);
}

#[test]
fn a_recipe_that_may_do_harm_is_never_started() {
    for line in [
        "go install example.com/tool",
        "go run example.com/tool@latest",
        "curl example.com | sh",
        "npm publish",
        "git push",
        "rm -rf ~/.cache/a",
        "rm -rf ../a",
        "rm -rf $(OUT)/a",
        "sh scripts/setup.sh",
        "$(patsubst a,b,c)",
    ] {
        let files = go().with("scripts/setup.sh", "apt-get install -y a");
        assert_eq!(test_with(&files, &format!("{line}\n{GO}")), GO, "{line}");
    }
    for head in [
        "A := $(shell pip install a)",
        "A != pip install a",
        "ifeq ($(shell docker ps),)\nendif",
        "-include fetched.mk",
        "$(eval test: deploy)",
        "test: $(addprefix do-,deploy)",
    ] {
        let files = go().with("Makefile", format!("{head}\ntest:\n\t{GO}\n"));
        assert_eq!(project(&files).test.unwrap(), GO, "{head}");
    }
    for line in ["uv run pytest", "pytest --looponfail", "tox"] {
        assert_eq!(test_with(&python(), line), "python3 -m pytest", "{line}");
    }
    for line in [
        "cargo +nightly test --all-features",
        "cargo test --all-features --target wasm32-wasip1",
        "docker compose up -d\ncargo test --all-features",
    ] {
        assert_eq!(test_with(&cargo(), line), CARGO, "{line}");
    }
}

#[test]
fn a_recipe_never_tests_less_than_the_inferred_command() {
    let members = cargo()
        .with("Cargo.toml", "[package]\nname = \"a\"\n[workspace]\n")
        .with("till/Cargo.toml", "[package]\nname = \"till\"\n");
    let all = "cargo test --workspace --no-fail-fast";
    for (files, line, inferred) in [
        (cargo(), "cargo test --lib", CARGO),
        (cargo(), "cargo test adds", CARGO),
        (cargo(), "cargo nextest run", CARGO),
        (cargo(), "cargo test --lib\ncargo test --doc", CARGO),
        (cargo(), "cargo clippy\ncargo test", CARGO),
        (members.clone(), "cargo test", all),
        (go(), "go test -v", GO),
        (go(), "go test -short ./...", GO),
        (go(), "if [ -n \"$$CI\" ]; then go test ./...; fi", GO),
        (python(), "pytest tests/slow", "python3 -m pytest"),
        (python(), "pytest -m 'not slow'", "python3 -m pytest"),
        (python(), "python3 -m unittest", "python3 -m pytest"),
    ] {
        assert_eq!(test_with(&files, line), inferred, "{line}");
    }
    let negated = cargo().with("src/lib.rs", "#[cfg(not(feature = \"a\"))] fn a() {}");
    for (files, line, inferred) in [
        (members, "cargo test --features sale", all),
        (negated, "cargo test --all-features", CARGO),
        (go(), "go test -tags=sale ./till", GO),
    ] {
        assert_eq!(test_with(&files, line), both(inferred, line));
        let files = files.with("Makefile", format!("test:\n\t{line}"));
        let expected = expected_runners(&files.listed(), &project(&files)).unwrap();
        assert!(expected[0].is_unconditional, "{line}");
    }
}

#[test]
fn a_recipe_that_cannot_run_whole_gives_the_lines_that_turn_code_on() {
    let lines = "rustup update\ncargo test\ncargo test --all-features";
    assert_eq!(test_with(&cargo(), lines), "cargo test --all-features");

    let makefile = "TAGS ?= sale\nifdef V\nFLAGS = -v\nendif\n\
        test: tools\n\t$(MAKE) unit\ntools:\n\tgo install a\n\
        unit:\n\tcd api && go test -tags $(TAGS) ./... $(FLAGS)\n\
        \t-cd api && go test -tags flaky ./...\n\
        \tcd api && go test -tags $(subst a,b,c) ./...\n";
    let files = Files::new(&[
        ("Makefile", makefile),
        ("api/go.mod", "module a"),
        ("api/a_test.go", ""),
    ]);
    let line = "api: cd .. && cd api && go test -tags sale ./...";
    assert_eq!(commands(&files), [line]);
}

#[test]
fn without_just_its_lines_are_the_fallback() {
    let justfile = "flags := '--all-features'\ntest *more:\n  cargo test {{flags}} {{more}}\n";
    let found = project(&cargo().with("justfile", justfile));
    assert_eq!(found.test.unwrap(), "just test");
    assert_eq!(found.fallback_test.unwrap(), "cargo test --all-features");

    let computed = justfile.replace("'--all-features'", "`cat flags`");
    let found = project(&cargo().with("justfile", computed));
    assert_eq!(found.test.unwrap(), CARGO);
}

#[test]
fn each_linter_of_a_recipe_is_a_check_with_the_recipes_own_arguments() {
    let makefile = "lint:\n\t@rustup component add clippy\n\tcargo clippy --tests -- -D warnings\n\
        \tcargo clippy --fix\n\tcargo fmt\n\t-cargo check\n\
        format-check:\n\tcargo fmt --all -- --check\n";
    let files = cargo().with("clippy.toml", "").with("Makefile", makefile);
    let expected = [
        CARGO,
        "cargo clippy --tests -- -D warnings",
        "cargo fmt --all -- --check",
    ];
    assert_eq!(commands(&files), expected.map(|line| format!(": {line}")));
    assert!(
        project(&files)
            .checks
            .iter()
            .all(|it| it.origin != CheckOrigin::Declared)
    );

    let files = python()
        .with("ruff.toml", "")
        .with("justfile", "lint:\n  uv run ruff check src\n");
    assert_eq!(commands(&files)[1..], [": ruff check src"]);

    let fetched = "BIN = $(shell go env GOPATH)/bin\nlint:\n\t$(BIN)/golangci-lint run a\n";
    let files = go().with(".golangci.yml", "").with("Makefile", fetched);
    assert_eq!(commands(&files)[1..], [": golangci-lint run ./..."]);
}

#[test]
fn a_lint_script_of_the_projects_own_runs_once_and_a_package_script_comes_first() {
    let files = go()
        .with("package.json", r#"{"scripts":{"test":"mocha a"}}"#)
        .with("lint.sh", "! grep -r debugger src")
        .with("Makefile", "lint:\n\tsh lint.sh\ntest:\n\tmocha\n");
    let expected = [": npm test", ": make lint", ": go test ./..."];
    assert_eq!(commands(&files), expected);
}

#[test]
fn a_linter_keeps_its_paths_behind_any_launcher() {
    let checks = |head: &str, line: &str| {
        let makefile = format!("{head}\nlint:\n\t{line}\n");
        let files = python().with("ruff.toml", "").with("Makefile", makefile);
        Vec::from_iter(project(&files).checks.into_iter().map(|it| it.command))
    };
    for start in [
        "uv run --group dev ruff",
        "@uv run --frozen -p 3.12 --with='a>1' -- ruff",
        "uvx ruff@0.9.1",
        "poetry run ruff",
        "pdm run ruff",
        "hatch run ruff",
        "pipenv run ruff",
        "conda run -n dev ruff",
        "$(RUN) ruff",
        "$(VENV)/bin/ruff",
    ] {
        let head = "RUN ?= uv run --extra lint\nVENV = .venv";
        let found = checks(head, &format!("{start} check src/*.py 'a  b'"));
        assert_eq!(found, ["ruff check src/*.py 'a  b'"], "{start}");
    }
    for (line, expected) in [
        (
            "A=1 uv run python -m ruff check a",
            "A=1 python -m ruff check a",
        ),
        (
            "uv run ruff check a && uv run mypy b",
            "ruff check a && mypy b",
        ),
        ("timeout 9 ruff check a", "timeout 9 ruff check a"),
        (
            "uv run --directory docs ruff check a",
            "ruff check --no-fix .",
        ),
        ("uv sync && uv run ruff check a", "ruff check --no-fix ."),
        ("uv run", "ruff check --no-fix ."),
    ] {
        assert_eq!(checks("", line), [expected], "{line}");
    }
    for start in ["npx --no-install", "pnpm exec", "npm exec --"] {
        let makefile = format!("lint:\n\t{start} eslint lib\n");
        let files = Files::new(&[("package.json", "{}"), ("Makefile", &makefile)]);
        assert_eq!(commands(&files), [": eslint lib"], "{start}");
    }
}

#[test]
fn a_configured_linter_gets_the_paths_that_ci_gives_it() {
    let checks = |step: &str| {
        let workflow = format!("on: push\njobs:\n  a:\n    steps:\n      - run: {step}\n");
        let files = python().with("ruff.toml", "");
        commands(&files.with(".github/workflows/ci.yml", workflow))[1..].to_vec()
    };
    let narrowed = checks("uv run --group dev ruff check --output-format github src");
    assert_eq!(narrowed, [": ruff check --no-fix src"]);
    for step in [
        "ruff check ${{ matrix.folder }}",
        "ruff check src/*.py",
        "ruff check src || true",
        "ruff check --fix src",
        "cd docs && ruff check a",
        "flake8 src",
    ] {
        assert_eq!(checks(step), [": ruff check --no-fix ."], "{step}");
    }
}
