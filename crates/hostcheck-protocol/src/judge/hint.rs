//! The repair hint: what broke and where, short enough for a prompt.

use super::verdict::counted;
use crate::text::{one_line, shorten};
use crate::{CriterionStatus, Evidence, EvidenceVerdict, Finding, Outcome, Side, TechnicalVerdict};

/// The length of the longest repair hint, in characters.
pub const MAX_HINT_CHARS: usize = 1_999;

/// Kept back for the line that says how much was left out.
const CLOSING_CHARS: usize = 60;
const LINE_CHARS: usize = 280;
const DETAIL_LINES: usize = 6;

/// When the hint is too long, lines of a higher rank go first.
struct Line {
    rank: usize,
    text: String,
    is_detail: bool,
}

impl Outcome {
    /// Says what broke and where, for the agent, in under 2,000 characters; empty for a pass.
    ///
    /// It holds no withheld finding, and no exemption: those are not the agent's to know or grant.
    pub fn repair_hint(&self) -> String {
        let (opening, wanted) = match self.verdict {
            TechnicalVerdict::Pass => return String::new(),
            TechnicalVerdict::Fail => (
                "failed the host's checks. Mend these and commit:",
                EvidenceVerdict::Fail,
            ),
            TechnicalVerdict::Inconclusive => {
                ("could not be judged:", EvidenceVerdict::Inconclusive)
            }
        };
        let mut lines = vec![line(
            0,
            "",
            &format!("Commit {} {opening}", self.revision.short()),
        )];
        for evidence in counted(self).filter(|evidence| evidence.verdict == wanted) {
            describe(evidence, &mut lines);
        }
        if self.verdict == TechnicalVerdict::Inconclusive {
            let criteria = self
                .unsettled_criteria()
                .filter(|c| c.status == CriterionStatus::Inconclusive);
            lines.extend(
                criteria.map(|c| line(1, "- ", &format!("criterion {}: {}", c.id, c.reason))),
            );
            let gaps = self
                .findings
                .iter()
                .filter(|f| matches!(f.code.as_str(), "no-evidence" | "nothing-checked"));
            lines.extend(gaps.map(|finding| line(1, "- ", &finding.message)));
        }
        fit(&lines)
    }
}

fn line(rank: usize, indent: &str, text: &str) -> Line {
    let text = one_line(&shorten(text, LINE_CHARS)).into_owned();
    Line {
        rank,
        text: format!("{indent}{}", shorten(&text, LINE_CHARS)),
        is_detail: false,
    }
}

/// Ranks findings by their position, so that every check's first comes before any check's second.
fn describe(evidence: &Evidence, lines: &mut Vec<Line>) {
    lines.push(line(
        0,
        "- ",
        &format!("{}: {}", evidence.check, evidence.observation),
    ));
    if evidence.withheld {
        return;
    }
    let any_blocks = evidence
        .findings
        .iter()
        .any(|finding| finding.severity.blocks());
    let findings = evidence
        .findings
        .iter()
        .filter(|finding| finding.severity.blocks() || !any_blocks);
    for (index, finding) in findings.enumerate() {
        lines.push(line(1 + index, "  - ", &headline(finding)));
        let detail = finding
            .detail
            .iter()
            .flat_map(|detail| detail.lines())
            .map(str::trim);
        let detail = detail
            .filter(|text| !text.is_empty())
            .take(DETAIL_LINES)
            .enumerate();
        lines.extend(detail.map(|(row, text)| Line {
            is_detail: true,
            ..line(3 + 5 * index + row, "      ", text)
        }));
    }
}

fn headline(finding: &Finding) -> String {
    let place = finding
        .location
        .as_ref()
        .map(|location| match location.side {
            Side::Revision => format!("{location}: "),
            Side::Base => format!("{location} (at the base): "),
        });
    let test = finding
        .test
        .as_ref()
        .filter(|test| !finding.message.contains(*test))
        .map(|test| format!(" [{test}]"));
    format!(
        "{}{}{}",
        place.unwrap_or_default(),
        finding.message,
        test.unwrap_or_default()
    )
}

fn fit(lines: &[Line]) -> String {
    let mut by_rank: Vec<_> = (0..lines.len()).collect();
    by_rank.sort_by_key(|&index| lines[index].rank);
    let mut used = CLOSING_CHARS;
    let fitting = by_rank.iter().take_while(|&&index| {
        used += lines[index].text.chars().count() + 1;
        used <= MAX_HINT_CHARS
    });
    let fitting = fitting.count();
    let (kept, dropped) = by_rank.split_at_mut(fitting);
    kept.sort_unstable();
    let mut hint = kept
        .iter()
        .map(|&index| lines[index].text.as_str())
        .collect::<Vec<_>>()
        .join("\n");
    match dropped
        .iter()
        .filter(|&&index| !lines[index].is_detail)
        .count()
    {
        0 => {}
        more => hint += &format!("\n…and {more} more in the full result."),
    }
    hint
}
