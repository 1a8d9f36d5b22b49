//! A closeout as a record of the check ledger.

use hostcheck_protocol::{CloseoutId, EvidenceVerdict, Outcome, TechnicalVerdict, shorten};
use hostcheck_state::{Check, CheckFinding, CheckKind, CheckRecord, Role, Subject, Verdict};

const CLOSEOUT_KEY: &str = "closeout";
const MAX_TEXT_CHARS: usize = 500;

/// Returns what to record for a pass or a fail. An inconclusive closeout judged nothing.
pub(crate) fn check_for<'a>(outcome: &'a Outcome, id: &CloseoutId) -> Option<(Subject<'a>, Check)> {
    let check = match outcome.verdict {
        TechnicalVerdict::Pass => Check::new(Verdict::Ok),
        TechnicalVerdict::Fail => Check::new(Verdict::Failed).finding(failure(outcome)),
        TechnicalVerdict::Inconclusive => return None,
    };
    let check = check
        .kind(CheckKind::Conformance)
        .method(shorten(
            &format!("closeout: {}", outcome.checks.join(", ")),
            MAX_TEXT_CHARS,
        ))
        .client(concat!("hostcheck@", env!("CARGO_PKG_VERSION")))
        .role(Role::Verifier)
        .extra(CLOSEOUT_KEY, id.as_str());
    let subject = Subject::new(outcome.unit.as_str(), outcome.revision.as_str());
    Some((subject.pinned(outcome.pin.as_str()), check))
}

/// Quotes observations alone: findings may be withheld.
fn failure(outcome: &Outcome) -> CheckFinding {
    let failed = outcome
        .evidence
        .iter()
        .filter(|evidence| evidence.verdict == EvidenceVerdict::Fail);
    let seen: Vec<_> = failed
        .map(|evidence| format!("{}: {}", evidence.check, evidence.observation))
        .collect();
    CheckFinding::new("check-failure", shorten(&seen.join("; "), MAX_TEXT_CHARS))
}

/// Tells whether the ledger's newest record for the unit is what this closeout should have left.
pub(crate) fn confirms(newest: Option<&CheckRecord>, outcome: &Outcome) -> bool {
    let verdict = match outcome.verdict {
        TechnicalVerdict::Pass => Verdict::Ok,
        TechnicalVerdict::Fail => Verdict::Failed,
        TechnicalVerdict::Inconclusive => return true,
    };
    newest.is_some_and(|record| {
        record.verdict == verdict
            && outcome.revision == record.entity_hash.as_str()
            && record.extra.get::<CloseoutId>(CLOSEOUT_KEY) == outcome.closeout
    })
}
