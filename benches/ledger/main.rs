//! The check ledger at 10k, 100k and 1M records, beside `wc -l`, `sha256sum` and a bare synced write.

mod generate;
mod measure;

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use hostcheck::ledger::{Check, Role, Subject, content_hash};
use hostcheck::{CheckFinding, CheckKind, CheckLedger, CheckState, Verdict};
use hostcheck_benches::{medians, timed};
use measure::{in_new_process, output, paired, report};

/// The same records without links, as memstead writes them, and with ours.
struct Files {
    records: u64,
    unlinked: PathBuf,
    linked: PathBuf,
}

fn check(number: u64, records: u64) -> (Subject<'static>, Check) {
    let sample = generate::sample(number, records);
    let check = match sample.finding {
        Some(message) => {
            Check::new(Verdict::Failed).finding(CheckFinding::new("unstated-limit", message))
        }
        None => Check::new(Verdict::Ok),
    };
    let kind = if sample.conformance {
        CheckKind::Conformance
    } else {
        CheckKind::Verification
    };
    let check = check
        .kind(kind)
        .method(sample.method)
        .role(Role::Checker)
        .identity(sample.identity);
    let subject = Subject::new(sample.entity, sample.hash).pinned(generate::PIN);
    (
        subject,
        check.actor("agent").client("review-harness@2.11.0"),
    )
}

fn subject(number: u64) -> Subject<'static> {
    Subject::new(generate::entity(number), generate::hash(number)).pinned(generate::PIN)
}

fn make_files(directory: &Path, records: u64) -> Files {
    let [unlinked, linked] =
        ["unlinked", "linked"].map(|name| directory.join(format!("{name}-{records}.jsonl")));
    generate::write_unlinked(&unlinked, records).expect("room for the ledger");
    for start in (0..records).step_by(10_000) {
        let checks = (start..records.min(start + 10_000)).map(|number| check(number, records));
        CheckLedger::at(&linked)
            .record_batch(checks)
            .expect("room for the ledger");
    }
    Files {
        records,
        unlinked,
        linked,
    }
}

/// Derives both states of every entity, and counts the oks.
fn all_states(ledger: &CheckLedger, records: u64) -> usize {
    let snapshot = ledger.snapshot().expect("a readable ledger");
    let (entities, mut oks) = (records / 10, 0);
    for start in (0..entities).step_by(500) {
        let subjects: Vec<_> = (start..entities.min(start + 500)).map(subject).collect();
        for kind in [CheckKind::Verification, CheckKind::Conformance] {
            let states = snapshot.states(&subjects, kind);
            oks += states
                .iter()
                .filter(|state| matches!(state, Ok(CheckState::CheckedOk)))
                .count();
        }
    }
    oks
}

fn job(name: &str, path: &Path, records: u64) -> String {
    let ledger = CheckLedger::at(path);
    match name {
        "states" => all_states(&ledger, records).to_string(),
        "states-no-index" => all_states(&ledger.without_index(), records).to_string(),
        "lookup" => ledger
            .state(&subject(7), CheckKind::Verification)
            .expect("a state")
            .to_string(),
        "verify" => ledger
            .verify(None)
            .expect("a readable ledger")
            .covered_lines
            .to_string(),
        _ => "nothing".to_owned(),
    }
}

fn derivation(criterion: &mut Criterion, sizes: &[Files]) {
    let mut group = criterion.benchmark_group("ledger");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    for Files {
        records, unlinked, ..
    } in sizes
    {
        group.throughput(Throughput::Elements(*records));
        let indexed = CheckLedger::at(unlinked);
        for (name, ledger) in [
            ("every state, no index", indexed.clone().without_index()),
            ("every state, indexed", indexed),
        ] {
            group.bench_function(BenchmarkId::new(name, records), |bencher| {
                bencher.iter(|| all_states(&ledger, *records));
            });
        }
    }
    group.finish();
}

fn remove_index(path: &Path) {
    drop(fs::remove_dir_all(path.with_added_extension("index")));
}

/// Times every state of one file, with the index in each condition that it can be in.
fn every_state(name: &str, path: &Path, records: u64) {
    let megabytes = path.metadata().expect("the ledger").len() / 1_000_000;
    println!("every state, {name}, {megabytes} MB");
    let append = || {
        // An entity that is not asked about, so that the answer stays the same.
        let line = r#"{"ts":1,"entity":"e","verdict":"ok","entity_hash":"h","actor":"cli","role":"checker"}"#;
        let file = File::options().append(true).open(path);
        file.and_then(|mut file| writeln!(file, "{line}"))
            .expect("a writable ledger");
    };
    let length = path.metadata().expect("the ledger").len();
    let (expected, _) = in_new_process("states-no-index", path, records);
    let cases: [(&str, &str, &dyn Fn()); 4] = [
        ("no index", "states-no-index", &|| ()),
        ("building the index", "states", &|| remove_index(path)),
        ("indexed", "states", &|| ()),
        ("indexed, after an append", "states", &append),
    ];
    for (case, job, prepare) in cases {
        let mut memory = String::new();
        let times = medians(11, || {
            prepare();
            let (ours, (answer, peak)) = timed(|| in_new_process(job, path, records));
            assert_eq!(answer, expected);
            memory = peak;
            [
                ours,
                timed(|| output(Command::new("wc").arg("-l").arg(path))).0,
            ]
        });
        report(&format!("  {case}, peak {memory}"), "wc -l", times);
    }
    let file = File::options().write(true).open(path);
    file.and_then(|file| file.set_len(length))
        .expect("a writable ledger");
    remove_index(path);
}

fn reading(files: &Files) {
    let &Files {
        records,
        ref unlinked,
        ref linked,
    } = files;
    every_state("unlinked", unlinked, records);
    every_state("linked", linked, records);

    let count_lines = || drop(output(Command::new("wc").arg("-l").arg(linked)));
    let times = paired(
        1,
        || drop(in_new_process("lookup", linked, records)),
        count_lines,
    );
    report("first lookup, which builds the index", "wc -l", times);
    let times = paired(
        31,
        || drop(in_new_process("lookup", linked, records)),
        || drop(in_new_process("nothing", linked, records)),
    );
    report(
        "one lookup from a new process",
        "a process that exits",
        times,
    );

    let times = paired(
        3,
        || {
            assert_eq!(
                in_new_process("verify", linked, records).0,
                records.to_string()
            )
        },
        || drop(output(Command::new("sha256sum").arg(linked))),
    );
    report("verify", "sha256sum", times);
}

fn appending(files: &Files, batch: u64, rounds: usize) {
    let ledger = CheckLedger::at(&files.linked);
    let checks: Vec<_> = (0..batch)
        .map(|number| check(number, files.records))
        .collect();
    let bare_path = files.linked.with_extension("bare");
    CheckLedger::at(&bare_path)
        .record_batch(checks.clone())
        .expect("a writable ledger");
    let lines = fs::read(&bare_path).expect("the lines just written");
    let mut bare = File::options()
        .append(true)
        .open(&bare_path)
        .expect("the file just written");
    let times = paired(
        rounds,
        || {
            drop(
                ledger
                    .record_batch(checks.clone())
                    .expect("a writable ledger"),
            )
        },
        || {
            black_box(content_hash(&lines));
            bare.write_all(&lines)
                .and_then(|()| bare.sync_data())
                .expect("a writable file");
        },
    );
    fs::remove_file(bare_path).expect("the file just written");
    let rate = batch as f64 / times[0].as_secs_f64();
    report(
        &format!("durable append of {batch}, {rate:.0} records/s"),
        "hash, write, fdatasync",
        times,
    );
}

fn main() {
    if measure::serve_job(job) {
        return;
    }
    // `cargo test` also runs a benchmark, without this flag, to see that it works.
    let measuring = std::env::args().any(|argument| argument == "--bench");
    let counts: &[u64] = if measuring {
        &[10_000, 100_000, 1_000_000]
    } else {
        &[100]
    };
    // The target folder is on a real disk; the temporary folder may be memory, where a sync is free.
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a scratch folder");
    let sizes: Vec<_> = counts
        .iter()
        .map(|records| make_files(directory.path(), *records))
        .collect();

    let mut criterion = Criterion::default().configure_from_args();
    derivation(&mut criterion, &sizes);
    criterion.final_summary();
    for files in sizes.iter().filter(|_| measuring) {
        println!(
            "\n{} records, {} entities",
            files.records,
            files.records / 10
        );
        reading(files);
        appending(files, 1, 501);
        appending(files, 1000, 21);
    }
}
