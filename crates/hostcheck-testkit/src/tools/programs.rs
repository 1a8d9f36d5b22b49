use std::env;
use std::io::{self, Write};
use std::process::Command;
use std::thread;

use camino::{Utf8Path, Utf8PathBuf};

use super::cache;

/// Says that the running test is skipped and why, or panics under `CI=true`. Always gives `None`.
pub fn skip<T>(reason: &str) -> Option<T> {
    let in_ci = env::var("CI").is_ok_and(|value| value == "true");
    assert!(!in_ci, "no test may be skipped under CI=true: {reason}");
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    // The test harness hides what `eprintln!` writes in a test that passes.
    let _ = writeln!(io::stderr(), "skipping {test}: {reason}");
    None
}

/// A program on `PATH`, or in the cache's `bin` or `<name>/bin` folder.
pub fn program(name: &str) -> Option<Utf8PathBuf> {
    let cached = [cache::root(), cache::root().join(name)].map(|prefix| prefix.join("bin"));
    let path = env::var("PATH").unwrap_or_default();
    path.split(':')
        .map(Utf8PathBuf::from)
        .chain(cached)
        .map(|folder| folder.join(name))
        .find(|program| program.is_absolute() && program.is_file())
        .or_else(|| skip(&format!("{name} is not installed")))
}

/// This process's `PATH` with `folder` first.
pub fn path_with(folder: &Utf8Path) -> String {
    format!("{folder}:{}", env::var("PATH").unwrap_or_default())
}

/// The `node` program, where `npm` is there too.
pub fn node() -> Option<Utf8PathBuf> {
    program("npm").and_then(|_| program("node"))
}

/// The `python3` program.
pub fn python() -> Option<Utf8PathBuf> {
    program("python3")
}

/// The `go` program. It may not be on `PATH`: give its parent to [`path_with`].
pub fn go() -> Option<Utf8PathBuf> {
    program("go")
}

/// The `bwrap` program, where the kernel lets it make namespaces.
///
/// A kernel that forbids them skips the test under `CI=true` too, since no installation mends that.
pub fn bwrap() -> Option<Utf8PathBuf> {
    let bwrap = program("bwrap")?;
    let trial = Command::new(&bwrap)
        .args(["--unshare-all", "--ro-bind", "/", "/"])
        .args(["--proc", "/proc", "--dev", "/dev", "true"])
        .output()
        .expect("bwrap starts");
    if !trial.status.success() {
        let cause = String::from_utf8_lossy(&trial.stderr);
        let _ = writeln!(io::stderr(), "skipping a sandbox test: {}", cause.trim());
        return None;
    }
    Some(bwrap)
}
