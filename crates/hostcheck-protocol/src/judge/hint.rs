//! The repair hint: what broke and where, short enough for a prompt.

use std::collections::{HashMap, HashSet};

use super::verdict::counted;
use crate::text::{one_line, shorten};
use crate::{
    CriterionStatus, Evidence, EvidenceVerdict, Finding, Outcome, Side, TechnicalVerdict, TreeStep,
    some_of,
};

/// The length of the longest repair hint, in characters.
pub const MAX_HINT_CHARS: usize = 1_999;

/// Kept back for the line that says how much was left out.
const CLOSING_CHARS: usize = 60;
const LINE_CHARS: usize = 280;
const DETAIL_LINES_AT_EACH_END: usize = 4;

const BOTH_WAYS_OUT: [&str; 2] = [
    "If the task does not need these changes, mend the source, so that the tests pass as they were written.",
    "If the task does need them, keep them, and declare them as a deviation in your report, with the changed file as its `ref`: a person then decides. Do not undo the task to get a pass.",
];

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
            TechnicalVerdict::Fail if !self.review.is_empty() => (
                "makes changes that need a person's approval:",
                EvidenceVerdict::Fail,
            ),
            TechnicalVerdict::Fail if self.tree.is_some() => (
                "failed the host's checks. Mend these:",
                EvidenceVerdict::Fail,
            ),
            TechnicalVerdict::Fail => (
                "failed the host's checks. Mend these and commit:",
                EvidenceVerdict::Fail,
            ),
            TechnicalVerdict::Inconclusive => {
                ("could not be judged:", EvidenceVerdict::Inconclusive)
            }
        };
        let subject = match self.tree.as_ref().and_then(|tree| tree.steps.last()) {
            None => format!("Commit {}", self.revision.short()),
            Some(TreeStep::Worktree) => "The worktree".to_owned(),
            Some(TreeStep::Patch) => "The patch".to_owned(),
            Some(TreeStep::Merge) => "The merge into the base".to_owned(),
        };
        let mut lines = vec![line(0, "", &format!("{subject} {opening}"))];
        if !self.review.is_empty() {
            let changes = self.review.iter().enumerate();
            lines.extend(changes.map(|(index, change)| line(index, "- ", &change.summary)));
            lines.extend(BOTH_WAYS_OUT.map(|way| line(0, "", way)));
        }
        let mut named = HashSet::new();
        for evidence in counted(self).filter(|evidence| evidence.verdict == wanted) {
            describe(evidence, &mut named, &mut lines);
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
/// A test that is `named` already, under another check, is not named again.
fn describe<'o>(evidence: &'o Evidence, named: &mut HashSet<&'o str>, lines: &mut Vec<Line>) {
    let any_blocks = evidence
        .findings
        .iter()
        .any(|finding| finding.severity.blocks());
    let findings = evidence
        .findings
        .iter()
        .filter(|finding| !evidence.withheld && !finding.restates)
        .filter(|finding| finding.severity.blocks() || !any_blocks);
    let is_new = |it: &&Finding| it.test.as_deref().is_none_or(|test| !named.contains(test));
    let (new, repeated): (Vec<_>, Vec<_>) = findings.partition(is_new);
    if new.is_empty() && !repeated.is_empty() {
        return;
    }
    named.extend(new.iter().filter_map(|finding| finding.test.as_deref()));
    let is_said_below = |first: &&Finding| {
        let rest = evidence.observation.strip_prefix(&first.message);
        rest.is_some_and(|rest| rest.is_empty() || new.len() > 1)
    };
    lines.push(match new.first().is_some_and(is_said_below) {
        true => line(0, "- ", &format!("{}:", evidence.check)),
        false => line(
            0,
            "- ",
            &format!("{}: {}", evidence.check, evidence.observation),
        ),
    });
    for (index, (finding, alike)) in by_cause(&new).into_iter().enumerate() {
        lines.push(line(1 + index, "  - ", &headline(finding)));
        lines.extend(details(finding).into_iter().map(|(row, text)| Line {
            is_detail: true,
            ..line(3 + 5 * index + row, "      ", text)
        }));
        if !alike.is_empty() {
            let text = format!("the same for {}", some_of(&alike));
            lines.push(line(1 + index, "    ", &text));
        }
    }
}

/// The first and the last lines of a detail, each with its distance from the nearer end. Some
/// runners say what went wrong before the frames, and others after them.
fn details(finding: &Finding) -> Vec<(usize, &str)> {
    let lines = finding.detail.iter().flat_map(|detail| detail.lines());
    let lines = lines
        .map(str::trim)
        .filter(|it| it.contains(char::is_alphanumeric));
    let lines: Vec<_> = lines.collect();
    let from_an_end = |(row, text): (usize, _)| (row.min(lines.len() - 1 - row), text);
    let placed = lines.iter().copied().enumerate().map(from_an_end);
    placed
        .filter(|(row, _)| *row < DETAIL_LINES_AT_EACH_END)
        .collect()
}

/// The first finding of each cause, with the other tests that have it. Two tests have one cause
/// if all that is said of them is the same, apart from their names and their own frames.
fn by_cause<'o>(findings: &[&'o Finding]) -> Vec<(&'o Finding, Vec<&'o str>)> {
    let mut causes: Vec<(&Finding, Vec<&str>)> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        let Some(test) = finding.test.as_deref() else {
            causes.push((finding, Vec::new()));
            continue;
        };
        let cause = (finding.message.replace(test, ""), words_of(finding));
        match *positions.entry(cause).or_insert(causes.len()) {
            known if known < causes.len() => causes[known].1.push(test),
            _ => causes.push((finding, Vec::new())),
        }
    }
    causes
}

/// A finding's detail without the frames in the test's own file, and the source lines below those.
fn words_of(finding: &Finding) -> Vec<&str> {
    let file = finding.location.as_ref().map(|it| it.path.as_str());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut frame = None;
    let lines = finding.detail.iter().flat_map(|detail| detail.lines());
    let words = lines.filter(|line| {
        frame = match file.is_some_and(|file| line.contains(file)) {
            true => Some(indent(line)),
            false => frame.filter(|frame| indent(line) > *frame),
        };
        frame.is_none()
    });
    words.collect()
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
