//! Where the diagnostics of a check that turned red are shown.

use hostcheck_protocol::EvidenceVerdict::Fail;
use hostcheck_testkit::TestRepo;

use crate::known_diagnostics::{LINT, NO_VAR, own_path, places, verify, with_a_known_fault};
use crate::support::{expect, finding};

fn with_no_fault() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/a.js", "1;\n").commit_base();
    repo
}

#[test]
fn a_newly_red_command_has_its_diagnostics_located_and_said_once() {
    let repo = with_no_fault();
    repo.write("src/a.js", "1;\nvar a;\n")
        .write("src/new.js", "2;\n");
    let command = format!("ls src/* | sed 's/^/checking /'; echo 'src/a.js:1: old news'; {NO_VAR}");
    let outcome = verify(&repo, &command, &own_path());
    let evidence = expect(&outcome, LINT, Fail);
    assert_eq!(evidence.findings[0].code, "command");
    assert_eq!(places(evidence), [("src/a.js", Some(2))]);
    let located = finding(evidence, "new-diagnostic", "var a");
    assert!(located.restates && located.severity.blocks());
    assert_eq!(located.snippet.as_deref(), Some("var a;"));
    assert_eq!(outcome.repair_hint().matches("var a").count(), 1);
}

#[test]
fn a_tool_that_only_names_files_has_the_changed_ones_marked() {
    let repo = with_no_fault();
    let outcome = verify(
        repo.write("src/b.js", "var b;\n"),
        "! grep -rl var src",
        &own_path(),
    );
    assert_eq!(places(expect(&outcome, LINT, Fail)), [("src/b.js", None)]);
}

#[test]
fn a_flood_of_diagnostics_is_cut_and_counted() {
    for repo in [with_no_fault(), with_a_known_fault()] {
        repo.write("src/c.js", "var c;\n".repeat(250));
        let outcome = verify(&repo, NO_VAR, &own_path());
        let evidence = expect(&outcome, LINT, Fail);
        assert_eq!(
            (places(evidence).len(), evidence.omitted_findings),
            (200, 50)
        );
    }
}
