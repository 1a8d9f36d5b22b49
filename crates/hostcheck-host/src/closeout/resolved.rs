//! Turning a closeout's arguments into checks to run on resolved commits. Bad input stops here.

use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use hostcheck_audit::Store;
use hostcheck_git::{Repository, Revision};
use hostcheck_protocol::{Binding, CheckEntry, Manifest, UnitId, UnitType, Workload, WorkloadRef};

use super::{CacheFolder, Closeout, default_store_folder};
use crate::checks::{NEW_TESTS, RUN_TESTS, WITHHELD_TESTS, allow_preexisting, take_blame_options};
use crate::context::{Context, Subject, Withheld};
use crate::error::Error;
use crate::registry::Selected;
use crate::unit::Unit;

/// A closeout whose documents are valid, and whose refs name commits.
pub(crate) struct Resolved<'a> {
    pub(super) closeout: &'a Closeout,
    pub(super) workload: WorkloadRef,
    pub(super) unit_type: String,
    pub(super) checks: Vec<Selected<'a>>,
    pub(crate) binding: Binding,
    pub(crate) store: Store,
    pub(crate) unit: Unit<'a>,
}

impl<'a> Resolved<'a> {
    pub(crate) fn new(closeout: &'a Closeout) -> Result<Self, Error> {
        Error::unless_supported()?;
        let (registry, contract) = (&closeout.registry, closeout.contract.as_ref());
        let workload = closeout
            .workload
            .clone()
            .unwrap_or_else(|| closeout.built_in_workload());
        closeout.validate_documents()?;
        let type_name = closeout
            .unit_type
            .as_deref()
            .or(contract.map(|c| c.unit_type.as_str()));
        let unit_type = workload.unit_type(type_name.unwrap_or("implement"))?;
        if unit_type.requires_contract && contract.is_none() {
            return Err(Error::ContractRequired(unit_type.name.clone()));
        }
        let checks = registry
            .select(&closeout.entries(&workload, unit_type))
            .map_err(|(_, problem)| Error::Checks(problem))?;
        let withheld = closeout
            .withheld
            .as_deref()
            .map(Withheld::read)
            .transpose()?;

        let repository = Repository::open(&closeout.repository).map_err(Error::git)?;
        let revision = repository.resolve(&closeout.revision).map_err(Error::git)?;
        let unit = closeout.unit_id(&revision)?;
        let store = closeout
            .store
            .clone()
            .unwrap_or_else(|| default_store_folder(&repository));
        let mut context = Context::open(
            &closeout.settings,
            &repository,
            &closeout.base,
            &revision,
            &closeout.subject_without(&store),
            closeout.manifest.clone(),
        )?;
        let mut binding = Binding::new(unit, context.revision_id.clone(), contract);
        binding.attempt = closeout.attempt;
        context.contract = contract;
        let mut records = checks.iter().map(|it| &it.registered.record);
        context.runs_the_suite = records.any(|record| record.name == RUN_TESTS);
        context.withheld = withheld.unwrap_or_default();
        context.cache = closeout.cache_folder(&store);
        Ok(Self {
            closeout,
            workload: workload.reference(),
            unit_type: unit_type.name.clone(),
            checks,
            binding,
            store: Store::at(store),
            unit: Unit::new(context),
        })
    }
}

impl Closeout {
    /// What to judge, less the store and the cache, which may lie in the worktree.
    pub(crate) fn subject_without(&self, store: &Path) -> Subject {
        let mut subject = self.subject.clone();
        subject.left_out.push(store.to_owned());
        subject
            .left_out
            .extend(self.cache_folder(store).map(PathBuf::from));
        subject
    }

    fn built_in_workload(&self) -> Workload {
        let named = self
            .contract
            .as_ref()
            .and_then(|contract| contract.workload.as_ref());
        let is_named = |workload: &Workload| named.is_none_or(|named| named.name == workload.name);
        let mut others = [Workload::standard(), Workload::finance()].into_iter();
        others.find(is_named).unwrap_or_else(Workload::software)
    }

    /// The checks to run, with their options.
    fn entries(&self, workload: &Workload, unit_type: &UnitType) -> Vec<CheckEntry> {
        let mut entries = self.checks.as_ref().unwrap_or(&unit_type.checks).clone();
        let mut expected = self
            .contract
            .iter()
            .flat_map(|it| &it.expected_evidence)
            .flat_map(|it| &it.check);
        let asked_for = [
            (WITHHELD_TESTS, self.withheld.is_some()),
            (
                NEW_TESTS,
                self.registry.is_built_in(NEW_TESTS) && expected.any(|it| it.kind() == NEW_TESTS),
            ),
        ];
        for (name, is_asked_for) in asked_for {
            if is_asked_for && entries.iter().all(|entry| entry.name != name) {
                entries.push(name.into());
            }
        }
        let is_standard = *workload == Workload::standard();
        for entry in &mut entries {
            let mut all = workload.unit_types.iter().flat_map(|it| &it.checks);
            if let Some(usual) = all.find(|it| is_standard && it.name == entry.name) {
                take_blame_options(entry, usual);
            }
            if self.allows_known_failures {
                allow_preexisting(entry);
            }
        }
        entries
    }

    fn validate_documents(&self) -> Result<(), Error> {
        self.registry.validate_names()?;
        self.workload
            .iter()
            .try_for_each(|workload| self.registry.validate_workload(workload))?;
        self.contract
            .iter()
            .try_for_each(|contract| self.registry.validate_contract(contract))?;
        self.manifest.iter().try_for_each(Manifest::validate)?;
        self.report
            .iter()
            .try_for_each(|report| report.validate())?;
        Ok(self.policy.validate()?)
    }

    fn unit_id(&self, revision: &Revision) -> Result<UnitId, Error> {
        if let Some(given) = &self.unit {
            return Ok(UnitId::new(given)?);
        }
        let contracted = self
            .contract
            .as_ref()
            .map(|contract| contract.unit_id.clone());
        match contracted.or_else(|| UnitId::new(revision.branch()?).ok()) {
            Some(id) => Ok(id),
            None => Ok(UnitId::new(revision.commit().to_string())?),
        }
    }

    /// A folder that commands cannot be told about is no cache, which costs only time.
    fn cache_folder(&self, store: &Path) -> Option<Utf8PathBuf> {
        let folder: PathBuf = match &self.cache {
            CacheFolder::InStore => store.join("cache"),
            CacheFolder::At(folder) => folder.clone(),
            CacheFolder::Off => return None,
        };
        std::path::absolute(folder).ok()?.try_into().ok()
    }
}
