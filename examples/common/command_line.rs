//! Reading flags, printing, and stopping: what any of the tools does.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use hostcheck::Cancel;
use hostcheck::render::one_line;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// The exit status for bad input, or for a result that could not be recorded.
pub const NOT_RECORDED: u8 = 2;
/// Just past the library's limit on a patch, so that the library refuses it.
const MOST_PATCH_BYTES: u64 = (1 << 30) + 1;

/// Reads a flag's number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("give a number of seconds above 0")
}

/// Reads a flag's `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("give a name, then =, then a value")
}

/// The bytes of a file, or of standard input for `-`.
pub fn read_patch(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MOST_PATCH_BYTES).read_to_end(&mut bytes);
    let done = match path == Path::new("-") {
        true => read(&mut io::stdin()),
        false => File::open(path).and_then(|mut file| read(&mut file)),
    };
    done.map(|_| bytes)
        .map_err(|error| format!("cannot read the patch {}: {error}", path.display()))
}

/// Prints an error, and gives the status for it.
pub fn fail(error: impl Display) -> ExitCode {
    // A closed stderr must not turn this status into a panic's.
    writeln!(io::stderr(), "error: {}", one_line(&error.to_string())).ok();
    ExitCode::from(NOT_RECORDED)
}

/// A reader that has gone, such as `head`, is no fault.
pub fn print(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// The suite runs in a process group of its own, which Ctrl-C does not reach by itself.
pub fn cancel_on_signals() -> io::Result<Cancel> {
    let cancel = Cancel::new();
    let (mut signals, raised) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, cancel.clone());
    std::thread::spawn(move || signals.forever().for_each(|_| raised.cancel()));
    Ok(cancel)
}
