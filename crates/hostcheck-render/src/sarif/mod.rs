//! The result as a SARIF 2.1.0 log of one run, with what GitHub's code scanning requires.

mod fingerprint;
mod rules;

use std::cmp::Reverse;
use std::collections::HashMap;

use hostcheck_protocol::{
    EvidenceVerdict, Outcome, Severity, Side, TechnicalVerdict, counted, shorten, visible,
};
use serde_json::{Value, json};

use crate::remarks::{self, Remark};
use crate::words;
use fingerprint::Fingerprints;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning keeps this many results of a run, and refuses a run with five times as many.
const MAX_RESULTS: usize = 5_000;
/// Code scanning refuses a file of more than 10 MB, once it is compressed.
const MAX_RESULT_BYTES: usize = 8_000_000;
const MAX_MESSAGE_CHARS: usize = 32_000;

pub(crate) fn log(outcome: &Outcome) -> Value {
    let remarks = remarks::of(outcome);
    let mut fingerprints = Fingerprints::default();
    let mut results: Vec<_> = remarks
        .iter()
        .map(|remark| (remark, result(remark, &fingerprints.next(remark))))
        .collect();
    keep_within_limits(&mut results);

    let mut rules = Vec::new();
    let mut positions = HashMap::new();
    for (remark, result) in &mut results {
        let position = positions.entry(remark.rule()).or_insert_with(|| {
            rules.push(rules::describe(remark));
            rules.len() - 1
        });
        result["ruleIndex"] = (*position).into();
    }
    let notifications = notifications(outcome, remarks.len() - results.len());
    let results: Vec<_> = results.into_iter().map(|(_, result)| result).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "hostcheck", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": outcome.verdict != TechnicalVerdict::Inconclusive,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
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

fn result(remark: &Remark<'_>, fingerprint: &str) -> Value {
    let level = match remark.finding.severity {
        Severity::Info => "note",
        Severity::Advisory => "warning",
        Severity::Blocking | Severity::Critical => "error",
    };
    let text = remark.text(|location| location.side == Side::Base);
    // Code scanning refuses an empty message.
    let text = if text.trim().is_empty() {
        remark.rule()
    } else {
        text
    };
    json!({
        "ruleId": remark.rule(),
        "level": level,
        "message": message(&text),
        "locations": [{ "physicalLocation": physical_location(remark) }],
        "partialFingerprints": { "primaryLocationLineHash": fingerprint },
    })
}

/// Where there are too many results, keeps the gravest.
fn keep_within_limits(results: &mut Vec<(&Remark<'_>, Value)>) {
    let fitting = |results: &[(&Remark<'_>, Value)]| {
        let mut bytes = 0;
        let fits = |(_, result): &&(_, Value)| {
            bytes += result.to_string().len();
            bytes <= MAX_RESULT_BYTES
        };
        results.iter().take(MAX_RESULTS).take_while(fits).count()
    };
    if fitting(results) < results.len() {
        results.sort_by_key(|(remark, _)| Reverse(remark.finding.severity));
        results.truncate(fitting(results));
    }
}

/// What was not judged, and what is not listed.
fn notifications(outcome: &Outcome, dropped: usize) -> Vec<Value> {
    let mut all = Vec::new();
    let mut notify =
        |level: &str, text: String| all.push(json!({ "level": level, "message": message(&text) }));
    for evidence in &outcome.evidence {
        let check = &evidence.check;
        if evidence.verdict == EvidenceVerdict::Inconclusive {
            notify("error", format!("{check}: {}", evidence.observation));
        }
        if let Some(left_out) = words::left_out(evidence, usize::MAX) {
            notify("note", format!("{check}: {left_out}"));
        }
    }
    if dropped > 0 {
        let more = counted(dropped, "more finding");
        notify("note", format!("{more} in the JSON result"));
    }
    if outcome.verdict == TechnicalVerdict::Inconclusive {
        let why = words::explanation(outcome);
        notify("error", format!("inconclusive: {why}"));
    }
    all
}

/// In a SARIF message `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut text = visible(&shorten(text, MAX_MESSAGE_CHARS))
        .replace('{', "{{")
        .replace('}', "}}");
    if text.contains("](") {
        text = text
            .replace('\\', "\\\\")
            .replace('[', "\\[")
            .replace(']', "\\]");
    }
    json!({ "text": text })
}

/// Code scanning requires a file and a region. The root stands in for one, and line 1 for the other.
fn physical_location(remark: &Remark<'_>) -> Value {
    let location = remark.finding.location.as_ref();
    let path = location.map_or("", |location| &location.path);
    let (line, column, length) = match remark.span() {
        Some(span) => (span.line, span.column.unwrap_or(1), span.length),
        None => (1, 1, None),
    };
    let mut region = json!({ "startLine": line, "endLine": line, "startColumn": column });
    if let Some(length) = length {
        region["endColumn"] = column.saturating_add(length).into();
    }
    json!({ "artifactLocation": { "uri": uri(path), "uriBaseId": "%SRCROOT%" }, "region": region })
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
