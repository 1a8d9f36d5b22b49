//! Expectations of the kind `file`, which need no check in the workload.

use hostcheck_git::Followed;
use hostcheck_protocol::{Binding, Evidence, EvidenceClass, ExpectationCheck, Finding, RepoPath};

use crate::check_error::CheckError;
use crate::findings::some_of;
use crate::unit::Unit;

pub(crate) const FILE: &str = "file";

pub(crate) fn expected_files(unit: &Unit<'_>, binding: &Binding) -> Vec<Evidence> {
    let mut given = Vec::new();
    for expectation in unit.expectations(FILE) {
        let Some(ExpectationCheck::File { paths, .. }) = &expectation.check else {
            continue;
        };
        let evidence = look_for(unit, paths).unwrap_or_else(CheckError::into_evidence);
        let evidence = evidence
            .with_part(&expectation.id)
            .answering(expectation.id.clone());
        given.push(evidence.stamped(FILE, EvidenceClass::File, binding));
    }
    given
}

fn look_for(unit: &Unit<'_>, paths: &[RepoPath]) -> Result<Evidence, CheckError> {
    let mut missing = Vec::new();
    for path in paths {
        if !matches!(
            unit.context.revision.git.follow(path.as_str())?,
            Followed::Inside(_)
        ) {
            missing.push(path);
        }
    }
    if missing.is_empty() {
        return Ok(Evidence::pass(format!(
            "the revision has {}",
            some_of(paths)
        )));
    }
    let finding =
        |path| Finding::blocking("missing-file", format!("{path} is not in the revision"));
    Ok(
        Evidence::fail(format!("the revision lacks {}", some_of(&missing)))
            .with_findings(missing.into_iter().map(finding)),
    )
}
