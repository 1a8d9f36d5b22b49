//! Archives that no honest worker sends. They come from a real one whose `tar` was replaced.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use hostcheck_exec::{Ending, Executor};
use hostcheck_testkit::Scratch;
use hostcheck_testkit::workers::Worker;
use tar::EntryType::{self, Char, Directory, Link, Regular, Symlink};
use tar::{Builder, Header};

use super::{executor, hidden, shell};

/// A path, its kind, and where it leads if it is a link.
type Member<'a> = (&'a str, EntryType, &'a str);

fn archive(gone: &str, members: &[Member<'_>]) -> Vec<u8> {
    let mut archive = Builder::new(Vec::new());
    let mut add = |(path, kind, target): Member<'_>, content: &str| {
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_link_name_literal(target).unwrap();
        header.set_entry_type(kind);
        header.set_mode(0o777);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    };
    let record = |member: &Member<'_>| format!("stamp 1.000000000 {}\0", member.0);
    add(("gone", Regular, ""), gone);
    add(
        ("changed", Regular, ""),
        &members.iter().map(record).collect::<String>(),
    );
    for &member in members {
        add(member, if member.1 == Regular { "planted" } else { "" });
    }
    archive.into_inner().unwrap()
}

#[test]
fn nothing_that_comes_back_reaches_outside_the_writable_folders() {
    let Some(worker) = Worker::ssh() else { return };
    let (outside, stage) = (hidden(&worker, "outside"), hidden(&worker, "stage"));
    let victim = outside.join("victim");
    fs::write(&victim, "safe").unwrap();
    symlink(&outside, stage.join("out")).unwrap();
    symlink(&victim, stage.join("soft")).unwrap();
    fs::hard_link(&victim, stage.join("hard")).unwrap();
    let state = || {
        let files = [&outside, &victim].map(|path| fs::metadata(path).unwrap());
        let stamps = files.map(|file| (file.mode(), file.mtime(), file.mtime_nsec()));
        (stamps, fs::read_to_string(&victim).unwrap())
    };
    let before = state();

    let programs = Scratch::new();
    let (tar, prepared) = (programs.join("tar"), programs.join("archive"));
    let script = format!("#!/bin/sh\n[ $1 = -c ] && exec cat {prepared}\nexec /bin/tar \"$@\"");
    fs::write(&tar, script).unwrap();
    fs::set_permissions(&tar, fs::Permissions::from_mode(0o755)).unwrap();
    let login = programs.join("ssh");
    let line = format!("'PATH={}:$PATH exec /bin/sh -s'", programs.path());
    let script = format!(
        "#!/bin/sh\nfor word; do shift; [ \"$word\" = 'exec /bin/sh -s' ] && word={line}
        set -- \"$@\" \"$word\"; done\nPATH=${{PATH#*:}} exec ssh \"$@\""
    );
    fs::write(&login, script).unwrap();
    fs::set_permissions(&login, fs::Permissions::from_mode(0o755)).unwrap();
    let path = hostcheck_testkit::tools::path_with(programs.path());
    let executor = executor(&worker).env("PATH", path);
    let mut command = shell("true", &stage);
    // The readable folder is then `r/0`, and the stage `w/1`.
    command.readable.push(outside.clone());
    let receive = |archive: Vec<u8>| {
        fs::write(&prepared, archive).unwrap();
        let outcome = executor.execute(&command, &mut Vec::new());
        assert_eq!(state(), before);
        outcome
    };

    let file = |path| (path, Regular, "");
    let whole = archive("", &[file("w/1/cut")]);
    for refused in [
        archive("", &[file("w/1/../outside/victim")]),
        archive("", &[file(victim.as_str())]),
        archive("", &[file("r/0/victim")]),
        archive("", &[file("w/1/out/victim")]),
        archive(
            "",
            &[("w/1/new", Symlink, "../outside"), file("w/1/new/victim")],
        ),
        archive("", &[("w/1/link", Link, victim.as_str())]),
        archive("", &[("w/1/device", Char, "")]),
        archive("", &[("w/1", Symlink, "outside")]),
        archive("w/1/out/victim", &[]),
        archive("w/1/../outside/victim", &[]),
        archive("w/1", &[]),
        whole[..whole.len() - 1024 - 510].to_vec(),
        b"no archive".to_vec(),
    ] {
        let error = receive(refused).unwrap_err().to_string();
        assert!(error.contains("could not be brought back"), "{error}");
    }

    // Links are replaced, and never written through.
    let swapped = [
        ("w/1/swap", Directory, ""),
        ("w/1/swap", Symlink, "../outside"),
    ];
    let replaced = [
        file("w/1/soft"),
        file("w/1/hard"),
        ("w/1/out", Directory, ""),
    ];
    let exit = receive(archive("", &[&swapped[..], &replaced].concat()));
    assert_eq!(exit.unwrap().ending, Ending::Exited(0));
    for name in ["soft", "hard"] {
        assert_eq!(fs::read_to_string(stage.join(name)).unwrap(), "planted");
    }
}
