//! Reading trees, through the crate's public API.

use std::io;

use hostcheck_tree::{Destination, Files, MemoryTree, PathKind, SourceTree, follow, parallel};

/// Files in memory. One whose content starts with `->` is a link, and `broken` cannot be read.
struct Odd(MemoryTree);

impl SourceTree for Odd {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        let content = String::from_utf8_lossy(&self.0.read(path).unwrap_or_default()).into_owned();
        match content.strip_prefix("->") {
            Some(target) => Ok(Some(PathKind::Link(target.to_owned()))),
            None => self.0.kind(path),
        }
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match path {
            "broken" => Err(io::Error::other("its object is damaged")),
            _ => self.0.read(path),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.0.list(path)
    }
}

fn files() -> Files {
    let entries = [
        ("a/b/file", "\u{feff}text"),
        ("a/up", "->../a/b"),
        ("a-side", ""),
        ("broken", ""),
        ("circle", "->circle"),
        ("out", "->../elsewhere"),
        ("to-broken", "->broken"),
    ];
    let paths = entries.iter().map(|(path, _)| (*path).to_owned());
    Files::new(Odd(entries.into_iter().collect()), paths.collect())
}

#[test]
fn a_file_is_read_through_links() {
    let files = files();
    assert_eq!(files.text("a/up/../b/file").unwrap().unwrap(), "text");
    for path in ["a", "circle", "out", "a/b/file/below", "nothing"] {
        assert_eq!(files.read(path).unwrap(), None, "{path}");
    }
    assert_eq!(follow(files.tree(), "out").unwrap(), Destination::Outside);
}

#[test]
fn a_failed_read_is_not_an_absent_file() {
    for path in ["broken", "to-broken"] {
        let error = files().read(path).unwrap_err();
        let expected = format!("{path} cannot be read: its object is damaged");
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn a_folder_does_not_take_in_names_that_start_like_it() {
    assert_eq!(files().below("a"), ["a/b/file", "a/up"]);
}

#[test]
fn parallel_work_keeps_its_order_and_its_errors() {
    let numbers: Vec<u32> = (0..1000).collect();
    let same: Vec<u32> = parallel::map(&numbers, |n| *n);
    assert_eq!(same, numbers);
    let failed: Result<Vec<u32>, u32> =
        parallel::map(&numbers, |n| if *n == 700 { Err(*n) } else { Ok(*n) });
    assert_eq!(failed, Err(700));
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_can_be_run_once_it_is_closed_though_its_descriptor_was_copied() {
    use std::fs::{self, File};
    use std::process::Command;

    use hostcheck_tree::program;

    let path = format!(
        "{}/busy-{}",
        env!("CARGO_TARGET_TMPDIR"),
        std::process::id()
    );
    program::write(&path, "#!/bin/sh\n").unwrap();
    let writer = File::options().append(true).open(&path).unwrap();
    let copy = writer.try_clone().unwrap();
    let refusal = Command::new(&path).status().unwrap_err();
    assert_eq!(refusal.kind(), io::ErrorKind::ExecutableFileBusy);

    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        drop(copy);
    });
    program::close(writer, &File::open(&path).unwrap());
    assert!(Command::new(&path).status().unwrap().success());
    fs::remove_file(path).unwrap();
}
