#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::time::{Duration, Instant};

use hostcheck_exec::{Ending, WrappedExecutor};
use hostcheck_testkit::{Scratch, tools};

use crate::support::{AMPLE, cancel_when_ready, run, shell};

fn bubblewrap() -> Option<WrappedExecutor> {
    let path = tools::path_with(tools::bwrap()?.parent()?);
    Some(WrappedExecutor::bubblewrap(["--hostname", "sandbox"]).env("PATH", path))
}

#[test]
fn a_command_reaches_only_its_own_folders() {
    let Some(executor) = bubblewrap() else { return };
    let (stage, outside) = (Scratch::new(), Scratch::new());
    for name in ["borrowed", "private", "reports"] {
        fs::write(outside.folder(name).join("file"), format!("{name}\n")).unwrap();
    }
    let script = r#"exec 2>/dev/null; uname -n; echo made > made
        for folder in borrowed private reports; do
            cat "$OUTSIDE/$folder/file"; echo changed > "$OUTSIDE/$folder/file"
        done; exit 4"#;
    let mut command = shell(script, &stage);
    let outside_path = outside.path().to_string();
    command.env.insert("OUTSIDE".into(), outside_path);
    command.readable.push(outside.join("borrowed"));
    command.writable.push(outside.join("reports"));

    let (exit, output) = run(&executor, &command);
    assert_eq!(exit.ending, Ending::Exited(4));
    assert_eq!(output, "sandbox\nborrowed\nreports\n");
    let read = |name| fs::read_to_string(outside.join(name).join("file")).unwrap();
    assert_eq!(
        ["borrowed", "private", "reports"].map(read),
        ["borrowed\n", "private\n", "changed\n"]
    );
    assert!(stage.join("made").exists());
}

#[test]
fn a_command_has_a_network_of_its_own() {
    let Some(executor) = bubblewrap() else { return };
    let (_, inside) = run(
        &executor,
        &shell("readlink /proc/self/ns/net", &Scratch::new()),
    );
    let outside = fs::read_link("/proc/self/ns/net").unwrap();
    assert!(inside.starts_with("net:["), "{inside}");
    assert_ne!(inside.trim(), outside.to_str().unwrap());
}

#[test]
fn even_an_unmarked_daemon_ends_with_the_sandbox() {
    let Some(executor) = bubblewrap() else { return };
    let stage = Scratch::new();
    let script = "env -i setsid flock lock sh -c 'echo ready; sleep 600' & sleep 600";
    let (exit, output) = cancel_when_ready(&executor, &shell(script, &stage));
    assert_eq!((exit.ending, &*output), (Ending::Cancelled, "ready\n"));
    let (lock, start) = (File::open(stage.join("lock")).unwrap(), Instant::now());
    while lock.try_lock().is_err() {
        assert!(start.elapsed() < AMPLE / 4, "the daemon survived");
        std::thread::sleep(Duration::from_millis(10));
    }
}
