//! What a command line starts, through scripts, recipes and task runners.

use hostcheck_project::commands::{Trace, expected_runners, quote};
use hostcheck_project::{Ecosystem, Project, Purpose};

use crate::support::{Base, Files, package};

/// The runners that `line` starts, each with `?` if it is conditional.
fn runners(files: &Files, line: &str) -> String {
    let mut project = Project::new("", Ecosystem::Custom);
    project.test = Some(line.to_owned());
    let expected = expected_runners(&files.listed(), &project)
        .unwrap()
        .into_iter();
    let names =
        expected.map(|it| format!("{}{}", it.name, if it.is_unconditional { "" } else { "?" }));
    names.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_runners(files: &Files, expected: &[(&str, &str)]) {
    let found = expected
        .iter()
        .map(|(line, wanted)| (line, wanted, runners(files, line)));
    let wrong: Vec<_> = found
        .filter(|(_, wanted, found)| found != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn reads(files: &Files, line: &str, path: &str) -> bool {
    Trace::new(&files.listed(), "", [line]).unwrap().reads(path)
}

#[test]
fn a_runner_is_found_behind_its_wrappers() {
    assert_runners(
        &package(""),
        &[
            ("CI=1 npx --yes jest@30 --ci", "jest"),
            ("bunx vitest run", "vitest"),
            ("cross-env A=b nyc --reporter tap mocha", "mocha"),
            ("pnpm exec ava", "ava"),
            ("yarn tap", "node-tap"),
            ("bun test", "bun"),
            ("node --import tsx --test test/", "node:test"),
            (
                "node --experimental-vm-modules node_modules/jest/bin/jest.js",
                "jest",
            ),
            ("uv run --with pytest python -m unittest", "unittest"),
            ("poetry run coverage run --source cart -m pytest", "pytest"),
            (
                "timeout 60s .venv/bin/python3.12 -W error -m pytest",
                "pytest",
            ),
            (
                "cargo +stable nextest run && go -C api test ./...",
                "cargo test, go test",
            ),
            ("bash -euo pipefail -c 'pytest | tee log'", "pytest"),
            ("RUN='python -m pytest'; $RUN -q", "pytest"),
            ("retry 3 pytest", "pytest?"),
            ("with-db --quiet npm exec jest", "jest?"),
            ("mocha test/**/*.@(js|ts)", "mocha"),
        ],
    );
}

#[test]
fn a_command_that_only_names_a_runner_starts_none() {
    let lines = [
        "jest --version",
        "jest --listTests",
        "vitest list",
        "pytest --collect-only -q",
        "cargo test --no-run",
        "cargo test -- --list",
        "go test -c",
        "echo go test",
        "pip install pytest",
        "python -m pip install -q pytest",
        "uv add pytest",
        "npm install jest",
        "command -v pytest",
        "node cli.js --test",
        "bats --formatter tap test",
        "cat <<END\npytest\nEND",
        "npm run jest",
        "tape test/*.js",
        "cargo build # cargo test",
    ];
    assert_runners(&package(""), &lines.map(|line| (line, "")));
}

#[test]
fn a_runner_is_unconditional_only_on_every_path_to_success() {
    assert_runners(
        &Files::default(),
        &[
            ("lint && jest", "jest"),
            ("jest || mocha", "jest, mocha?"),
            ("lint && jest || exit 1; echo done", "jest"),
            ("[ -n \"$CI\" ] && jest; echo done", "jest?"),
            ("lint && jest || true", "jest?"),
            ("if jest; then mocha; else ava; fi", "jest, mocha?, ava?"),
            (
                "case $A in a) jest;; esac; for a in $B; do mocha; done",
                "jest?, mocha?",
            ),
            ("t() { jest; }", "jest?"),
            ("[ -d db ] || exit 0; jest", "jest?"),
            ("[ -d db ] || exit; out=$(jest)", "jest"),
            ("if [ $A ]; then jest; fi; jest", "jest"),
        ],
    );
}

#[test]
fn scripts_are_followed_from_the_folder_that_they_run_in() {
    let files = Files::new(&[
        ("package.json", r#"{"scripts":{"test":"mocha"}}"#),
        ("web/package.json", r#"{"scripts":{"test":"jest"}}"#),
        (
            "web/ci/test.sh",
            "#!/bin/sh\r\ncd \"$(dirname \"$0\")/..\"\r\nnpm test\r\n",
        ),
    ]);
    assert_runners(
        &files,
        &[
            ("(cd web && npm test); npm test", "jest, mocha"),
            ("(cd web); npm test", "mocha"),
            ("pushd web; popd; npm test", "mocha"),
            ("./web/ci/test.sh", "jest"),
            ("npm --prefix web test", "jest"),
            ("sh web/ci/test.sh npm test", "jest, mocha?"),
            ("npm test -- --version", ""),
        ],
    );
}

#[test]
fn make_is_followed_through_its_variables() {
    let make = |text: &str, line: &str| {
        runners(
            &Files::new(&[("Makefile", text), ("mk/a.mk", "RUN := ava\n")]),
            line,
        )
    };
    for (text, line, expected) in [
        (
            "RUN = go\nRUN += test\nall:\n\t@$(RUN) ./...",
            "make",
            "go test",
        ),
        ("RUN = jest\nRUN ?= mocha\nall:\n\t$(RUN)", "make", "jest"),
        (
            "A = jest\nB := $(A)\nC = ${A}\nA = mocha\nall:\n\t$(B)\nc:\n\t$C",
            "make all c",
            "jest, mocha",
        ),
        (
            "ifdef CI\nRUN = jest\nendif\nRUN ?= ava\nall:\n\t$(RUN)",
            "make",
            "jest?, ava?",
        ),
        ("RUN = jest\nall:\n\t$(RUN)", "make RUN=mocha", "mocha"),
        (
            "ifdef CI\nRUN = jest\nelse\nRUN = mocha\nendif\nall:\n\t$(RUN)",
            "make",
            "jest?, mocha?",
        ),
        (
            "ifdef CI\nFLAGS += -q\nendif\nall:\n\t$(ENV) pytest $(FLAGS)",
            "make",
            "pytest",
        ),
        (
            "all:\nifeq ($(A),b)\n\tjest\nendif\n\tmocha",
            "make",
            "jest?, mocha",
        ),
        (
            "define run\n@echo a\ncargo $(1)\nendef\nall:\n\t$(call run,test)",
            "make",
            "cargo test",
        ),
        ("RUN = jest\ninclude mk/*.mk\nall:\n\t$(RUN)", "make", "ava"),
        (
            ".DEFAULT_GOAL := test\nhelp:\n\tjest\ntest: run-mocha\nrun-%:\n\tnpx $*",
            "make -j 2",
            "mocha",
        ),
        (
            "all:\n\t$(MAKE) unit\nunit: ; pytest\nother:\n\tjest",
            "make",
            "pytest",
        ),
        (
            "A = $(A)$(A)$(A)x\nF = $(call F)\nall:\n\tjest\n\techo $(F) $(A)",
            "make",
            "jest",
        ),
    ] {
        assert_eq!(make(text, line), expected, "{text}");
    }
    let files = Files::new(&[
        (
            "Makefile",
            "-include $(wildcard mk/*.mk)\nLINT = sh ci/lint.sh\nLINT += --strict\nlint:\n\t$(LINT)\n",
        ),
        ("ci/lint.sh", ""),
    ]);
    assert!(reads(&files, "make lint", "ci/lint.sh"));
    assert!(reads(&files, "make lint", "mk/added.mk"));
    assert!(!reads(&files, "make lint", "mk/notes.md"));
}

#[test]
fn just_is_followed_through_its_variables_and_parameters() {
    let text = "set shell := [\"sh\", \"-c\"]\npy := \"python\" + \" -m\"\nalias t := test\njs := if os() == \"linux\" { \"jest\" } else { \"ava\" }\n\n\
        test *args: (run \"test\")\n    {{py}} pytest {{ args }}\n\n[private]\nrun what=\"build\":\n    cargo {{what}}\n\nweb:\n    @{{js}}\n\n\
        script:\n    #!/usr/bin/env bash\n    if true; then\n      mocha\n    fi\n";
    assert_runners(
        &Files::new(&[("justfile", text)]),
        &[
            ("just", "pytest, cargo test"),
            ("just t", "pytest, cargo test"),
            ("just run", ""),
            ("just web", "jest?, ava?"),
            ("just js=mocha web", "mocha"),
            ("just script", "mocha?"),
        ],
    );
}

#[test]
fn tox_and_nox_are_followed_into_their_commands() {
    let ini = "[tox]\nenvlist = py{311,312}, lint\n[base]\ncommands = {envpython} -m pytest {posargs:tests}\n[testenv]\ndeps = pytest\n\
        commands =\n  {[base]commands}\n  old: python -m unittest\n[testenv:lint]\ncommands = sh {toxinidir}/lint.sh\n";
    let legacy = format!("[tool.tox]\nlegacy_tox_ini = '''\n{ini}'''");
    for files in [
        Files::new(&[("tox.ini", ini)]),
        Files::new(&[("pyproject.toml", &legacy)]),
    ] {
        assert_runners(
            &files,
            &[
                ("tox", "pytest?"),
                ("python -m tox -e py312", "pytest"),
                ("tox run -epy-old", "pytest, unittest"),
                ("tox -e lint", ""),
                ("tox -e py -- --collect-only", ""),
            ],
        );
        assert!(reads(&files.with("lint.sh", ""), "tox", "lint.sh"));
    }
    let table = "env_run_base.commands = [[\"pytest\", { replace = \"posargs\" }]]\nenv.lint.commands = [[\"ruff\"]]";
    for files in [
        Files::new(&[("tox.toml", table)]),
        Files::new(&[("pyproject.toml", &format!("[tool.tox]\n{table}"))]),
    ] {
        assert_runners(&files, &[("uv run tox", "pytest"), ("tox -e lint", "")]);
    }
    let nox = "@nox.session(name='unit')\ndef a(s):\n    s.install('pytest')\n    s.run('coverage', 'run', '-m', 'unittest', *s.posargs)\n\
        @nox.session\ndef web(session):\n    session.run(\"jest\", external=True)\n";
    assert_runners(
        &Files::new(&[("noxfile.py", nox)]),
        &[
            ("nox", "jest?, unittest?"),
            ("nox -s unit-3.12", "unittest?"),
            ("nox --list", ""),
        ],
    );
}

#[test]
fn pnpm_chooses_scripts_by_a_regular_expression() {
    let manifest = |pattern: &str, style: &str| {
        let scripts = serde_json::json!({"test": format!("pnpm run '{pattern}'"), "a:unit": "jest", "a:style": style, "b:unit": "mocha"});
        Files::new(&[(
            "package.json",
            &serde_json::json!({"scripts": scripts}).to_string(),
        )])
    };
    for pattern in ["/^a:.*/", "/^a:(unit|style)$/", "/[^b]:/"] {
        let base = manifest(pattern, "node style.js");
        assert_eq!(runners(&base, "pnpm test"), "jest", "{pattern}");
        let restored = base.restore(&manifest(pattern, "true"), Purpose::Tests, "package.json");
        assert!(restored.contains("node style.js"), "{pattern}");
    }
}

#[test]
fn task_runners_start_the_members_scripts_and_what_those_depend_on() {
    let files = Files::new(&[
        (
            "package.json",
            r#"{"workspaces":["p/*"],"scripts":{"smoke":"ava"}}"#,
        ),
        (
            "p/a/package.json",
            r#"{"name":"@shop/a","scripts":{"test":"jest","before":"mocha"}}"#,
        ),
        (
            "p/b/package.json",
            r#"{"name":"b","scripts":{"test":"vitest run"}}"#,
        ),
    ]);
    assert_runners(
        &files,
        &[
            ("turbo run test --concurrency 2", "vitest, jest"),
            ("turbo test --filter=@shop/a", "jest?"),
            ("nx run-many --target=test", "vitest, jest"),
            ("nx test b", "vitest?"),
            ("nx run b:test", "vitest?"),
            ("lerna run test --ignore b", "jest?"),
            ("lerna exec -- tap", "node-tap"),
            ("yarn workspace b test", "vitest"),
            ("pnpm -r exec tap", "node-tap"),
        ],
    );
    let turbo = files.with(
        "turbo.json",
        "{ // in order\n\"tasks\": {\"test\": {\"dependsOn\": [\"^before\", \"//#smoke\"]},},}",
    );
    assert_eq!(
        runners(&turbo, "turbo run test"),
        "vitest, jest, mocha?, ava?"
    );
    let nx = files
        .with(
            "nx.json",
            r#"{"targetDefaults":{"test":{"dependsOn":[{"target":"before"}]}}}"#,
        )
        .with(
            "api/project.json",
            r#"{"targets":{"test":{"options":{"commands":["pytest"]}}}}"#,
        );
    assert_eq!(
        runners(&nx, "nx run-many -t test"),
        "vitest, jest, mocha?, pytest?"
    );
}

#[test]
fn aliases_that_multiply_do_not_exhaust_memory() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let bomb = format!(
        "a0: &a0 {}\n{}packages: [p]\n",
        "x".repeat(100_000),
        (1..6).map(level).collect::<String>()
    );
    for text in [bomb, "- ".repeat(50_000)] {
        let files = package("")
            .with("pnpm-workspace.yaml", text)
            .with("p/package.json", r#"{"scripts":{"test":"jest"}}"#);
        assert_eq!(runners(&files, "pnpm -r test"), "");
    }
}

#[test]
fn only_words_that_need_quotes_get_them() {
    assert_eq!(
        ["web/app-1", "--ignore=a/b", "a b", "", "é"].map(quote),
        ["web/app-1", "--ignore=a/b", "'a b'", "''", "'é'"]
    );
    for word in ["it's", "A=b", "$HOME", "--x=a b\"c", "a\nb", "*"] {
        let line = format!("echo {}", quote(word));
        assert_eq!(
            hostcheck_project::commands::shell::commands(&line),
            [["echo", word]],
            "{line}"
        );
    }
}
