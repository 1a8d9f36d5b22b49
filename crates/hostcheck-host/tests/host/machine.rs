//! What is wrong with the machine or the clone is inconclusive, with its remedy.

use std::net::TcpListener;
use std::process::Command;
use std::{fs, thread};

use hostcheck_host::Closeout;
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Skipped};
use hostcheck_protocol::Workload;
use hostcheck_testkit::{BASE, TestRepo};

use crate::samples::Sample;
use crate::support::{BOTH, assert_ready, closeout, expect, expect_open, testing_with};

/// A suite with a test that listens on a port for a while, and a listener on that port.
fn listening() -> Option<(Sample, TcpListener)> {
    let sample = Sample::unittest()?;
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = holder.local_addr().unwrap().port();
    let test = format!(
        "
    def test_serves(self):
        import socket, time
        with socket.socket() as server:
            server.bind(('127.0.0.1', {port}))
            server.listen()
            time.sleep(1)
"
    );
    sample.repo.append(sample.tests, &test);
    fs::create_dir(sample.repo.beside("stages")).unwrap();
    Some((sample.green(), holder))
}

fn in_its_own_folder(sample: &Sample) -> Closeout {
    let closeout = sample.touch_the_source().commit(BOTH);
    closeout.stage_in(sample.repo.beside("stages"))
}

#[test]
fn closeouts_that_want_one_port_take_turns() {
    let Some((sample, holder)) = listening() else {
        return;
    };
    drop(holder);
    // This workload has no reruns, so only taking turns can help.
    let closeout = in_its_own_folder(&sample).workload(Workload::software());
    thread::scope(|scope| {
        for unit in ["one", "two", "three"] {
            let closeout = closeout.clone().unit(unit);
            scope.spawn(move || assert_ready(&closeout.run().unwrap()));
        }
    });
    assert_eq!(
        fs::read_dir(sample.repo.beside("stages")).unwrap().count(),
        0
    );
}

#[test]
fn a_port_that_another_program_holds_is_not_the_units_fault() {
    let Some((sample, _holder)) = listening() else {
        return;
    };
    let outcome = in_its_own_folder(&sample).run().unwrap();
    expect_open(&outcome, "run_tests", &["port", "stop the program"]);
}

#[test]
fn a_failure_that_only_speaks_of_a_port_is_blamed() {
    let Some((sample, holder)) = listening() else {
        return;
    };
    drop(holder);
    sample.repo.replace(
        sample.source,
        "    return",
        "    raise OSError('Address already in use')\n    return",
    );
    expect(
        &in_its_own_folder(&sample).run().unwrap(),
        "run_tests",
        Fail,
    );
}

#[test]
fn a_test_that_reads_an_lfs_pointer_names_the_remedy() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 1\n",
        7
    );
    sample
        .repo
        .write(".gitattributes", "*.bin filter=lfs -text\n")
        .write("bound.bin", pointer)
        .replace(
            sample.tests,
            "(50), 9)",
            "(50), int(open('bound.bin').read()))",
        );
    let sample = sample.green();
    expect_open(
        &sample.touch_the_source().verify(BOTH),
        "run_tests",
        &["bound.bin", "git lfs pull"],
    );

    sample.repo.replace(sample.source, "max(0", "max(1");
    expect(&sample.verify(BOTH), "run_tests", Fail);
}

#[test]
fn a_clone_without_the_base_is_recorded_with_a_command_that_mends_it() {
    let Some(sample) = Sample::unittest().map(Sample::green) else {
        return;
    };
    let repo: &TestRepo = &sample.repo;
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    sample.touch_the_source().repo.commit("Change");
    for (name, how) in [
        ("shallow", "--depth=1"),
        ("blobless", "--filter=blob:none"),
        ("treeless", "--filter=tree:0"),
    ] {
        let clone = repo.beside(name);
        repo.git(&[
            "clone",
            how,
            &format!("file://{}", repo.path()),
            clone.as_str(),
        ]);
        let closeout = Closeout::new(&clone, format!("origin/{BASE}"));
        let outcome = closeout.run().unwrap();
        let observation = &expect(&outcome, "inherited-tests", Inconclusive).observation;
        assert!(closeout.status().unwrap().outcome.is_some(), "{name}");

        let mut quoted = observation.split('`');
        let remedy = quoted.find(|text| text.starts_with("git fetch")).unwrap();
        let mut shell = Command::new("sh");
        assert!(
            shell
                .args(["-c", remedy])
                .current_dir(&clone)
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_ready(&closeout.run().unwrap());
    }
}

#[test]
fn a_node_package_that_is_declared_and_not_installed_is_not_the_units_fault() {
    for sample in [
        Sample::node(),
        Sample::jest(),
        Sample::vitest(),
        Sample::mocha(),
    ]
    .into_iter()
    .flatten()
    {
        let sample = sample.green();
        sample.repo.append(sample.source, "import 'rates/tax';\n");
        expect(&sample.verify(&["run_tests"]), "run_tests", Fail);

        sample.repo.replace(
            "package.json",
            "{\"type",
            "{\"dependencies\": {\"rates\": \"1\"}, \"type",
        );
        expect_open(
            &sample.verify(&["run_tests"]),
            "run_tests",
            &["declares rates", "`npm install`"],
        );

        let pinned = "{\"packageManager\": \"yarn@1.22.22\", \"dep";
        sample.repo.replace("package.json", "{\"dep", pinned);
        let closeout = sample.commit(&["run_tests"]);
        let outcome = closeout.manifest(testing_with("npm test")).run().unwrap();
        expect_open(&outcome, "run_tests", &["`yarn install`"]);
    }
}

#[test]
fn missing_programs_may_be_named_in_any_order() {
    let repo = TestRepo::new();
    repo.write("order", "no-such-a; no-such-b").commit_base();
    repo.write("order", "no-such-b; no-such-a").commit("Swap");

    let outcome = closeout(&repo, &["run_tests"])
        .manifest(testing_with("eval \"$(cat order)\""))
        .run()
        .unwrap();

    expect_open(&outcome, "run_tests", &["at the base either"]);
}

#[test]
fn a_new_dependency_that_cannot_be_downloaded_is_not_the_units_fault() {
    let sample = Sample::cargo().unwrap().green();
    sample
        .repo
        .append("Cargo.toml", "[dependencies]\nshop-rates = \"1\"\n");
    let closeout = sample
        .commit(&["run_tests"])
        .env("CARGO_NET_OFFLINE", "true");
    expect_open(&closeout.run().unwrap(), "run_tests", &["`cargo fetch`"]);

    let Some(sample) = Sample::go().map(Sample::green) else {
        return;
    };
    let hash = format!("h1:{}=", "A".repeat(43));
    sample
        .repo
        .append("go.mod", "require example.com/rates v1.0.0\n")
        .write(
            "go.sum",
            format!("example.com/rates v1.0.0 {hash}\nexample.com/rates v1.0.0/go.mod {hash}\n"),
        )
        .replace(sample.source, "\n\n", "\nimport _ \"example.com/rates\"\n");
    let closeout = sample.commit(&["run_tests"]).env("GOPROXY", "off");
    expect_open(
        &closeout.run().unwrap(),
        "run_tests",
        &["`go mod download`"],
    );
}

#[test]
fn a_new_project_may_configure_a_linter_that_is_not_installed() {
    let repo = TestRepo::new();
    repo.write("README.md", "").commit_base();
    repo.write_all(&[
        (
            "tax/pyproject.toml",
            "[project]\nname = \"tax\"\n[tool.isort]\n",
        ),
        ("tax/tax.py", ""),
    ])
    .commit("Add");

    let outcome = closeout(&repo, &["run_checks"]).run().unwrap();

    expect(&outcome, "run_checks:isort", Skipped);
}

#[test]
fn a_library_that_the_linker_lacks_is_named() {
    let Some(sample) = Sample::cargo() else {
        return;
    };
    let linked = "#[link(name = \"absent_blas\")]\nextern \"C\" {}\n";
    sample.repo.append(sample.source, linked);
    let outcome = sample.green().touch_the_source().verify(BOTH);
    expect_open(
        &outcome,
        "run_tests",
        &["at the base either", "-labsent_blas"],
    );
}

#[test]
fn a_git_dependency_that_cannot_be_fetched_is_not_blamed_on_the_unit() {
    let Some(sample) = Sample::cargo() else {
        return;
    };
    let sample = sample.green();
    let address = sample.repo.beside("absent");
    let dependency = format!("[dependencies.rates]\ngit = \"file://{address}\"\n");
    sample.repo.append("Cargo.toml", &dependency);
    expect_open(&sample.verify(BOTH), "run_tests", &["cargo fetch"]);
}
