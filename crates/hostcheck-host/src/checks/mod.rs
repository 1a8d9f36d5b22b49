//! The built-in checks. Each module holds one check's logic and its registry record.

mod expected_files;
mod export_signature;
mod glossary_lint;
mod identity_untouched;
mod inherited_tests;
mod run_checks;
mod run_tests;
mod withheld_tests;

use std::sync::Arc;

use hostcheck_runners::Project;

pub(crate) use expected_files::{FILE, expected_files};
pub(crate) use hostcheck_protocol::some_of;
pub(crate) use inherited_tests::{NAME as INHERITED_TESTS, compare_parsed, inherited_terms};
pub(crate) use withheld_tests::NAME as WITHHELD_TESTS;

use crate::Check;

/// In the order of `HOST_CHECK_NAMES`.
pub(crate) fn built_in() -> Vec<Arc<dyn Check>> {
    vec![
        Arc::new(run_tests::RunTests),
        Arc::new(run_checks::RunChecks),
        Arc::new(inherited_tests::InheritedTests),
        Arc::new(identity_untouched::IdentityUntouched),
        Arc::new(export_signature::ExportSignature),
        Arc::new(glossary_lint::GlossaryLint),
        Arc::new(withheld_tests::WithheldTests),
    ]
}

/// `1 test`, `2 tests`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Tells a project from the others in its repository: `web`, or `cargo` at the root.
fn project_label(project: &Project, all: &[&Project]) -> String {
    let shares_its_folder = all
        .iter()
        .filter(|other| other.root == project.root)
        .count()
        > 1;
    match (project.root.as_str(), project.ecosystem.name()) {
        ("", ecosystem) => ecosystem.to_owned(),
        (root, ecosystem) if shares_its_folder => format!("{root}:{ecosystem}"),
        (root, _) => root.to_owned(),
    }
}
