//! Go's own caches. They go by content, so no build of one tree can stand for another's.

use camino::Utf8PathBuf;
use hostcheck_exec::{Command, Executor, LocalExecutor};

use crate::ecosystem::{Provision, probe};
use crate::text::digest;
use crate::tree::{join, read_text};
use crate::{Cache, Fingerprint, Site, folder};

/// On this machine a run uses the user's build cache, as the project's own command does. In a
/// sandbox it gets a private one, which starts as a copy of what the base's first run left.
pub(super) struct Caches {
    readable: Vec<Utf8PathBuf>,
    private: Option<Utf8PathBuf>,
    /// Where the base stores its private cache, if it found nothing there.
    filling: Option<(Cache, String)>,
}

impl Caches {
    pub(super) fn new(site: &Site<'_>) -> Self {
        let mut caches = Self {
            readable: tool_folders(site),
            private: None,
            filling: None,
        };
        let executor = site.setting.executor.name();
        let has_home =
            ["HOME", "GOCACHE", "XDG_CACHE_HOME"].map(|name| site.setting.env.contains_key(name));
        if executor == LocalExecutor::new().name() && has_home.contains(&true) {
            return caches;
        }
        let private = site.scratch.join("go-build");
        let module = join(&site.project.root, "go.mod");
        let module = read_text(site.tree, &module).unwrap_or_default();
        let module = super::module_path(&module).unwrap_or_default().to_owned();
        let key = format!(
            "go builds {}",
            digest(installation(site).into_iter().chain([executor, module]))
        );
        if let Some(cache) = site.cache().filter(|_| !private.exists()) {
            match cache.read(&key) {
                // Go checks each entry that it reads, so half a copy does no harm.
                Some(entry) => drop(folder::copy(entry.path(), &private)),
                None => caches.filling = site.is_base.then_some((cache, key)),
            }
        }
        caches.private = Some(private);
        caches
    }
}

impl Provision for Caches {
    fn apply(&self, command: &mut Command) {
        command.readable.extend_from_slice(&self.readable);
        if let Some(private) = &self.private {
            command.env.insert("GOCACHE".into(), private.to_string());
        }
    }

    fn note(&self) -> Option<String> {
        None
    }
}

impl Drop for Caches {
    fn drop(&mut self) {
        if let (Some((cache, key)), Some(private)) = (&self.filling, &self.private)
            && let Some(draft) = cache.write(key)
            && folder::remove(draft.path()).is_ok()
            && folder::copy(private, draft.path()).is_ok()
        {
            draft.commit();
        }
    }
}

fn go_program(site: &Site<'_>) -> Option<Utf8PathBuf> {
    probe::program(site.setting.env, "go")
}

/// What a sandbox must show: the toolchain and the downloaded modules.
fn tool_folders(site: &Site<'_>) -> Vec<Utf8PathBuf> {
    let program = go_program(site);
    let real = program
        .as_ref()
        .and_then(|program| program.canonicalize_utf8().ok());
    let root = real.and_then(|real| Some(real.parent()?.parent()?.to_owned()));
    let root = root.filter(|root| root.join("src/runtime").is_dir());
    let modules = site.setting.env.get("GOMODCACHE").map(Utf8PathBuf::from);
    let modules = modules.or_else(|| Some(probe::home(site, "GOPATH", "go")?.join("pkg/mod")));
    let bin = program.and_then(|program| Some(program.parent()?.to_owned()));
    [bin, root, modules].into_iter().flatten().collect()
}

/// Changes with the toolchain, with what `go env -w` set, and with the C compiler that cgo uses.
fn installation(site: &Site<'_>) -> Vec<String> {
    let settings = [".config", "Library/Application Support"]
        .map(|folder| Some(probe::home(site, "XDG_CONFIG_HOME", folder)?.join("go/env")));
    let programs = [go_program(site), probe::program(site.setting.env, "cc")];
    settings
        .into_iter()
        .chain(programs)
        .flatten()
        .map(probe::stamp)
        .collect()
}

/// The tree's `go.sum` fixes the dependencies themselves.
pub(super) fn fingerprint(site: &Site<'_>) -> Fingerprint {
    let answer = probe::ask(site, "GOTOOLCHAIN=local go version", &tool_folders(site));
    let version = answer.and_then(|line| Some(line.strip_prefix("go version ")?.to_owned()));
    Fingerprint {
        dependencies: version.as_ref().map(|_| digest(installation(site))),
        toolchain: version.unwrap_or_default(),
    }
}
