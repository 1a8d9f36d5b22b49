//! The result as a SARIF 2.1.0 log of one run.

use hostcheck_protocol::{
    ClaimStatus, CriterionStatus, Decision, Evidence, EvidenceVerdict, Finding, Location, Outcome,
    Severity, Side, TechnicalVerdict, visible,
};
use serde_json::{Value, json};

use crate::{review, words};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Default)]
struct Run {
    rules: Vec<String>,
    results: Vec<Value>,
    notifications: Vec<Value>,
}

pub(crate) fn log(outcome: &Outcome) -> Value {
    let mut run = Run::default();
    outcome
        .evidence
        .iter()
        .for_each(|evidence| run.evidence(evidence));
    outcome
        .findings
        .iter()
        .for_each(|finding| run.finding("closeout", finding));
    for change in &outcome.review {
        run.finding("review", &review::as_finding(change));
    }
    run.people_and_claims(outcome);
    if outcome.verdict == TechnicalVerdict::Inconclusive {
        run.notify(
            "error",
            &format!("inconclusive: {}", words::explanation(outcome)),
        );
    }
    let rules: Vec<_> = run
        .rules
        .iter()
        .map(|id| json!({ "id": id, "shortDescription": message(id) }))
        .collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "hostcheck", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": outcome.verdict != TechnicalVerdict::Inconclusive,
                "toolExecutionNotifications": run.notifications,
            }],
            "results": run.results,
            "properties": {
                "unit": outcome.unit,
                "revision": outcome.revision,
                "closeout": outcome.closeout,
                "verdict": outcome.verdict,
                "standing": outcome.standing,
            },
        }],
    })
}

impl Run {
    fn evidence(&mut self, evidence: &Evidence) {
        let observed = format!("{}: {}", evidence.check, evidence.observation);
        let is_explained = evidence
            .findings
            .iter()
            .any(|finding| finding.severity.blocks());
        match evidence.verdict {
            EvidenceVerdict::Fail if !is_explained => self.finding(
                evidence.check_name(),
                &Finding::blocking("failed", observed),
            ),
            EvidenceVerdict::Inconclusive => self.notify("error", &observed),
            _ => {}
        }
        evidence
            .findings
            .iter()
            .for_each(|finding| self.finding(evidence.check_name(), finding));
        if let Some(left_out) = words::left_out(evidence, usize::MAX) {
            self.notify("note", &format!("{}: {left_out}", evidence.check));
        }
    }

    fn people_and_claims(&mut self, outcome: &Outcome) {
        for criterion in &outcome.criteria {
            let is_open = criterion.required && criterion.status == CriterionStatus::Waiting;
            if is_open || criterion.status == CriterionStatus::Rejected {
                let text = format!("{}: {}", criterion.id, words::criterion(criterion));
                self.finding(
                    "criterion",
                    &Finding::blocking(criterion.status.as_str(), text),
                );
            }
        }
        // A rejection outlives the finding that it was about.
        for decided in outcome
            .acceptances
            .iter()
            .filter(|decided| decided.decision == Decision::Rejected)
        {
            let id = &decided.criterion;
            let is_shown = outcome
                .criteria
                .iter()
                .any(|c| c.id == *id && c.status == CriterionStatus::Rejected)
                || outcome
                    .report_findings
                    .iter()
                    .any(|routed| routed.id == *id);
            if !is_shown {
                let text = format!("{id}: rejected by {}", decided.by);
                self.finding("criterion", &Finding::blocking("rejected", text));
            }
        }
        for routed in &outcome.report_findings {
            let severity = match routed.status {
                Some(CriterionStatus::Accepted) => Severity::Info,
                Some(CriterionStatus::Rejected) => Severity::Blocking,
                _ => routed.severity,
            };
            self.finding(
                "report",
                &Finding::new(
                    severity,
                    &routed.code,
                    format!("{} ({})", routed.message, routed.id),
                ),
            );
        }
        for claim in outcome
            .claims
            .iter()
            .filter(|claim| claim.status == ClaimStatus::Contradicted)
        {
            let text = format!(
                "the agent cited \"{}\", but {}",
                claim.reference, claim.reason
            );
            self.finding("report", &Finding::advisory("contradicted-claim", text));
        }
    }

    fn finding(&mut self, source: &str, finding: &Finding) {
        let rule = format!("{source}/{}", finding.code);
        let index = self
            .rules
            .iter()
            .position(|known| *known == rule)
            .unwrap_or_else(|| {
                self.rules.push(rule.clone());
                self.rules.len() - 1
            });
        let level = match finding.severity {
            Severity::Info => "note",
            Severity::Advisory => "warning",
            Severity::Blocking | Severity::Critical => "error",
        };
        let in_base = finding
            .location
            .as_ref()
            .filter(|location| location.side == Side::Base);
        let mut lines = vec![finding.message.clone()];
        lines.extend(in_base.map(|location| format!("At {}", words::place(location))));
        lines.extend(words::unnamed_test(finding).map(|test| format!("Test: {test}")));
        lines.extend(finding.detail.clone());
        lines.extend(
            finding
                .exemption
                .iter()
                .map(|exemption| format!("A contract allows this with {exemption}")),
        );
        self.results.push(json!({
            "ruleId": rule,
            "ruleIndex": index,
            "level": level,
            "message": message(&lines.join("\n")),
            "locations": [{ "physicalLocation": physical_location(finding) }],
        }));
    }

    fn notify(&mut self, level: &str, text: &str) {
        self.notifications
            .push(json!({ "level": level, "message": message(text) }));
    }
}

/// In a SARIF message `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut text = visible(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text
            .replace('\\', "\\\\")
            .replace('[', "\\[")
            .replace(']', "\\]");
    }
    json!({ "text": text })
}

/// Code scanning refuses a result with no location, so one that has none is put on the root.
fn physical_location(finding: &Finding) -> Value {
    let path = finding
        .location
        .as_ref()
        .map_or("", |location| &location.path);
    let mut physical =
        json!({ "artifactLocation": { "uri": uri(path), "uriBaseId": "%SRCROOT%" } });
    if let Some(region) = finding.location.as_ref().and_then(region) {
        physical["region"] = region;
    }
    physical
}

/// A line of the base is another line in the revision, which is what a viewer opens.
fn region(location: &Location) -> Option<Value> {
    let line = location
        .line
        .filter(|line| *line > 0 && location.side == Side::Revision)?;
    let mut region = json!({ "startLine": line });
    if let Some(column) = location.column.filter(|column| *column > 0) {
        region["startColumn"] = column.into();
        if let Some(length) = location.length {
            region["endColumn"] = column.saturating_add(length).into();
        }
    }
    Some(region)
}

fn uri(path: &str) -> String {
    let encoded = path.trim_start_matches('/').bytes().map(|byte| match byte {
        b'-' | b'.' | b'_' | b'~' | b'/' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    let uri: String = encoded.collect();
    if uri.is_empty() { ".".to_owned() } else { uri }
}
