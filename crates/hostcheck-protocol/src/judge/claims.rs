//! Holds the agent's report against the evidence. Nothing here reaches the verdict.

use std::collections::{BTreeSet, HashSet};

use sha2::{Digest, Sha256};

use crate::names::{GLOSSARY_LINT, IDENTITY_UNTOUCHED};
use crate::some_of;
use crate::{
    CitedEvidence, Claim, ClaimStatus, Consequence, Evidence, EvidenceClass, EvidenceVerdict,
    Outcome, Report, ReportFinding, Severity,
};

pub(super) fn judge(report: &Report, outcome: &Outcome, existing: &BTreeSet<String>) -> Vec<Claim> {
    let claim = |cited: &CitedEvidence| {
        let (status, reason) = match cited.class {
            EvidenceClass::File
                if cited
                    .possible_paths()
                    .iter()
                    .any(|path| existing.contains(path)) =>
            {
                (ClaimStatus::Consistent, "it is in the commit".to_owned())
            }
            EvidenceClass::File => (
                ClaimStatus::Contradicted,
                "it is not in the commit".to_owned(),
            ),
            _ => against_evidence(cited, outcome),
        };
        Claim {
            class: cited.class,
            reference: cited.reference.clone(),
            observation: cited.observation.clone(),
            source_revision: cited.source_revision.clone(),
            status,
            reason,
        }
    };
    report.evidence.iter().map(claim).collect()
}

fn against_evidence(cited: &CitedEvidence, outcome: &Outcome) -> (ClaimStatus, String) {
    if cited
        .source_revision
        .as_deref()
        .is_some_and(|source| is_another_commit(source, outcome))
    {
        return (ClaimStatus::Stale, "it is about another commit".to_owned());
    }
    let bearing = bearing_on(cited, outcome);
    let with = |verdict| -> Vec<_> {
        bearing
            .iter()
            .filter(|e| e.verdict == verdict)
            .map(|e| e.check.as_str())
            .collect()
    };
    let (failed, passed) = (with(EvidenceVerdict::Fail), with(EvidenceVerdict::Pass));
    let owns_up = admits_failure(&cited.reference)
        || cited.observation.as_deref().is_some_and(admits_failure);
    if !failed.is_empty() {
        let status = if owns_up {
            ClaimStatus::Consistent
        } else {
            ClaimStatus::Contradicted
        };
        (status, format!("{} failed", some_of(&failed)))
    } else if passed.is_empty() || owns_up || !with(EvidenceVerdict::Inconclusive).is_empty() {
        (
            ClaimStatus::Unverified,
            "the host observed nothing that settles it".to_owned(),
        )
    } else {
        (
            ClaimStatus::Consistent,
            format!("{} passed", some_of(&passed)),
        )
    }
}

/// A name such as `HEAD` says nothing, so only a commit id can make a claim stale.
fn is_another_commit(source: &str, outcome: &Outcome) -> bool {
    let source = source.trim().to_ascii_lowercase();
    source.len() >= 4
        && source.bytes().all(|b| b.is_ascii_hexdigit())
        && !outcome.revision.as_str().starts_with(&source)
}

/// Returns the evidence whose check or command the claim cites, or else that of its class.
fn bearing_on<'a>(cited: &CitedEvidence, outcome: &'a Outcome) -> Vec<&'a Evidence> {
    let is_cited = |text: &str| !text.is_empty() && cited.reference.contains(text);
    // An agent never saw withheld tests, so it claims nothing about them.
    let seen = || {
        outcome
            .fresh_evidence()
            .filter(|evidence| !evidence.withheld)
    };
    let by_name: Vec<_> = seen()
        .filter(|e| is_cited(&e.check) || e.commands.iter().any(|run| is_cited(&run.command)))
        .collect();
    if !by_name.is_empty() {
        return by_name;
    }
    // These two share the class `command`, but are no command that an agent could have run.
    seen()
        .filter(|e| {
            e.class == cited.class && ![IDENTITY_UNTOUCHED, GLOSSARY_LINT].contains(&e.check_name())
        })
        .collect()
}

/// Tells "2 failed" and "1 test still fails" from "0 failed", "failed: 0" and "the failing test passes".
fn admits_failure(text: &str) -> bool {
    let is_failure = |word: &str| {
        matches!(
            word,
            "fail" | "fails" | "failed" | "failing" | "failure" | "failures" | "error" | "errors"
        )
    };
    let is_none = |word: &str| {
        matches!(
            word,
            "0" | "no" | "none" | "nothing" | "not" | "never" | "zero" | "without"
        )
    };
    let is_mended = |word: &str| {
        word.starts_with("fix") || matches!(word, "now" | "previously" | "was" | "were" | "passes")
    };
    text.to_lowercase()
        .split([',', ';', '\n', '|'])
        .any(|clause| {
            // Split on spaces alone, so that a path or a flag is one word and admits nothing.
            let words: Vec<_> = clause
                .split_whitespace()
                .map(|word| word.trim_matches(['(', ')', '.', ':', '!']))
                .filter(|w| !w.is_empty())
                .collect();
            let is_count = |word: &str| word.parse::<u64>().is_ok_and(|count| count > 0);
            !words.iter().any(|word| is_mended(word))
                && words.iter().enumerate().any(|(at, word)| {
                    let before = &words[at.saturating_sub(3)..at];
                    let denied =
                        before.iter().any(|w| is_none(w)) || words.get(at + 1) == Some(&"0");
                    let counted = before.last().is_some_and(|w| is_count(w))
                        && words.get(at + 1) != Some(&"0");
                    is_failure(word) && (counted || (!denied && !word.starts_with("error")))
                })
        })
}

pub(super) fn route(report: &Report) -> Vec<ReportFinding> {
    let severity = |consequence| match consequence {
        Consequence::Low => Severity::Info,
        Consequence::Medium => Severity::Advisory,
        Consequence::High => Severity::Blocking,
    };
    let decisions = report.emergent_decisions.iter().map(|d| {
        finding(
            "emergent-decision",
            severity(d.consequence_if_wrong),
            format!("{}: {}", d.subject, d.choice_or_question),
        )
    });
    let deviations = report.deviations.iter().map(|d| {
        let reference = d
            .reference
            .as_ref()
            .map(|r| format!(" ({r})"))
            .unwrap_or_default();
        let message = format!("{}{reference}: {}", d.kind, d.description);
        ReportFinding {
            reference: d.reference.clone(),
            ..finding(ReportFinding::DEVIATION, Severity::Blocking, message)
        }
    });
    let doubts = report.residual_uncertainty.iter().map(|u| {
        finding(
            "residual-uncertainty",
            severity(u.consequence_if_wrong),
            format!("{}: {}", u.subject, u.reason),
        )
    });
    let mut seen = HashSet::new();
    decisions
        .chain(deviations)
        .chain(doubts)
        .filter(|finding| seen.insert(finding.id.clone()))
        .collect()
}

fn finding(code: &str, severity: Severity, message: String) -> ReportFinding {
    let digest = Sha256::digest(format!("{code}\n{severity}\n{message}"));
    let digits = hex::encode(&digest[..8]);
    ReportFinding {
        id: format!("report:{digits}").into(),
        code: code.to_owned(),
        severity,
        message,
        status: None,
        reference: None,
    }
}
