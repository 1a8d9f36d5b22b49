use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::is_zero;
use crate::names::wire_names;
use crate::{
    Acceptance, Approval, Binding, BuiltTree, Claim, CloseoutId, ContractRef, Criterion, Evidence,
    Finding, Recovery, ReportFinding, ReviewChange, Revision, RulesPin, UnitId, WorkloadRef,
};

/// The version of an [`Outcome`]'s JSON. Keys may be added within a version.
pub const OUTCOME_FORMAT: u32 = 1;

/// What the host's own evidence says. No report and no acceptance changes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TechnicalVerdict {
    /// Something was checked, and all that was asked for passed.
    Pass,
    /// A check failed.
    Fail,
    /// Nothing failed, but something could not be judged.
    Inconclusive,
}

wire_names!(TechnicalVerdict { Pass => "pass", Fail => "fail", Inconclusive => "inconclusive" });

/// The technical verdict together with what people have decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// The unit may go on.
    Ready,
    /// A check failed, or a person rejected it.
    Refused,
    /// A criterion or a blocking report finding needs a person.
    Waiting,
    /// The evidence does not settle it.
    Undecided,
}

wire_names!(Standing { Ready => "ready", Refused => "refused", Waiting => "waiting", Undecided => "undecided" });

/// A project in the repository, and the commands chosen for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DiscoveredProject {
    /// Its folder, `.` for the repository's root.
    pub root: String,
    /// Its ecosystem, such as `node` or `cargo`.
    pub ecosystem: String,
    /// Its test command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Its lint, typecheck and build commands, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checks: BTreeMap<String, String>,
    /// The command that readies a fresh copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prepare: Option<String>,
}

impl DiscoveredProject {
    /// Describes a project with no commands. An empty root is the repository's.
    pub fn new(root: &str, ecosystem: impl Into<String>) -> Self {
        Self {
            root: if root.is_empty() { "." } else { root }.to_owned(),
            ecosystem: ecosystem.into(),
            test: None,
            checks: BTreeMap::new(),
            prepare: None,
        }
    }
}

/// The result of a closeout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outcome {
    /// The version of this JSON.
    pub format: u32,
    /// What the host's own evidence says.
    pub verdict: TechnicalVerdict,
    /// The verdict together with what people have decided.
    pub standing: Standing,
    /// The id that the store gave this closeout.
    pub closeout: Option<CloseoutId>,
    /// When the store recorded it, in seconds since the epoch.
    pub recorded_at: Option<u64>,
    /// The unit of work.
    pub unit: UnitId,
    /// The attempt, from 1; always there once recorded.
    pub attempt: Option<u32>,
    /// The commit that was judged, or the id of `tree` where that differs from its commit's.
    pub revision: Revision,
    /// The worktree, patched tree or merge that was judged, if one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<BuiltTree>,
    /// The commit that the base ref named.
    pub base: Revision,
    /// The commit that the revision was compared with, where there is one.
    pub merge_base: Option<Revision>,
    /// A digest of the rules and the merge base.
    pub pin: RulesPin,
    /// The workload in force.
    pub workload: Option<WorkloadRef>,
    /// The unit's type in that workload.
    pub unit_type: Option<String>,
    /// The contract in force.
    pub contract: Option<ContractRef>,
    /// The checks that were asked for.
    pub checks: Vec<String>,
    /// The projects that were discovered.
    pub projects: Vec<DiscoveredProject>,
    /// What the checks observed.
    pub evidence: Vec<Evidence>,
    /// Where each of the contract's criteria stands.
    pub criteria: Vec<Criterion>,
    /// Findings about the closeout as a whole. They change neither verdict nor standing.
    pub findings: Vec<Finding>,
    /// The agent's own summary.
    pub summary: Option<String>,
    /// What the agent cited as evidence.
    pub claims: Vec<Claim>,
    /// The agent's decisions, deviations and uncertainties.
    pub report_findings: Vec<ReportFinding>,
    /// How many findings and claims outside the evidence were left out to bound the record's size.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted: u64,
    /// The newest decision on each criterion, at this commit and contract version.
    pub acceptances: Vec<Acceptance>,
    /// The changes that a person must still approve for the unit to pass. It is empty where no
    /// approval would make it pass.
    #[serde(default)]
    pub review: Vec<ReviewChange>,
    /// The approvals that hold for this commit's changes, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Approval>,
    /// The closeout whose evidence this one judges again, after an approval or a withdrawal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revises: Option<CloseoutId>,
    /// What to do next, where a check failed or could not judge.
    pub recovery: Option<Recovery>,
}

impl Outcome {
    /// Tells whether the unit may go on.
    pub fn is_ready(&self) -> bool {
        self.standing == Standing::Ready
    }

    /// Returns what this outcome speaks about.
    pub fn binding(&self) -> Binding {
        Binding {
            unit: self.unit.clone(),
            attempt: self.attempt,
            contract: self.contract.clone(),
            revision: self.revision.clone(),
        }
    }

    /// Returns a copy that an agent may read: withheld evidence loses its findings and commands.
    #[must_use]
    pub fn for_agent(&self) -> Self {
        let mut copy = self.clone();
        for evidence in copy
            .evidence
            .iter_mut()
            .filter(|evidence| evidence.withheld)
        {
            evidence.omitted_findings += evidence.findings.len() as u64;
            evidence.findings.clear();
            evidence.commands.clear();
            evidence.changes.clear();
        }
        copy
    }
}
