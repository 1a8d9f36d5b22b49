//! The result as a comment on a pull request. It has lists and no tables: a cell cannot hold any text.

mod inert;

use hostcheck_protocol::{
    ClaimStatus, CriterionStatus, Evidence, EvidenceVerdict, Finding, Notation, Outcome, Standing,
    counted, without_log_commands,
};
use inert::{block, code, diff_block, prose};

use crate::review::{self, DiffLine};
use crate::words;

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_LISTED: usize = 10;
const MAX_DIFF_LINES: usize = 100;

const GOOD: &str = "✅";
const BAD: &str = "❌";
const UNSURE: &str = "❔";
const NEUTRAL: &str = "➖";

pub(crate) fn render(outcome: &Outcome) -> String {
    let mut parts = vec![opening(outcome)];
    section(&mut parts, "Checks", outcome.evidence.iter().map(check));
    section(&mut parts, "Changes to review", changes(outcome));
    section(&mut parts, "Approved changes", approvals(outcome));
    section(&mut parts, "Criteria", criteria(outcome));
    section(
        &mut parts,
        "The agent's report, which is no evidence",
        report(outcome),
    );
    section(
        &mut parts,
        "Notes",
        words::gravest(&outcome.findings, MAX_LISTED)
            .into_iter()
            .map(finding),
    );
    for evidence in &outcome.evidence {
        section(
            &mut parts,
            &format!("Findings of {}", code(&evidence.check)),
            details(&words::without_reviewed(outcome, evidence)),
        );
    }

    let mut page = String::new();
    for part in parts {
        // Escapes take room, so a part is measured with them.
        let part = without_log_commands(&part, Notation::Plain);
        if page.len() + part.len() > MAX_BYTES {
            page += "\nThe rest is left out for length. The JSON result has it.\n";
            break;
        }
        page += &part;
    }
    if !outcome.review.is_empty() {
        let command = code(&review::command(outcome));
        page += &format!("\nTo approve the changes to review: {command}\n");
    }
    page
}

fn changes(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.review.iter().map(|change| {
        let lines = review::diff(change, MAX_DIFF_LINES);
        let lines: Vec<_> = lines.iter().map(DiffLine::marked).collect();
        let (id, summary) = (code(change.id.short()), prose(&change.summary));
        format!("- {id} {summary}\n{}", diff_block(&lines))
    })
}

fn approvals(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.approvals.iter().flat_map(|approval| {
        let items = review::approved(outcome, approval).map(|change| {
            let text = format!("{}, by {}", change.summary, approval.by);
            item(GOOD, "approved", change.id.short(), &text)
        });
        items.chain(approval.note.as_deref().map(block))
    })
}

fn section(parts: &mut Vec<String>, title: &str, items: impl Iterator<Item = String>) {
    let mut items = items.peekable();
    if items.peek().is_some() {
        parts.push(format!("\n### {title}\n\n"));
        parts.extend(items);
    }
}

fn opening(outcome: &Outcome) -> String {
    let mark = match outcome.standing {
        Standing::Ready => GOOD,
        Standing::Refused => BAD,
        Standing::Waiting | Standing::Undecided => UNSURE,
    };
    let next = outcome
        .recovery
        .as_ref()
        .map(|recovery| format!(" Next: {}.", prose(&words::next_step(recovery))));
    format!(
        "## {mark} hostcheck: {}\n\nThe verdict is **{}**: {}.{}\n\nUnit {} at {} ({}).\n",
        outcome.standing,
        outcome.verdict,
        prose(&words::explanation(outcome)),
        next.unwrap_or_default(),
        code(outcome.unit.as_str()),
        code(outcome.revision.short()),
        prose(&words::context(outcome)),
    )
}

fn item(mark: &str, status: &str, name: &str, text: &str) -> String {
    format!("- {mark} **{status}** {}: {}\n", code(name), prose(text))
}

fn check(evidence: &Evidence) -> String {
    let mark = match evidence.verdict {
        EvidenceVerdict::Pass => GOOD,
        EvidenceVerdict::Fail => BAD,
        EvidenceVerdict::Inconclusive => UNSURE,
        EvidenceVerdict::Skipped => NEUTRAL,
    };
    item(
        mark,
        evidence.verdict.as_str(),
        &evidence.check,
        &evidence.observation,
    )
}

fn mark_of(status: CriterionStatus) -> &'static str {
    match status {
        CriterionStatus::Met | CriterionStatus::Accepted => GOOD,
        CriterionStatus::Failed | CriterionStatus::Rejected => BAD,
        _ => UNSURE,
    }
}

fn criteria(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.criteria.iter().map(|criterion| {
        let decided = outcome
            .acceptances
            .iter()
            .find(|acceptance| acceptance.criterion == criterion.id);
        let note = decided
            .and_then(|acceptance| acceptance.note.as_deref())
            .map(block);
        let status = criterion.status;
        item(
            mark_of(status),
            status.as_str(),
            criterion.id.as_str(),
            &words::criterion(criterion),
        ) + &note.unwrap_or_default()
    })
}

fn report(outcome: &Outcome) -> impl Iterator<Item = String> {
    let summary = outcome
        .summary
        .iter()
        .map(|summary| format!("- Summary:\n{}", block(summary)));
    let claims = words::foremost_claims(outcome, MAX_LISTED).map(|claim| {
        let mark = if claim.status == ClaimStatus::Contradicted {
            BAD
        } else {
            NEUTRAL
        };
        item(mark, claim.status.as_str(), &claim.reference, &claim.reason)
    });
    let more = outcome.claims.len().saturating_sub(MAX_LISTED) as u64;
    let more = (more > 0).then(|| format!("- … {} not shown\n", counted(more, "more claim")));
    let routed = outcome
        .report_findings
        .iter()
        .map(|finding| match finding.status {
            Some(status) => {
                let text = format!("{}, {}", finding.code, finding.message);
                item(mark_of(status), status.as_str(), finding.id.as_str(), &text)
            }
            None => item(
                NEUTRAL,
                finding.severity.as_str(),
                &finding.code,
                &finding.message,
            ),
        });
    summary.chain(claims).chain(more).chain(routed)
}

fn details(evidence: &Evidence) -> impl Iterator<Item = String> {
    let findings = words::gravest(&evidence.findings, MAX_LISTED)
        .into_iter()
        .map(finding);
    let left_out =
        words::left_out(evidence, MAX_LISTED).map(|left_out| format!("- … {left_out}\n"));
    let commands = evidence
        .commands
        .iter()
        .filter(|_| words::is_trouble(evidence))
        .take(MAX_LISTED);
    let commands = commands.map(|run| {
        format!(
            "- Ran {}: {} ({})\n",
            prose(&run.label),
            code(&run.command),
            prose(&words::ending(run))
        )
    });
    findings.chain(left_out).chain(commands)
}

fn finding(finding: &Finding) -> String {
    let mut text = format!(
        "- **{}** {}: {}",
        finding.severity,
        code(&finding.code),
        prose(&finding.message)
    );
    if let Some(location) = &finding.location {
        text += &format!(", at {}", code(&words::place(location)));
    }
    if let Some(test) = words::unnamed_test(finding) {
        text += &format!(", in {}", code(test));
    }
    text.push('\n');
    text.extend(
        [&finding.snippet, &finding.detail]
            .into_iter()
            .flatten()
            .map(|lines| block(lines)),
    );
    if let Some(exemption) = &finding.exemption {
        text += &format!(
            "\n  A contract allows this with {}\n",
            code(&exemption.to_string())
        );
    }
    text
}
