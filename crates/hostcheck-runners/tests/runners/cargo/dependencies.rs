use std::fs;
use std::io::{self, Write};
use std::process::Command;

use hostcheck_runners::{ReadyProject, RunEnding, SuiteRun};
use hostcheck_testkit::TestRepo;

use super::{MANIFEST, package};
use crate::node_support::ODD_FOLDER;
use crate::support::{Files, Host, assert_whole, outcomes};

const LIBRARY: &str = "#[test]\nfn rate() { assert_eq!(tax::rate() + till::FEE, 8); }\n";

/// A project with a git dependency and a package of its own, and a host with its own cargo home.
fn taxed() -> (Host, Files, TestRepo) {
    let tax = TestRepo::new();
    let script = r#"fn main() {
        let folder = std::env::var("OUT_DIR").unwrap();
        // Tries the compiler through the wrapper, as proc-macro2 and anyhow do.
        let [wrapper, rustc] = ["RUSTC_WRAPPER", "RUSTC"].map(|it| std::env::var(it).unwrap());
        let trial = [&rustc, "--crate-name=trial", "--emit=metadata", "--out-dir", &folder, "build.rs"];
        assert!(std::process::Command::new(wrapper).args(trial).status().unwrap().success());
        std::fs::write(folder + "/rate.rs", "7").unwrap();
    }"#;
    let library = r#"pub fn rate() -> u32 { include!(concat!(env!("OUT_DIR"), "/rate.rs")) }"#;
    tax.write("Cargo.toml", MANIFEST.replace("shop", "tax"))
        .write("build.rs", script)
        .write("src/lib.rs", library)
        .commit_base();
    let uses = format!(
        "{MANIFEST}[lib]\ndoctest = false\n[dependencies]\ntax.git = \"file://{}\"\ntill.path = \"till\"\n",
        tax.path()
    );
    let files = package(LIBRARY)
        .with("Cargo.toml", uses)
        .with("till/Cargo.toml", MANIFEST.replace("shop", "till"))
        .with("till/src/lib.rs", "pub const FEE: u32 = 1;\n");
    let mut host = Host::new();
    ODD_FOLDER.clone_into(&mut host.stage_in);
    host.env
        .insert("CARGO_HOME".into(), tax.beside("cargo-home").into());
    files.write_to(&host.worktree);
    let mut fetch = Command::new("cargo");
    fetch
        .arg("fetch")
        .current_dir(&host.worktree)
        .envs(&host.env);
    assert!(fetch.output().expect("cargo starts").status.success());
    (host, files, tax)
}

fn compiled(run: &SuiteRun) -> Vec<&str> {
    let lines = run.command.output.lines();
    let names = lines.filter_map(|line| line.trim().strip_prefix("Compiling ")?.split(' ').next());
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    names
}

/// Cargo is changing how it arranges the target folder. A release that has both ways takes these
/// variables, and one that has only one ignores them.
#[test]
fn dependencies_are_built_once_and_the_trees_own_crates_every_time_in_both_layouts() {
    let tried = ["false", "true"].map(|switch| {
        let (mut host, files, _tax) = taxed();
        let switches = [
            ("RUSTC_BOOTSTRAP", "1"),
            ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", switch),
        ];
        host.env
            .extend(switches.map(|(name, value)| (name.to_owned(), value.to_owned())));
        assert_only_dependencies_are_reused(&mut host, &files);
        let line = "cargo check -q && find target -name 'libtax*.rlib' | cut -d/ -f3";
        host.staged(&files, |staged| {
            ReadyProject::open(staged)
                .expect("a stage")
                .run(line)
                .output
        })
    });
    assert!(tried.iter().all(|folder| !folder.is_empty()), "{tried:?}");
    if tried[0] == tried[1] {
        // The test harness would hide what `eprintln!` writes.
        let note = "note: this cargo has one build layout, so only that one was tested";
        writeln!(io::stderr(), "{note}").expect("a write");
    }
}

#[test]
fn a_later_base_adds_to_the_cache_and_leaves_nothing_of_its_own() {
    let (mut host, files, _tax) = taxed();
    let run = |host: &Host, line: &str| {
        host.staged(&files, |staged| {
            ReadyProject::open(staged)
                .expect("a stage")
                .run(line)
                .output
        })
    };
    run(&host, "cargo test && touch target/left target/debug/left");
    run(&host, "cargo build --release");
    host.is_base = false;
    let own = run(
        &host,
        "find target -name left -o -name '*shop*' -o -name '*till*'",
    );
    assert_eq!(own, "");
    let both = run(&host, "cargo build && cargo build --release");
    assert!(
        both.contains("Compiling shop") && !both.contains("Compiling tax"),
        "{both}"
    );
}

fn assert_only_dependencies_are_reused(host: &mut Host, files: &Files) {
    let cold = host.run(files);
    assert_whole(&cold, &["Passed src/lib.rs::rate"]);
    assert_eq!(compiled(&cold), ["shop", "tax", "till"]);

    host.is_base = false;
    let broken = files.replacing("till/src/lib.rs", "1", "2");
    let [same, changed] = std::thread::scope(|scope| {
        let runs = [files, &broken].map(|files| scope.spawn(|| host.run(files)));
        runs.map(|run| run.join().expect("a run"))
    });
    assert_eq!(same.reports, cold.reports);
    assert_eq!(compiled(&same), ["shop", "till"]);
    assert_eq!(compiled(&changed), ["shop", "till"]);
    assert_whole(&changed, &["Failed src/lib.rs::rate"]);
}

#[test]
fn what_a_run_writes_over_a_dependency_reaches_no_other_run() {
    let (mut host, files, _tax) = taxed();
    let spoil =
        "cargo test && for f in $(find target -name 'libtax*'); do echo spoilt >$f; done && rm $f";
    let spoil = |host: &Host| {
        let run = host.staged(&files, |staged| {
            ReadyProject::open(staged).expect("a stage").run(spoil)
        });
        assert_eq!(run.ending, RunEnding::Exited(0), "{run:#?}");
    };
    host.is_base = false;
    spoil(&host);
    host.is_base = true;
    spoil(&host);
    assert_eq!(compiled(&host.run(&files)), ["shop", "tax", "till"]);

    host.is_base = false;
    spoil(&host);
    let after = host.run(&files);
    assert_whole(&after, &["Passed src/lib.rs::rate"]);
    assert_eq!(compiled(&after), ["shop", "till"]);
}

#[test]
fn a_dependency_that_reads_its_build_folder_at_run_time_is_not_reused() {
    let (host, files, tax) = taxed();
    let reads = r#"pub fn rate() -> u32 {
        std::fs::read_to_string(concat!(env!("OUT_DIR"), "/rate.rs")).unwrap().parse().unwrap()
    }"#;
    tax.write("src/lib.rs", reads)
        .commit("Read the rate at run time");
    let mut update = Command::new("cargo");
    update
        .arg("update")
        .current_dir(&host.worktree)
        .envs(&host.env);
    assert!(update.output().expect("cargo starts").status.success());
    for _ in 0..2 {
        let run = host.run(&files);
        assert_whole(&run, &["Passed src/lib.rs::rate"]);
        assert_eq!(compiled(&run), ["shop", "tax", "till"]);
    }
}

#[test]
fn a_shared_target_folder_is_never_used() {
    let mut host = Host::new();
    let shared = host.worktree.join("shared");
    host.env
        .insert("CARGO_TARGET_DIR".into(), shared.to_string());
    let config = format!("[build]\ntarget-dir = \"{shared}\"\nbuild-dir = \"{shared}\"\n");
    let passing = package("#[test]\nfn holds() { assert!(true) }")
        .with(".cargo/config.toml", config)
        .with("target/debug/planted", "");
    assert_eq!(outcomes(&host.run(&passing)), ["Passed src/lib.rs::holds"]);
    let failing = passing.replacing("src/lib.rs", "true", "false");
    assert_eq!(outcomes(&host.run(&failing)), ["Failed src/lib.rs::holds"]);
    assert!(!shared.exists());
}

#[test]
fn the_worktrees_lock_file_is_borrowed_and_fingerprinted() {
    let (host, files, _tax) = taxed();
    let lock = host.worktree.join("Cargo.lock");
    let text = fs::read_to_string(&lock).expect("a lock file");
    host.staged(&files, |staged| {
        let ready = ReadyProject::open(staged).expect("a stage");
        assert!(ready.notes()[0].contains("Cargo.lock"));
        assert_eq!(ready.run("cat Cargo.lock").output, text);
    });

    let first = host.fingerprint(&files);
    assert!(first.toolchain.starts_with("rustc 1."), "{first:?}");
    assert_eq!(host.fingerprint(&files), first);
    fs::write(&lock, text + "# edited\n").expect("a write");
    let edited = host.fingerprint(&files).dependencies;
    assert!(edited.is_some() && edited != first.dependencies);
    fs::remove_file(&lock).expect("a removal");
    assert_eq!(host.fingerprint(&files).dependencies, None);
}

#[test]
fn the_base_also_builds_what_lints_need_of_the_dependencies() {
    let (mut host, files, _tax) = taxed();
    let files = files.with("clippy.toml", "");
    host.staged(&files, |staged| {
        drop(ReadyProject::open(staged).expect("a stage"))
    });
    host.is_base = false;
    let run = host.staged(&files, |staged| {
        ReadyProject::open(staged)
            .expect("a stage")
            .run("cargo check")
    });
    assert!(run.output.contains("Checking shop"), "{run:#?}");
    assert!(!run.output.contains(" tax "), "{run:#?}");
}
