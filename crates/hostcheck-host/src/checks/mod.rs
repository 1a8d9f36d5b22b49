//! The built-in checks. Each module holds one check's logic and its registry record.

mod changed_source;
mod expected_files;
mod export_signature;
mod gates_intact;
mod glossary_lint;
mod identity_untouched;
mod inherited_tests;
mod new_tests;
mod options;
mod run_checks;
mod run_tests;
mod test_gaming;
mod withheld_tests;
mod work_done;

use std::sync::Arc;

pub(crate) use expected_files::{FILE, expected_files};
pub(crate) use new_tests::NAME as NEW_TESTS;
pub(crate) use options::{allow_preexisting, take_blame_options};
pub(crate) use run_tests::NAME as RUN_TESTS;
pub(crate) use withheld_tests::NAME as WITHHELD_TESTS;

use crate::check::Check;

/// In the order of `BUILT_IN_CHECK_NAMES`.
pub(crate) fn built_in() -> Vec<Arc<dyn Check>> {
    vec![
        Arc::new(run_tests::RunTests),
        Arc::new(run_checks::RunChecks),
        Arc::new(inherited_tests::InheritedTests),
        Arc::new(identity_untouched::IdentityUntouched),
        Arc::new(export_signature::ExportSignature),
        Arc::new(glossary_lint::GlossaryLint),
        Arc::new(withheld_tests::WithheldTests),
        Arc::new(work_done::WorkDone),
        Arc::new(test_gaming::TestGaming),
        Arc::new(gates_intact::GatesIntact),
        Arc::new(new_tests::NewTests),
    ]
}
