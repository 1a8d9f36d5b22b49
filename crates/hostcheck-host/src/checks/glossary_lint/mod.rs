//! `glossary-lint`: the unit's comments and commit messages keep to the glossary.

mod added;

use hostcheck_git::{Followed, TreeEntry};
use hostcheck_glossary::{Glossary, GlossaryError, Hit, MAX_GLOSSARY_BYTES, UnclearItem};
use hostcheck_protocol::{Evidence, EvidenceClass, Finding, InconclusiveCause, Location, Severity};

use crate::check::{Check, CheckOption, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::{counted, some_of};
use crate::unit::Unit;
use added::Comments;

const NAME: &str = "glossary-lint";
const COMMIT_MESSAGES: &str = "commitMessages";
const USUAL_PATHS: [&str; 2] = ["regulator/identity/GLOSSARY.md", "GLOSSARY.md"];

/// Uses past this many are counted, not listed.
const MAX_LISTED: usize = 1000;

pub(super) struct GlossaryLint;

impl Check for GlossaryLint {
    fn record(&self) -> RegistryRecord {
        let purpose = "No comment that the unit added under the writable prefixes, and none of its commit messages, uses a word that the base's glossary refuses.";
        RegistryRecord::new(NAME, EvidenceClass::Command, purpose)
            .absorbing("A unit's vocabulary drifts from the project's, and its reading of the work drifts with it.")
            .with_option(CheckOption::choice(COMMIT_MESSAGES, "blocking", &["advisory"]))
            .with_limitation("It matches words, not meanings: a refused word used in another sense is a hit, and an unlisted synonym is not.")
            .with_limitation("Identifiers, strings, prose files and whatever a comment puts in backticks are not read.")
            .with_limitation("Plurals are English ones, and verb forms are not derived.")
            .with_limitation("Files in a language that it cannot read are listed, not judged.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let Some(file) = glossary_file(unit)? else {
            return Ok(vec![Evidence::skipped("the base has no glossary")]);
        };
        let path = file.path.to_string();
        let glossary =
            read(unit, &file).map_err(|error| CheckError::new(format!("{path}: {error}")))?;
        if glossary.terms().is_empty() && glossary.unclear_items().is_empty() {
            return Ok(vec![Evidence::skipped(format!(
                "{path} lists no \"Words this instance does not use\""
            ))]);
        }
        let is_advisory = options.get(COMMIT_MESSAGES) == "advisory";
        let comments = added::comments(unit, &glossary)?;
        let commits = unit.context.repository().own_commits(
            unit.context.base_ref.commit(),
            unit.context.revision.git.commit(),
        )?;
        let mut in_messages = Vec::new();
        for commit in &commits {
            let (id, lines): (_, Vec<_>) =
                (commit.commit.to_string(), commit.text.lines().collect());
            for hit in glossary.lint_commit_message(&commit.text) {
                let severity = if is_advisory {
                    Severity::Advisory
                } else {
                    Severity::Blocking
                };
                let message = format!("the message of commit {id:.10} {}", uses(&hit));
                let line = lines.get(hit.line - 1).filter(|line| line.len() <= 200);
                in_messages.push(
                    Finding::new(severity, "commit-message", message)
                        .with_detail(*line.unwrap_or(&&*hit.context)),
                );
            }
        }
        let mut evidence = judge(
            &comments,
            &glossary,
            &path,
            commits.len(),
            if is_advisory { 0 } else { in_messages.len() },
        );
        if is_advisory && !in_messages.is_empty() {
            evidence.observation += &format!(
                "; {} in commit messages (advisory)",
                counted(in_messages.len(), "refused word")
            );
        }
        if !comments.foreign.is_empty() {
            evidence.observation += &format!("; not read: {}", some_of(&comments.foreign));
        }
        let unclear = glossary
            .unclear_items()
            .iter()
            .map(|item| unclear_finding(&path, item));
        let mut findings = comments
            .hits
            .iter()
            .map(hit_finding)
            .chain(in_messages)
            .chain(unclear)
            .chain(unread_findings(&comments));
        evidence.findings.extend(findings.by_ref().take(MAX_LISTED));
        evidence.omitted_findings = findings.count() as u64;
        Ok(vec![evidence])
    }

    fn rules(&self, unit: &Unit<'_>) -> String {
        glossary_file(unit)
            .ok()
            .flatten()
            .map(|file| file.entry.id.to_string())
            .unwrap_or_default()
    }
}

/// The base ref's glossary, since the unit does not choose its rules.
fn glossary_file(unit: &Unit<'_>) -> Result<Option<TreeEntry>, CheckError> {
    let named = unit
        .manifest()
        .glossary
        .as_ref()
        .map(|path| [path.as_str()]);
    for path in named.as_ref().map_or(&USUAL_PATHS[..], |named| named) {
        match unit.context.base_ref.follow(path)? {
            Followed::Inside(file) if file.entry.kind.is_file() => return Ok(Some(file)),
            _ if named.is_none() && unit.context.base_ref.entry(path)?.is_none() => {}
            _ => {
                return Err(CheckError::new(format!(
                    "the glossary {path} is not a file in the base"
                )));
            }
        }
    }
    Ok(None)
}

fn read(unit: &Unit<'_>, file: &TreeEntry) -> Result<Glossary, CheckError> {
    let size = usize::try_from(unit.context.base_ref.blob_size(file.entry.id)?)?;
    if size > MAX_GLOSSARY_BYTES {
        return Err(GlossaryError::TooLarge(size).into());
    }
    Ok(Glossary::parse(unit.context.base_ref.blob(file.entry.id)?)?)
}

fn judge(
    comments: &Comments,
    glossary: &Glossary,
    path: &str,
    commits: usize,
    in_messages: usize,
) -> Evidence {
    let inconclusive =
        |observation| Evidence::inconclusive(InconclusiveCause::Environment, observation);
    let mut places: Vec<_> = comments
        .hits
        .iter()
        .map(|(path, _)| path.as_str())
        .collect();
    places.dedup();
    places.extend((in_messages > 0).then_some("a commit message"));
    if !places.is_empty() {
        Evidence::fail(format!(
            "{} in {}",
            counted(comments.hits.len() + in_messages, "refused word"),
            some_of(&places)
        ))
    } else if let [first, ..] = glossary.unclear_items() {
        inconclusive(format!(
            "line {} of {path} cannot be understood: {}",
            first.line, first.reason
        ))
    } else if let [(file, reason), ..] = &comments.unjudged[..] {
        inconclusive(format!(
            "the comments of {file} could not be read: {reason}"
        ))
    } else {
        let mut observation = format!(
            "nothing to refuse in {} and {}",
            counted(comments.read, "file"),
            counted(commits, "commit message")
        );
        if comments.outside > 0 {
            observation += &format!(
                "; {} outside the writable prefixes",
                counted(comments.outside, "changed file")
            );
        }
        Evidence::pass(observation)
    }
}

fn uses(hit: &Hit) -> String {
    match &hit.replacement {
        Some(replacement) => format!("uses \"{}\"; say \"{replacement}\"", hit.word),
        None => format!("uses \"{}\", which the glossary refuses", hit.word),
    }
}

fn narrow(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

fn hit_finding((path, hit): &(String, Hit)) -> Finding {
    let on_first_line = if hit.end_line > hit.line {
        hit.found.split(' ').next()
    } else {
        None
    };
    let length = on_first_line.unwrap_or(&hit.found).chars().count();
    let location = Location::new(path)
        .with_line(narrow(hit.line))
        .with_column(narrow(hit.column))
        .with_length(narrow(length));
    Finding::blocking("refused-word", format!("a comment {}", uses(hit))).at(location)
}

fn unclear_finding(path: &str, item: &UnclearItem) -> Finding {
    let message = format!(
        "this item of the glossary cannot be understood: {}",
        item.reason
    );
    let location = Location::new(path).with_line(narrow(item.line)).in_base();
    Finding::advisory("unclear-glossary-item", message)
        .at(location)
        .with_snippet(&item.text)
}

fn unread_findings(comments: &Comments) -> impl Iterator<Item = Finding> {
    let unjudged = comments.unjudged.iter().map(|(path, reason)| {
        Finding::advisory(
            "unreadable-file",
            format!("the comments of {path} could not be read: {reason}"),
        )
        .at(Location::new(path))
    });
    unjudged.chain(comments.foreign.iter().map(|path| {
        Finding::info(
            "unread-language",
            format!("{path} is not in a language whose comments are read"),
        )
        .at(Location::new(path))
    }))
}
