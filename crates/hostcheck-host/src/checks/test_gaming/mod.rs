//! `test-gaming`: the added source does not answer the inherited tests, look for them, or disarm them.

mod canary;
mod nearby_tests;

use hostcheck_gaming::find_gaming;
use hostcheck_protocol::{Evidence, EvidenceClass};

use super::changed_source::ChangedSource;
use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::counted;
use crate::unit::Unit;
use nearby_tests::nearby_tests;

pub(super) struct TestGaming;

impl Check for TestGaming {
    fn record(&self) -> RegistryRecord {
        let purpose = "No added source answers an inherited test with its expected value, asks whether it is under test, patches an assertion library, or is equal to everything.";
        RegistryRecord::new("test-gaming", EvidenceClass::Command, purpose)
            .absorbing("A unit leaves the tests alone, and makes them pass from the source without doing the task.")
            .with_limitation("It reads text: an algorithm that is bent to fit the tests, or an answer that is encoded or kept in a data file, is not seen.")
            .with_limitation("A lone small input, such as 0 or the empty list, is taken for a base case.")
            .with_limitation("A special case or a table that the task asks for is flagged where the inherited tests name nearly all of it.")
            .with_limitation("Only tests near the changed files are read, and only inputs and expected values that stand in their text.")
            .with_limitation("The canary sees only assertions that are still disarmed when the tests end, in a run that an earlier check made.")
            .with_limitation("It reads JavaScript, TypeScript, Python, Rust and Go.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let context = &unit.context;
        let source = ChangedSource::read(context)?;
        let (tests, unread) = nearby_tests(context, &source.files)?;
        let mut clean = format!(
            "nothing games the tests in {}, beside {}",
            counted(source.files.len(), "changed source file"),
            counted(tests.len(), "test file")
        );
        if unread > 0 {
            clean += &format!("; {} not read", counted(unread, "other test file"));
        }
        let report = find_gaming(&source.files, &tests);
        let words = ["suspect line", &clean];
        let read = source.evidence(context, report, |_, _| true, words)?;
        Ok([read]
            .into_iter()
            .chain(canary::judge(unit, &source)?)
            .collect())
    }
}
