use std::env;
use std::fs::{self, File};
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

pub(super) fn root() -> Utf8PathBuf {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    variable("XDG_CACHE_HOME")
        .map(Utf8PathBuf::from)
        .or_else(|| variable("HOME").map(|home| Utf8PathBuf::from(home).join(".cache")))
        .expect("XDG_CACHE_HOME or HOME")
        .join("hostcheck-tools")
}

/// The folder for this set of packages, which `install` fills once across threads and processes.
pub(super) fn installed(
    registry: &str,
    packages: &[&str],
    install: impl FnOnce(&Utf8Path),
) -> Utf8PathBuf {
    let mut names = packages.to_vec();
    names.sort_unstable();
    let name = [&[registry], &names[..]].concat().join("+");
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"+.-".contains(c), "_");
    let folder = root().join(&name);
    let ready = folder.join(".ready");
    if ready.exists() {
        return folder;
    }
    fs::create_dir_all(root()).expect("a writable cache folder");
    let lock = File::create(root().join(format!("{name}.lock"))).expect("a lock file");
    lock.lock().expect("the lock");
    if !ready.exists() {
        if folder.exists() {
            fs::remove_dir_all(&folder).expect("an interrupted installation removed");
        }
        fs::create_dir(&folder).expect("a folder for the packages");
        install(&folder);
        File::create(&ready).expect("the installation marked as ready");
    }
    folder
}

pub(super) fn run(command: &mut Command) {
    let output = command
        .stdin(Stdio::null())
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}
