//! The attributes and doctest flags that change how a test runs.

use crate::rust::{Attribute, Doctest};
use crate::suite::Mark;

pub(super) fn mark_of(attribute: &Attribute<'_>) -> Option<Mark> {
    if !attribute.is("cfg_attr") {
        return plain_mark(attribute);
    }
    let applied = attribute.applied().iter().find_map(plain_mark)?;
    match attribute.holds(true) {
        Some(applies) => applies.then_some(applied),
        None => Some(Mark::ConditionalSkip),
    }
}

fn plain_mark(attribute: &Attribute<'_>) -> Option<Mark> {
    match attribute.name() {
        "ignore" => Some(Mark::Skip),
        "should_panic" | "should_fail" => Some(Mark::ExpectFailure),
        "cfg" => match attribute.holds(true) {
            Some(true) => None,
            Some(false) => Some(Mark::Skip),
            None => Some(Mark::ConditionalSkip),
        },
        _ => None,
    }
}

pub(super) fn doctest_marks(doctest: &Doctest) -> impl Iterator<Item = Mark> {
    doctest.flags().filter_map(|flag| match flag {
        "ignore" => Some(Mark::Skip),
        "no_run" => Some(Mark::NoRun),
        "should_panic" | "should_fail" | "compile_fail" => Some(Mark::ExpectFailure),
        _ => flag.starts_with("ignore-").then_some(Mark::ConditionalSkip),
    })
}
