//! Turning a closeout's arguments into checks to run on resolved commits. Bad input stops here.

use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use hostcheck_audit::Store;
use hostcheck_git::{Repository, Revision, Tree};
use hostcheck_protocol::{Binding, Manifest, UnitId, Workload, WorkloadRef};

use super::{CacheFolder, Closeout, Withheld, default_store_folder};
use crate::checks::WITHHELD_TESTS;
use crate::registry::Planned;
use crate::{Error, Unit};

const BASE_MANIFEST: &str = ".regulator/instance.json";

pub(super) struct Plan<'a> {
    pub(super) closeout: &'a Closeout,
    pub(super) workload: WorkloadRef,
    pub(super) unit_type: String,
    pub(super) checks: Vec<Planned<'a>>,
    pub(super) binding: Binding,
    pub(super) store: Store,
    pub(super) unit: Unit<'a>,
}

impl<'a> Plan<'a> {
    pub(super) fn resolve(closeout: &'a Closeout) -> Result<Self, Error> {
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
        let mut entries = closeout
            .checks
            .as_ref()
            .unwrap_or(&unit_type.checks)
            .clone();
        if closeout.withheld.is_some() && entries.iter().all(|entry| entry.name != WITHHELD_TESTS) {
            entries.push(WITHHELD_TESTS.into());
        }
        let checks = registry
            .plan(&entries)
            .map_err(|(_, problem)| Error::Checks(problem))?;
        let withheld = closeout
            .withheld
            .as_deref()
            .map(Withheld::read)
            .transpose()?;

        let repository = Repository::open(&closeout.repository).map_err(Error::git)?;
        let base = repository.resolve(&closeout.base).map_err(Error::git)?;
        let revision = repository.resolve(&closeout.revision).map_err(Error::git)?;
        let mut binding = Binding::new(
            closeout.unit_id(&revision)?,
            revision.commit().to_string(),
            contract,
        );
        binding.attempt = closeout.attempt;

        let mut unit = Unit::open(closeout, &repository, &closeout.base, &base, &revision)?;
        if closeout.manifest.is_none() {
            unit.manifest = base_manifest(&unit.base_ref)?;
        }
        let store = closeout
            .store
            .clone()
            .unwrap_or_else(|| default_store_folder(&repository));
        unit.withheld = withheld.unwrap_or_default();
        unit.cache = closeout.cache_folder(&store);
        Ok(Self {
            closeout,
            workload: workload.reference(),
            unit_type: unit_type.name.clone(),
            checks,
            binding,
            store: Store::at(store),
            unit,
        })
    }
}

impl Closeout {
    fn built_in_workload(&self) -> Workload {
        let named = self
            .contract
            .as_ref()
            .and_then(|contract| contract.workload.as_ref());
        named
            .and_then(|named| {
                Some(Workload::finance()).filter(|finance| finance.name == named.name)
            })
            .unwrap_or_else(Workload::software)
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

fn base_manifest(base: &Tree) -> Result<Manifest, Error> {
    match base.read(BASE_MANIFEST).map_err(Error::git)? {
        Some(json) => Ok(Manifest::read(&json, Some(Path::new(BASE_MANIFEST)))?),
        None => Ok(Manifest::new()),
    }
}
