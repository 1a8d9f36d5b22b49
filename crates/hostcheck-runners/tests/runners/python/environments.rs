//! Which packages a run sees, and what it says of those that it lacks.

use std::fs;
use std::process::Command;

use camino::Utf8Path;
use hostcheck_project::Override;
use hostcheck_runners::{CoverageFloor, ReadyProject, Unready};
use hostcheck_testkit::{Scratch, tools};

use super::imports::{empty_venv, succeed};
use crate::support::{Files, Host, assert_whole, outcomes};

const PASSED: [&str; 1] = ["Passed test_it.py::T::test_it"];

fn importing(module: &str, manifest: &str) -> Files {
    let test = format!(
        "import unittest, {module}\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
    );
    let manifest = format!("[project]\nname = \"shop\"\nversion = \"1\"\n{manifest}");
    Files::new(&[("pyproject.toml", &manifest), ("test_it.py", &test)])
}

/// Puts a package of one module into a folder of packages, as an installer would.
fn install(packages: &Utf8Path, name: &str, metadata: &str) {
    let info = format!("{name}-1.dist-info");
    Files::new(&[
        (&format!("{name}.py"), ""),
        (
            &format!("{info}/METADATA"),
            &format!("Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{metadata}"),
        ),
        (
            &format!("{info}/RECORD"),
            &format!("{name}.py,,\n{info}/METADATA,,\n{info}/RECORD,,\n"),
        ),
    ])
    .write_to(packages);
}

#[test]
fn an_environment_is_found_where_its_tool_made_it() {
    let Some(venv) = tools::pip_packages(&["poetry==2.5.3", "pipenv==2026.14.2", "hatch==1.18.2"])
    else {
        return;
    };
    let add = "import site; open(site.getsitepackages()[0] + '/rates.py', 'w')";
    let files = importing(
        "rates",
        "[tool.poetry]\npackage-mode = false\n[tool.hatch.envs.default]\nskip-install = true\n",
    );
    for (tool, files) in [
        ("poetry", files.clone()),
        ("hatch", files.clone()),
        ("pipenv", files.with("Pipfile", "")),
    ] {
        let (mut host, home) = (Host::new(), Scratch::new());
        host.env
            .insert("HOME".to_owned(), home.folder("home").to_string());
        // The unit is in a linked worktree, and the environment is the main checkout's.
        let main = home.folder("main checkout");
        files.write_to(&main);
        let mut command = Command::new(venv.bin().join(tool));
        command
            .env_clear()
            .envs(&host.env)
            .env("VIRTUALENV_NO_SEED", "1");
        succeed(
            command
                .args(["run", "python", "-c", add])
                .current_dir(&main),
        );
        host.main_worktree = Some(main);
        assert_whole(&host.run(&files), &PASSED);
        assert!(host.fingerprint(&files).dependencies.is_some());
    }
}

#[test]
fn an_environment_is_found_by_a_variable_a_name_or_as_tox_left_it() {
    let files = importing("rates", "").with("environment.yml", "name: shop\n");
    for place in ["elsewhere", "conda/envs/shop", ".tox/py312"] {
        let mut host = Host::new();
        let Some(packages) = empty_venv(&host.worktree) else {
            return;
        };
        install(&packages, "rates", "");
        files
            .with(
                ".conda/environments.txt",
                format!("{}/conda/envs/shop\n", host.worktree),
            )
            .write_to(&host.worktree);
        let path = host.worktree.join(place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::rename(host.worktree.join(".venv"), path).unwrap();
        host.env.insert("HOME".into(), host.worktree.to_string());
        host.env
            .insert("UV_PROJECT_ENVIRONMENT".into(), "elsewhere".into());
        // An environment that is active where these tests run would outrank tox's.
        host.env.insert("PATH".into(), "/usr/bin:/bin".into());
        assert_whole(&host.run(&files), &PASSED);
    }
}

#[test]
fn a_declared_package_that_is_not_installed_is_the_machines_fault() {
    let host = Host::new();
    let Some(packages) = empty_venv(&host.worktree) else {
        return;
    };
    install(&packages, "rates", "");
    let fault = |files: &Files| {
        host.staged(files, |staged| {
            let ready = ReadyProject::open(staged).unwrap();
            match ready.run_tests("python3 -m unittest", CoverageFloor::Enforced) {
                Err(Unready::Environment(text)) => Some(text),
                other => other.map(|_| None).unwrap(),
            }
        })
    };
    let python = host.worktree.join(".venv/bin/python");
    let grouped = "dependencies = ['rates']\n[dependency-groups]\ntest = ['PyYAML>=6', 'sphinx']\n";
    assert_eq!(
        fault(&importing("yaml", grouped)),
        Some(format!(
            "the project declares PyYAML, which is not installed: run `{python} -m pip install 'PyYAML>=6'`"
        ))
    );
    let locked = importing("bs4", "dependencies = ['beautifulsoup4']\n").with("uv.lock", "");
    assert!(fault(&locked).unwrap().contains("run `uv sync"));
    // These are the unit's to mend.
    assert_eq!(fault(&importing("undeclared", grouped)), None);
    assert_eq!(
        fault(
            &locked
                .replacing("test_it.py", "bs4", "shop.gone")
                .with("shop/__init__.py", "")
        ),
        None
    );
}

#[test]
fn a_prepare_that_installs_shuts_out_undeclared_packages() {
    let preparing = |line: &str| {
        Host::new().overriding(Override {
            prepare: Some(line.to_owned()),
            ..Override::default()
        })
    };
    for (line, sees_all) in [
        ("true", true),
        ("python -m pip install --no-index -r none.txt", false),
    ] {
        let host = preparing(line);
        let Some(packages) = empty_venv(&host.worktree) else {
            return;
        };
        install(
            &packages,
            "rates",
            "Requires-Dist: tables\nRequires-Dist: stray; extra == 'all'\n",
        );
        install(&packages, "tables", "");
        install(&packages, "stray", "");
        let files = importing("rates, tables", "dependencies = ['rates']\n").with("none.txt", "");
        assert_whole(&host.run(&files), &PASSED);
        let run = host.run(&files.replacing("test_it.py", "tables", "stray"));
        assert_eq!(outcomes(&run) == PASSED, sees_all, "{run:#?}");
    }
}

#[test]
fn a_declared_plugin_of_pytest_that_is_not_installed_is_the_machines_fault() {
    let Some(venv) = tools::pip_packages(&[tools::PYTEST]) else {
        return;
    };
    let host = Host::new();
    venv.link_into(&host.worktree);
    let fault = |declared: &str| {
        let manifest = format!("[dependency-groups]\ntest = ['pytest', {declared}]\n");
        host.staged(&importing("os", &manifest), |staged| {
            let ready = ReadyProject::open(staged).unwrap();
            match ready.run_tests("python3 -m pytest --cov shop", CoverageFloor::Enforced) {
                Err(Unready::Environment(text)) => Some(text),
                other => other.map(|_| None).unwrap(),
            }
        })
    };
    let remedy = fault("'pytest-cov', 'sphinx'").unwrap();
    assert!(remedy.ends_with(" pytest-cov`"), "{remedy}");
    assert_eq!(fault("'sphinx'"), None);
}
