//! Writing a command into the script that the worker runs.

use camino::Utf8Path;

use super::RemoteExecutor;
use super::fault::Fault;
use super::folders::Folders;
use crate::Command;
use crate::bubblewrap::SYSTEM_FOLDERS;
use crate::quote::{quote, shell_line};
use crate::token::{self, MARKER_VARIABLE};

const WORKER: &str = include_str!("worker.sh");

/// The network stays, as it does for a local command.
const SANDBOX: &str = "bwrap --unshare-all --share-net --die-with-parent --new-session \
                       --cap-drop ALL --proc /proc --dev /dev --bind tmp /tmp";
/// Where `/etc/resolv.conf` often leads.
const RESOLVER: &str = "/run/systemd/resolve";

/// Runs inside the sandbox, and tells descriptor 4 whether the command starts. So a fault of the
/// sandbox cannot pass for the command's status.
///
/// `env -S` reads the variables from its own environment, where `ps` does not show them. A shell's
/// `export` would refuse some names, and add variables of its own.
const STARTER: &str = r#"cd -- "$1" || { echo no-folder >&4; exit; }
(PATH=$HOSTCHECK_PATH; command -v -- "$2") >/dev/null || { echo no-program >&4; exit; }
shift 2; echo started >&4; exec /usr/bin/env -S "$@" 2>&1 4>&-"#;

/// The whole script. `token` opens each of its messages, and `proof` is a file that a worker with a
/// shared file system must see.
pub(super) fn script(
    remote: &RemoteExecutor,
    command: &Command,
    folders: &Folders,
    token: &str,
    proof: Option<&Utf8Path>,
) -> Result<String, Fault> {
    let marker = format!("{MARKER_VARIABLE}={}", token::unique());
    let variables = command.env.iter().filter(|it| it.0 != MARKER_VARIABLE);
    let variables = variables.map(|(name, value)| format!("{name}={value}"));
    let mut exports = format!("HOSTCHECK_PATH={}", quote(command.search_path()));
    let mut references = "-i --".to_owned();
    for (number, variable) in variables.chain([marker.clone()]).enumerate() {
        exports += &format!(" HOSTCHECK_{number}={}", quote(&variable));
        references += &format!(" ${{HOSTCHECK_{number}}}");
    }

    let mut words = match proof {
        Some(_) => Vec::new(),
        None => sandbox(remote, folders),
    };
    let (cwd, program) = (command.cwd.as_str(), command.program());
    words.extend(["/bin/sh", "-c", STARTER, "sh", cwd, program, &references].map(String::from));
    if program.contains('=') {
        // `env` would take such a program for one more variable.
        words.extend(["/bin/sh", "-c", "exec \"$@\"", "sh"].map(String::from));
    }
    words.extend(command.argv.iter().cloned());

    let settings = [
        token,
        &marker,
        &remote.patience.as_secs().to_string(),
        remote.jobs_in.as_deref().map_or("", Utf8Path::as_str),
        proof.map_or("", Utf8Path::as_str),
    ];
    // A shell reads to the closing brace before it runs anything. So it does not run half a script,
    // and has read all of this one when it says `ready` and more is sent.
    let script = format!(
        "{{\n{WORKER}\nvariables() {{ export {exports}; }}\nmain {} {}\n}}\n",
        shell_line(&settings.map(String::from)),
        shell_line(&words),
    );
    match script.contains('\0') {
        true => Err(Fault::Nul),
        false => Ok(script),
    }
}

/// The words that show the private copies at the folders' own paths.
fn sandbox(remote: &RemoteExecutor, folders: &Folders) -> Vec<String> {
    let mut words: Vec<&str> = SANDBOX.split(' ').collect();
    for folder in SYSTEM_FOLDERS.into_iter().chain([RESOLVER]) {
        words.extend(["--ro-bind-try", folder, folder]);
    }
    for folder in remote.worker_has.iter().chain(&folders.expected) {
        words.extend(["--ro-bind", folder.as_str(), folder.as_str()]);
    }
    words.extend(remote.bubblewrap.iter().map(String::as_str));
    for folder in &folders.carried {
        let how = match folder.is_writable {
            true => "--bind",
            false => "--ro-bind",
        };
        words.extend([how, &folder.name, folder.path.as_str()]);
    }
    words.push("--");
    words.into_iter().map(String::from).collect()
}
