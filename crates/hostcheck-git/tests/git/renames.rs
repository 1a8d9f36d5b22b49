use hostcheck_git::Rename;
use hostcheck_testkit::TestRepo;

use crate::support::{open, unit_changes};

fn renames(fixture: &TestRepo) -> Vec<String> {
    let renames = open(fixture).renames(&unit_changes(fixture)).unwrap();
    let line = |r: &Rename| format!("{} {} {}", r.from.path, r.to.path, r.similarity);
    renames.iter().map(line).collect()
}

fn text(word: &str, lines: std::ops::Range<u32>) -> String {
    lines.map(|line| format!("{word} {line}\n")).collect()
}

#[test]
fn equal_files_pair_once_and_keep_their_names() {
    let fixture = TestRepo::new();
    fixture
        .write_all(&[("old/a", "same"), ("old/b", "same")])
        .commit_base();
    fixture
        .remove("old")
        .write_all(&[("m/b", "same"), ("n/c", "same"), ("o/d", "same")]);
    fixture.commit("Move");
    assert_eq!(renames(&fixture), ["old/b m/b 100", "old/a n/c 100"]);
}

#[test]
fn similar_files_pair_best_first_and_different_ones_do_not() {
    let fixture = TestRepo::new();
    for word in ["aaa", "bbb", "ccc"] {
        fixture.write(format!("old/{word}"), text(word, 0..10));
    }
    fixture.commit_base();
    fixture
        .remove("old")
        .write("less", text("aaa", 0..6))
        .write("more", text("aaa", 0..8) + &text("new", 0..2))
        .write("indented", text("    bbb", 0..10).replace('\n', "\r\n"))
        .write("rewritten", text("ccc", 0..4) + &text("new", 0..6))
        .commit("Move");
    assert_eq!(
        renames(&fixture),
        ["old/bbb indented 99", "old/aaa more 80"]
    );
}

#[test]
fn many_edited_files_that_share_a_header_find_their_own_source() {
    let fixture = TestRepo::new();
    let source = |n: u32| text("licence", 0..9) + &text(&format!("own{n}"), 0..2);
    for n in 100..160 {
        fixture.write(format!("{n}.js"), source(n));
    }
    fixture.commit_base();
    for n in 100..160 {
        fixture
            .remove(format!("{n}.js"))
            .write(format!("{n}.ts"), source(n) + "typed\n");
    }
    fixture.commit("Convert");
    let expected: Vec<_> = (100..160).map(|n| format!("{n}.js {n}.ts 95")).collect();
    assert_eq!(renames(&fixture), expected);
}
