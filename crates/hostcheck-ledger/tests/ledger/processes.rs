//! Several writer processes on one file, some of them killed half way through a line.

// A writer tells its supervisor through stdout what it has done.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, thread};

use hostcheck_ledger::{CheckLedger, Disk, adjusted_ledger};
use hostcheck_state::{Check, Subject, Verdict};

use crate::support::Fixture;

const TEST_NAME: &str = "processes::killed_writers_lose_no_acknowledged_record";
const BATCHES: usize = 12;

/// Writes half of the batch that is marked as fatal, then waits to be killed with the lock held.
#[derive(Debug)]
struct StallingDisk;

impl Disk for StallingDisk {
    fn append(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        if !String::from_utf8_lossy(bytes).contains("fatal") || !bytes.ends_with(b"}\n") {
            return file.write_all(bytes);
        }
        file.write_all(&bytes[..bytes.len() / 4])?;
        println!("\nstalled");
        io::stdin().read_exact(&mut [0])
    }
}

fn write_as_child(path: &str, name: &str) {
    let ledger = adjusted_ledger(path, |journal| journal.disk(Arc::new(StallingDisk)));
    for batch in 0..BATCHES {
        let method = if name.starts_with("stalls") && batch == 5 {
            "fatal"
        } else {
            "fine"
        };
        let subject = Subject::new(name, batch.to_string());
        let check = Check::new(Verdict::Ok).method(method);
        ledger
            .record_batch([(&subject, check.clone()), (&subject, check)])
            .unwrap();
        println!("\nacknowledged");
    }
}

/// Runs one writer, kills it where its name says, and returns how many batches it acknowledged.
fn supervise(fixture: &Fixture, name: &str) -> usize {
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["--exact", TEST_NAME, "--nocapture"])
        .env("LEDGER_WRITER_PATH", &fixture.path)
        .env("LEDGER_WRITER_NAME", name)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut acknowledged = 0;
    for line in BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
    {
        acknowledged += usize::from(line == "acknowledged");
        if line == "stalled" || (name.starts_with("shot") && acknowledged == 3) {
            child.kill().unwrap();
        }
    }
    child.wait().unwrap();
    acknowledged
}

#[test]
fn killed_writers_lose_no_acknowledged_record() {
    if let (Ok(path), Ok(name)) = (
        env::var("LEDGER_WRITER_PATH"),
        env::var("LEDGER_WRITER_NAME"),
    ) {
        return write_as_child(&path, &name);
    }
    let fixture = &Fixture::new();
    let names = [
        "lives-1", "lives-2", "stalls-1", "stalls-2", "stalls-3", "shot-1", "shot-2",
    ];
    let acknowledged = thread::scope(|scope| {
        let writers = names.map(|name| scope.spawn(move || supervise(fixture, name)));
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert_eq!(
                fixture.history("lives-1").len() % 2,
                0,
                "a reader saw half of a batch"
            );
            thread::yield_now();
        }
        writers.map(|writer| writer.join().unwrap())
    });
    assert_eq!(acknowledged[..5], [BATCHES, BATCHES, 5, 5, 5]);

    CheckLedger::at(&fixture.path)
        .record(&Subject::new("last", "h"), Check::new(Verdict::Ok))
        .unwrap();
    for (name, batches) in names.into_iter().zip(acknowledged) {
        let found = fixture
            .history(name)
            .into_iter()
            .map(|record| record.entity_hash)
            .take(batches * 2);
        assert!(
            found.eq((0..batches * 2).map(|record| (record / 2).to_string())),
            "{name}"
        );
    }
    assert_eq!(
        fixture.ledger().health_as_recorded().unwrap().damaged_lines,
        0
    );
    fixture.assert_chain_covers(fixture.text().lines().count() as u64);
    assert!(
        fs::read_to_string(fixture.beside(".torn"))
            .unwrap()
            .lines()
            .count()
            >= 3
    );
}
