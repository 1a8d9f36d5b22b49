//! Where commands run, and what they find there.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{Manifest, ProjectOverride};
use hostcheck_testkit::TestRepo;

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, closeout, expect, expect_open};

#[test]
fn a_stage_folder_works_or_is_refused_by_name() {
    let Some(sample) = Sample::unittest().map(Sample::green) else {
        return;
    };
    sample.repo.write(sample.source, "import os\nos._exit(0)\n");
    let stage_in = |name| {
        let folder = sample.repo.beside(name);
        std::fs::create_dir(&folder).unwrap();
        sample
            .commit(BOTH)
            .no_cache()
            .stage_in(folder)
            .run()
            .unwrap()
    };
    expect(&stage_in("größe 2"), INHERITED, Fail);
    for name in ["at-15:04", "two\nlines"] {
        expect_open(&stage_in(name), INHERITED, &["cannot stage in", name]);
    }
}

#[test]
fn a_command_that_rewrites_files_mends_nothing_for_the_next() {
    let repo = TestRepo::new();
    repo.write("one/value", "good\n")
        .write("two/value", "good\n")
        .commit_base();
    repo.write("one/value", "evil\n")
        .write("two/value", "evil\n")
        .commit("Change");
    let is_good = "grep good value";
    let one = ProjectOverride::new("one")
        .with_check("a-build", "touch built")
        .with_check("b-fix", "test -e built && echo good > value")
        .with_check("c-lint", is_good)
        .with_test("echo good > ../two/value");
    let manifest = Manifest::new()
        .with_project(one)
        .with_project(ProjectOverride::new("two").with_test(is_good));
    let outcome = closeout(&repo, &["run_checks", "run_tests"])
        .manifest(manifest)
        .run()
        .unwrap();
    expect(&outcome, "run_checks:b-fix", Pass);
    expect(&outcome, "run_checks:c-lint", Fail);
    expect(&outcome, "run_tests:two", Fail);
}
