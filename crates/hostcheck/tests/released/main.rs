//! What version 0.1.0 computed and wrote must mean the same today.
//!
//! The pins and the store in `data` came from that version's `verify` and `accept`, run on the
//! repository below. They are never generated again.

#![allow(clippy::unwrap_used, reason = "a helper fails its test")]

mod pins;
mod store;

use hostcheck_testkit::TestRepo;

/// The branch `unit` is honest work, and `broken` is one bad commit further. The commit ids are the
/// same on every machine.
fn repository() -> TestRepo {
    let heading = "## Words this instance does not use\n\n";
    let repo = TestRepo::new();
    repo.write("GLOSSARY.md", format!("{heading}- task (say unit)\n"))
        .write("WORDS.md", format!("{heading}- job\n"))
        .write("src/cart.js", "export function tax() { return 2; }\n")
        .commit_base();
    repo.replace("src/cart.js", "export", "// In cents.\nexport")
        .commit("Explain");
    repo.branch("broken")
        .replace("src/cart.js", "In cents", "A task")
        .replace("src/cart.js", "return 2", "return 3")
        .commit("Break");
    repo
}
