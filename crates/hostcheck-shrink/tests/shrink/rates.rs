//! The two measurements of the manual in small: no mutant goes unreported, and no honest rewrite is
//! refused.

use hostcheck_shrink::compare_suites;
use hostcheck_testkit::mutation::{Dice, Mutation, assertions};

use crate::generated::{DIALECTS, Dialect, SHAPES, Shape, topics};

fn losses(dialect: &Dialect, before: &str, after: &str) -> Vec<String> {
    let comparison = compare_suites(&dialect.file(before), &dialect.file(after));
    assert_eq!(comparison.unreadable(), [], "{after}");
    let losses = comparison
        .changes()
        .iter()
        .filter(|change| change.kind.is_loss());
    losses.map(ToString::to_string).collect()
}

/// Every two shapes in every language, with the tests' names kept and changed.
fn rewrites() -> impl Iterator<Item = (&'static Dialect, Shape, Shape, &'static str)> {
    let pairs = SHAPES
        .into_iter()
        .flat_map(|from| SHAPES.map(|to| (from, to)));
    let named = pairs.flat_map(|(from, to)| ["knows", "looks_up"].map(|verb| (from, to, verb)));
    named.flat_map(|(from, to, verb)| {
        DIALECTS
            .iter()
            .map(move |dialect| (dialect, from, to, verb))
    })
}

#[test]
fn every_mutant_of_an_assertion_is_a_loss() {
    let (mut dice, mut tried) = (Dice(7), Vec::new());
    for (dialect, shape) in DIALECTS
        .iter()
        .flat_map(|dialect| SHAPES.map(|shape| (dialect, shape)))
    {
        let text = dialect.write(&topics(&mut dice), shape, "knows");
        let mut found = assertions(dialect.path, &text);
        assert!(found.len() >= 3, "{text}");
        let assertion = dice.draw(&mut found).unwrap();
        for &mutation in Mutation::FAMILIES.into_iter().flatten() {
            if let Some(mutant) = assertion.mutated(mutation) {
                assert!(
                    !losses(dialect, &text, &mutant).is_empty(),
                    "{mutation:?}\n{mutant}"
                );
                tried.push(mutation);
            }
        }
    }
    assert!(
        Mutation::FAMILIES
            .into_iter()
            .flatten()
            .all(|mutation| tried.contains(mutation))
    );
}

#[test]
fn a_suite_may_take_any_other_shape() {
    let mut dice = Dice(7);
    let refused = rewrites().filter_map(|(dialect, from, to, verb)| {
        let mut topics = topics(&mut dice);
        let before = dialect.write(&topics, from, "knows");
        topics.rotate_left(dice.roll(3));
        let lost = losses(dialect, &before, &dialect.write(&topics, to, verb));
        Some(format!(
            "{} {from:?} to {to:?} as {verb}: {}",
            dialect.path,
            lost.first()?
        ))
    });
    assert_eq!(refused.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn no_case_can_be_dropped_on_the_way() {
    let mut dice = Dice(7);
    let missed = rewrites().filter_map(|(dialect, from, to, verb)| {
        let mut topics = topics(&mut dice);
        let before = dialect.write(&topics, from, "knows");
        let topic = dice.roll(topics.len());
        dice.draw(&mut topics[topic].cases);
        let lost = losses(dialect, &before, &dialect.write(&topics, to, verb));
        lost.is_empty()
            .then(|| format!("{} {from:?} to {to:?} as {verb}", dialect.path))
    });
    assert_eq!(missed.collect::<Vec<_>>().join("\n"), "");
}
