use std::io::{self, ErrorKind, Write};
use std::time::Duration;
use std::{env, process};

use hostcheck_exec::{BoundedOutput, Command, Ending, Executor, Exit, LocalExecutor};
use hostcheck_testkit::{Scratch, TestRepo};

use crate::support::{AMPLE, assert_ends, cancel_when_ready, run, shell};

#[test]
fn both_streams_arrive_in_order_and_input_is_empty() {
    let folder = Scratch::new();
    let command = shell("echo 1; echo 2 >&2; cat; pwd; exit 7", &folder);
    let (exit, output) = run(&LocalExecutor::new(), &command);
    assert_eq!(exit, Exit::new(Ending::Exited(7)));
    assert_eq!(output, format!("1\n2\n{}\n", folder.path()));
}

#[test]
fn nothing_is_inherited_from_the_environment() {
    let mut command = Command::new(["env"], "/", Duration::MAX);
    command.env.insert("CI".into(), "true".into());
    let (_, output) = run(&LocalExecutor::new(), &command);
    let names: Vec<_> = output.lines().flat_map(|l| l.split('=').next()).collect();
    assert_eq!(names, ["CI", "HOSTCHECK_RUN"]);
}

#[test]
fn programs_are_found_from_the_commands_path_and_directory() {
    let repo = TestRepo::new();
    repo.write("bin/tool", "#!/bin/sh\necho found")
        .executable("bin/tool")
        .write("data/tool", "not a program");
    for program in ["tool", "./bin/tool"] {
        let mut command = Command::new([program], repo.path(), AMPLE);
        command.env.insert("PATH".into(), "data:bin".into());
        assert_eq!(run(&LocalExecutor::new(), &command).1, "found\n");
    }
}

#[test]
fn a_command_that_cannot_start_names_the_cause() {
    let cases: [(&[&str], _, _, _); 4] = [
        (&["no-such-tool"], "/", ErrorKind::NotFound, "PATH"),
        (&["sh"], "/no/such", ErrorKind::NotFound, "/no/such"),
        (&[], "/", ErrorKind::InvalidInput, "no program"),
        (&["sh", "a\0b"], "/", ErrorKind::InvalidInput, "nul"),
    ];
    for (argv, cwd, kind, words) in cases {
        let command = Command::new(argv.iter().copied(), cwd, AMPLE);
        let outcome = LocalExecutor::new().execute(&command, &mut Vec::new());
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_killed_command_is_not_an_exit() {
    let (exit, _) = run(&LocalExecutor::new(), &shell("kill -9 $$", &Scratch::new()));
    assert_eq!(exit.ending, Ending::Signalled(9));
}

#[test]
fn the_deadline_holds_for_silent_flooding_and_stopped_commands() {
    let folder = Scratch::new();
    for script in [
        "sleep 600",
        "yes",
        "exec >&- 2>&-; sleep 600",
        "kill -STOP $$",
    ] {
        let mut command = shell(script, &folder);
        command.timeout = Duration::from_millis(100);
        let (exit, _) = run(&LocalExecutor::new(), &command);
        assert_eq!(exit.ending, Ending::TimedOut, "{script}");
    }
}

#[test]
fn a_stopped_command_may_clean_up_but_its_status_does_not_count() {
    let script = "trap 'echo bye; exit 0' TERM; echo ready; while :; do :; done";
    let executor = LocalExecutor::new().grace(AMPLE);
    let (exit, output) = cancel_when_ready(&executor, &shell(script, &Scratch::new()));
    assert_eq!(exit.ending, Ending::Cancelled);
    assert_eq!(output, "ready\nbye\n");
}

#[test]
fn a_command_that_ignores_the_request_is_killed_with_its_children() {
    let folder = Scratch::new();
    let script = "trap '' TERM; sleep 600 & echo $! > pid; echo ready; wait";
    let executor = LocalExecutor::new().grace(Duration::from_millis(50));
    let (exit, _) = cancel_when_ready(&executor, &shell(script, &folder));
    assert_eq!(exit.ending, Ending::Cancelled);
    assert_ends(&folder);
}

#[test]
fn a_cancelled_command_does_not_start() {
    let folder = Scratch::new();
    let command = shell(": > started", &folder);
    command.cancel.cancel();
    let (exit, _) = run(&LocalExecutor::new(), &command);
    assert_eq!(exit.ending, Ending::Cancelled);
    assert!(!folder.join("started").exists());
}

#[test]
fn a_child_left_behind_is_killed_and_reported() {
    for child in ["sleep 600", "yes", "env -i sleep 600 >/dev/null 2>&1"] {
        let folder = Scratch::new();
        let command = shell(&format!("{child} & echo $! > pid"), &folder);
        let (exit, _) = run(&LocalExecutor::new(), &command);
        assert_eq!((exit.ending, exit.leaked), (Ending::Exited(0), true));
        assert_ends(&folder);
    }
}

#[test]
fn a_failing_writer_ends_the_command() {
    let folder = Scratch::new();
    let command = shell("echo $$ > pid; echo too long; sleep 600", &folder);
    let outcome = LocalExecutor::new().execute(&command, &mut &mut [0_u8; 2][..]);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::WriteZero);
    assert_ends(&folder);
}

#[test]
fn a_command_ends_with_its_harness() {
    const HARNESS_FOLDER: &str = "HOSTCHECK_TEST_HARNESS_FOLDER";
    if let Ok(folder) = env::var(HARNESS_FOLDER) {
        /// Output means that the command is under watch, so this is the moment to die.
        struct Die;
        impl Write for Die {
            #[allow(clippy::exit, reason = "no destructor may run")]
            fn write(&mut self, _: &[u8]) -> io::Result<usize> {
                process::exit(9)
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let script = "sleep 600 & echo $! > pid; echo ready; wait";
        let command = Command::new(["sh", "-c", script], folder, AMPLE);
        LocalExecutor::new().execute(&command, &mut Die).unwrap();
        return;
    }
    let folder = Scratch::new();
    let harness = process::Command::new(env::current_exe().unwrap())
        .args(["--exact", "local::a_command_ends_with_its_harness"])
        .env(HARNESS_FOLDER, folder.path())
        .output();
    assert_eq!(harness.unwrap().status.code(), Some(9));
    assert_ends(&folder);
}

#[test]
fn a_gibibyte_of_output_keeps_its_two_ends() {
    let script = "printf first; dd if=/dev/zero bs=65536 count=16384 2>/dev/null; printf last";
    let mut output = BoundedOutput::new(5, 4);
    let exit = LocalExecutor::new().execute(&shell(script, &Scratch::new()), &mut output);
    assert_eq!(exit.unwrap().ending, Ending::Exited(0));
    assert_eq!(output.text(), "first\n[1073741824 bytes omitted]\nlast");
}

#[cfg(target_os = "linux")]
mod daemons {
    use std::{fs, thread};

    use super::*;
    use crate::support::DAEMON;

    #[test]
    fn one_that_left_the_group_is_killed_and_reported() {
        let folder = Scratch::new();
        let (exit, _) = run(&LocalExecutor::new(), &shell(DAEMON, &folder));
        assert_eq!((exit.ending, exit.leaked), (Ending::Exited(0), true));
        assert_ends(&folder);
    }

    #[test]
    fn a_younger_run_is_left_alone() {
        let folder = Scratch::new();
        let after = |file: &str| format!("until [ -e {file} ]; do sleep 0.01; done");
        let older = format!(": > older; {}; {DAEMON}", after("younger"));
        let younger = format!(": > younger; {}", after("swept"));
        let execute = |script: &str| run(&LocalExecutor::new(), &shell(script, &folder)).0;
        thread::scope(|scope| {
            let younger = scope.spawn(|| {
                execute(&after("older"));
                execute(&younger)
            });
            assert!(execute(&older).leaked);
            fs::write(folder.join("swept"), "").unwrap();
            assert_eq!(younger.join().unwrap(), Exit::new(Ending::Exited(0)));
        });
    }

    #[test]
    fn one_that_cannot_be_found_does_not_hold_the_answer() {
        let folder = Scratch::new();
        // It ends by itself once the folder is gone.
        let script = "env -i setsid sh -c 'echo $$ > pid; while [ -e pid ]; do sleep 0.1; done' &
            until [ -s pid ]; do sleep 0.01; done; echo done";
        let (exit, output) = run(&LocalExecutor::new(), &shell(script, &folder));
        assert_eq!((exit.ending, exit.leaked), (Ending::Exited(0), true));
        assert_eq!(output, "done\n");
    }
}
