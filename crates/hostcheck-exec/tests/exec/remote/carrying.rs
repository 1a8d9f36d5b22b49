//! Folders on their way to a worker and back.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, symlink};

use camino::Utf8Path;
use hostcheck_exec::{Ending, Executor, LocalExecutor};
use hostcheck_testkit::Scratch;
use hostcheck_testkit::workers::Worker;

use super::{PATIENCE, assert_tidy, executor, failure, hidden, jobs, shell, tag, when_ready};
use crate::support::run;

through_both!(
    files_survive_both_ways,
    a_shared_file_system_is_used_in_place_and_must_be_shared,
);

const FILL: &str = r#"set -e
    long=$(printf 'long%0200d' 0); mkdir -p "$long/$long" empty locked one two was-folder/inner still
    for name in "$long/$long/file" 'new
line' "$(printf 'not\377text')" 'back\nslash é' -dash gone was-file was-folder/inner/file \
        locked/file still/edited same-time tool old; do echo "$name" > "./$name"; done
    echo 1 > one/file; echo 2 > two/file; touch -r one/file two/file
    seq 700000 > large
    ln -s /no/such dangling; ln -s ".//$long/../$long/" winding; ln -s one was-link
    touch -h -d @1000000000.123456789 dangling same-time empty; touch -d @-1.25 old
    chmod 751 tool; chmod 555 locked; chmod 444 locked/file"#;

const CHANGE: &str = r#"set -e
    rm gone was-file was-link; rm -r was-folder; echo file > was-folder
    mkdir was-file was-link; echo new > was-link/file
    mv one swap; mv two one; mv swap two; mv long* moved
    echo SAME-TIME > same-time; touch -d @1000000000.123456789 same-time
    echo more >> still/edited; echo more >> new?line; echo more >> not?text; echo more >> back*
    chmod 755 locked; rm -f locked/file; echo new > locked/new; chmod 500 locked
    chmod 600 tool; touch -d @-2.75 old; seq 5 800000 > large; ln large linked
    ln -s "/$(printf 'far%0200d' 0)" far; touch -h -d @4000000000.000000001 far"#;

/// Prints all that must survive the way.
const DESCRIBE: &str = r"export LC_ALL=C
    { find . -printf '%p %y %m %T@ %l\n'; find . -type f -exec cksum {} +; } | sort";

fn here(script: &str, folder: &Utf8Path) -> String {
    let (exit, output) = run(&LocalExecutor::new(), &shell(script, folder));
    assert_eq!(exit.ending, Ending::Exited(0), "{output}");
    output
}

fn files_survive_both_ways(worker: &Worker) {
    let (executor, stage) = (executor(worker), hidden(worker, "stage"));
    here(FILL, &stage);
    let stamp = || {
        let file = fs::metadata(stage.join("-dash")).unwrap();
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    let (sent, untouched) = (here(DESCRIBE, &stage), stamp());
    assert_eq!(run(&executor, &shell(DESCRIBE, &stage)).1, sent);

    let (exit, changed) = run(&executor, &shell(&format!("{CHANGE}\n{DESCRIBE}"), &stage));
    assert_eq!(exit.ending, Ending::Exited(0), "{changed}");
    assert_ne!(changed, sent);
    assert_eq!(here(DESCRIBE, &stage), changed);
    assert_eq!(stamp(), untouched);
    assert_tidy(worker);
    here("chmod -R u+w .", &stage);
}

fn a_shared_file_system_is_used_in_place_and_must_be_shared(worker: &Worker) {
    let (executor, stage) = (executor(worker).shared_file_system(), Scratch::new());
    let daemon = format!("setsid sh -c 'touch made; sleep 600; :' {} &", tag(worker));
    let script = format!("ls -A; {daemon} until [ -e made ]; do sleep 0.01; done; stat -c %i made");
    let (exit, output) = run(&executor, &shell(&script, stage.path()));
    assert_eq!((exit.ending, exit.leaked), (Ending::Exited(0), true));
    let made = fs::metadata(stage.join("made")).unwrap();
    assert_eq!(output, format!("{}\n", made.ino()));

    // The worker has a folder of this name, which is another.
    let error = failure(&executor, &shell("true", worker.hidden())).to_string();
    assert!(error.contains("does not share"), "{error}");
    assert_eq!(fs::read_dir(worker.hidden()).unwrap().count(), 0);
    assert_tidy(worker);
}

#[test]
fn signs_of_life_leave_no_trace_in_the_output_or_the_files() {
    let Some(worker) = Worker::ssh() else { return };
    let stage = hidden(&worker, "stage");
    let script = "for n in $(seq 30); do printf $n; sleep 0.1; done; seq 3000000 > large";
    let executor = executor(&worker).patience(PATIENCE);
    let expected: String = (1..=30).map(|n| n.to_string()).collect();
    assert_eq!(run(&executor, &shell(script, &stage)).1, expected);
    here("seq 3000000 | cmp - large", &stage);
}

#[test]
fn only_writable_folders_change_even_where_the_worker_shares_them() {
    let Some(worker) = Worker::ssh() else { return };
    let shared = Scratch::new();
    let names = ["borrowed", "private", "reports", "stage", "tools"];
    for name in names {
        fs::write(shared.folder(name).join("file"), format!("{name}\n")).unwrap();
    }
    symlink("../private", shared.join("stage/link")).unwrap();
    let script = "exec 2>/dev/null; cat link/file
        for file in ../*/file; do cat $file; echo changed > $file; done; exit 0";
    let mut command = shell(script, shared.join("stage"));
    command.readable = ["borrowed", "tools/file", "absent"]
        .map(|it| shared.join(it))
        .into();
    command.readable.extend(["/".into(), "/usr/bin".into()]);
    command.writable.push(shared.join("reports"));
    let executor = executor(&worker).worker_has(shared.join("tools"));

    assert_eq!(
        run(&executor, &command).1,
        "borrowed\nreports\nstage\ntools\n"
    );
    assert_eq!(
        names.map(|name| fs::read_to_string(shared.join(name).join("file")).unwrap()),
        [
            "borrowed\n",
            "private\n",
            "changed\n",
            "changed\n",
            "tools\n"
        ]
    );
    assert_tidy(&worker);
}

#[test]
fn readable_folders_are_carried_unless_the_worker_has_them() {
    let Some(worker) = Worker::ssh() else { return };
    let (borrowed, single) = (hidden(&worker, "borrowed"), worker.hidden().join("single"));
    fs::write(borrowed.join("file"), "in a folder\n").unwrap();
    fs::write(&single, "alone\n").unwrap();
    let stage = Scratch::new();
    let mut command = shell(&format!("cat {borrowed}/file {single}"), stage.path());
    command.readable = vec![borrowed, single];
    assert_eq!(run(&executor(&worker), &command).1, "in a folder\nalone\n");
    let trusting = executor(&worker).worker_has(worker.hidden());
    assert_eq!(run(&trusting, &command).0.ending, Ending::Exited(1));
}

#[test]
fn what_this_machine_writes_meanwhile_stays() {
    let Some(worker) = Worker::ssh() else { return };
    let (stage, gate) = (hidden(&worker, "stage"), Scratch::new());
    here(
        "mkdir folder; echo old > edited; touch removed folder/old",
        &stage,
    );
    let wait = format!("until [ -e {}/open ]; do sleep 0.01; done", gate.path());
    let command = shell(
        &format!("echo ready; {wait}; rm -r folder; touch theirs"),
        &stage,
    );
    let executor = executor(&worker).worker_has(gate.path());
    let exit = when_ready(&executor, &command, || {
        here(
            "echo new > edited; rm removed; touch ours folder/new",
            &stage,
        );
        fs::write(gate.join("open"), "").unwrap();
    });
    assert_eq!(exit.unwrap().ending, Ending::Exited(0));
    let listed = here("find . -type f | sort; cat edited", &stage);
    assert_eq!(listed, "./edited\n./folder/new\n./ours\n./theirs\nnew\n");
}

#[test]
fn odd_files_do_not_keep_the_rest_from_coming_back() {
    let Some(worker) = Worker::ssh() else { return };
    let stage = hidden(&worker, "stage");
    here("mkfifo ours", &stage);
    let script = "mkfifo pipe; mkdir shut /tmp/shut; touch shut/file /tmp/shut/file program
        chmod 6755 program; chmod 0 shut/file shut /tmp/shut";
    assert_eq!(run(&executor(&worker), &shell(script, &stage)).1, "");
    let listed = here(r"find * ! -name ours -printf '%p %m\n'; ls ours", &stage);
    assert_eq!(listed, "program 755\nshut 500\nshut/file 400\nours\n");
    assert_tidy(&worker);
    here("chmod -R u+w .", &stage);
}

#[test]
fn more_than_the_limit_is_not_taken_back() {
    let Some(worker) = Worker::ssh() else { return };
    let (executor, stage) = (
        executor(&worker).return_limit(1 << 20),
        hidden(&worker, "stage"),
    );
    let error = failure(&executor, &shell("truncate -s 1T sparse", &stage));
    assert_eq!(error.kind(), ErrorKind::FileTooLarge);
    assert_eq!(fs::read_dir(stage).unwrap().count(), 0);
    assert_tidy(&worker);
}

#[test]
fn a_full_disk_on_the_worker_is_not_the_commands_failure() {
    let Some(worker) = Worker::ssh() else { return };
    let (executor, stage) = (
        executor(&worker).jobs_in(worker.hidden()),
        hidden(&worker, "stage"),
    );
    let error = failure(
        &executor,
        &shell("head -c 9M /dev/zero > /tmp/large", &stage),
    );
    assert!(error.to_string().contains("is full"), "{error}");

    fs::write(stage.join("large"), vec![1; 9 << 20]).unwrap();
    let error = failure(&executor, &shell("true", &stage));
    assert!(error.to_string().contains("tar: "), "{error}");
}

#[test]
fn a_later_job_collects_what_a_crashed_one_left() {
    let Some(worker) = Worker::ssh() else { return };
    let script = "mkdir -p hostcheck-job.abandoned0/shut/inner hostcheck-job.stillalive other
        chmod 0 hostcheck-job.abandoned0/shut; touch -d '2 hours ago' *abandoned0 other";
    here(script, &worker.jobs());
    let command = shell("true", hidden(&worker, "stage"));
    executor(&worker)
        .execute(&command, &mut Vec::new())
        .unwrap();
    assert_eq!(jobs(&worker), 2);
    assert_eq!(
        here("ls", &worker.jobs()),
        "hostcheck-job.stillalive\nother\n"
    );
}
