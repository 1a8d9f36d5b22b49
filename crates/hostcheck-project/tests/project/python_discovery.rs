//! The commands that a Python project names itself, and the packages that it declares.

use hostcheck_project::CheckOrigin;
use hostcheck_project::python::build::BuildStep;
use hostcheck_project::python::requirements::declared;
use hostcheck_project::python::settings::Settings;
use hostcheck_project::{DiscoveryCache, discover, discover_with_cache};

use crate::support::Files;

fn project(files: &[(&str, &str)]) -> Files {
    let test = "def test_a():\n    assert True\n";
    let plain = Files::new(&[
        ("pyproject.toml", ""),
        ("src/shop/__init__.py", ""),
        ("tests/unit/test_a.py", test),
        ("tests/slow/test_b.py", test),
    ]);
    files
        .iter()
        .fold(plain, |all, (path, text)| all.with(path, text))
}

/// The test command, then the one to fall back to.
fn tests(files: &[(&str, &str)]) -> Vec<String> {
    let project = discover(&project(files).listed(), &[]).unwrap().remove(0);
    project
        .test
        .into_iter()
        .chain(project.fallback_test)
        .collect()
}

fn checks(files: &[(&str, &str)]) -> Vec<String> {
    let checks = discover(&project(files).listed(), &[])
        .unwrap()
        .remove(0)
        .checks;
    assert!(checks.iter().all(|it| it.origin != CheckOrigin::Declared));
    checks
        .iter()
        .map(|it| format!("{}: {}", it.name, it.command))
        .collect()
}

#[test]
fn toxs_test_commands_run_with_their_variables_and_without_their_installers() {
    for (tox, line) in [
        (
            "[testenv]\nsetenv =\n  A = b c\n  PYTHONPATH = {toxinidir}/lib{:}{env:PYTHONPATH:}\n  TMP = {envtmpdir}\n  COVERAGE_FILE = x\n\
             commands =\n  poetry install\n  python -W error -m coverage run -p -m pytest \\\n  --basetemp {envtmpdir} -q --junitxml={toxworkdir}/r {posargs:{toxinidir}/tests}\n  codecov\n",
            "A='b c' PYTHONPATH=\"$PWD\"/lib: python3 -W error -m pytest -q ./tests",
        ),
        (
            "[tox]\nenvlist = docs, py{311, 312}-{tests,mypy}\n[testenv]\ncommands =\n  mypy: mypy src\n  tests: {env:RUN:pytest} -ra []\n  old: nosetests\n",
            "python3 -m pytest -ra",
        ),
        (
            "[testenv]\nchangedir = tests\nsetenv = HERE={toxinidir}\ncommands = django-admin test --settings=s\n",
            "cd tests && HERE=\"$OLDPWD\" python3 -m django test --settings=s",
        ),
        (
            "[tox]\nenvlist = py312, slow, again\n[testenv]\ncommands = pytest tests/unit\n[testenv:slow]\ncommands = pytest tests/slow\n\
             [testenv:again]\ncommands = pytest tests\n[testenv:bench]\ncommands = pytest src\n",
            "failed=0; python3 -m pytest tests/unit || failed=1; python3 -m pytest tests/slow || failed=1; exit $failed",
        ),
    ] {
        assert_eq!(tests(&[("tox.ini", tox)]), [line, "python3 -m pytest"]);
    }
    let toml = "[tool.tox.env_run_base]\nset_env = { A = \"1\" }\n\
        commands = [[\"pytest\", \"--basetemp={env_tmp_dir}\", { replace = \"posargs\", default = [\"tests\"] }]]\n";
    assert_eq!(
        tests(&[("pyproject.toml", toml)])[0],
        "A=1 python3 -m pytest tests"
    );
}

#[test]
fn a_task_that_adds_nothing_or_is_no_gate_leaves_the_inferred_command() {
    for tox in [
        "[testenv]\ncommands = pytest {posargs}\n",
        "[testenv]\ncommands = - pytest tests/unit\n",
        "[testenv]\nignore_outcome = true\ncommands = pytest tests/unit\n",
        "[testenv]\ncommands = pytest --collect-only\n[testenv:bench]\ncommands = pytest src\n",
        "[testenv]\nsetenv =\n  A={env:B}{env:B}\n  B={env:A}{env:A}\ncommands = {env:A}\n",
    ] {
        assert_eq!(tests(&[("tox.ini", tox)]), ["python3 -m pytest"], "{tox}");
    }
}

#[test]
fn noxs_sessions_give_tests_and_linters() {
    let noxfile = "import nox\n@nox.session\ndef tests(session):\n    session.install('.')\n    \
        session.run('pytest', '-k', name, 'tests', *session.posargs, env={'A': '1', 'B': other})\n\
        @nox.session\ndef lint(session):\n    session.run('black', 'src')\n    session.run('flake8', 'src')\n";
    assert_eq!(
        tests(&[("noxfile.py", noxfile)])[0],
        "A=1 python3 -m pytest tests"
    );
    assert_eq!(checks(&[("noxfile.py", noxfile)]), ["flake8: flake8 src"]);
}

#[test]
fn a_linter_of_noxs_gets_what_ci_hands_to_its_session() {
    let noxfile = "import nox\n@nox.session\ndef lint(session):\n    session.run('flake8', *session.posargs)\n\
        @nox.session\ndef tests(session):\n    session.run('pytest', *session.posargs)\n";
    let found = |read: fn(&[(&str, &str)]) -> Vec<String>, line: &str| {
        let workflow = format!(
            "on: push\njobs:\n  all:\n    steps:\n    - run: pip install nox\n    - run: {line}\n"
        );
        read(&[
            ("noxfile.py", noxfile),
            (".github/workflows/ci.yml", &workflow),
        ])
    };
    assert_eq!(
        found(
            checks,
            "uv run nox -s lint -- src --select=F && nox -s lint -- tools"
        ),
        ["flake8: flake8 src --select=F", "flake8-2: flake8 tools"]
    );
    for line in [
        "nox -s lint -- src && nox",
        "nox -s lint -- $FILES",
        "nox -s tests -- src",
        "nox -t tests -- src",
        "nox -s lint-docs -- docs",
    ] {
        assert_eq!(found(checks, line), ["flake8: flake8"], "{line}");
    }
    assert_eq!(
        found(tests, "nox -s tests -- -k fast")[0],
        "python3 -m pytest"
    );
}

#[test]
fn only_posargs_take_what_ci_hands_to_nox() {
    let workflow = "on: push\njobs:\n  all:\n    steps: [run: nox -s lint -- src]\n";
    for (value, expected) in [
        ("session.posargs or ALL", "flake8: flake8 src"),
        ("list(s.posargs) or ALL", "flake8: flake8 src"),
        ("list(s.posargs) + ['shop']", "flake8: flake8"),
        ("list(s.posargs)\n    args.append('shop')", "flake8: flake8"),
        ("ALL", "flake8: flake8"),
        ("['shop', *session.posargs]", "flake8: flake8"),
    ] {
        let noxfile = format!(
            "@nox.session\ndef lint(session):\n    args = {value}\n    session.run('flake8', *args)\n"
        );
        let files = [
            ("noxfile.py", &*noxfile),
            (".github/workflows/ci.yml", workflow),
        ];
        assert_eq!(checks(&files), [expected]);
    }
}

#[test]
fn a_runtests_script_is_run_unless_it_installs() {
    let script = ("runtests.py", "main()\n");
    assert_eq!(
        tests(&[script]),
        ["python3 runtests.py", "python3 -m pytest"]
    );
    let tox = (
        "tox.ini",
        "[testenv]\ncommands = coverage run --source shop ./runtests.py --xml\n",
    );
    assert_eq!(
        tests(&[script, tox]),
        ["python3 ./runtests.py --xml", "python3 runtests.py"]
    );
    assert_eq!(
        tests(&[("run-tests.sh", "#!/bin/bash\nA=1 pytest\n")])[0],
        "bash run-tests.sh"
    );
    assert_eq!(
        tests(&[("run-tests.sh", "pip install -e .\npytest\n")]),
        ["python3 -m pytest"]
    );
}

#[test]
fn linters_run_on_the_projects_own_paths_and_mend_nothing() {
    let tox = "[flake8]\n[isort]\n[testenv:lint]\ncommands =\n  flake8 src tests {posargs}\n  mypy src\n  python -m mypy tests\n\
        [testenv:fix]\ncommands = isort src\n";
    assert_eq!(
        checks(&[("tox.ini", tox)]),
        [
            "flake8: flake8 src tests",
            "mypy: mypy src",
            "mypy-2: mypy tests",
            "isort: isort --check-only ."
        ]
    );
    let hooks = "exclude: ^docs/\nrepos:\n- repo: x\n  hooks:\n\
        \x20 - {id: ruff, args: [--fix, --exit-non-zero-on-fix, --select, E]}\n\
        \x20 - {id: ruff-format, files: ^src/}\n\
        \x20 - {id: mypy, exclude: '^(tests/slow|setup)'}\n\
        \x20 - {id: black, stages: [manual]}\n\
        \x20 - {id: isort, files: ^nothing/}\n\
        \x20 - {id: trailing-whitespace}\n\
        \x20 - {id: types, entry: uv run pyright, pass_filenames: false}\n";
    let files = [
        (".pre-commit-config.yaml", hooks),
        ("docs/conf.py", ""),
        ("setup.py", ""),
        ("tool.py", ""),
    ];
    assert_eq!(
        checks(&files),
        [
            "ruff: ruff check --no-fix --select E src tests $(ls ./*.py 2>/dev/null)",
            "ruff-format: ruff format --check src",
            "mypy: mypy --ignore-missing-imports --scripts-are-modules src tests/unit $(ls tool.py 2>/dev/null)",
            "pyright: pyright",
        ]
    );
}

#[test]
fn a_formatter_that_another_has_replaced_is_no_check() {
    let kept = |files: &[(&str, &str)]| {
        let configured = [("pyproject.toml", "[tool.black]\n[tool.isort]\n")];
        let all = checks(&[&configured, files].concat());
        let has = |tool: &&str| all.iter().any(|it| it.starts_with(*tool));
        Vec::from_iter(["black", "isort"].into_iter().filter(has)).join(" ")
    };
    let hooks = ".pre-commit-config.yaml";
    let lints = ("tox.ini", "[testenv:lint]\ncommands = ruff check\n");
    let formats = (hooks, "repos:\n- hooks: [{id: ruff-format}]\n");
    let ruff = ("ruff.toml", "[format]\n[lint]\nselect = ['E', 'I']\n");
    let in_ci = "on: push\njobs:\n  a:\n    steps:\n      - run: ruff format --check .\n";
    let cases: [(&[_], _); 9] = [
        (&[formats], "isort"),
        (&[(hooks, "repos:\n- hooks: [{id: yapf}]\n")], "isort"),
        (
            &[("Makefile", "format:\n\tuv run ruff format .\n")],
            "isort",
        ),
        (&[(".github/workflows/ci.yml", in_ci)], "isort"),
        (&[lints, ruff], ""),
        (&[], "black isort"),
        (&[lints], "black isort"),
        (&[ruff], "black isort"),
        (
            &[lints, ruff, ("Makefile", "fmt:\n\tblack .\n\tisort .\n")],
            "black isort",
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(kept(files), expected, "{files:?}");
    }
}

#[test]
fn a_linter_that_is_commented_out_and_named_nowhere_else_is_no_check() {
    let is_kept = |files: &[(&str, &str)]| {
        let all = checks(&[&[("ruff.toml", "")], files].concat());
        all.iter().any(|it| it.starts_with("ruff"))
    };
    let ini = "[testenv:lint]\ndeps =\n  ruff>=0.1\ncommands =\n# ruff check src\n  mypy src\n";
    let toml = "[tool.ruff.lint]\n[tool.tox.env.lint]\ncommands = [\n  # ['ruff', 'check'],\n]\n";
    let off = ("tox.ini", ini);
    assert!(!is_kept(&[off, ("uv.lock", "name = 'ruff'\n")]));
    assert!(!is_kept(&[("pyproject.toml", toml)]));

    let action = "jobs:\n  a:\n    steps:\n      - uses: astral-sh/ruff-action@v3\n";
    for other in [
        (".github/workflows/ci.yml", action),
        (".pre-commit-config.yaml", "repos:\n- hooks: [{id: ruff}]\n"),
        ("Makefile", "style:\n\truff check .\n"),
        ("pyproject.toml", "[tool.poe.tasks]\nruff = 'ruff check'\n"),
        ("CONTRIBUTING.md", "Run `ruff check` before you push.\n"),
    ] {
        assert!(is_kept(&[off, other]), "{other:?}");
    }
    let remark = "# ruff is set up elsewhere\n[testenv:lint]\ncommands = mypy src\n";
    assert!(is_kept(&[("tox.ini", remark)]));
}

#[test]
fn requirements_are_read_from_every_manifest() {
    let pyproject = "[project]\ndependencies = ['a[x]>=1', 'b; os_name == \"nt\"']\n[dependency-groups]\ntest = ['c', {include-group = 'x'}]\n\
        [tool.poetry.dependencies]\npython = '^3'\nd = '^2'\ne = {version = '1', optional = true}\n";
    let list =
        "-r more.txt\n# note\n./local\ngit+https://example.com/x\nf==1 \\\n  --hash=sha256:0\n";
    let tree = project(&[("pyproject.toml", pyproject), ("requirements.txt", list)]).listed();
    let found = declared(&tree, &Settings::read(&tree, "").unwrap()).unwrap();
    let found: Vec<_> = found
        .iter()
        .map(|it| (it.specifier.as_str(), it.is_always_needed))
        .collect();
    assert_eq!(
        found,
        [
            ("a[x]>=1", true),
            ("b", false),
            ("c", false),
            ("d", true),
            ("e", false),
            ("f==1", true)
        ]
    );
}

#[test]
fn only_a_build_that_makes_something_is_a_step() {
    let step = |files: &[(&str, &str)]| {
        let tree = project(files).listed();
        Settings::read(&tree, "").unwrap().build_step(&tree)
    };
    assert_eq!(
        step(&[("setup.py", ""), ("src/shop/_fast.c", "")]),
        Some(BuildStep::Compiles)
    );
    assert_eq!(step(&[("setup.py", ""), ("tests/data/a.c", "")]), None);
    assert_eq!(step(&[("src/shop/template.c", "")]), None);
    let own_backend = "[build-system]\nbackend-path = ['tools']\nbuild-backend = 'hooks'\n";
    assert_eq!(
        step(&[("pyproject.toml", own_backend), ("src/shop/_fast.pyx", "")]),
        Some(BuildStep::Compiles)
    );
    assert_eq!(
        step(&[("pyproject.toml", "[tool.hatch.build.hooks.vcs]\n")]),
        None
    );
    assert_eq!(
        step(&[("pyproject.toml", "[tool.hatch.build.hooks.custom]\n")]),
        Some(BuildStep::RunsHooks)
    );
}

#[test]
fn a_cache_that_two_trees_share_tells_their_files_apart() {
    let cache = DiscoveryCache::default();
    let cases = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
    let commands = [cases, "import pytest\ndef test_a(): pass\n", cases].map(|text| {
        let tree = hostcheck_tree::Files::from_iter([("tests.py", text)]);
        let projects = discover_with_cache(&tree, &[], &cache).unwrap();
        projects[0].test.clone().unwrap()
    });
    let unittest = "python3 -m unittest discover";
    assert_eq!(commands, [unittest, "python3 -m pytest", unittest]);
}

#[test]
fn black_is_never_kept_from_naming_files() {
    let tox = "[testenv]\ncommands = black --check --quiet src\n";
    let files = Files::new(&[("tox.ini", tox), ("src/a.py", "")]);
    assert_eq!(crate::support::commands(&files), [": black --check src"]);
}
