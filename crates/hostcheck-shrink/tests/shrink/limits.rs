//! Large, deep and broken input.

use hostcheck_shrink::SuiteChangeKind::TestLost;
use hostcheck_shrink::compare_suites;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Base, file};
use crate::{go, javascript, python, rust};

const SAMPLES: [Base; 4] = [javascript::CART, python::CART, rust::CART, go::CART];

#[test]
fn a_file_past_the_size_limit_is_unreadable_and_not_lost() {
    let comparison = javascript::CART.against(&" ".repeat(9 << 20));
    assert!(comparison.unreadable()[0].reason.contains("limit"));
    assert_eq!(comparison.changes(), []);
}

#[test]
fn a_new_syntax_error_that_hides_tests_is_unreadable() {
    let comparison = javascript::CART.against(&javascript::CART.with(
        "test('applies a coupon', () => {\n  assert.equal(",
        "test('applies ((( => ",
    ));
    assert!(
        comparison.unreadable()[0]
            .reason
            .starts_with("its syntax cannot be followed at line")
    );
}

#[test]
fn deep_nesting_needs_no_stack() {
    let nested = format!("{}1{}", "f([".repeat(3000), "])".repeat(3000));
    let text = format!("it('deep', () => {{ assert.equal({nested}, 1); }});");
    let small_stack = std::thread::Builder::new().stack_size(512 << 10);
    small_stack
        .spawn(move || Base("a.test.js", &text).becomes("", &[TestLost]))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn one_loss_is_found_among_many_renamed_and_edited_tests() {
    let suite = |title: &str, call: &str, from: u32| -> String {
        (from..1000).map(|n| format!("it('{title} {n}', () => {{ assert.equal({call}('in{n}', 'x{n}'), 'out{n}'); }});\n")).collect()
    };
    Base("a.test.js", &suite("parses", "parse", 0))
        .becomes(&suite("reads", "read", 1), &[TestLost]);
}

/// A sample with pieces cut out and strange ones put in.
fn mangled() -> impl Strategy<Value = (usize, Vec<u8>)> {
    let piece = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..4),
        prop::sample::select(vec![
            "é",
            "(",
            "}",
            "\"",
            "`${",
            "///",
            "```",
            "#[cfg(test)]",
            "mod a;",
            "m!{",
            ">>> ",
            "'''",
            "%"
        ])
        .prop_map(Vec::from),
    ];
    (
        0..SAMPLES.len(),
        prop::collection::vec((0..400_usize, 0..12_usize, piece), 0..6),
    )
        .prop_map(|(sample, edits)| {
            let mut bytes = SAMPLES[sample].1.as_bytes().to_vec();
            for (at, length, piece) in edits {
                let at = at % (bytes.len() + 1);
                bytes.splice(at..bytes.len().min(at + length), piece);
            }
            (sample, bytes)
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_file_equals_itself_and_compares_without_a_panic((sample, bytes) in mangled()) {
        let Base(path, original) = SAMPLES[sample];
        let (mangled, original) = ([file(path, bytes)], [file(path, original)]);
        let same = compare_suites(&mangled, &mangled);
        prop_assert_eq!(same.changes(), []);
        prop_assert_eq!(same.unreadable(), []);
        for change in [compare_suites(&original, &mangled), compare_suites(&mangled, &original)].iter().flat_map(|comparison| comparison.changes()) {
            prop_assert!(change.base.line >= 1);
        }
    }
}
