use hostcheck_protocol::RecoveryAction::{Escalate, Pause, Remediate, Repair, Replan, Retry};
use hostcheck_protocol::*;

use crate::support::{Case, fail, pass, unsure};

#[test]
fn the_nth_failure_takes_the_nth_action_and_the_last_repeats() {
    let policy = RecoveryPolicy::default();
    let actions =
        |cause: &str| [1, 2, 3, 9].map(|nth| policy.decide(cause.into(), nth, 1, "").action);
    assert_eq!(actions("check-failure"), [Repair, Repair, Replan, Replan]);
    assert_eq!(actions("timeout"), [Retry, Retry, Escalate, Escalate]);
    assert_eq!(
        actions("environment"),
        [Remediate, Escalate, Escalate, Escalate]
    );
    assert_eq!(actions("no-report"), [Pause; 4]);
}

#[test]
fn at_the_ceiling_retry_and_repair_become_escalate() {
    let first = |policy: &RecoveryPolicy| {
        ["check-failure", "timeout", "environment"]
            .map(|cause| policy.decide(cause.into(), 1, 3, "").action)
    };
    assert_eq!(
        first(&RecoveryPolicy::default()),
        [Escalate, Escalate, Remediate]
    );
    assert_eq!(
        first(&RecoveryPolicy::default().with_attempt_ceiling(4)),
        [Repair, Retry, Remediate]
    );
}

#[test]
fn the_cause_follows_the_verdict() {
    let late = || Evidence::inconclusive(InconclusiveCause::Timeout, "no end in 60 s");
    let cause = |a, b| {
        Case::new()
            .with("run_tests", a)
            .with("run_checks", b)
            .assess()
            .failure_cause()
    };
    assert_eq!(cause(late(), fail()), Some(FailureCause::CheckFailure));
    assert_eq!(cause(unsure(), late()), Some(FailureCause::Timeout));
    assert_eq!(cause(pass(), unsure()), Some(FailureCause::Environment));
    assert_eq!(cause(pass(), pass()), None);
}

#[test]
fn the_hint_says_what_broke_and_where() {
    let regression = Finding::blocking("regression", "it passed at the base and now fails")
        .at(Location::new("test/price.js").with_line(7).in_base())
        .with_test("rounds up")
        .with_detail("expected 3\n\n  got 2")
        .with_exemption("test/price.js");
    let evidence = Evidence::fail("1 test regressed")
        .with_findings([Finding::advisory("flaky", "noise"), regression]);
    let outcome = Case::new()
        .with("run_tests", pass())
        .with("inherited-tests", evidence)
        .assess();
    let expected = "\
Commit c0ffee00c0ff failed the host's checks. Mend these and commit:
- inherited-tests: 1 test regressed
  - test/price.js:7 (at the base): it passed at the base and now fails [rounds up]
      expected 3
      got 2";
    assert_eq!(outcome.repair_hint(), expected);
}

#[test]
fn a_long_hint_is_cut_fairly_and_says_so() {
    let many = (0..5_000)
        .map(|n| Finding::blocking("failed", format!("test {n} {}", "é\u{1b}".repeat(400))));
    let outcome = Case::new()
        .with("run_tests", fail().with_findings(many))
        .with(
            "identity-untouched",
            fail().with_finding(Finding::blocking("changed", "vendor/a.js changed")),
        )
        .assess();
    let hint = outcome.repair_hint();
    assert!(hint.chars().count() < 2_000);
    assert!(
        hint.contains("test 0 ") && hint.contains("vendor/a.js changed"),
        "{hint}"
    );
    assert!(
        hint.ends_with("…and 4994 more in the full result."),
        "{hint}"
    );
    assert!(!hint.contains('\u{1b}'));
}

#[test]
fn nothing_meant_for_the_agent_gives_a_withheld_test_away() {
    let run = CommandRun::new(
        "withheld",
        "node --test secret.js",
        Some(1),
        Default::default(),
    );
    let evidence = Evidence::fail("1 of 3 failed")
        .with_finding(Finding::blocking("failed", "secret input"))
        .with_command(run);
    let outcome = Case::new()
        .with("withheld-tests", evidence.withhold())
        .assess();
    assert!(
        outcome
            .repair_hint()
            .ends_with("- withheld-tests: 1 of 3 failed")
    );
    assert!(serde_json::to_string(&outcome).unwrap().contains("secret"));
    assert!(
        !serde_json::to_string(&outcome.for_agent())
            .unwrap()
            .contains("secret")
    );
}
