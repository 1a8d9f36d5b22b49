use hostcheck_protocol::{
    Acceptance, Binding, Contract, Evidence, EvidenceClass, Expectation, Facts, InconclusiveCause,
    Outcome, Report, assess,
};

pub(crate) const COMMIT: &str = "c0ffee00c0ffee00c0ffee00c0ffee00c0ffee00";

pub(crate) const CONTRACT: &str = r#"{
  "kind": "task", "objective": "Round prices to the cent", "fixed": [{"anything": 1}],
  "id": "rounding", "version": 2, "unitId": "fix#12", "unitType": "implement",
  "workload": {"name": "shop", "version": 1},
  "expectedEvidence": [
    {"id": "suite", "class": "test", "required": true, "check":
      {"kind": "inherited-tests", "exempt": ["./test/price.js"], "mustPass": ["rounds up"]}},
    {"id": "api", "class": "runtime", "required": true, "check":
      {"kind": "export-signature", "module": "src/price.js", "export": "round", "arity": 1}},
    {"id": "size", "class": "command", "required": false, "check": {"kind": "bundle", "kib": 40}},
    {"id": "tone", "description": "Reads well, café included", "class": "semantic", "required": true}
  ]
}"#;

pub(crate) const WORKLOAD: &str = r#"{"name": "shop", "version": 1, "metrics": [], "unitTypes": [
  {"name": "implement", "profile": "x", "requiresContract": true,
   "checks": ["run_tests", {"name": "inherited-tests", "options": {"reruns": 2}}]}]}"#;

pub(crate) const MANIFEST: &str = r#"{"version": 1, "toolchain": {}, "protectedPaths": ["docs/"],
  "env": ["TZ"], "projects": [{"root": ".", "test": "make test", "checks": {"lint": "make lint"}}]}"#;

pub(crate) const REPORT: &str = r#"{"attempt": 1, "summary": "Done.",
  "evidence": [{"class": "test", "ref": "npm test"}],
  "deviations": [{"kind": "scope", "description": "Touched the docs"}]}"#;

pub(crate) const POLICY: &str = r#"{"name": "strict", "version": 4, "fallback": ["abort"],
  "rules": [{"cause": "no-report", "actions": ["retry", "clarify"]}]}"#;

/// A closeout in the making. Each check that gives evidence is named.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) contract: Contract,
    pub(crate) checks: Vec<String>,
    pub(crate) evidence: Vec<Evidence>,
    pub(crate) report: Option<Report>,
    pub(crate) acceptances: Vec<Acceptance>,
}

impl Case {
    pub(crate) fn expecting(expectations: impl IntoIterator<Item = Expectation>) -> Self {
        let contract = Contract::new("c1", "u1".parse().unwrap(), "implement");
        let contract = expectations.into_iter().fold(contract, Contract::expecting);
        Self {
            contract,
            checks: vec![],
            evidence: vec![],
            report: None,
            acceptances: vec![],
        }
    }

    pub(crate) fn new() -> Self {
        Self::expecting([])
    }

    pub(crate) fn binding(&self) -> Binding {
        Binding::new(self.contract.unit_id.clone(), COMMIT, Some(&self.contract))
    }

    pub(crate) fn with(mut self, check: &str, evidence: Evidence) -> Self {
        let class = match check {
            "run_tests" | "inherited-tests" | "withheld-tests" => EvidenceClass::Test,
            "export-signature" => EvidenceClass::Runtime,
            "file" => EvidenceClass::File,
            _ => EvidenceClass::Command,
        };
        if check != "file" && !self.checks.iter().any(|named| named == check) {
            self.checks.push(check.to_owned());
        }
        self.evidence
            .push(evidence.stamped(check, class, &self.binding()));
        self
    }

    pub(crate) fn reporting(self, report: Report) -> Self {
        Self {
            report: Some(report),
            ..self
        }
    }

    pub(crate) fn deciding(mut self, mut acceptance: Acceptance) -> Self {
        acceptance.binding.get_or_insert(self.binding());
        self.acceptances.push(acceptance);
        self
    }

    pub(crate) fn assess(&self) -> Outcome {
        let cited = self.report.iter().flat_map(Report::cited_files);
        assess(Facts {
            binding: self.binding(),
            base: "ba5e".into(),
            merge_base: Some("ba5e".into()),
            pin: "pin".into(),
            checks: self.checks.clone(),
            evidence: self.evidence.clone(),
            contract: Some(&self.contract),
            report: self.report.as_ref(),
            existing_files: cited.filter(|path| path == "src/price.js").collect(),
            acceptances: &self.acceptances,
        })
    }
}

pub(crate) fn pass() -> Evidence {
    Evidence::pass("all is well")
}

pub(crate) fn fail() -> Evidence {
    Evidence::fail("something broke")
}

pub(crate) fn unsure() -> Evidence {
    Evidence::inconclusive(InconclusiveCause::Environment, "npm is missing")
}

pub(crate) fn skipped() -> Evidence {
    Evidence::skipped("nothing to check")
}
