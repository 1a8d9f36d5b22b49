//! The simple commands of shell texts.

#![cfg(feature = "shell")]

use hostcheck_syntax::shell::read_commands;

/// Each command as `folders: assignments and words`, parted by `|`.
fn read(text: &str) -> Vec<String> {
    let commands = read_commands(text).expect("a small text").into_iter();
    commands
        .map(|it| {
            format!(
                "{}: {}",
                it.folders.join(">"),
                [it.assignments, it.words].concat().join("|")
            )
        })
        .collect()
}

#[test]
fn words_lose_their_quotes_and_redirections() {
    assert_eq!(
        read(r#"A="b c" run 'a b'c\ d "e\"\n$F" --x=1 2>&1 >log last # no"#),
        [r#": A=b c|run|a bc d|e"\n$F|--x=1|last"#]
    );
    assert_eq!(
        read("export A='b c'\nrun a \\\n  b"),
        [": export|A=b c", ": run|a|b"]
    );
}

#[test]
fn substitutions_are_commands_and_here_documents_are_not() {
    assert_eq!(
        read("A=$(one) two \"`three`\""),
        [": A=$(one)|two|`three`", ": one", ": three"]
    );
    assert_eq!(read("one <<END\ntwo\nEND\nthree"), [": one", ": three"]);
}

#[test]
fn a_change_of_folder_ends_with_its_subshell() {
    let text = "cd a; (cd b && one); two $(cd c; three); { cd d; }; cd e | four; five";
    assert_eq!(
        read(text),
        [
            "a>b: one",
            "a: two|$(cd c; three)",
            "a>c: three",
            "a>d: four",
            "a>d: five"
        ]
    );
}

#[test]
fn deep_nesting_takes_no_stack() {
    let text = format!("{}one{}", "( ".repeat(20_000), " )".repeat(20_000));
    assert_eq!(read(&text), [": one"]);
}
