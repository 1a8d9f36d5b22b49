//! The hooks beside coverage tools and plugins that try a test again.

use hostcheck_runners::{CoverageFloor, RunEnding};
use hostcheck_testkit::tools;

use crate::support::{Files, Host, assert_whole, testing_with};

fn host(line: &str) -> Option<Host> {
    let venv = tools::pip_packages(&[
        tools::PYTEST,
        "pytest-cov==7.1.0",
        "pytest-rerunfailures==16.7",
        "flaky==3.8.1",
    ])?;
    let host = Host::new().overriding(testing_with(line));
    venv.link_into(&host.worktree);
    Some(host)
}

#[test]
fn coverage_measures_the_project_alone_and_its_floor_can_be_waived() {
    let test = "import subprocess, sys, shop\n\
        def test_it(): subprocess.check_call([sys.executable, '-c', 'import shop'])\n";
    let covered = Files::new(&[
        (
            ".coveragerc",
            "[run]\npatch = subprocess\n[report]\nfail_under = 100\n",
        ),
        ("shop.py", "RATE = 1\n"),
        ("test_shop.py", test),
    ]);
    let uncovered = covered.with("shop.py", "def new():\n    return 1\n");
    for line in [
        "pytest --cov",
        "coverage run -m pytest && coverage combine && coverage report",
    ] {
        let Some(mut host) = host(line) else { return };
        let run = host.run(&covered);
        assert_whole(&run, &["Passed test_shop.py::test_it"]);
        let output = &run.command.output;
        let total = output.lines().find(|line| line.starts_with("TOTAL"));
        let total: Vec<_> = total.unwrap_or_default().split_whitespace().collect();
        assert_eq!(total, ["TOTAL", "3", "0", "100%"], "{output}");
        assert!(!output.contains("hostcheck"), "{output}");

        assert_ne!(host.run(&uncovered).command.ending, RunEnding::Exited(0));
        host.floor = CoverageFloor::Waived;
        assert_eq!(host.run(&uncovered).command.ending, RunEnding::Exited(0));
    }
}

#[test]
fn only_the_last_try_of_a_test_counts() {
    let tests = "import flaky\ntries = []\n\
        MARK\ndef test_flake():\n    tries.append(1)\n    assert len(tries) > 1\n\
        MARK\ndef test_lasting(): assert False\n";
    for (line, mark) in [
        ("pytest -p no:flaky --reruns 1", ""),
        ("pytest -p no:rerunfailures", "@flaky.flaky"),
    ] {
        let Some(host) = host(line) else { return };
        let run = host.run(&Files::new(&[("test_it.py", &tests.replace("MARK", mark))]));
        assert_whole(
            &run,
            &[
                "Passed test_it.py::test_flake",
                "Failed test_it.py::test_lasting",
            ],
        );
    }
}
