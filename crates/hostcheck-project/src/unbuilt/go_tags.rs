//! The build tags with which a project's CI tests its Go code.
//!
//! Any word can be a tag, and some start tests that need a database or an account. So only those
//! that the project itself tests with are tried.

use std::collections::BTreeSet;

use hostcheck_tree::{Files, ReadError};

use super::go_constraints::in_one_spelling;
use crate::ci::{is_literal, required_programs};
use crate::runners::program_name;

/// Whether the file is source with a constraint that a tag could meet. No tag is tried for a test,
/// which may be the first to need a database.
pub(super) fn is_constrained(files: &Files, path: &str) -> Result<bool, ReadError> {
    Ok(path.ends_with(".go")
        && !path.ends_with("_test.go")
        && files
            .text(path)?
            .is_some_and(|it| in_one_spelling(&it).contains("//go:build ")))
}

/// Each list of tags that CI gives to `go test` and that has one which `constraint` asks for. A list
/// stays whole, since the tests of a file may need more tags than the file does.
pub(super) fn tested_by_ci(files: &Files, constraint: &str) -> Result<BTreeSet<String>, ReadError> {
    let is_in_a_tag = |c: char| c.is_alphanumeric() || "_.!".contains(c);
    let wanted: BTreeSet<&str> = constraint.split(|c| !is_in_a_tag(c)).collect();
    let mut lists = BTreeSet::new();
    for program in required_programs(files)? {
        if let [go, test, flags @ ..] = &program.words[..]
            && (program_name(go), test.as_str()) == ("go", "test")
        {
            // Go takes `-tags=a,b` and `--tags "a b"` alike.
            let words = flags.iter().flat_map(|it| it.splitn(2, '='));
            let mut from_the_flag = words.skip_while(|it| !["-tags", "--tags"].contains(it));
            let given = from_the_flag.nth(1).unwrap_or_default().split([',', ' ']);
            let given: Vec<&str> = given.filter(|it| !it.is_empty()).collect();
            if given.iter().all(|it| is_literal(it)) && given.iter().any(|it| wanted.contains(it)) {
                lists.insert(given.join(","));
            }
        }
    }
    Ok(lists)
}
