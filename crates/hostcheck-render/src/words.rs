//! Wording that the formats share. None of it is escaped yet.

use std::borrow::Cow;
use std::cmp::Reverse;

use hostcheck_protocol::{
    Claim, ClaimStatus, CommandRun, Criterion, Decision, DiscoveredProject, Evidence,
    EvidenceVerdict, Finding, Location, Outcome, Recovery, Side, Standing, TechnicalVerdict,
    counted, shorten,
};

pub(crate) fn duration(milliseconds: u64) -> String {
    match milliseconds {
        ..1_000 => format!("{milliseconds} ms"),
        1_000..60_000 => format!("{}.{} s", milliseconds / 1_000, milliseconds % 1_000 / 100),
        _ => format!(
            "{} min {} s",
            milliseconds / 60_000,
            milliseconds % 60_000 / 1_000
        ),
    }
}

/// Returns how long a check took, in milliseconds, if it says so or ran anything.
pub(crate) fn elapsed(evidence: &Evidence) -> Option<u64> {
    let ran = evidence
        .commands
        .iter()
        .filter(|run| !run.cached)
        .map(|run| run.duration_ms);
    evidence
        .duration_ms
        .or_else(|| ran.reduce(u64::saturating_add))
}

pub(crate) fn is_trouble(evidence: &Evidence) -> bool {
    matches!(
        evidence.verdict,
        EvidenceVerdict::Fail | EvidenceVerdict::Inconclusive
    )
}

pub(crate) fn place(location: &Location) -> String {
    match location.side {
        Side::Revision => location.to_string(),
        Side::Base => format!("{location} (at the base)"),
    }
}

/// Returns the finding's test, unless its message already names it.
pub(crate) fn unnamed_test(finding: &Finding) -> Option<&str> {
    finding
        .test
        .as_deref()
        .filter(|test| !finding.message.contains(test))
}

/// Returns the gravest findings, at most `limit`.
pub(crate) fn gravest(findings: &[Finding], limit: usize) -> Vec<&Finding> {
    let mut findings: Vec<_> = findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings.truncate(limit);
    findings
}

/// Evidence for a reader. Where its changes are shown or approved, they stand for most of its
/// findings, so only the first few of those are kept.
pub(crate) fn without_reviewed<'e>(outcome: &Outcome, evidence: &'e Evidence) -> Cow<'e, Evidence> {
    let kept = match evidence.verdict {
        _ if evidence.changes.is_empty() => return Cow::Borrowed(evidence),
        EvidenceVerdict::Fail if outcome.review.is_empty() => return Cow::Borrowed(evidence),
        EvidenceVerdict::Fail => 3,
        _ => 0,
    };
    let mut short = evidence.clone();
    short.findings = gravest(&evidence.findings, kept)
        .into_iter()
        .cloned()
        .collect();
    short.omitted_findings += (evidence.findings.len() - short.findings.len()) as u64;
    Cow::Owned(short)
}

/// Accounts for the findings of this evidence beyond the `shown`.
pub(crate) fn left_out(evidence: &Evidence, shown: usize) -> Option<String> {
    let listed = evidence.findings.len().saturating_sub(shown) as u64;
    match listed.saturating_add(evidence.omitted_findings) {
        0 => None,
        rest if evidence.withheld && evidence.findings.is_empty() => {
            Some(format!("{} withheld", counted(rest, "finding")))
        }
        rest => Some(format!("{} not shown", counted(rest, "more finding"))),
    }
}

/// Says how a command ended: `exit 1, 3 passed, 1 failed, 1.2 s, node v22`.
pub(crate) fn ending(run: &CommandRun) -> String {
    let mut parts = vec![
        run.exit
            .map_or("no exit code".to_owned(), |code| format!("exit {code}")),
    ];
    if let Some(tests) = run.tests {
        parts.push(format!("{} passed", tests.passed));
        let others = [(tests.failed, "failed"), (tests.skipped, "skipped")];
        parts.extend(
            others
                .iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, word)| format!("{number} {word}")),
        );
    }
    parts.push(if run.cached {
        "cached".to_owned()
    } else {
        duration(run.duration_ms)
    });
    parts.extend(run.toolchain.clone());
    parts.join(", ")
}

pub(crate) fn project(project: &DiscoveredProject) -> String {
    let root = if project.root == "." {
        "at the root".to_owned()
    } else {
        format!("in {}", project.root)
    };
    let test = project
        .test
        .as_ref()
        .map_or("no test command".to_owned(), |test| {
            format!("tests with `{test}`")
        });
    format!("{} {root}, {test}", project.ecosystem)
}

/// Says what was compared with what, and under which rules.
pub(crate) fn context(outcome: &Outcome) -> String {
    let mut parts = vec![match &outcome.merge_base {
        Some(merge_base) => format!("merge base {}", merge_base.short()),
        None => format!("no merge base with {}", outcome.base.short()),
    }];
    if let Some(tree) = &outcome.tree {
        let steps: Vec<_> = tree.steps.iter().map(ToString::to_string).collect();
        parts.insert(
            0,
            format!("{} on commit {}", steps.join(" and "), tree.commit.short()),
        );
    }
    parts.extend(outcome.attempt.map(|attempt| format!("attempt {attempt}")));
    parts.extend(
        outcome
            .unit_type
            .as_ref()
            .map(|unit_type| format!("type {unit_type}")),
    );
    parts.extend(
        outcome
            .contract
            .as_ref()
            .map(|c| format!("contract {} v{}", c.id, c.version)),
    );
    parts.join(", ")
}

pub(crate) fn criterion(criterion: &Criterion) -> String {
    let optional = if criterion.required { "" } else { "optional; " };
    match &criterion.description {
        Some(description) => format!(
            "{} ({optional}{})",
            shorten(description, 200),
            criterion.reason
        ),
        None => format!("{optional}{}", criterion.reason),
    }
}

/// Gives the reason for the standing in a sentence, without its full stop.
pub(crate) fn explanation(outcome: &Outcome) -> String {
    let checks = |verdict| {
        list(
            outcome
                .evidence
                .iter()
                .filter(|e| e.verdict == verdict)
                .map(|e| e.check.clone()),
        )
    };
    let waiting = || list(outcome.waiting_for().map(ToString::to_string));
    let rejections = outcome
        .acceptances
        .iter()
        .filter(|a| a.decision == Decision::Rejected);
    match (outcome.standing, outcome.verdict) {
        (Standing::Refused, TechnicalVerdict::Fail) => {
            format!("{} failed", checks(EvidenceVerdict::Fail))
        }
        (Standing::Refused, _) => {
            list(rejections.map(|a| format!("{} rejected {}", a.by, a.criterion)))
        }
        (Standing::Waiting, _) => format!("a person must decide {}", waiting()),
        (Standing::Ready, TechnicalVerdict::Pass) => {
            let passed = outcome
                .evidence
                .iter()
                .filter(|e| e.verdict == EvidenceVerdict::Pass)
                .count();
            format!("{} passed", counted(passed, "check"))
        }
        (Standing::Ready, _) => "nothing was checked, and a person accepted it".to_owned(),
        (Standing::Undecided, _) => {
            let (unsure, unsettled) = (
                checks(EvidenceVerdict::Inconclusive),
                list(outcome.unsettled_criteria().map(|c| c.id.to_string())),
            );
            if !unsure.is_empty() {
                format!("{unsure} could not judge")
            } else if !unsettled.is_empty() {
                format!("no evidence settles {unsettled}")
            } else if outcome.checks.is_empty() {
                format!(
                    "nothing was checked, so only a person accepting {} makes it ready",
                    waiting()
                )
            } else {
                "the checks gave too little evidence".to_owned()
            }
        }
    }
}

pub(crate) fn next_step(recovery: &Recovery) -> String {
    let Recovery {
        action,
        cause,
        occurrence,
        attempt,
        attempt_ceiling,
        ..
    } = recovery;
    format!("{action} ({cause} no. {occurrence}, attempt {attempt} of {attempt_ceiling})")
}

fn list(names: impl Iterator<Item = String>) -> String {
    let mut names: Vec<_> = names.collect();
    if names.len() > 5 {
        let more = names.split_off(4).len();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Returns at most `limit` claims, the contradicted ones first.
pub(crate) fn foremost_claims(outcome: &Outcome, limit: usize) -> impl Iterator<Item = &Claim> {
    let (contradicted, others): (Vec<_>, Vec<_>) = outcome
        .claims
        .iter()
        .partition(|claim| claim.status == ClaimStatus::Contradicted);
    contradicted.into_iter().chain(others).take(limit)
}

pub(crate) fn command(run: &CommandRun) -> String {
    format!("  ran {}: {} ({})", run.label, run.command, ending(run))
}
