#![allow(clippy::unwrap_used)]

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hostcheck_ledger::{CheckLedger, Disk, LedgerError, adjusted_ledger};
use hostcheck_state::{Check, CheckKind, CheckRecord, CheckState, RecordKind, Subject, Verdict};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// A state, or the number of the damaged line that blocks it.
pub(crate) type Answer = Result<CheckState, u64>;

pub(crate) const OK: Answer = Ok(CheckState::CheckedOk);
pub(crate) const FAILED: Answer = Ok(CheckState::CheckFailed);
pub(crate) const STALE: Answer = Ok(CheckState::CheckStale);
pub(crate) const NEVER: Answer = Ok(CheckState::NeverChecked);

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A verification of the hash `h`, as another program writes it.
pub(crate) fn foreign(entity: &str, verdict: &str) -> String {
    format!(
        r#"{{"ts":5,"entity":"{entity}","verdict":"{verdict}","entity_hash":"h","actor":"cli","role":"checker"}}"#
    ) + "\n"
}

/// Adds top-level fields to a line.
pub(crate) fn with_fields(line: &str, fields: &str) -> String {
    line.replace("}\n", &format!(",{fields}}}\n"))
}

pub(crate) fn append_raw(path: &Path, bytes: impl AsRef<[u8]>) {
    File::options()
        .append(true)
        .create(true)
        .open(path)
        .unwrap()
        .write_all(bytes.as_ref())
        .unwrap();
}

/// What the next calls to the disk do. Syncs are counted, not made, to keep the tests quick.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// The next append of records writes this many bytes and fails.
    pub(crate) short_write: Option<usize>,
    pub(crate) failing_syncs: u32,
    pub(crate) failing_truncate: bool,
    pub(crate) failing_directory_sync: bool,
    /// Another program's bytes, landing just before and just after the next append.
    pub(crate) intruders: Option<(String, String)>,
    pub(crate) syncs: u32,
    pub(crate) synced_length: u64,
    pub(crate) synced_directories: Vec<PathBuf>,
}

#[derive(Debug, Default)]
struct ScriptedDisk(Mutex<Script>);

impl Disk for ScriptedDisk {
    fn append(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        let mut script = self.0.lock().unwrap();
        let (before, after) = script.intruders.take().unwrap_or_default();
        file.write_all(before.as_bytes())?;
        let short = script.short_write.take_if(|_| bytes.ends_with(b"\"}\n"));
        file.write_all(&bytes[..short.unwrap_or(usize::MAX).min(bytes.len())])?;
        file.write_all(after.as_bytes())?;
        short.map_or(Ok(()), |_| Err(io::ErrorKind::StorageFull.into()))
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        let mut script = self.0.lock().unwrap();
        if script.failing_syncs > 0 {
            script.failing_syncs -= 1;
            return Err(io::Error::other("sync failed"));
        }
        script.syncs += 1;
        script.synced_length = file.metadata()?.len();
        Ok(())
    }

    fn sync_directory(&self, path: &Path) -> io::Result<()> {
        let mut script = self.0.lock().unwrap();
        if script.failing_directory_sync {
            return Err(io::Error::other("directory sync failed"));
        }
        script.synced_directories.push(path.to_owned());
        Ok(())
    }

    fn truncate(&self, file: &File, length: u64) -> io::Result<()> {
        if self.0.lock().unwrap().failing_truncate {
            return Err(io::Error::other("truncate failed"));
        }
        file.set_len(length)
    }
}

/// A ledger in a temporary folder, on a scripted disk, whose every lookup extends the index.
pub(crate) struct Fixture {
    pub(crate) directory: TempDir,
    pub(crate) path: PathBuf,
    disk: Arc<ScriptedDisk>,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self {
            path: directory.path().join("checks.jsonl"),
            directory,
            disk: Arc::default(),
        }
    }

    pub(crate) fn holding(bytes: impl AsRef<[u8]>) -> Self {
        let fixture = Self::new();
        fixture.append(bytes);
        fixture
    }

    pub(crate) fn ledger(&self) -> CheckLedger {
        adjusted_ledger(&self.path, |journal| {
            journal.index_lag(0).disk(self.disk.clone())
        })
    }

    pub(crate) fn script<T>(&self, change: impl FnOnce(&mut Script) -> T) -> T {
        change(&mut self.disk.0.lock().unwrap())
    }

    pub(crate) fn beside(&self, suffix: &str) -> PathBuf {
        self.directory.path().join(format!("checks.jsonl{suffix}"))
    }

    pub(crate) fn append(&self, bytes: impl AsRef<[u8]>) {
        append_raw(&self.path, bytes);
    }

    pub(crate) fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    pub(crate) fn try_record(
        &self,
        entity: &str,
        verdict: Verdict,
    ) -> Result<CheckRecord, LedgerError> {
        self.ledger()
            .record(&Subject::new(entity, "h"), Check::new(verdict))
    }

    pub(crate) fn record(&self, entity: &str, verdict: Verdict) {
        self.try_record(entity, verdict).unwrap();
    }

    pub(crate) fn history(&self, entity: &str) -> Vec<CheckRecord> {
        self.ledger()
            .history(entity)
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }

    /// The verification state at the hash `h`.
    #[track_caller]
    pub(crate) fn state(&self, entity: &str) -> Answer {
        self.state_of(&Subject::new(entity, "h"), CheckKind::Verification)
    }

    /// Asks by every route, which must agree: the index as found, a scan, snapshots, the index warm.
    #[track_caller]
    pub(crate) fn state_of(&self, subject: &Subject<'_>, kind: impl Into<RecordKind>) -> Answer {
        let kind = kind.into();
        let ask = |ledger: CheckLedger| match ledger.state(subject, &kind) {
            Err(LedgerError::Damaged { damage, .. }) => Err(*damage),
            other => Ok(other.unwrap()),
        };
        let answer = ask(self.ledger());
        assert_eq!(
            answer,
            ask(self.ledger().without_index()),
            "the index and a scan differ"
        );
        assert_eq!(
            answer,
            self.ledger().snapshot().unwrap().state(subject, &kind),
            "a snapshot differs"
        );
        let scanned = self.ledger().without_index().snapshot().unwrap();
        assert_eq!(
            answer,
            scanned.state(subject, &kind),
            "a snapshot without the index differs"
        );
        assert_eq!(answer, ask(self.ledger()), "the warm index differs");
        answer.map_err(|damage| damage.line)
    }

    #[track_caller]
    pub(crate) fn assert_chain_covers(&self, lines: u64) {
        let report = self.ledger().verify(None).unwrap();
        assert_eq!(
            (report.broken, report.covered_lines, report.uncovered_lines),
            (None, lines, 0)
        );
    }
}
