use hostcheck_shrink::SuiteChangeKind::{
    AssertionLost, Disarmed, Marked, RowLost, TestLost, Weakened,
};
use hostcheck_shrink::{Inert, Mark};

use crate::support::{Base, losses};

pub(crate) const CART: Base = Base(
    "src/lib.rs",
    "/// ```
/// # use cart::total;
/// assert_eq!(total(&[1]), Some(1));
/// ```
pub fn total(prices: &[u32]) -> Option<u32> {
    debug_assert!(prices.len() < 99);
    Some(prices.iter().sum())
}

#[cfg(test)]
mod tests {
    #[test]
    fn sums() {
        assert_eq!(total(&[2, 3]), Some(5));
        assert_eq!(basket().len(), 0);
    }
}
",
);
const SUM: &str = "assert_eq!(total(&[2, 3]), Some(5));";

#[test]
fn style_and_production_code_are_free() {
    CART.edit("debug_assert!(prices.len() < 99);", "", &[]);
    CART.edit(
        "assert_eq!(basket().len(), 0);",
        "assert!(basket().is_empty());",
        &[],
    );
    CART.edit(SUM, "assert!(matches!(total(&[2, 3]), Some(5)));", &[]);
    assert_eq!(
        CART.against(&CART.with(SUM, "assert!(Some(5) == total(&[2, 3,]), \"sum {}\", 5);"))
            .changes(),
        []
    );
    let (source, tests) = CART.1.split_once("#[cfg(test)]").unwrap();
    assert_eq!(
        losses(
            &[(CART.0, CART.1)],
            &[(CART.0, source), ("tests/cart.rs", tests)]
        ),
        []
    );
}

#[test]
fn lost_weakened_and_disarmed() {
    CART.edit(SUM, "", &[AssertionLost]);
    CART.edit("#[test]", "", &[TestLost]);
    CART.edit(SUM, "assert!(total(&[2, 3]).is_some());", &[Weakened]);
    CART.edit(SUM, "total(&[2, 3]).unwrap();", &[Weakened]);
    CART.edit(
        SUM,
        &format!("if false {{ {SUM} }}"),
        &[Disarmed(Inert::Unreachable)],
    );
    CART.edit(
        SUM,
        &format!("#[cfg(any())] {SUM}"),
        &[Disarmed(Inert::Unreachable)],
    );
    CART.edit(
        SUM,
        &format!("let _ = std::panic::catch_unwind(|| {{ {SUM} }});"),
        &[Disarmed(Inert::Swallowed)],
    );
    Base(
        "tests/a.rs",
        "#[test] fn opens() { assert!(open(\"a\").is_ok()); }",
    )
    .edit("assert!(open(\"a\").is_ok())", "open(\"a\").unwrap()", &[]);
}

#[test]
fn marks_that_switch_tests_off() {
    for (attribute, mark) in [
        ("ignore = \"later\"", Mark::Skip),
        ("should_panic", Mark::ExpectFailure),
        ("cfg(any())", Mark::Skip),
        ("cfg_attr(test, ignore)", Mark::Skip),
    ] {
        CART.edit(
            "#[test]",
            &format!("#[test] #[{attribute}]"),
            &[Marked(mark)],
        );
    }
    CART.edit("cfg(test)", "cfg(all(test, any()))", &[Marked(Mark::Skip)]);
    CART.edit("#[test]", "#[tokio::test] #[cfg_attr(miri, ignore)]", &[]);
}

#[test]
fn doctests_count() {
    CART.edit("```\n", "```no_run\n", &[Marked(Mark::NoRun)]);
    CART.edit("```\n", "```rust,ignore\n", &[Marked(Mark::Skip)]);
    CART.edit("```\n", "```text\n", &[TestLost]);
    CART.edit("pub fn total", "pub fn sum", &[]);
    let comparison = CART.against(&CART.with("/// assert_eq!(total(&[1]), Some(1));\n", ""));
    assert_eq!(
        (
            comparison.changes()[0].kind,
            comparison.changes()[0].base.line
        ),
        (AssertionLost, 3)
    );
    Base(
        "README.md",
        "Use it:\n\n```rust\nassert_eq!(one(), 1);\n```\n",
    )
    .edit("assert_eq!(one(), 1)", "one()", &[AssertionLost]);
}

#[test]
fn tests_and_assertions_in_macros_count() {
    let property = Base(
        "tests/a.rs",
        "proptest! {\n#[test] fn keeps(a in 0..9u8) { prop_assert_eq!(back(forth(a)), a); prop_assert!(forth(a) < 99); }\n#[test] fn other(a: u8) { forth(a); }\n}",
    );
    property.edit("prop_assert!(forth(a) < 99);", "", &[AssertionLost]);
    property.edit("#[test] fn other(a: u8) { forth(a); }", "", &[TestLost]);
    property.edit(
        "#[test] fn keeps",
        "#[test] #[ignore] fn keeps",
        &[Marked(Mark::Skip)],
    );
    let made = Base(
        "tests/a.rs",
        "macro_rules! case { ($n:ident, $i:expr, $o:expr) => { #[test] fn $n() { assert_eq!(double($i), $o); } }; }\ncase!(two, 2, 4);\ncase!(five, 5, 10);\n",
    );
    made.edit("case!(five, 5, 10);", "", &[TestLost]);
    made.edit("assert_eq!(double($i), $o);", "", &[AssertionLost]);
}

#[test]
fn rows_count() {
    Base("tests/a.rs", "#[test] fn doubles() { let cases = vec![(2, 4), (5, 10)]; for &(n, twice) in cases.iter() { assert_eq!(double(n), twice); } }").edit("(2, 4), ", "", &[RowLost]);
    Base("tests/a.rs", "#[rstest] #[case(2, 4)] #[case(5, 10)] fn doubles(#[case] n: u8, #[case] twice: u8) { assert_eq!(double(n), twice); }").edit("#[case(2, 4)]", "", &[RowLost]);
}

#[test]
fn a_match_with_a_panicking_arm_may_become_one_comparison() {
    let test = |body: &str| {
        format!(
            "fn is(n: u8, text: &str) {{ assert_eq!(Ok(n), parse(text)); }}\n#[test]\nfn parses() {{\n{body}\n}}\n"
        )
    };
    let matching = "match parse(\"7\") {\nOk(n) => { assert_eq!(7, n); },\nErr(why) => { panic!(\"{:?}\", why); }\n}";
    let lost = |body: &str| {
        losses(
            &[("tests/a.rs", &test(matching))],
            &[("tests/a.rs", &test(body))],
        )
    };
    assert_eq!(lost("assert_eq!(Ok(7), parse(\"7\"));"), []);
    assert_eq!(lost("is(7, \"7\")"), []);
    assert_eq!(
        lost(&matching.replace("panic!", "println!")),
        [AssertionLost]
    );
}

#[test]
fn a_stray_fence_is_no_doctest() {
    Base("src/lib.rs", "/// A cart.\n/// ```\npub struct Cart;\n").edit("/// ```\n", "", &[]);
}

#[test]
fn a_function_that_a_macro_defines_is_read_as_code() {
    let base = Base(
        "tests/totals.rs",
        "macro_rules! sums { ($name:ident, [$($price:expr),*], $sum:expr) => {
            #[test]
            fn $name() {
                let got = total(&[$($price),*]);
                assert_eq!(got, $sum);
            }
        } }
        sums!(two, [2, 3], 5);",
    );
    let check = "assert_eq!(got, $sum);";
    let unreachable = [Disarmed(Inert::Unreachable)];
    base.edit(check, &format!("return; {check}"), &unreachable);
    base.edit(check, &format!("if false {{ {check} }}"), &unreachable);
    base.edit(check, "assert!(got > 0);", &[Weakened]);
    base.edit(check, "assert_eq!(got, $sum, \"{got}\");", &[]);
}
