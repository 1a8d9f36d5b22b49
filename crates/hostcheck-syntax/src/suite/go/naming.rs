//! How `go test` names tests.

use crate::Language;
use crate::suite::conventions::Conventions;

pub(in crate::suite) struct GoConventions;

impl Conventions for GoConventions {
    fn language(&self) -> Language {
        Language::Go
    }

    fn shares_helpers_in_folder(&self) -> bool {
        true
    }

    /// A subtest whose name is taken gets a number: `adds#01`.
    fn written_name<'n>(&self, reported: &'n str) -> &'n str {
        match reported.rsplit_once('#') {
            Some((name, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => reported,
        }
    }
}
