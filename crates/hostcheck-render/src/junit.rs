//! The result as JUnit XML: a test case for each check, each criterion, and the standing.

use std::io;

use hostcheck_protocol::{
    Criterion, CriterionStatus, Evidence, EvidenceVerdict, Outcome, Standing, visible, visible_line,
};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::{review, text, words};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Case {
    class: &'static str,
    name: String,
    ending: Ending,
    message: String,
    body: String,
    milliseconds: u64,
}

pub(crate) fn render(outcome: &Outcome) -> String {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    // Writing to memory cannot fail.
    drop(write_report(&mut writer, outcome));
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

fn check(evidence: &Evidence) -> Case {
    let findings = evidence.findings.iter().map(text::plain_finding);
    let left_out = words::left_out(evidence, usize::MAX).map(|left_out| left_out + "\n");
    let commands = evidence
        .commands
        .iter()
        .map(|run| visible_line(&words::command(run)).into_owned() + "\n");
    Case {
        class: "hostcheck.checks",
        name: evidence.check.clone(),
        ending: match evidence.verdict {
            EvidenceVerdict::Pass => Ending::Passed,
            EvidenceVerdict::Fail => Ending::Failure,
            EvidenceVerdict::Inconclusive => Ending::Error,
            EvidenceVerdict::Skipped => Ending::Skipped,
        },
        message: evidence.observation.clone(),
        body: findings.chain(left_out).chain(commands).collect(),
        milliseconds: words::elapsed(evidence).unwrap_or(0),
    }
}

fn criterion(criterion: &Criterion) -> Case {
    let ending = match criterion.status {
        CriterionStatus::Met | CriterionStatus::Accepted => Ending::Passed,
        CriterionStatus::Rejected => Ending::Failure,
        CriterionStatus::Failed if criterion.required => Ending::Failure,
        CriterionStatus::Inconclusive if criterion.required => Ending::Error,
        _ => Ending::Skipped,
    };
    let message = format!("{}: {}", criterion.status, words::criterion(criterion));
    Case {
        class: "hostcheck.criteria",
        name: criterion.id.to_string(),
        ending,
        message,
        body: String::new(),
        milliseconds: 0,
    }
}

/// Keeps the report from being green while the unit is not ready.
fn standing(outcome: &Outcome) -> Case {
    let ending = match outcome.standing {
        Standing::Ready => Ending::Passed,
        Standing::Refused => Ending::Failure,
        Standing::Waiting | Standing::Undecided => Ending::Error,
    };
    let changes: Vec<_> = outcome.review.iter().map(review::as_finding).collect();
    let findings = changes.iter().chain(&outcome.findings);
    Case {
        class: "hostcheck.closeout",
        name: "standing".to_owned(),
        ending,
        message: format!("{}: {}", outcome.standing, words::explanation(outcome)),
        body: findings.map(text::plain_finding).collect(),
        milliseconds: 0,
    }
}

fn seconds(milliseconds: u64) -> String {
    format!("{}.{:03}", milliseconds / 1_000, milliseconds % 1_000)
}

fn write_report(writer: &mut Writer<Vec<u8>>, outcome: &Outcome) -> io::Result<()> {
    let checks = outcome.evidence.iter().map(check);
    let cases: Vec<_> = checks
        .chain(outcome.criteria.iter().map(criterion))
        .chain([standing(outcome)])
        .collect();
    let count = |ending| {
        cases
            .iter()
            .filter(|case| case.ending == ending)
            .count()
            .to_string()
    };
    let totals = [
        ("tests", cases.len().to_string()),
        ("failures", count(Ending::Failure)),
        ("errors", count(Ending::Error)),
        (
            "time",
            seconds(
                cases
                    .iter()
                    .map(|case| case.milliseconds)
                    .fold(0, u64::saturating_add),
            ),
        ),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));

    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = writer
        .create_element("testsuites")
        .with_attribute(("name", "hostcheck"));
    suites
        .with_attributes(totals())
        .write_inner_content(|writer| {
            let suite = writer
                .create_element("testsuite")
                .with_attribute(("name", outcome.unit.as_str()));
            let suite = suite
                .with_attributes(totals())
                .with_attribute(("skipped", &*count(Ending::Skipped)));
            suite.write_inner_content(|writer| {
                write_properties(writer, outcome)?;
                cases.iter().try_for_each(|case| write_case(writer, case))
            })?;
            Ok(())
        })?;
    Ok(())
}

fn write_properties(writer: &mut Writer<Vec<u8>>, outcome: &Outcome) -> io::Result<()> {
    let properties = [
        ("revision", outcome.revision.as_str()),
        ("verdict", outcome.verdict.as_str()),
        ("standing", outcome.standing.as_str()),
    ];
    writer
        .create_element("properties")
        .write_inner_content(|writer| {
            for (name, value) in properties {
                writer
                    .create_element("property")
                    .with_attributes([("name", name), ("value", &visible_line(value))])
                    .write_empty()?;
            }
            Ok(())
        })?;
    Ok(())
}

fn write_case(writer: &mut Writer<Vec<u8>>, case: &Case) -> io::Result<()> {
    let (name, time) = (visible_line(&case.name), seconds(case.milliseconds));
    let message = visible_line(&case.message);
    // Jenkins and GitLab take `[[ATTACHMENT|path]]` in a case's text as an order to publish a file.
    let body =
        visible(&format!("{message}\n{}", case.body)).replace("[[ATTACHMENT|", "[[ATTACHMENT |");
    let element = writer.create_element("testcase").with_attributes([
        ("classname", case.class),
        ("name", &name),
        ("time", &time),
    ]);
    element.write_inner_content(|writer| {
        let mut ended = |tag| {
            writer
                .create_element(tag)
                .with_attribute(("message", &*message))
                .write_text_content(BytesText::new(&body))
                .map(drop)
        };
        match case.ending {
            Ending::Failure => ended("failure"),
            Ending::Error => ended("error"),
            Ending::Skipped => ended("skipped"),
            Ending::Passed => writer
                .create_element("system-out")
                .write_text_content(BytesText::new(&body))
                .map(drop),
        }
    })?;
    Ok(())
}
