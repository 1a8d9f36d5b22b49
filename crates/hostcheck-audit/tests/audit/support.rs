use hostcheck_audit::{Store, UnitStatus};
use hostcheck_protocol::*;
use hostcheck_state::CheckState;
use hostcheck_testkit::Scratch;

pub(crate) struct Bench {
    pub(crate) scratch: Scratch,
    pub(crate) store: Store,
}

pub(crate) fn unit() -> UnitId {
    "feature/x".parse().unwrap()
}

pub(crate) fn plain() -> Contract {
    Contract::new("c1", unit(), "implement")
        .expecting(Expectation::new("tests", EvidenceClass::Test))
}

pub(crate) fn reviewed() -> Contract {
    plain().expecting(Expectation::new("tone", EvidenceClass::Semantic))
}

pub(crate) fn pass() -> Evidence {
    Evidence::pass("3 passed")
}

pub(crate) fn fail() -> Evidence {
    Evidence::fail("1 failed")
}

pub(crate) fn timeout() -> Evidence {
    Evidence::inconclusive(InconclusiveCause::Timeout, "no end in 60 s")
}

pub(crate) fn assessed(
    contract: &Contract,
    commit: &str,
    evidence: Evidence,
    report: Option<&Report>,
) -> Outcome {
    let binding = Binding::new(contract.unit_id.clone(), commit, Some(contract));
    assess(Facts {
        evidence: vec![evidence.stamped("run_tests", EvidenceClass::Test, &binding)],
        checks: vec!["run_tests".to_owned()],
        binding,
        base: "ba5e".into(),
        merge_base: Some("ba5e".into()),
        pin: "rules-1".into(),
        contract: Some(contract),
        report,
        existing_files: Default::default(),
        acceptances: &[],
    })
}

impl Bench {
    pub(crate) fn new() -> Self {
        let scratch = Scratch::new();
        Self {
            store: Store::at(scratch.join("store")),
            scratch,
        }
    }

    pub(crate) fn close(&self, contract: &Contract, commit: &str, evidence: Evidence) -> Outcome {
        self.store
            .record(
                assessed(contract, commit, evidence, None),
                &RecoveryPolicy::default(),
            )
            .unwrap()
    }

    pub(crate) fn accept(&self, criterion: &str) -> Outcome {
        self.store
            .decide(&unit(), Acceptance::accept(criterion, "reviewer"))
            .unwrap()
    }

    pub(crate) fn status(&self, commit: &str) -> (CheckState, Standing) {
        let UnitStatus {
            state, standing, ..
        } = self
            .store
            .status(&unit(), &commit.into(), &"rules-1".into())
            .unwrap();
        (state, standing)
    }

    pub(crate) fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        let path = self.store.path().join(file);
        std::fs::write(&path, change(std::fs::read_to_string(&path).unwrap())).unwrap();
    }
}
