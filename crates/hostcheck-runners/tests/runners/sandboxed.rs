//! Cargo, Python and Go under an executor other than the local one.

use hostcheck_exec::{Executor, WrappedExecutor};
use hostcheck_runners::{ReadyProject, RunSettings, StagedProject, SuiteRun};
use hostcheck_testkit::tools;

use crate::support::{Files, Host, assert_whole};

fn run(host: &Host, executor: &dyn Executor, files: &Files, line: Option<&str>) -> SuiteRun {
    host.staged(files, |staged| {
        let settings = RunSettings {
            executor,
            ..staged.settings
        };
        let ready = ReadyProject::open(StagedProject { settings, ..staged }).expect("a stage");
        let line = line.or(staged.project.test.as_deref()).expect("a command");
        ready
            .run_tests(line, hostcheck_runners::CoverageFloor::Enforced)
            .expect("a run")
    })
}

#[test]
fn cargo_and_pytest_report_from_inside_bubblewrap() {
    let (Some(bwrap), Some(venv)) = (tools::bwrap(), tools::pip_packages(&[tools::PYTEST])) else {
        return;
    };
    let sandbox = WrappedExecutor::bubblewrap([""; 0]);
    let sandbox = sandbox.env("PATH", tools::path_with(bwrap.parent().expect("a folder")));
    let host = Host::new();
    venv.link_into(&host.worktree);
    let python = Files::new(&[("test_a.py", "def test_it(): pass\n")]);
    assert_whole(
        &run(&host, &sandbox, &python, None),
        &["Passed test_a.py::test_it"],
    );
    let rust = Files::new(&[
        (
            "Cargo.toml",
            "[package]\nname = \"a\"\nedition = \"2021\"\n",
        ),
        ("src/lib.rs", "#[test]\nfn it() {}\n"),
    ]);
    assert_whole(
        &run(&host, &sandbox, &rust, None),
        &["Passed src/lib.rs::it"],
    );
}

#[test]
fn gos_build_cache_is_private_and_only_the_base_fills_it() {
    let elsewhere = WrappedExecutor::new("elsewhere", |_| Ok(vec!["env".to_owned()]));
    let files = Files::new(&[("go.mod", "module a\n")]);
    let mut host = Host::new();
    let mut visit = |name: &str, is_base| {
        host.is_base = is_base;
        let line = format!("mkdir -p \"$GOCACHE\" && ls \"$GOCACHE\" && touch \"$GOCACHE/{name}\"");
        run(&host, &elsewhere, &files, Some(&line)).command.output
    };
    let seen = [
        visit("early", false),
        visit("base", true),
        visit("unit", false),
        visit("next", false),
    ];
    assert_eq!(seen, ["", "", "base\n", "base\n"]);
}
