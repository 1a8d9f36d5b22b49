//! The result for a person at a terminal: a line per check, the findings, and the verdict last.

mod finding;
mod page;
mod review;

use hostcheck_protocol::{
    ClaimStatus, CriterionStatus, Evidence, EvidenceVerdict, Finding, Outcome, Standing, counted,
};
use page::Page;
use page::Style::{self, Bad, Faint, Good, Plain, Strong, Unsure};
use unicode_width::UnicodeWidthStr;

use crate::words;

const MAX_LISTED: usize = 25;
/// A name longer than this pushes its own row along, and not every row.
const MAX_ALIGNED_WIDTH: usize = 32;

/// One line of a list: a marked status, a name, some words and an aside.
struct Row {
    style: Style,
    status: &'static str,
    name: String,
    text: String,
    aside: String,
}

pub(crate) fn render(outcome: &Outcome, colour: bool) -> String {
    let mut page = Page::new(colour);
    let context = format!(" ({})", words::context(outcome));
    let unit = outcome.unit.as_str();
    page.line(&[
        (Plain, "Unit "),
        (Strong, unit),
        (Plain, " at "),
        (Strong, outcome.revision.short()),
        (Faint, &context),
    ]);
    for project in outcome.projects.iter().take(MAX_LISTED) {
        page.line(&[(Faint, &format!("Project: {}", words::project(project)))]);
    }
    page.gap();
    table(&mut page, outcome.evidence.iter().map(check_row).collect());
    for evidence in &outcome.evidence {
        details(&mut page, &words::without_reviewed(outcome, evidence));
    }
    if !outcome.findings.is_empty() {
        page.heading("Notes");
        findings(&mut page, &outcome.findings);
    }
    criteria(&mut page, outcome);
    report(&mut page, outcome);
    review::write(&mut page, outcome);
    conclusion(&mut page, outcome);
    page.finish()
}

/// Renders a finding with no colour, for a format that carries plain text.
pub(crate) fn plain_finding(finding: &Finding) -> String {
    let mut page = Page::new(false);
    finding::write(&mut page, finding);
    page.finish()
}

fn check_row(evidence: &Evidence) -> Row {
    let style = match evidence.verdict {
        EvidenceVerdict::Pass => Good,
        EvidenceVerdict::Fail => Bad,
        EvidenceVerdict::Inconclusive => Unsure,
        EvidenceVerdict::Skipped => Faint,
    };
    let elapsed = words::elapsed(evidence).filter(|milliseconds| *milliseconds >= 100);
    Row {
        style,
        status: evidence.verdict.as_str(),
        name: evidence.check.clone(),
        text: evidence
            .observation
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned(),
        aside: elapsed.map(words::duration).unwrap_or_default(),
    }
}

fn table(page: &mut Page, rows: Vec<Row>) {
    let status_width = rows.iter().map(|row| row.status.len()).max().unwrap_or(0);
    let widths = rows
        .iter()
        .map(|row| row.name.width())
        .filter(|width| *width <= MAX_ALIGNED_WIDTH);
    let name_width = widths.max().unwrap_or(0);
    for Row {
        style,
        status,
        name,
        text,
        aside,
    } in rows
    {
        let mark = match style {
            Good => '✓',
            Bad => '✗',
            Unsure => '?',
            _ => '-',
        };
        let status = format!("  {mark} {status:status_width$}  ");
        let padding = " ".repeat(name_width.saturating_sub(name.width()) + 2);
        let aside = if aside.is_empty() {
            aside
        } else {
            format!(" ({aside})")
        };
        let body = if style == Faint { Faint } else { Plain };
        page.line(&[
            (style, &status),
            (Strong, &name),
            (Plain, &padding),
            (body, &text),
            (Faint, &aside),
        ]);
    }
}

fn details(page: &mut Page, evidence: &Evidence) {
    let commands = if words::is_trouble(evidence) {
        &evidence.commands[..]
    } else {
        &[]
    };
    let left_out = words::left_out(evidence, MAX_LISTED);
    let observed_more = evidence.observation.trim_end().contains('\n');
    if evidence.findings.is_empty() && commands.is_empty() && left_out.is_none() && !observed_more {
        return;
    }
    page.gap();
    page.line(&[(Faint, "── "), (Strong, &evidence.check)]);
    finding::quote(page, evidence.observation.trim_end().lines().skip(1));
    findings(page, &evidence.findings);
    if let Some(left_out) = left_out {
        page.line(&[(Faint, &format!("  {left_out}"))]);
    }
    for run in commands.iter().take(MAX_LISTED) {
        page.line(&[(Faint, &words::command(run))]);
    }
}

fn findings(page: &mut Page, findings: &[Finding]) {
    for shown in words::gravest(findings, MAX_LISTED) {
        finding::write(page, shown);
        if shown.snippet.is_some() || shown.detail.is_some() {
            page.gap();
        }
    }
}

fn style_of(status: CriterionStatus) -> Style {
    match status {
        CriterionStatus::Met | CriterionStatus::Accepted => Good,
        CriterionStatus::Failed | CriterionStatus::Rejected => Bad,
        _ => Unsure,
    }
}

fn criteria(page: &mut Page, outcome: &Outcome) {
    if outcome.criteria.is_empty() {
        return;
    }
    page.heading("Criteria");
    let rows = outcome.criteria.iter().map(|criterion| Row {
        style: style_of(criterion.status),
        status: criterion.status.as_str(),
        name: criterion.id.to_string(),
        text: words::criterion(criterion),
        aside: String::new(),
    });
    table(page, rows.collect());
    for acceptance in &outcome.acceptances {
        if let Some(note) = &acceptance.note {
            page.line(&[(
                Faint,
                &format!("  note on {} from {}:", acceptance.criterion, acceptance.by),
            )]);
            finding::quote(page, note.lines());
        }
    }
}

fn report(page: &mut Page, outcome: &Outcome) {
    if outcome.summary.is_none() && outcome.claims.is_empty() && outcome.report_findings.is_empty()
    {
        return;
    }
    page.heading("The agent's report, which is no evidence");
    finding::quote(
        page,
        outcome.summary.iter().flat_map(|summary| summary.lines()),
    );
    let claims = words::foremost_claims(outcome, MAX_LISTED).map(|claim| Row {
        style: if claim.status == ClaimStatus::Contradicted {
            Bad
        } else {
            Faint
        },
        status: claim.status.as_str(),
        name: claim.class.to_string(),
        text: claim.reference.clone(),
        aside: claim.reason.clone(),
    });
    table(page, claims.collect());
    if let more @ 1.. = outcome.claims.len().saturating_sub(MAX_LISTED) {
        page.line(&[(
            Faint,
            &format!("  {} not shown", counted(more, "more claim")),
        )]);
    }
    let routed = outcome.report_findings.iter().map(|finding| Row {
        style: finding.status.map_or(Faint, style_of),
        status: finding
            .status
            .map_or(finding.severity.as_str(), CriterionStatus::as_str),
        name: finding.code.clone(),
        text: finding.message.clone(),
        aside: finding
            .status
            .map(|_| finding.id.to_string())
            .unwrap_or_default(),
    });
    table(page, routed.collect());
}

fn conclusion(page: &mut Page, outcome: &Outcome) {
    let style = match outcome.standing {
        Standing::Ready => Good,
        Standing::Refused => Bad,
        Standing::Waiting | Standing::Undecided => Unsure,
    };
    page.gap();
    page.line(&[(Plain, "Verdict:  "), (Strong, outcome.verdict.as_str())]);
    let why = format!(" ({})", words::explanation(outcome));
    page.line(&[
        (Plain, "Standing: "),
        (style, outcome.standing.as_str()),
        (Plain, &why),
    ]);
    if let Some(recovery) = &outcome.recovery {
        page.line(&[(Plain, "Next:     "), (Plain, &words::next_step(recovery))]);
    }
    if !outcome.review.is_empty() {
        page.line(&[
            (Plain, "Approve:  "),
            (Strong, &crate::review::command(outcome)),
        ]);
    }
}
