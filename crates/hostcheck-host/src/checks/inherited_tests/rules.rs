//! What the runs are held against: the contract's terms, the roles of files, and the text of the tests.

use std::collections::HashSet;

use hostcheck_project::Roles;
use hostcheck_protocol::{Finding, Severity, Side};
use hostcheck_runners::{TestId, TestKind};
use hostcheck_shrink::{SuiteChange, SuiteComparison};
use hostcheck_syntax::suite::TestName;
use serde_json::{Value, json};

use crate::check_error::CheckError;
use crate::context::Context;
use crate::findings::{Places, some_of};
use crate::inherited::{INHERITED_TESTS, Inherited, Terms, compare_text, unused_exemption};
use crate::runs::TreeRun;

/// Fixed before the unit's source runs, and only read afterwards.
pub(super) struct Rules<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) terms: &'a Terms<'a>,
    pub(super) inherited: &'a Inherited<'a>,
    pub(super) text: SuiteComparison,
    /// Places the results of the base and of the inherited run in the base's files.
    pub(super) places: Places<'a>,
    /// The severity of a suite that shrank.
    pub(super) shrink: Severity,
    /// The base's exempt tests, as their files write them.
    exempt_as_written: HashSet<TestName>,
    files_with_doctests: HashSet<&'a str>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        roles: &Roles<'_>,
        terms: &'a Terms<'a>,
        inherited: &'a Inherited<'a>,
        base: &'a TreeRun,
        shrink: Severity,
    ) -> Result<Self, CheckError> {
        let files_with = |kind| -> HashSet<&str> {
            let tests = base.tests().filter(|test| test.kind == kind);
            tests.map(|test| test.id.file.as_str()).collect()
        };
        let files_with_tests = files_with(TestKind::Declared);
        let mut rules = Self {
            context,
            terms,
            inherited,
            text: compare_text(context, roles, &inherited.changed, |path| {
                files_with_tests.contains(path)
            })?,
            places: Places::new(&context.origin()?.tree, Side::Base, &inherited.tree)?,
            shrink,
            exempt_as_written: HashSet::new(),
            files_with_doctests: files_with(TestKind::Doctest),
        };
        let exempt = base.tests().filter(|test| rules.is_test_exempt(&test.id));
        rules.exempt_as_written = exempt
            .map(|test| rules.places.as_written(&test.id))
            .collect();
        Ok(rules)
    }

    pub(super) fn is_test_exempt(&self, test: &TestId) -> bool {
        let Terms {
            exempt_files,
            exempt_tests,
            ..
        } = self.terms;
        if exempt_files.is_empty() && exempt_tests.texts().is_empty() {
            return false;
        }
        let written = self.places.as_written(test);
        !exempt_tests
            .naming(&[test, &written], test.occurrence)
            .is_empty()
            || exempt_files.covers(&written.file)
    }

    /// The changes to the text that count: not those that are exempt, nor those to an example in
    /// documentation that no runner takes for a test.
    pub(super) fn text_changes(&self) -> impl Iterator<Item = &SuiteChange> {
        let is_exempt = |test: &TestName| {
            self.exempt_as_written.contains(test)
                || !self.terms.exempt_tests.naming(&[test], 0).is_empty()
        };
        self.text.changes().iter().filter(move |change| {
            let path = change.base.path.as_str();
            (!change.doctest || self.files_with_doctests.contains(path))
                && !change.test.as_ref().is_some_and(is_exempt)
                && !self.terms.exempt_files.covers(path)
        })
    }

    /// A finding that names the contract's exemptions, and one for each of them that names no
    /// file, and no test of `runs` or of the text.
    pub(super) fn exemptions(&self, runs: &[&TreeRun]) -> Result<Vec<Finding>, CheckError> {
        let patterns = &self.terms.exempt_tests;
        let mut findings = self.terms.exempt_files.unused(self.context)?;
        let all: Vec<_> = self
            .terms
            .exempt_files
            .texts()
            .chain(patterns.texts())
            .map(String::as_str)
            .collect();
        if !all.is_empty() {
            let message = format!("the contract exempts {}", some_of(&all));
            findings.push(Finding::info("exempt", message).with_detail(all.join("\n")));
        }
        if !patterns.texts().is_empty() {
            let reported = runs.iter().flat_map(|run| run.tests()).map(|test| &test.id);
            let reported = reported
                .map(|id| patterns.naming(&[id, &self.places.as_written(id)], id.occurrence));
            let written = self.text.changes().iter().flat_map(|change| &change.test);
            let used: HashSet<usize> = reported
                .chain(written.map(|test| patterns.naming(&[test], 0)))
                .flatten()
                .collect();
            let unused = patterns
                .texts()
                .iter()
                .enumerate()
                .filter(|(position, _)| !used.contains(position));
            findings.extend(unused.map(|(_, text)| unused_exemption(text, "inherited test")));
        }
        Ok(findings)
    }
}

pub(super) fn exempting_test(test: &TestName) -> Value {
    json!({ "kind": INHERITED_TESTS, "exemptTests": [test.qualified()] })
}

pub(super) fn exempting_files(files: &[String]) -> Value {
    json!({ "kind": INHERITED_TESTS, "exempt": files })
}
