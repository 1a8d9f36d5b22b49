//! Exporting a commit beside `git worktree add`, and comparing two beside `git diff`.

use std::hint::black_box;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use camino::Utf8Path;
use criterion::Criterion;
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_git::{MergeBase, Repository, Tree};
use hostcheck_testkit::{BASE, TestRepo, UNIT, generated_path};

/// Makes this program export once, so that its time and peak memory are those of a new process.
const EXPORT_ONCE: &str = "--export-once";
const CHANGED_FILES: usize = 20;

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, repo, stage] = &arguments[..]
        && flag == EXPORT_ONCE
    {
        return export_once(repo, stage);
    }
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for (files, rounds) in [(2_000, 9), (50_000, 3)] {
        let fixture = TestRepo::generated(files);
        let changed = (0..CHANGED_FILES).map(|nth| nth * files / CHANGED_FILES);
        let edits = changed.map(|index| (generated_path(index), format!("// edit {index}\n")));
        fixture.import(UNIT, Some(BASE), "Edit", edits);

        criterion.bench_function(&format!("compare/{files}"), |bencher| {
            bencher.iter(|| compare(fixture.path()));
        });
        report_comparison(&fixture, files);
        report_export(&fixture, files, rounds);
    }
    criterion.final_summary();
}

/// What a closeout asks of git before its checks begin, from opening the repository on.
fn compare(path: &Utf8Path) {
    let repo = Repository::open(path).unwrap();
    let [base, unit] = [BASE, UNIT].map(|name| repo.resolve(name).unwrap().commit());
    let MergeBase::Found { commit, .. } = repo.merge_base(base, unit).unwrap() else {
        panic!("the unit starts from the base");
    };
    let [old, new] = [commit, unit].map(|commit| repo.tree(commit).unwrap());
    let changes = old.changes(&new).unwrap();
    assert_eq!(changes.len(), CHANGED_FILES);
    for change in changes {
        black_box(repo.blob(change.new.unwrap().id).unwrap());
    }
}

fn report_comparison(fixture: &TestRepo, files: usize) {
    let range = format!("{BASE}...{UNIT}");
    let [ours, diff] = medians(31, || {
        [
            timed(|| compare(fixture.path())).0,
            timed(|| fixture.git(&["diff", &range])).0,
        ]
    });
    println!("compare {files} files: {ours:.2?}");
    print_baseline("git diff", diff, ours);
}

fn unit_tree(path: &str) -> Tree {
    let repo = Repository::open(path).unwrap();
    repo.tree(repo.resolve(UNIT).unwrap().commit()).unwrap()
}

fn export_once(repo: &str, stage: &str) {
    let export = unit_tree(repo).export(stage, &|| false).unwrap();
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = peak.and_then(|peak| peak.split_whitespace().next());
    println!("{} {}", export.files, kibibytes.unwrap_or("0"));
}

fn report_export(fixture: &TestRepo, files: usize, rounds: usize) {
    // Each stage goes at once, as a closeout's does: files that reached the disk can take far
    // longer to remove than to write.
    let stage = fixture.beside("stage");
    let mut peak_kibibytes = 0_u64;
    let [ours, serial, parallel] = medians(rounds, || {
        let mut command = Command::new(env::current_exe().unwrap());
        command.arg(EXPORT_ONCE).arg(fixture.path());
        command.arg(&stage);
        let (ours, output) = timed(|| command.output().unwrap());
        assert!(output.status.success(), "{output:?}");
        fs::remove_dir_all(&stage).unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        let (written, peak) = report.trim().split_once(' ').unwrap();
        assert_eq!(written, files.to_string());
        peak_kibibytes = peak_kibibytes.max(peak.parse().unwrap());

        let [serial, parallel] = ["checkout.workers=1", "checkout.workers=0"].map(|workers| {
            let add = [
                "-c",
                workers,
                "worktree",
                "add",
                "-qd",
                stage.as_str(),
                UNIT,
            ];
            let (time, _) = timed(|| fixture.git(&add));
            fs::remove_dir_all(&stage).unwrap();
            fixture.git(&["worktree", "prune"]);
            time
        });
        [ours, serial, parallel]
    });
    match peak_kibibytes >> 10 {
        0 => println!("export {files} files: {ours:.2?}"),
        peak => println!("export {files} files: {ours:.2?}, peak memory {peak} MiB"),
    }
    print_baseline("git worktree add", serial, ours);
    print_baseline("the same with a worker per core", parallel, ours);
}
