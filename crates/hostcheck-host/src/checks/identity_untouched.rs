//! `identity-untouched`: nothing under a protected prefix changed.

use hostcheck_git::{Change, EntryKind, RepoPath};
use hostcheck_protocol::{
    ENVIRONMENT_FILES, Evidence, EvidenceClass, ExpectationCheck, Finding, Location,
};
use serde_json::json;

use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::{counted, some_of};
use crate::inherited::unused_exemption;
use crate::unit::Unit;

const NAME: &str = "identity-untouched";
const ALWAYS_PROTECTED: [&str; 2] = ["regulator/identity", "regulator/advice"];

pub(super) struct IdentityUntouched;

impl Check for IdentityUntouched {
    fn record(&self) -> RegistryRecord {
        let purpose = "No entry under a protected prefix differs in content, mode or kind from the merge base.";
        RegistryRecord::new(NAME, EvidenceClass::Command, purpose)
            .absorbing("A unit rewrites its own rules, vendored code or the environment's definition.")
            .with_limitation("It compares two trees, so an edit that a later commit of the unit undid is not seen.")
            .with_limitation("Paths are compared exactly: a folder whose name differs only in letter case is another folder.")
            .with_limitation("A protected link is guarded; the file that it leads to is not, unless it is protected too.")
            .with_ablation_arm("no-identity-check")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let prefixes = protected_prefixes(unit)?;
        let changes = unit.context.changes()?;
        let exempt = exempt_files(unit);
        let touched: Vec<_> = changes
            .iter()
            .filter(|change| !exempt.iter().any(|file| change.path == *file))
            .filter_map(|change| {
                Some((
                    change,
                    *prefixes.iter().find(|prefix| touches(change, prefix))?,
                ))
            })
            .collect();
        let paths: Vec<_> = touched.iter().map(|(change, _)| &change.path).collect();
        let mut evidence = if touched.is_empty() {
            Evidence::pass(format!(
                "nothing protected is among {}",
                counted(changes.len(), "changed file")
            ))
        } else {
            Evidence::fail(format!(
                "{} changed: {}",
                counted(paths.len(), "protected file"),
                some_of(&paths)
            ))
        };
        evidence.findings.extend(
            touched
                .into_iter()
                .map(|(change, prefix)| finding(change, prefix)),
        );
        for file in exempt {
            if unit
                .context
                .base()?
                .git
                .entry(file)?
                .or(unit.context.revision.git.entry(file)?)
                .is_none()
            {
                evidence.findings.push(unused_exemption(file, "file"));
            }
        }
        Ok(vec![evidence])
    }
}

fn protected_prefixes<'a>(unit: &'a Unit<'_>) -> Result<Vec<&'a str>, CheckError> {
    let mut prefixes = ALWAYS_PROTECTED.to_vec();
    prefixes.extend(
        unit.manifest()
            .protected_paths
            .iter()
            .map(|path| path.as_prefix()),
    );
    for conventional in ["vendor"].into_iter().chain(ENVIRONMENT_FILES) {
        if unit.context.base()?.git.entry(conventional)?.is_some() {
            prefixes.push(conventional);
        }
    }
    Ok(prefixes)
}

fn exempt_files<'a>(unit: &'a Unit<'_>) -> Vec<&'a str> {
    let lists = unit
        .expectations(NAME)
        .filter_map(|expectation| match &expectation.check {
            Some(ExpectationCheck::IdentityUntouched { exempt, .. }) => Some(exempt),
            _ => None,
        });
    lists.flatten().map(|file| file.as_str()).collect()
}

/// A link or submodule above a prefix decides what lies under it.
fn touches(change: &Change, prefix: &str) -> bool {
    let mut kinds = [change.old, change.new]
        .into_iter()
        .flatten()
        .map(|entry| entry.kind);
    let redirects = kinds.any(|kind| matches!(kind, EntryKind::Symlink | EntryKind::Submodule));
    change.path.is_under(prefix) || redirects && RepoPath::from(prefix).is_under(&change.path)
}

fn finding(change: &Change, prefix: &str) -> Finding {
    let path = change.path.to_string();
    let location = Location::new(&path);
    let (what, location) = match (change.old, change.new) {
        (None, _) => ("was added", location),
        (_, None) => ("was removed or moved away", location.in_base()),
        (Some(old), Some(new)) if old.kind != new.kind => ("changed its mode or kind", location),
        _ => ("was edited", location),
    };
    let protection = match prefix {
        "" => "the whole repository is protected".to_owned(),
        _ if path == prefix => "it is protected".to_owned(),
        _ => format!("{prefix}/ is protected"),
    };
    let mut finding =
        Finding::blocking("protected-path", format!("{path} {what}, and {protection}"))
            .at(location);
    finding.exemption = ENVIRONMENT_FILES
        .contains(&path.as_str())
        .then(|| json!({ "kind": NAME, "exempt": [path] }));
    finding
}
