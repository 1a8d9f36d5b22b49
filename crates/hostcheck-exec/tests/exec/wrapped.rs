use std::io::{self, ErrorKind};
use std::sync::mpsc;
use std::time::Duration;

use hostcheck_exec::{Command, Ending, ExecError, Executor, WrappedExecutor};
use hostcheck_testkit::{Scratch, TestRepo};

use crate::support::{AMPLE, run, shell};

/// An executor whose launcher is this script, with the wrapped words as its arguments.
fn launcher(script: &'static str) -> WrappedExecutor {
    WrappedExecutor::new("test", move |_| {
        Ok(["sh", "-c", script, "sh"].map(String::from).to_vec())
    })
}

/// Like ssh, it joins its words with spaces for a shell that has another directory and environment.
fn remote() -> WrappedExecutor {
    launcher(r#"cd / && exec env -i OTHER=1 /bin/sh -c "$*""#).through_shell()
}

fn failure(executor: &WrappedExecutor, command: &Command) -> ExecError {
    executor.execute(command, &mut Vec::new()).unwrap_err()
}

pub(crate) const AWKWARD: [&str; 9] = [
    "",
    "a b",
    "it's",
    "\"q\"",
    "$(echo x)",
    "`echo x`",
    "a\nb;c\\",
    "*",
    "-n é",
];

#[test]
fn arguments_programs_and_folders_stay_text() {
    let repo = TestRepo::new();
    let script = "#!/bin/sh\npwd; printf '[%s]' \"$@\"";
    repo.write("it's $HOME/a=b c", script)
        .executable("it's $HOME/a=b c");
    let cwd = repo.path().join("it's $HOME");
    let command = Command::new(["./a=b c"].into_iter().chain(AWKWARD), &cwd, AMPLE);
    for executor in [launcher(r#"exec "$@""#), remote()] {
        let expected = format!("{cwd}\n[{}]", AWKWARD.join("]["));
        assert_eq!(run(&executor, &command).1, expected);
    }
}

#[test]
fn the_command_gets_exactly_its_environment() {
    let mut command = Command::new(["env"], "/", AMPLE);
    command.env.insert("-odd.name".into(), AWKWARD.concat());
    let (_, output) = run(&remote().env("AGENT_SOCKET", "secret"), &command);
    assert_eq!(output, format!("-odd.name={}\n", AWKWARD.concat()));
}

#[test]
fn the_launcher_gets_its_own_environment() {
    let executor = launcher(r#"echo "$OWN ${CARGO_PKG_NAME-unset}"; exec "$@""#).env("OWN", "set");
    let (_, output) = run(&executor, &Command::new(["true"], "/", AMPLE));
    assert_eq!(output, "set unset\n");
}

#[test]
fn the_commands_status_survives_a_launcher_that_drops_it_and_trickles_output() {
    let executor = launcher(r#""$@" | dd bs=1 2>/dev/null; printf @"#);
    let (exit, output) = run(&executor, &shell("printf a@ >&2; exit 3", &Scratch::new()));
    assert_eq!((exit.ending, &*output), (Ending::Exited(3), "a@@"));
}

#[test]
fn a_launchers_own_fault_is_neither_a_pass_nor_a_failure() {
    let command = Command::new(["true"], "/", AMPLE);
    for (script, words) in [
        (r#"echo queued "$@""#, "status 0 without running"),
        ("echo no route >&2; exit 255", "its end: no route"),
        (r#""$@"; exit 1"#, "although the command succeeded"),
    ] {
        let error = failure(&launcher(script), &command).to_string();
        assert!(error.contains(words), "{error}");
    }
    let empty = WrappedExecutor::new("empty", |_| Ok(Vec::new()));
    assert_eq!(failure(&empty, &command).kind(), ErrorKind::InvalidInput);
}

#[test]
fn a_missing_program_or_folder_is_an_error_as_it_is_locally() {
    for (program, cwd, words) in [
        ("no-such-tool", "/", "PATH"),
        ("sh", "/no/such", "/no/such"),
    ] {
        let error = failure(&remote(), &Command::new([program], cwd, AMPLE));
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn the_hook_sees_the_folders_after_a_timeout_too() {
    let folder = Scratch::new();
    let (sender, fetched) = mpsc::channel();
    let executor =
        remote().after(move |c| sender.send(c.writable.clone()).map_err(io::Error::other));
    let mut command = shell("sleep 600", &folder);
    command.timeout = Duration::from_millis(100);
    assert_eq!(run(&executor, &command).0.ending, Ending::TimedOut);
    assert_eq!(fetched.try_recv().unwrap(), [folder.path()]);
}

#[test]
fn results_that_cannot_be_fetched_are_an_error() {
    let executor = remote().after(|_| Err(ErrorKind::BrokenPipe.into()));
    let error = failure(&executor, &Command::new(["true"], "/", AMPLE));
    assert_eq!(error.kind(), ErrorKind::BrokenPipe);
}

#[cfg(target_os = "linux")]
#[test]
fn daemons_behind_a_local_launcher_are_killed() {
    let folder = Scratch::new();
    let command = shell(crate::support::DAEMON, &folder);
    assert!(run(&launcher(r#"exec "$@""#), &command).0.leaked);
    crate::support::assert_ends(&folder);
}
