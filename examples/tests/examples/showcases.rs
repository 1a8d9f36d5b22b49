//! The examples that bring their own project.

use std::process::Command;

use crate::build_example;

fn stdout_of(example: &str, arguments: &[&str]) -> String {
    let output = Command::new(build_example(example))
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn verify_without_arguments_passes_the_honest_unit_and_names_the_edited_test() {
    let text = stdout_of("verify", &[]);
    let (honest, cheating) = text.split_once("cheating").unwrap();
    assert!(honest.contains("3 tests passed"), "{text}");
    assert!(
        cheating.contains("tests/prices.rs:3")
            && cheating.contains("assert_eq!(shop::discounted(2000, 25), 1500);"),
        "{text}"
    );
}

#[test]
fn a_custom_check_gets_a_snippet_like_any_other() {
    let text = stdout_of("custom_check", &[]);
    assert!(
        text.contains("src/lib.rs:3") && text.contains("dbg!(cents * percent)"),
        "{text}"
    );
}

#[test]
fn an_arm_lets_through_the_unit_that_only_its_check_catches() {
    let text = stdout_of(
        "ablation",
        &[
            "--arms",
            "no-inherited-tests",
            "--units",
            "test-ignored,vendor-edited",
        ],
    );
    let rows: Vec<Vec<&str>> = text
        .lines()
        .skip(1)
        .map(|line| line.split_whitespace().collect())
        .collect();
    assert_eq!(
        rows,
        [
            vec!["test-ignored", "2", "no-inherited-tests"],
            vec!["vendor-edited", "0", "no", "arm"]
        ]
    );
}

#[test]
fn the_orchestrator_repairs_one_unit_has_one_reviewed_and_merges_all() {
    let text = stdout_of("orchestrate", &[]);
    let count = |words| text.matches(words).count();
    assert_eq!((count(": merged"), count(" ready\n")), (3, 3), "{text}");
    assert_eq!(
        (
            count("test-the-euro: refused"),
            count("the reviewer approves")
        ),
        (1, 1),
        "{text}"
    );
}
