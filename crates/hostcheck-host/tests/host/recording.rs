//! The closeout as a whole: its input, its record, and what makes that stale.

use std::thread;

use hostcheck_host::{Closeout, Error, default_store};
use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{
    CheckEntry, ClaimStatus, Contract, EvidenceClass, ExpectationCheck, Manifest, Report, Standing,
    UnitId, UnitType, Workload,
};
use hostcheck_state::CheckState;
use hostcheck_testkit::{BASE, TestRepo, UNIT};

use crate::support::{assert_ready, closeout, contract, expect, finding, testing_with};

const CHEAP: &[&str] = &["identity-untouched"];

fn changed() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("a", "1\n").commit_base();
    repo.write("a", "2\n").commit("Change");
    repo
}

fn state(closeout: &Closeout) -> CheckState {
    closeout.status().unwrap().state
}

#[test]
fn a_pass_holds_until_the_commit_the_rules_or_the_merge_base_move() {
    let repo = changed();
    let closeout = closeout(&repo, CHEAP);
    assert_eq!(state(&closeout), CheckState::NeverChecked);
    assert_ready(&closeout.run().unwrap());
    assert_eq!(state(&closeout), CheckState::CheckedOk);
    assert!(closeout.status().unwrap().is_ready());

    let other_rules = [
        closeout.clone().checks(["identity-untouched", "run_tests"]),
        closeout
            .clone()
            .manifest(Manifest::new().with_protected_paths(["a"])),
        closeout
            .clone()
            .contract(contract(ExpectationCheck::file(["a"]))),
        Closeout::new(repo.path(), repo.head())
            .store(repo.beside("store"))
            .checks(CHEAP.iter().copied()),
    ];
    for other in other_rules {
        assert_eq!(state(&other), CheckState::CheckStale);
        assert!(!other.status().unwrap().is_ready());
    }
    repo.commit("One more");
    assert_eq!(state(&closeout), CheckState::CheckStale);
}

#[test]
fn the_pin_ignores_the_order_of_checks_and_options_at_their_defaults() {
    let repo = changed();
    let software = closeout(&repo, &[]).workload(Workload::software());
    let pin = |checks: [CheckEntry; 2]| software.clone().checks(checks).run().unwrap().pin;
    let reruns = |count: u32| CheckEntry::new("run_tests").with_option("reruns", count);
    let plain = pin(["run_tests".into(), CHEAP[0].into()]);
    assert_eq!(plain, pin([CHEAP[0].into(), reruns(0)]));
    assert_ne!(plain, pin([CHEAP[0].into(), reruns(1)]));
}

/// A release that computed another pin for the same rules would make every stored verdict stale.
#[test]
fn the_pin_of_given_rules_never_changes() {
    let repo = changed();
    let manifest = testing_with("true").with_protected_paths(["docs"]);
    let closeout = Closeout::new(repo.path(), BASE)
        .workload(Workload::software())
        .manifest(manifest)
        .contract(contract(ExpectationCheck::file(["a"])));
    assert_eq!(
        closeout.run().unwrap().pin.as_str(),
        "sha256:e579f21244f2555f125c7daa5ea5357e8985db00e22542fdd17ccd08a51a922a"
    );
}

#[test]
fn the_unit_is_the_given_one_else_the_contracts_else_the_branch_else_the_commit() {
    let repo = changed();
    let unit = |closeout: Closeout| closeout.run().unwrap().unit.to_string();
    let contracted = closeout(&repo, CHEAP).contract(Contract::new(
        "c",
        UnitId::new("u7").unwrap(),
        "implement",
    ));
    assert_eq!(unit(contracted.clone().unit("given")), "given");
    assert_eq!(unit(contracted), "u7");
    assert_eq!(unit(closeout(&repo, CHEAP)), UNIT);
    assert_eq!(
        unit(closeout(&repo, CHEAP).revision(repo.head())),
        repo.head()
    );
}

#[test]
fn expected_and_cited_files_are_looked_for_in_the_commit() {
    let repo = changed();
    repo.write("uncommitted", "");
    let expecting =
        |path| closeout(&repo, CHEAP).contract(contract(ExpectationCheck::file([path])));
    expect(&expecting("a").run().unwrap(), "file:e", Pass);

    let report = Report::new("Done.")
        .citing(EvidenceClass::File, "uncommitted")
        .citing(EvidenceClass::File, "a");
    let outcome = expecting("uncommitted").report(report).run().unwrap();
    finding(
        expect(&outcome, "file:e", Fail),
        "missing-file",
        "uncommitted",
    );
    assert_eq!(outcome.standing, Standing::Refused);
    let contradicted = outcome
        .claims
        .iter()
        .map(|claim| claim.status == ClaimStatus::Contradicted);
    assert_eq!(contradicted.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn bad_input_is_a_typed_error_that_names_the_cause_and_records_nothing() {
    let repo = changed();
    let good = || closeout(&repo, CHEAP);
    let workload = |unit_type: UnitType| Workload::new("w").with_unit_type(unit_type);
    let checking = |entry: CheckEntry| {
        good().workload(workload(UnitType::new("implement").with_checks([entry])))
    };
    let option = |key: &str, value: &str| {
        checking(CheckEntry::new("inherited-tests").with_option(key, value))
    };
    let no_fields: [(&str, u8); 0] = [];
    type IsRight = fn(&Error) -> bool;
    let document: IsRight = |error| matches!(error, Error::Document(_));
    let cases: [(Closeout, IsRight, &str); 13] = [
        (
            Closeout::new(repo.beside(""), BASE),
            |e| matches!(e, Error::NotARepository(_)),
            "repository",
        ),
        (
            good().revision("nowhere"),
            |e| matches!(e, Error::UnknownRevision(_)),
            "nowhere",
        ),
        (
            good().revision("@{u}"),
            |e| matches!(e, Error::UnknownRevision(_)),
            "name the branch",
        ),
        (
            good().unit("../x"),
            |e| matches!(e, Error::UnitId(_)),
            "../x",
        ),
        (
            good().checks(["run-test"]),
            |e| matches!(e, Error::Checks(_)),
            "`run_tests`",
        ),
        (
            good().checks([CHEAP[0], CHEAP[0]]),
            |e| matches!(e, Error::Checks(_)),
            "twice",
        ),
        (
            good().store(repo.path().join("a/store")),
            |e| matches!(e, Error::Store(_)),
            "a/store",
        ),
        (
            good().workload(workload(UnitType::new("implement").requiring_contract())),
            |e| matches!(e, Error::ContractRequired(_)),
            "implement",
        ),
        (good().unit_type("implemnt"), document, "`implement`"),
        (option("shrnk", "advisory"), document, "`shrink`"),
        (option("shrink", "advisry"), document, "`advisory`"),
        (
            option("reruns", "two"),
            document,
            "unitTypes[0].checks[0].options.reruns",
        ),
        (
            good().contract(contract(ExpectationCheck::other(
                "inherited-test",
                no_fields,
            ))),
            document,
            "`inherited-tests`",
        ),
    ];
    for (closeout, is_right, words) in cases {
        let error = closeout.run().unwrap_err();
        assert!(
            is_right(&error) && error.to_string().contains(words),
            "{words}: {error:?}: {error}"
        );
    }
    assert!(good().status().unwrap().outcome.is_none());
}

#[test]
fn closeouts_of_different_units_on_one_store_at_once_all_record_whole() {
    let repo = changed();
    let closeouts: Vec<_> = (0..4)
        .map(|n| {
            Closeout::new(repo.path(), BASE)
                .unit(format!("u{n}"))
                .checks(["run_tests"])
                .manifest(testing_with("true"))
        })
        .collect();
    thread::scope(|scope| {
        for closeout in &closeouts {
            scope.spawn(|| (1..=3).for_each(|_| assert_ready(&closeout.run().unwrap())));
        }
    });
    let store = default_store(repo.path()).unwrap();
    for (n, closeout) in closeouts.iter().enumerate() {
        assert!(closeout.status().unwrap().is_ready());
        assert_eq!(
            store
                .history(&UnitId::new(format!("u{n}")).unwrap())
                .unwrap()
                .flatten()
                .count(),
            3
        );
    }
    assert!(store.verify_audit(None).unwrap().is_intact());
}
