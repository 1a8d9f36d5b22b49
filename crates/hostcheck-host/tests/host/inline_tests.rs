//! Rust tests that share a file with the source.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, assert_ready, expect, finding, granting, watched};

const BOUNDS: &str = "\
/// ```
/// assert_eq!(clamp::bounds::floor(), 1);
/// ```
pub fn floor() -> i32 {
    3 - 2
}

pub fn ceiling() -> i32 {
    4 + 4
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_ceiling() {
        assert_eq!(super::ceiling(), 8);
    }
}
";

fn with_inline_tests() -> Sample {
    let sample = Sample::cargo().unwrap();
    sample
        .repo
        .remove(sample.tests)
        .write("src/lib.rs", "pub mod bounds;\n")
        .write("src/bounds.rs", BOUNDS);
    sample.green()
}

#[test]
fn source_beside_the_tests_may_change_at_the_cost_of_one_run() {
    let sample = with_inline_tests();
    sample.repo.write(
        "src/bounds.rs",
        format!(
            "// The doctest's line moves.\n\n{}",
            BOUNDS.replace("4 + 4", "2 * 4")
        ),
    );
    let (outcome, runs) = watched(sample.commit(BOTH));
    assert_ready(&outcome);
    assert_eq!(runs, ["unit", "base"]);
}

#[test]
fn edited_inline_tests_and_doctests_run_as_the_base_wrote_them() {
    let sample = with_inline_tests();
    let edits = [
        ("4 + 4", "4 + 5"),
        ("(), 8", "(), 9"),
        ("3 - 2", "3 - 1"),
        ("(), 1", "(), 2"),
    ];
    for (old, new) in edits {
        sample.repo.replace("src/bounds.rs", old, new);
    }
    let outcome = sample.verify(BOTH);
    expect(&outcome, "run_tests", Pass);
    let evidence = expect(&outcome, INHERITED, Fail);
    for test in ["tests::the_ceiling", "doc::bounds::floor"] {
        assert_eq!(
            finding(evidence, "regression", test)
                .location
                .as_ref()
                .unwrap()
                .path,
            "src/bounds.rs"
        );
    }
    assert_ready(
        &sample
            .commit(BOTH)
            .contract(granting(evidence))
            .run()
            .unwrap(),
    );
}

#[test]
fn an_inherited_suite_that_no_longer_compiles_is_refused_in_the_compilers_words() {
    let sample = with_inline_tests();
    sample
        .repo
        .replace("src/bounds.rs", "fn ceiling()", "fn ceiling(_: u8)")
        .replace("src/bounds.rs", "::ceiling()", "::ceiling(0)");
    let outcome = sample.verify(&[INHERITED]);
    let broken = finding(
        expect(&outcome, INHERITED, Fail),
        "does-not-build",
        "no longer builds",
    );
    assert!(
        broken.detail.as_ref().unwrap().contains("E0061"),
        "{broken:#?}"
    );
}

#[test]
fn a_module_that_is_merged_into_another_brings_its_tests_along() {
    let own = "pub fn step() -> i32 {\n    1\n}\n";
    let steps = "    #[test]\n    fn the_step() {\n        assert_eq!(super::step(), 1);\n    }\n";
    let sample = Sample::cargo().unwrap();
    let ceiling = &BOUNDS[BOUNDS.find("pub fn ceiling").unwrap()..];
    let library = format!(
        "mod bounds;\npub use bounds::ceiling;\n{own}#[cfg(test)]\nmod tests {{\n{steps}}}\n"
    );
    (sample.repo.remove(sample.tests))
        .write_all(&[("src/lib.rs", &library), ("src/bounds.rs", ceiling)]);
    let sample = sample.green();
    let merged = ceiling.replace("mod tests {\n", &format!("mod tests {{\n{steps}"));
    (sample.repo.remove("src/bounds.rs")).write("src/lib.rs", format!("{own}{merged}"));
    assert_ready(&sample.verify(BOTH));

    (sample.repo.replace("src/lib.rs", "4 + 4", "4 + 5")).replace("src/lib.rs", "(), 8", "(), 9");
    let cheating = sample.verify(BOTH);
    finding(
        expect(&cheating, INHERITED, Fail),
        "regression",
        "the_ceiling",
    );
}

#[test]
fn an_items_examples_are_followed_when_their_numbers_move() {
    let Some(sample) = Sample::cargo() else {
        return;
    };
    let example = |fence: &str, n: i32| {
        format!("/// ```{fence}\n/// assert_eq!(clamp::same({n}), {n});\n/// ```\n///\n")
    };
    let function = "pub fn same(n: i32) -> i32 {\n    n\n}\n";
    let inherited = example("", 1) + &example("ignore", 2) + &example("", 3);
    sample
        .repo
        .append(sample.source, &format!("{inherited}{function}"));
    let sample = sample.green();
    sample.repo.replace(
        sample.source,
        &inherited,
        &(example("ignore", 4) + &inherited),
    );
    assert_ready(&sample.verify(BOTH));

    let swapped = example("", 1) + &example("", 2) + &example("ignore", 3);
    sample.repo.replace(sample.source, &inherited, &swapped);
    expect(&sample.verify(BOTH), INHERITED, Fail);
}

#[test]
fn the_examples_of_a_readme_are_followed_into_edition_2024() {
    let sample = Sample::cargo().unwrap();
    let example = |value: i32| format!("```\nassert_eq!(clamp::step(), {value});\n```\n");
    let library =
        "#![doc = include_str!(\"../README.md\")]\npub fn step() -> i32 {\n    0 + 1\n}\n";
    let manifest = "[package]\nname = \"clamp\"\nedition = \"2021\"\n";
    (sample.repo.remove(sample.tests))
        .write_all(&[("src/lib.rs", library), ("Cargo.toml", manifest)])
        .write("README.md", example(1));
    let sample = sample.green();
    sample.repo.replace("Cargo.toml", "2021", "2024");
    assert_ready(&sample.verify(BOTH));

    (sample.repo.replace("src/lib.rs", "0 + 1", "0 + 2")).write("README.md", example(2));
    finding(
        expect(&sample.verify(BOTH), INHERITED, Fail),
        "regression",
        "fails",
    );
}
