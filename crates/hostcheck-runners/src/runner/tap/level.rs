//! One stream or subtest, whose results are held until it is known to have kept to its plan.

use std::collections::BTreeSet;

use crate::results::{Status, TestResult};

#[derive(Default)]
pub(super) struct Level {
    /// Whether a version line or a `# Subtest` comment said that TAP follows.
    pub(super) is_announced: bool,
    pub(super) plan: Option<usize>,
    /// Whether the plan came after the tests, and so ended them.
    pub(super) is_over: bool,
    /// How many `ok` and `not ok` lines it has.
    pub(super) count: usize,
    numbers: BTreeSet<usize>,
    repeated_number: Option<usize>,
    /// Its tests and those of its subtests, each with whether it may be stray output.
    tests: Vec<(TestResult, bool)>,
    /// How many of them may be.
    strays: usize,
}

impl Level {
    /// Adds one line: a test, or the tests of the subtest that it closes.
    pub(super) fn add(&mut self, number: Option<usize>, tests: Vec<TestResult>) {
        self.count += 1;
        if number.is_some_and(|number| !self.numbers.insert(number)) {
            self.repeated_number = number;
        }
        let may_be_stray =
            number.is_none() && matches!(&tests[..], [test] if test.status == Status::Passed);
        self.strays += usize::from(may_be_stray);
        self.tests
            .extend(tests.into_iter().map(|test| (test, may_be_stray)));
    }

    pub(super) fn last_test(&mut self) -> Option<&mut TestResult> {
        self.tests.last_mut().map(|(test, _)| test)
    }

    /// Whether a line with this number begins another stream: this one is over, or has its plan's
    /// worth of numbers and the count starts again.
    pub(super) fn ends_before(&self, number: Option<usize>) -> bool {
        self.is_over || (number == Some(1) && self.plan == Some(self.numbers.len()))
    }

    /// For a subtest that a line of its parent closes. brittle numbers a test's assertions and gives
    /// them no plan, and that line shows as well as a plan that they came to an end.
    pub(super) fn end_with_its_parent(&mut self) {
        if !self.is_announced && !self.numbers.is_empty() {
            self.plan.get_or_insert(self.numbers.len());
        }
    }

    /// Its tests, and how it broke the protocol if it did.
    ///
    /// Standard error is mixed into the output, so a line such as `ok connected` may be no test.
    /// It is dropped where the numbered lines fill the plan without it, or where nothing else says
    /// that this is TAP.
    pub(super) fn finish(mut self, is_subtest: bool) -> (Vec<TestResult>, Option<String>) {
        let is_bare = !self.is_announced && self.plan.is_none() && self.numbers.is_empty();
        if is_bare && (is_subtest || self.strays == self.count) {
            return (Vec::new(), None);
        }
        if !self.numbers.is_empty() && self.plan == Some(self.numbers.len()) {
            self.tests.retain(|(_, may_be_stray)| !may_be_stray);
            self.count -= self.strays;
        }
        let fault = self.fault();
        (
            self.tests.into_iter().map(|(test, _)| test).collect(),
            fault,
        )
    }

    fn fault(&self) -> Option<String> {
        let Some(plan) = self.plan else {
            return Some("it ended without a plan".to_owned());
        };
        if plan != self.count {
            return Some(format!(
                "it planned {plan} tests and reported {}",
                self.count
            ));
        }
        if let Some(number) = self.repeated_number {
            return Some(format!("it reported test {number} twice"));
        }
        let outside = self
            .numbers
            .iter()
            .find(|number| !(1..=plan).contains(number))?;
        Some(format!(
            "it reported test {outside}, which is outside its plan of {plan}"
        ))
    }
}
