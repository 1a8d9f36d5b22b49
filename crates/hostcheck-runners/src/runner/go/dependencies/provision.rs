//! Go's own caches. They go by content, so no build of one tree can stand for another's.

use camino::Utf8PathBuf;
use hostcheck_exec::{Command, Executor, LocalExecutor};

use crate::digest::digest;
use crate::folder;
use crate::missing::refuse_if_unfetched;
use crate::results::SuiteRun;
use crate::shelf::Shelf;
use crate::staged::{Fingerprint, StagedProject, Unready};
use crate::{dependencies::Provision, probe};
use hostcheck_tree::ReadError;
use hostcheck_tree::path::join;

/// On this machine a run uses the user's build cache, as the project's own command does. In a
/// sandbox it gets a private one, which starts as a copy of what a run of the base left.
pub(super) struct Caches {
    readable: Vec<Utf8PathBuf>,
    private: Option<Utf8PathBuf>,
    /// Where the private cache is stored afterwards.
    shelf: Option<Shelf>,
}

impl Caches {
    pub(super) fn new(staged: &StagedProject<'_>) -> Result<Self, ReadError> {
        let mut caches = Self {
            readable: tool_folders(staged),
            private: None,
            shelf: None,
        };
        let executor = staged.settings.executor.name();
        let has_home = ["HOME", "GOCACHE", "XDG_CACHE_HOME"]
            .map(|name| staged.settings.env.contains_key(name));
        if executor == LocalExecutor::new().name() && has_home.contains(&true) {
            return Ok(caches);
        }
        let private = staged.scratch.join("go-build");
        let module = join(&staged.project.root, "go.mod");
        let module = staged.tree.text(&module)?.unwrap_or_default();
        let module = hostcheck_project::go::module_path(&module)
            .unwrap_or_default()
            .to_owned();
        // Go's key for a package of the tree includes its folder.
        let lasting = staged.lineage.has_lasting_path;
        let place = lasting.then(|| staged.stage.to_string());
        let parts = installation(staged).into_iter().chain([executor, module]);
        let key = format!("go builds {}", digest(parts.chain(place)));
        if let Some(shelf) = Shelf::new(staged, key).filter(|_| !private.exists()) {
            // Go checks each entry that it reads, so half a copy does no harm.
            let copied = shelf.read().map(|it| folder::copy(it.path(), &private));
            caches.shelf = (lasting || copied.is_none() && staged.is_base).then_some(shelf);
        }
        caches.private = Some(private);
        Ok(caches)
    }
}

impl Provision for Caches {
    fn apply(&self, command: &mut Command) {
        command.readable.extend_from_slice(&self.readable);
        if let Some(private) = &self.private {
            command.env.insert("GOCACHE".into(), private.to_string());
        }
    }

    fn after_tests(&self, _: &StagedProject<'_>, run: &mut SuiteRun) -> Result<(), Unready> {
        refuse_if_unfetched(
            run,
            &[
                ".zip\": dial tcp",
                ".mod\": dial tcp",
                "module lookup disabled",
            ],
            "go mod download",
        )
    }

    fn note(&self) -> Option<String> {
        None
    }
}

impl Drop for Caches {
    fn drop(&mut self) {
        if let (Some(shelf), Some(private)) = (&self.shelf, &self.private)
            && let Ok(entries) = private.read_dir_utf8()
            && let parts = Vec::from_iter(entries.flatten().map(|it| it.file_name().into()))
            && let Some(draft) = shelf.write()
            && folder::move_parts(private, &parts, draft.path()).is_ok()
        {
            draft.commit();
        }
    }
}

fn go_program(staged: &StagedProject<'_>) -> Option<Utf8PathBuf> {
    probe::program(staged.settings.env, "go")
}

/// What a sandbox must show: the toolchain and the downloaded modules.
fn tool_folders(staged: &StagedProject<'_>) -> Vec<Utf8PathBuf> {
    let program = go_program(staged);
    let real = program
        .as_ref()
        .and_then(|program| program.canonicalize_utf8().ok());
    let root = real.and_then(|real| Some(real.parent()?.parent()?.to_owned()));
    let root = root.filter(|root| root.join("src/runtime").is_dir());
    let modules = staged.settings.env.get("GOMODCACHE").map(Utf8PathBuf::from);
    let modules = modules.or_else(|| Some(probe::home(staged, "GOPATH", "go")?.join("pkg/mod")));
    let bin = program.and_then(|program| Some(program.parent()?.to_owned()));
    [bin, root, modules].into_iter().flatten().collect()
}

/// Changes with the toolchain, with what `go env -w` set, and with the C compiler that cgo uses.
fn installation(staged: &StagedProject<'_>) -> Vec<String> {
    let settings = [".config", "Library/Application Support"]
        .map(|folder| Some(probe::home(staged, "XDG_CONFIG_HOME", folder)?.join("go/env")));
    let programs = [
        go_program(staged),
        probe::program(staged.settings.env, "cc"),
    ];
    settings
        .into_iter()
        .chain(programs)
        .flatten()
        .map(probe::stamp)
        .collect()
}

/// The tree's `go.sum` fixes the dependencies themselves.
pub(super) fn fingerprint(staged: &StagedProject<'_>) -> Fingerprint {
    let answer = probe::ask_once(
        staged,
        "GOTOOLCHAIN=local go version",
        &tool_folders(staged),
    );
    let version = answer.and_then(|line| Some(line.strip_prefix("go version ")?.to_owned()));
    Fingerprint {
        dependencies: version.as_ref().map(|_| digest(installation(staged))),
        toolchain: version.unwrap_or_default(),
    }
}
