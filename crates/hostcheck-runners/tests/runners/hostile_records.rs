//! Cargo's, Go's and Python's readers, given records that are cut short, spliced or arbitrary.

use std::fs;
use std::io::Write;

use camino::Utf8Path;
use hostcheck_exec::{Command, Ending, ExecError, Executor, Exit};
use hostcheck_runners::{ReadyProject, RunSettings, StagedProject, Status, SuiteRun};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Files, Host, testing_with, unfinished};

/// A whole record with one passing test. Its last file holds the results.
struct Sample {
    /// A program whose stand-in lies beside the runner's records.
    program: &'static str,
    files: &'static [(&'static str, &'static str)],
}

const SAMPLES: [Sample; 4] = [
    Sample {
        program: "cargo",
        files: &[
            ("1/about", "libtest\n/\nsrc/lib.rs\n"),
            ("1/status", "0\n"),
            ("1/listed", "a: test\nb: test\n"),
            ("1/log", "ok a\nignored: why b\n"),
        ],
    },
    Sample {
        program: "cargo",
        files: &[
            ("1/about", "doctests\n/\nshop\n"),
            ("1/status", "0\n"),
            (
                "1/output",
                "running 1 test\ntest src/lib.rs - f (line 1) ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored;\n",
            ),
        ],
    },
    Sample {
        program: "go",
        files: &[
            ("1/about", "/\n"),
            ("1/status", "0\n"),
            (
                "1/events",
                "{\"Action\":\"run\",\"Package\":\"a\",\"Test\":\"T\"}\n\
                {\"Action\":\"output\",\"Package\":\"a\",\"Test\":\"T\",\"Output\":\"--- PASS: T\"}\n\
                {\"Action\":\"pass\",\"Package\":\"a\",\"Test\":\"T\"}\n\
                {\"Action\":\"output\",\"Package\":\"a\",\"Output\":\"PASS\\n\"}\n{\"Action\":\"pass\",\"Package\":\"a\"}\n",
            ),
        ],
    },
    Sample {
        program: "python",
        files: &[(
            "1.pytest",
            "{\"event\":\"start\",\"version\":1,\"runner\":\"pytest\"}\n\
            {\"event\":\"test\",\"file\":\"a.py\",\"name\":\"a\",\"status\":\"passed\"}\n{\"event\":\"end\",\"total\":1}\n",
        )],
    },
];

/// Runs nothing. It leaves the sample with `results` in place of its own, and prints them too.
struct Planter<'a> {
    sample: &'a Sample,
    results: &'a [u8],
}

impl Executor for Planter<'_> {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        let mut folders = command.env["PATH"].split(':').map(Utf8Path::new);
        let records = match self.sample.program {
            "python" => command.env["HOSTCHECK_REPORTS"].clone().into(),
            name => folders
                .find(|bin| bin.join(name).exists())
                .expect("a stand-in")
                .with_file_name("records"),
        };
        Files::new(self.sample.files).write_to(&records);
        let (name, _) = self.sample.files.last().expect("results");
        fs::write(records.join(name), self.results).expect("a write");
        output.write_all(self.results).expect("output");
        Ok(Exit::new(Ending::Exited(0)))
    }

    fn name(&self) -> String {
        hostcheck_exec::LocalExecutor::new().name()
    }
}

fn read(sample: &Sample, results: &[u8]) -> SuiteRun {
    let files = Files::new(&[("Cargo.toml", ""), ("go.mod", "module a\n"), ("a.py", "")]);
    Host::new()
        .overriding(testing_with("true"))
        .staged(&files, |staged| {
            let executor = &Planter { sample, results };
            let settings = RunSettings {
                executor,
                ..staged.settings
            };
            let ready = ReadyProject::open(StagedProject { settings, ..staged }).expect("a stage");
            ready
                .run_tests("true", hostcheck_runners::CoverageFloor::Enforced)
                .expect("a run")
        })
}

fn results(sample: &Sample) -> &'static [u8] {
    sample.files.last().expect("results").1.as_bytes()
}

fn counts_as_a_pass(run: &SuiteRun) -> bool {
    unfinished(run).is_empty() && run.tests().any(|test| test.status == Status::Passed)
}

#[test]
fn a_record_that_is_cut_anywhere_is_never_a_pass() {
    for sample in &SAMPLES {
        let whole = results(sample);
        assert!(counts_as_a_pass(&read(sample, whole)), "{}", sample.program);
        for length in 0..whole.len() {
            let run = read(sample, &whole[..length]);
            assert!(!counts_as_a_pass(&run), "{run:#?}");
        }
    }
}

/// Pieces of every sample and of manifests, among arbitrary bytes.
fn spliced() -> impl Strategy<Value = Vec<u8>> {
    const WORDS: &str = "error: |---- a stdout ----\n|thread 'a' panicked at :1:|[tool:pytest]\n| = |\
        replace (\n|use |\"|[lib]\n|[[bin]]\n|[workspace]\n|test = 1\n|é|\u{1b}[";
    let lines = SAMPLES
        .iter()
        .flat_map(|sample| results(sample).split_inclusive(|b| b" \n".contains(b)));
    let pieces: Vec<Vec<u8>> = lines
        .chain(WORDS.split('|').map(str::as_bytes))
        .map(Vec::from)
        .collect();
    let piece = prop_oneof![4 => prop::sample::select(pieces), 1 => prop::collection::vec(any::<u8>(), 0..6)];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn arbitrary_bytes_are_never_a_pass(bytes in prop::collection::vec(any::<u8>(), 0..400)) {
        for sample in &SAMPLES {
            prop_assert!(!counts_as_a_pass(&read(sample, &bytes)));
        }
    }

    #[test]
    fn spliced_records_give_one_report(bytes in spliced()) {
        for sample in &SAMPLES {
            prop_assert_eq!(read(sample, &bytes).reports.len(), 1);
        }
    }
}
