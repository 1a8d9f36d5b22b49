//! Findings for what the changed test files lost, read from their text.

use hostcheck_protocol::{Finding, Location, Severity};
use hostcheck_shrink::{SuiteChange, SuiteChangeKind};
use hostcheck_syntax::suite::TestName;

use super::concerns;
use super::rules::{Rules, exempting_files, exempting_test};
use super::summary::Summary;
use crate::findings::Inconclusive;

pub(super) fn summarise(rules: &Rules<'_>) -> Summary {
    let inline = &rules.inherited.inline;
    let mut summary = Summary::default();
    for change in rules.text_changes() {
        summary.push(
            finding(change, rules.shrink),
            Some(concerns::of_text(change)),
        );
    }
    let test_only = inline.test_only_code.iter().map(|code| {
        let message = format!(
            "the source now behaves differently under test: {}",
            code.text
        );
        Finding::advisory("differs-under-test", message)
            .at(Location::new(&code.path).with_line(code.line))
    });
    let unreadable = rules.text.unreadable().iter().chain(&inline.unreadable);
    let open = unreadable
        .filter(|file| !rules.terms.exempt_files.covers(&file.path))
        .map(|file| {
            Inconclusive::new(format!(
                "the tests of {} could not be compared: {}",
                file.path, file.reason
            ))
        });
    summary.findings.extend(test_only);
    summary.open.extend(open);
    summary
}

fn finding(change: &SuiteChange, shrink: Severity) -> Finding {
    use SuiteChangeKind::{AssertionLost, RowLost, TestLost};
    let location = match (change.kind, &change.revision) {
        (TestLost | AssertionLost | RowLost, _) | (_, None) => Location::new(&change.base.path)
            .with_line(change.base.line)
            .in_base(),
        (_, Some(now)) => Location::new(&now.path).with_line(now.line),
    };
    let (severity, code) = if change.kind.is_loss() {
        (shrink, "shrank")
    } else {
        (Severity::Advisory, "rewritten")
    };
    let mut finding = Finding::new(severity, code, change.to_string()).at(location);
    finding.test = change.test.as_ref().map(TestName::qualified);
    finding.exemption = change.kind.is_loss().then(|| match &change.test {
        Some(test) => exempting_test(test),
        None => exempting_files(std::slice::from_ref(&change.base.path)),
    });
    finding
}
