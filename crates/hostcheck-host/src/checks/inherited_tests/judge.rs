//! What the comparisons have found so far, and the evidence that it comes to.

use std::cell::RefCell;
use std::collections::HashSet;

use hostcheck_protocol::{Evidence, Finding, Severity, Side};
use hostcheck_runners::{Status, TestId, TestResult};
use hostcheck_shrink::{Comparison, TestName};
use serde_json::{Value, json};

use super::{NAME, inherited_terms};
use crate::checks::counted;
use crate::suite::{
    Doubt, Inherited, Places, Suite, TestPatterns, pattern_for, test_name, unused_exemption,
};
use crate::{CheckError, Unit};

pub(super) struct Judge<'a> {
    pub(super) unit: &'a Unit<'a>,
    pub(super) inherited: &'a Inherited,
    pub(super) comparison: &'a Comparison,
    /// The results of B and I, placed in the base's files.
    pub(super) places: Places<'a>,
    pub(super) must_pass: TestPatterns,
    pub(super) shrink_severity: Severity,
    pub(super) findings: Vec<Finding>,
    pub(super) doubts: Vec<Doubt>,
    /// What a pass should say of how it was reached.
    pub(super) remarks: Vec<String>,
    /// Tests that the parsed text already shows to be gone or switched off.
    pub(super) lost_in_text: HashSet<TestName>,
    pub(super) passed: usize,
    pub(super) flaky: HashSet<TestId>,
    /// The positions of the exempt tests' patterns that named a test.
    used_exemptions: RefCell<HashSet<usize>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        unit: &'a Unit<'a>,
        inherited: &'a Inherited,
        comparison: &'a Comparison,
        shrink_blocks: bool,
    ) -> Result<Self, CheckError> {
        Ok(Self {
            unit,
            inherited,
            comparison,
            places: Places::new(unit.base()?, Side::Base, &inherited.tree),
            must_pass: TestPatterns::new(inherited_terms(unit).flat_map(|terms| &terms.must_pass)),
            shrink_severity: if shrink_blocks {
                Severity::Blocking
            } else {
                Severity::Advisory
            },
            findings: Vec::new(),
            doubts: Vec::new(),
            remarks: Vec::new(),
            lost_in_text: HashSet::new(),
            passed: 0,
            flaky: HashSet::new(),
            used_exemptions: RefCell::default(),
        })
    }

    pub(super) fn is_exempt(&self, test: &TestId) -> bool {
        if self.inherited.exempt_files.is_empty() && self.inherited.exempt_tests.texts().is_empty()
        {
            return false;
        }
        let written = self.places.as_written(test);
        let named =
            [&test_name(test), &written].map(|name| self.is_named_exempt(name, test.occurrence));
        named.contains(&true) || self.inherited.exempt_files.covers(&written.file)
    }

    pub(super) fn is_named_exempt(&self, test: &TestName, occurrence: u32) -> bool {
        let patterns = self.inherited.exempt_tests.naming(test, occurrence);
        self.used_exemptions.borrow_mut().extend(&patterns);
        !patterns.is_empty()
    }

    /// Adds a finding about one test, with the exemption that would allow it.
    pub(super) fn blame(
        &mut self,
        severity: Severity,
        code: &str,
        test: &TestResult,
        what_happened: &str,
    ) {
        let exemption = exempting_test(&self.places.as_written(&test.id));
        self.findings.push(
            self.places
                .finding(severity, code, test, what_happened)
                .with_exemption(exemption),
        );
    }

    /// Adds a finding about a whole run. Letting the unit's suite files stand would allow it.
    pub(super) fn blame_run(&mut self, mut finding: Finding) {
        let restored = &self.inherited.restoration.restored;
        finding.exemption = (!restored.is_empty()).then(|| exempting_files(restored));
        self.findings.push(finding);
    }

    /// How many findings refuse the unit.
    pub(super) fn blocking(&self) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity.blocks())
            .count()
    }

    pub(super) fn note_flaky(&mut self, tests: &[TestResult]) {
        self.findings
            .extend(tests.iter().map(|test| self.places.flaky(test)));
        self.flaky.extend(tests.iter().map(|test| test.id.clone()));
    }

    pub(super) fn conclude_without_tests(self, base: &Suite) -> Result<Evidence, CheckError> {
        let lack = if base.runs.is_empty() {
            "no test command was found at the base"
        } else {
            "the base has no tests"
        };
        self.into_evidence(Evidence::skipped(lack))
    }

    pub(super) fn conclude(mut self, base: &Suite) -> Result<Evidence, CheckError> {
        let all_skipped = base.tests().next().is_some()
            && base.tests().all(|test| test.status == Status::Skipped);
        if all_skipped && self.passed == 0 && self.remarks.is_empty() {
            self.doubts
                .push(Doubt::new("every inherited test was skipped"));
        }
        let known = self
            .findings
            .iter()
            .filter(|finding| finding.code == "known-failure")
            .count();
        if known > 0 {
            self.remarks
                .insert(0, format!("{} not blamed", counted(known, "known failure")));
        }
        if self.passed > 0 || self.remarks.is_empty() {
            self.remarks.insert(
                0,
                format!(
                    "{} passed against the unit's source",
                    counted(self.passed, "inherited test")
                ),
            );
        }
        let pass = Evidence::pass(self.remarks.join("; "));
        self.into_evidence(pass)
    }

    fn into_evidence(mut self, if_all_is_well: Evidence) -> Result<Evidence, CheckError> {
        self.findings
            .extend(self.inherited.exempt_files.unused(self.unit)?);
        let used = self.used_exemptions.borrow();
        for (_, text) in self
            .inherited
            .exempt_tests
            .texts()
            .iter()
            .enumerate()
            .filter(|(at, _)| !used.contains(at))
        {
            self.findings.push(unused_exemption(text, "inherited test"));
        }
        self.findings.sort_by_key(|finding| {
            (
                std::cmp::Reverse(finding.severity),
                finding.code == "shrank",
            )
        });

        let blocking = self.blocking();
        let mut doubts = self.doubts.into_iter();
        let evidence = match blocking {
            0 => doubts.next().map_or(if_all_is_well, Doubt::into_evidence),
            1 => Evidence::fail(&self.findings[0].message),
            count => Evidence::fail(format!(
                "{}, and {}",
                self.findings[0].message,
                counted(count - 1, "more finding")
            )),
        };
        let other_doubts = doubts.map(|doubt| Finding::advisory("not-judged", doubt.reason));
        Ok(evidence
            .with_findings(self.findings)
            .with_findings(other_doubts))
    }
}

pub(super) fn exempting_test(test: &TestName) -> Value {
    json!({ "kind": NAME, "exemptTests": [pattern_for(test)] })
}

pub(super) fn exempting_files(files: &[String]) -> Value {
    json!({ "kind": NAME, "exempt": files })
}
