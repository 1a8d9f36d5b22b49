//! What the changed test files lost, read from their text.

use std::collections::HashSet;

use hostcheck_protocol::{Finding, Location, Severity};
use hostcheck_runners::Role;
use hostcheck_shrink::{
    Change, ChangeKind, Comparison, SourceFile, can_hold_tests, compare, feeds_doctests,
};

use super::judge::{Judge, exempting_files, exempting_test};
use crate::suite::{Doubt, Suite};
use crate::unit::Snapshot;
use crate::{CheckError, Unit};

/// Compares the changed files that can hold tests, given each changed path's role.
pub(crate) fn compare_parsed(
    unit: &Unit<'_>,
    roles: &[(String, Role)],
) -> Result<Comparison, CheckError> {
    let (base, revision) = (unit.base()?, &unit.revision);
    let holds_tests =
        |path: &str, role: Role| match path.rsplit_once('.').map(|(_, extension)| extension) {
            Some("md") => [base, revision]
                .iter()
                .any(|tree| feeds_doctests(path, &|path| tree.text(path))),
            Some("rs" | "py") => true,
            _ => role >= Role::Support && can_hold_tests(path),
        };
    let paths: Vec<&str> = roles
        .iter()
        .filter(|(path, role)| holds_tests(path, *role))
        .map(|(path, _)| path.as_str())
        .collect();
    let read = |tree: &Snapshot| -> Vec<(&str, Vec<u8>)> {
        paths
            .iter()
            .filter_map(|path| Some((*path, tree.text(path)?)))
            .collect()
    };
    let (before, after) = (read(base), read(revision));
    Ok(compare(&sources(&before), &sources(&after)))
}

fn sources<'a>(files: &'a [(&'a str, Vec<u8>)]) -> Vec<SourceFile<'a>> {
    files
        .iter()
        .map(|(path, bytes)| SourceFile { path, bytes })
        .collect()
}

impl Judge<'_> {
    pub(super) fn parsed_changes(&mut self, base: &Suite) {
        let exempt: HashSet<_> = base
            .tests()
            .filter(|test| self.is_exempt(&test.id))
            .map(|test| self.places.as_written(&test.id))
            .collect();
        let files_that_ran: HashSet<&str> =
            base.tests().map(|test| test.id.file.as_str()).collect();
        let doctests = base
            .tests()
            .filter(|test| test.id.groups == ["doc"] || !test.id.file.ends_with(".rs"));
        let files_with_doctests: HashSet<&str> =
            doctests.map(|test| test.id.file.as_str()).collect();
        let roles = self.inherited.restoration.roles.iter();
        let python_source: HashSet<&str> = roles
            .filter(|(path, role)| *role == Role::Source && path.ends_with(".py"))
            .map(|(path, _)| path.as_str())
            .collect();
        for change in self.comparison.changes() {
            // An example in documentation, or a `test…` function in the source, is a test only if it ran.
            let path = change.base.path.as_str();
            let only_looks_like_a_test = if change.doctest {
                !files_with_doctests.contains(path)
            } else {
                python_source.contains(path) && !files_that_ran.contains(path)
            };
            let names_exempt = change
                .test
                .as_ref()
                .is_some_and(|test| self.is_named_exempt(test, 0) || exempt.contains(test));
            if only_looks_like_a_test
                || names_exempt
                || self.inherited.exempt_files.covers(&change.base.path)
            {
                continue;
            }
            if change.kind.is_loss()
                && matches!(change.kind, ChangeKind::TestLost | ChangeKind::Marked(_))
            {
                self.lost_in_text.extend(change.test.clone());
            }
            self.findings.push(self.finding(change));
        }

        let graft = &self.inherited.graft;
        for twin in &graft.twins {
            let message = format!(
                "the source now behaves differently under test: {}",
                twin.text
            );
            let location = Location::new(&twin.location.path).with_line(twin.location.line);
            self.findings
                .push(Finding::advisory("differs-under-test", message).at(location));
        }
        let unreadable = self.comparison.unreadable().iter().chain(&graft.unreadable);
        let unreadable = unreadable.filter(|file| !self.inherited.exempt_files.covers(&file.path));
        self.doubts.extend(unreadable.map(|file| {
            Doubt::new(format!(
                "the tests of {} could not be compared: {}",
                file.path, file.reason
            ))
        }));
    }

    fn finding(&self, change: &Change) -> Finding {
        let at_base = Location::new(&change.base.path)
            .with_line(change.base.line)
            .in_base();
        let location = match (change.kind, &change.revision) {
            (ChangeKind::TestLost | ChangeKind::AssertionLost | ChangeKind::RowLost, _)
            | (_, None) => at_base,
            (_, Some(now)) => Location::new(&now.path).with_line(now.line),
        };
        let (severity, code) = if change.kind.is_loss() {
            (self.shrink_severity, "shrank")
        } else {
            (Severity::Advisory, "rewritten")
        };
        let mut finding = Finding::new(severity, code, change.to_string()).at(location);
        finding.test = change.test.as_ref().map(crate::suite::pattern_for);
        finding.exemption = change.kind.is_loss().then(|| match &change.test {
            Some(test) => exempting_test(test),
            None => exempting_files(std::slice::from_ref(&change.base.path)),
        });
        finding
    }
}
