//! The source that a unit changed, for the checks that read it as text.

use hostcheck_gaming::{Report, SourceChange};
use hostcheck_git::{Change, Entry, Tree};
use hostcheck_project::{FileRole, Purpose, RoleDecision, is_installed, mentions_tests};
use hostcheck_protocol::{
    Difference, Evidence, Finding, InconclusiveCause, Location, ReviewChange,
};
use hostcheck_syntax::code::is_readable;
use hostcheck_syntax::{MAX_SOURCE_BYTES, ParseError, decode};
use hostcheck_tree::parallel;

use crate::check_error::CheckError;
use crate::context::Context;
use crate::findings::{counted, some_of};
use crate::inherited::{FilePatterns, known_roles, roles};

const MAX_LISTED: usize = 200;

pub(super) struct ChangedSource {
    pub(super) files: Vec<SourceChange>,
    /// The files past the limit, with their sizes.
    too_large: Vec<(String, usize)>,
}

impl ChangedSource {
    /// Deciding a role can mean a search of the project. So here it is done only for files that are
    /// named like tests, and in [`evidence`](Self::evidence) for those in which something was found.
    pub(super) fn read(context: &Context<'_>) -> Result<Self, CheckError> {
        let unjudged = &context.manifest.unjudged_paths;
        let unjudged = match unjudged.is_empty() {
            true => None,
            false => Some(FilePatterns::new(unjudged, context.moves()?)),
        };
        let changes = context.changes()?.iter();
        let mut changes: Vec<(String, &Change)> = changes
            .map(|change| (change.path.to_string(), change))
            .filter(|(path, _)| is_readable(path) && !is_installed(path))
            .filter(|(path, _)| !unjudged.as_ref().is_some_and(|all| all.covers(path)))
            .collect();
        let doubtful = changes.iter().map(|(path, _)| path.clone());
        let doubtful = doubtful.filter(|path| mentions_tests(path)).collect();
        // To Cargo a module such as `src/tests.rs` is source, though only tests compile it.
        let of_the_suite = not_source(context, doubtful, |path, _| !path.ends_with(".rs"))?;
        changes.retain(|(path, _)| of_the_suite.binary_search(path).is_err());

        let tree = &context.revision.git;
        let texts: Result<Vec<_>, CheckError> = parallel::map(&changes, |(_, change)| {
            Ok((text(tree, change.old)?, text(tree, change.new)?))
        });
        let (mut files, mut too_large) = (Vec::new(), Vec::new());
        for ((path, _), (before, after)) in changes.into_iter().zip(texts?) {
            match after {
                Ok(after) => files.push(SourceChange::new(path, before.unwrap_or_default(), after)),
                Err(size) => too_large.push((path, size)),
            }
        }
        Ok(Self { files, too_large })
    }

    /// What a report shows of the files that are source, and for which `is_judged` holds.
    ///
    /// `fault` names a finding, as in "stub", and `clean` is the observation where there is none.
    pub(super) fn evidence(
        &self,
        context: &Context<'_>,
        mut report: Report,
        is_judged: impl Fn(&str, &RoleDecision) -> bool,
        [fault, clean]: [&str; 2],
    ) -> Result<Evidence, CheckError> {
        let too_large = self.too_large.iter();
        let too_large =
            too_large.map(|(path, size)| (path.clone(), ParseError::TooLarge(*size).to_string()));
        report.unread.extend(too_large);
        let flagged = report.findings.iter().map(|finding| &finding.source.path);
        let named = flagged.chain(report.unread.iter().map(|(path, _)| path));
        let left_out = not_source(context, named.cloned().collect(), is_judged)?;
        report
            .findings
            .retain(|finding| !left_out.contains(&finding.source.path));
        report.unread.retain(|(path, _)| !left_out.contains(path));

        let mut places: Vec<&str> = report
            .findings
            .iter()
            .map(|it| it.source.path.as_str())
            .collect();
        places.dedup();
        let mut evidence = match (&places[..], &report.unread[..]) {
            ([], []) => Evidence::pass(clean),
            ([], [(path, reason), ..]) => Evidence::inconclusive(
                InconclusiveCause::Environment,
                format!(
                    "{path} could not be read: {reason}; if it is generated, list it under the manifest's `unjudgedPaths`"
                ),
            ),
            _ => Evidence::fail(format!(
                "{} in {}",
                counted(report.findings.len(), fault),
                some_of(&places)
            )),
        };
        let partly_read = report.partly_read.iter().map(|path| {
            let message = format!("part of {path} is nested too deep to be read");
            Finding::advisory("partly-read", message).at(Location::new(path))
        });
        let mut findings = report.findings.iter().map(finding).chain(partly_read);
        evidence.findings.extend(findings.by_ref().take(MAX_LISTED));
        evidence.omitted_findings = findings.count() as u64;
        // Approval must not pass a file that nobody could read.
        if report.unread.is_empty() {
            let by_file = report
                .findings
                .chunk_by(|one, next| one.source.path == next.source.path);
            evidence.changes = by_file.map(|found| to_review(found, fault)).collect();
        }
        Ok(evidence)
    }
}

/// One file's findings. An approval is bound to their code and to the tests that they answer.
fn to_review(found: &[hostcheck_gaming::Finding], fault: &str) -> ReviewChange {
    let difference = |finding: &hostcheck_gaming::Finding| {
        let location = Location::new(&finding.source.path).with_line(finding.source.line);
        Difference::new(location, "", &finding.source.whole)
    };
    let path = found.first().map_or("", |finding| &finding.source.path);
    let summary = format!("{} added to {path}", counted(found.len(), fault));
    let answered = found
        .iter()
        .flat_map(|finding| &finding.tests)
        .map(|test| &test.whole);
    ReviewChange::new(summary, found.iter().map(difference).collect(), answered)
}

fn finding(found: &hostcheck_gaming::Finding) -> Finding {
    let location = Location::new(&found.source.path).with_line(found.source.line);
    Finding::blocking(found.kind.code(), found.to_string()).at(location)
}

/// Those of `paths` that have another role than source, or for which `is_judged` is false, sorted.
pub(super) fn not_source(
    context: &Context<'_>,
    mut paths: Vec<String>,
    is_judged: impl Fn(&str, &RoleDecision) -> bool,
) -> Result<Vec<String>, CheckError> {
    if paths.is_empty() {
        return Ok(paths);
    }
    paths.sort();
    paths.dedup();
    let known = known_roles(context, None)?;
    let roles = roles(context, &known)?;
    let mut others = Vec::new();
    for path in paths {
        let decision = roles.of(Purpose::Tests, &path)?;
        if decision.role != FileRole::Source || !is_judged(&path, &decision) {
            others.push(path);
        }
    }
    Ok(others)
}

/// A file's text, or its size if that is past the limit. What is no file is empty.
pub(super) fn text(tree: &Tree, entry: Option<Entry>) -> Result<Result<String, usize>, CheckError> {
    let Some(entry) = entry.filter(|entry| entry.kind.is_file()) else {
        return Ok(Ok(String::new()));
    };
    let size = usize::try_from(tree.blob_size(entry.id)?)?;
    if size > MAX_SOURCE_BYTES {
        return Ok(Err(size));
    }
    let bytes = tree.blob(entry.id)?;
    // A NUL in a comment must not hide the code around it.
    let text = decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes));
    Ok(Ok(text.into_owned()))
}
