//! The result as GitHub Actions annotations, one workflow command a line.

use std::cmp::Reverse;
use std::collections::HashMap;

use hostcheck_protocol::{
    EvidenceVerdict, Finding, Notation, Outcome, Severity, Standing, counted, shorten, visible,
    visible_line, without_log_commands,
};

use crate::remarks::{self, Remark};
use crate::words;

/// The runner keeps this many annotations of each level for a step.
const MAX_PER_LEVEL: usize = 10;
/// The runner cuts a message at 4,096 UTF-16 units.
const MAX_MESSAGE_CHARS: usize = 4_000;
const MAX_TITLE_CHARS: usize = 200;

pub(crate) fn render(outcome: &Outcome) -> String {
    let mut outcome = outcome.clone();
    let evidence = outcome.evidence.iter();
    outcome.evidence = evidence
        .map(|evidence| words::without_reviewed(&outcome, evidence).into_owned())
        .collect();

    let closing_level = match outcome.standing {
        Standing::Ready => "notice",
        Standing::Waiting => "warning",
        Standing::Refused | Standing::Undecided => "error",
    };
    // The closing line must not be the one that is dropped.
    let mut used = HashMap::from([(closing_level, 1)]);
    let omitted = outcome.evidence.iter().map(|it| it.omitted_findings);
    let mut left_out = omitted.fold(0, u64::saturating_add);
    let mut page = String::new();
    for remark in in_order(&outcome) {
        let count = used.entry(level(remark.finding.severity)).or_default();
        *count += 1;
        if *count <= MAX_PER_LEVEL {
            page += &annotation(&remark);
        } else {
            left_out = left_out.saturating_add(1);
        }
    }

    let mut closing = format!(
        "Standing: {} ({})",
        outcome.standing,
        words::explanation(&outcome)
    );
    if left_out > 0 {
        closing += &format!("\n{} not shown", counted(left_out, "more finding"));
    }
    page + &command(closing_level, &[("title", "hostcheck".into())], &closing)
}

/// The gravest first. Sources take turns, so that one linter's flood cannot hide a failed test.
fn in_order(outcome: &Outcome) -> Vec<Remark<'_>> {
    let evidence = outcome.evidence.iter();
    let unjudged = evidence
        .filter(|evidence| evidence.verdict == EvidenceVerdict::Inconclusive)
        .map(|evidence| Remark {
            source: &evidence.check,
            finding: Finding::blocking("inconclusive", &evidence.observation),
        });
    let mut turns = HashMap::<_, usize>::new();
    let mut remarks = remarks::of(outcome);
    remarks.extend(unjudged);
    let mut ranked: Vec<_> = remarks
        .into_iter()
        .map(|remark| {
            let severity = remark.finding.severity;
            let turn = turns.entry((remark.source, severity)).or_default();
            *turn += 1;
            ((Reverse(severity), *turn), remark)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, remark)| remark).collect()
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "notice",
        Severity::Advisory => "warning",
        Severity::Blocking | Severity::Critical => "error",
    }
}

fn annotation(remark: &Remark<'_>) -> String {
    let Remark { source, finding } = remark;
    let mut properties = Vec::new();
    if let Some(location) = finding.location.as_ref().filter(|it| !it.path.is_empty()) {
        properties.push(("file", location.path.clone()));
        if let Some(span) = remark.span() {
            properties.push(("line", span.line.to_string()));
            properties.extend(span.column.map(|column| ("col", column.to_string())));
        }
    }
    let title = format!("{source} [{}]", finding.code);
    properties.push(("title", shorten(&title, MAX_TITLE_CHARS).into_owned()));

    // The log shows the message alone, so it names the check and the place. Starting with our own
    // word also keeps a combining mark from joining the `::`, which the runner would then miss.
    let (opening, text) = (format!("{source}: "), remark.text(|_| true));
    let message = opening.clone() + text.strip_prefix(&opening).unwrap_or(&text);
    command(level(finding.severity), &properties, &message)
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let property = |(key, value): &(&str, String)| {
        let value = escape(&visible_line(value));
        let value = value.replace(':', "%3A").replace(',', "%2C");
        format!("{key}={value}")
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    let properties = properties.join(",");
    let properties = without_log_commands(&properties, Notation::Plain);
    // The runner writes the decoded message to the log, so that too must hold no command.
    let message = visible(message.trim_end());
    let message = without_log_commands(&message, Notation::Plain);
    let message = escape(&shorten(&message, MAX_MESSAGE_CHARS));
    format!("::{level} {properties}::{message}\n")
}

/// A carriage return needs no escape here, since it has been spelled out.
fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
