//! A second try under the base's settings, for a unit that drops an old version of its language.

use hostcheck_project::Roles;
use hostcheck_protocol::{Evidence, EvidenceVerdict, Finding};

use crate::check_error::CheckError;
use crate::findings::some_of;
use crate::inherited::Restoration;

/// Runs the commands by `judge`. One that fails may still pass where the restored settings repeat
/// the oldest version that the unit supports.
pub(super) fn judge_at_either(
    roles: &Roles<'_>,
    mut restoration: Restoration,
    judge: impl Fn(&Restoration) -> Result<Vec<Evidence>, CheckError>,
) -> Result<Vec<Evidence>, CheckError> {
    let has_failed = |evidence: &Evidence| evidence.verdict == EvidenceVerdict::Fail;
    let mut given = judge(&restoration)?;
    if !given.iter().any(has_failed) {
        return Ok(given);
    }
    let mut updated = Vec::new();
    for path in &restoration.paths {
        if let Some(settings) = roles.restore_at_the_units_version(path)? {
            restoration.overlay.write(path, settings);
            updated.push(path);
        }
    }
    if updated.is_empty() {
        return Ok(given);
    }
    let message = format!(
        "the unit drops an old version of its language, and passes only with the newer one in {}",
        some_of(&updated)
    );
    for (first, second) in given.iter_mut().zip(judge(&restoration)?) {
        if has_failed(first) && second.verdict == EvidenceVerdict::Pass {
            *first = second.with_finding(Finding::advisory("oldest-version", &message));
        }
    }
    Ok(given)
}
