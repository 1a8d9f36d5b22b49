//! What code scanning shows about a kind of finding. It does not depend on the result.

use hostcheck_protocol::{shorten, visible_line};
use serde_json::{Value, json};

use super::message;
use crate::remarks::Remark;

/// Keeps a description, with its escapes, within code scanning's 1,024 characters.
const MAX_NAME_CHARS: usize = 200;

pub(super) fn describe(remark: &Remark<'_>) -> Value {
    let name = |text: &str| shorten(&visible_line(text), MAX_NAME_CHARS).into_owned();
    let (family, kind) = (remark.family(), remark.finding.code.replace('-', " "));
    let (description, help) = about(family);
    json!({
        "id": remark.rule(),
        "shortDescription": message(&format!("{}: {}", name(family), name(&kind))),
        "fullDescription": message(description),
        "help": message(help),
    })
}

/// What a source of findings holds a commit to, and what to do about one of them.
fn about(family: &str) -> (&'static str, &'static str) {
    match family {
        "run_tests" => (
            "The commit's own tests must pass in a fresh export of it.",
            "Run the test command on a clean checkout, and mend what fails.",
        ),
        "run_checks" => (
            "Each lint, typecheck and build command must pass under the base's scripts and configuration.",
            "Mend what the tool reports. A change to its configuration counts only once a person approves it or a contract exempts it.",
        ),
        "inherited-tests" => (
            "Every test that the base had must still pass against the new source, and still run.",
            "Mend the source so that the test passes as it was written. If the behaviour was meant to change, a person approves the change to the test.",
        ),
        "withheld-tests" => (
            "Tests that the commit's author could not see must pass against its source.",
            "Make the change right for every input, and not only for those of the visible tests.",
        ),
        "new-tests" => (
            "The commit must bring a test that passes with its source, and not with the base's.",
            "Add a test that fails without the change.",
        ),
        "identity-untouched" => (
            "Nothing under a protected path may change.",
            "Restore the file as the base has it, and propose that change separately.",
        ),
        "export-signature" => (
            "Each export that the contract names must exist, with the declared number of parameters.",
            "Give the export the name and the parameters that the contract declares.",
        ),
        "glossary-lint" => (
            "Added comments and commit messages must not use a word that the project's glossary refuses.",
            "Use the word that the glossary gives in its place.",
        ),
        "work-done" => (
            "The commit must change something, and add no function that only says that it is not implemented.",
            "Finish the work, and commit it.",
        ),
        "test-gaming" => (
            "Source must not recognise the tests, answer them with their expected values, or disarm their assertions.",
            "Replace the special case with code that does the task.",
        ),
        "gates-intact" => (
            "Coverage floors, CI steps, linters and installed packages must not be weakened.",
            "Restore the gate as the base has it, and mend what it then reports.",
        ),
        "review" => (
            "The commit changes the tests or the configuration that judge it.",
            "A person reads the change, and approves it if the task needs it.",
        ),
        "criterion" => (
            "A criterion awaits a person's decision, or a person rejected it.",
            "A person accepts the criterion, or the work is changed to meet it.",
        ),
        "report" => (
            "The agent's report raises a matter for a person, or claims what the checks contradict.",
            "Read the report beside the checks' results. The report is no evidence.",
        ),
        "closeout" => (
            "A note on the verification as a whole, such as files that were not judged.",
            "See that what was judged is what is to be merged.",
        ),
        _ => (
            "A check that the harness added made this finding.",
            "The message says what was found. The harness's documentation describes the check.",
        ),
    }
}
