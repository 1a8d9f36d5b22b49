//! What a command gets on a worker.

use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::{fs, thread};

use hostcheck_exec::{Command, Ending, Executor, RemoteExecutor};
use hostcheck_testkit::Scratch;
use hostcheck_testkit::workers::Worker;

use super::{
    assert_tidy, executor, executor_with, failure, hidden, ps_shows, shell, stubborn, tag,
    when_ready,
};
use crate::support::{AMPLE, run};
use crate::wrapped::AWKWARD;

through_both!(
    output_and_status_come_back_exactly,
    text_stays_text_and_the_environment_is_exact,
    threads_share_one_executor,
);

fn output_and_status_come_back_exactly(worker: &Worker) {
    let stage = hidden(worker, "stage");
    let bytes: Vec<u8> = (0..300_000u32).map(|n| (n % 257) as u8).collect();
    fs::write(stage.join("bytes"), &bytes).unwrap();
    let script = "cat; printf a; printf b >/dev/stderr; cat bytes; printf @; exit 255";
    let mut output = Vec::new();
    let exit = executor(worker).execute(&shell(script, stage), &mut output);
    assert_eq!(exit.unwrap().ending, Ending::Exited(255));
    assert!(output == [b"ab", &bytes[..], b"@"].concat());
    assert_tidy(worker);
}

fn text_stays_text_and_the_environment_is_exact(worker: &Worker) {
    let cwd = hidden(worker, "it's $HOME\n%j");
    let program = cwd.join("a=b c");
    fs::write(&program, "#!/bin/sh\npwd; printf '[%s]' \"$@\"").unwrap();
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    let executor = executor(worker).env("AGENT_SOCKET", "secret");
    let command = Command::new(["./a=b c"].into_iter().chain(AWKWARD), &cwd, AMPLE);
    let expected = format!("{cwd}\n[{}]", AWKWARD.join("]["));
    assert_eq!(run(&executor, &command).1, expected);

    let mut command = Command::new(["env"], cwd, AMPLE);
    let value = AWKWARD.concat() + " ${PATH} #";
    command.env.insert("-odd.name".into(), value.clone());
    let (_, output) = run(&executor, &command);
    let (own, marker) = output.split_once("HOSTCHECK_RUN=").unwrap();
    assert_eq!(own, format!("-odd.name={value}\n"));
    assert_eq!(marker.lines().count(), 1);
}

fn threads_share_one_executor(worker: &Worker) {
    let executor = &executor(worker);
    thread::scope(|scope| {
        for number in 0..6 {
            // Each two of them share a stage, as a suite and the question for a tool's version do.
            let stage = hidden(worker, &format!("stage{}", number / 2));
            scope.spawn(move || run(executor, &shell(&format!("pwd > {number}"), stage)));
        }
    });
    for number in 0..6 {
        let stage = hidden(worker, &format!("stage{}", number / 2));
        let written = fs::read_to_string(stage.join(number.to_string())).unwrap();
        assert_eq!(written.trim(), stage);
    }
    assert_tidy(worker);
}

#[test]
fn commands_can_share_one_connection() {
    let Some(worker) = Worker::ssh() else { return };
    let (sockets, stage) = (Scratch::new(), hidden(&worker, "stage"));
    let path = format!("-oControlPath={}", sockets.join("ssh"));
    let sharing = ["-oControlMaster=auto", "-oControlPersist=60", &path];
    let executor = executor_with(&worker, &sharing);
    assert_eq!(run(&executor, &shell("echo one", &stage)).1, "one\n");

    // A login of its own would fail now.
    let executor = executor_with(&worker, &[&path, "-oPubkeyAuthentication=no"]);
    let command = shell(&stubborn(&worker), &stage);
    let exit = when_ready(&executor, &command, || command.cancel.cancel());
    assert_eq!(exit.unwrap().ending, Ending::Cancelled);
    assert_eq!(run(&executor, &shell("echo two", &stage)).1, "two\n");
    assert_tidy(&worker);
}

#[test]
fn ps_does_not_show_the_environment() {
    let Some(worker) = Worker::ssh() else { return };
    let stage = Scratch::new();
    for executor in [executor(&worker), executor(&worker).shared_file_system()] {
        let script = format!("echo ready; sleep 600; : {}", tag(&worker));
        let mut command = shell(&script, stage.path());
        let secret = format!("secret-{}", stage.path());
        command
            .env
            .insert("PATH".into(), format!("/usr/bin:/bin:{secret}"));
        let exit = when_ready(&executor, &command, || {
            assert!(ps_shows(&tag(&worker)) && !ps_shows(&secret));
            command.cancel.cancel();
        });
        assert_eq!(exit.unwrap().ending, Ending::Cancelled);
    }
}

#[test]
fn signals_reach_a_command_as_they_do_here() {
    let Some(worker) = Worker::ssh() else { return };
    let stage = Scratch::new();
    for executor in [executor(&worker), executor(&worker).shared_file_system()] {
        let ending = |script| run(&executor, &shell(script, stage.path())).0.ending;
        assert_eq!(ending("kill -INT $$"), Ending::Exited(130));
        assert_eq!(ending("kill -PIPE $$"), Ending::Exited(141));
        assert_eq!(ending("kill -KILL $$"), Ending::Signalled(9));
    }
}

#[test]
fn what_keeps_a_command_from_starting_is_an_error() {
    let Some(worker) = Worker::ssh() else { return };
    let (executor, stage) = (executor(&worker), hidden(&worker, "stage"));
    let missing = failure(&executor, &Command::new(["no-such-tool"], &stage, AMPLE));
    assert_eq!(missing.kind(), ErrorKind::NotFound);
    for (executor, words) in [
        (
            executor.clone().bubblewrap(["--no-such-option"]),
            "--no-such-option",
        ),
        (
            executor.clone().worker_has(hidden(&worker, "tools")),
            "hidden/tools",
        ),
        (executor.clone().jobs_in("/no/such"), "no folder for jobs"),
        (executor.env("PATH", "/no/such"), "`ssh`"),
    ] {
        let error = failure(&executor, &shell("true", &stage)).to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_tidy(&worker);
}

#[test]
fn a_command_that_cannot_be_carried_is_refused_before_any_launch() {
    let executor = RemoteExecutor::slurm([""; 0]).env("PATH", "/no/such");
    let stage = Scratch::new();
    for (command, words) in [
        (shell("true", "/"), "holds the system's folders"),
        (shell("true", "."), "not an absolute path"),
        (shell("true", stage.join("absent")), "is not there"),
        (shell("true\0", stage.path()), "NUL"),
    ] {
        let error = failure(&executor, &command).to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_name_tells_workers_apart_unless_it_is_given() {
    let host = |name| RemoteExecutor::ssh(name, [""; 0]);
    assert_ne!(host("a").name(), host("b").name());
    assert_ne!(host("a").name(), host("a").shared_file_system().name());
    assert_eq!(host("a").named("pool").name(), "pool");
}
