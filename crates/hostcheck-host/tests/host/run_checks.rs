//! `run_checks`.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass, Skipped};

use crate::samples::Sample;
use crate::support::{assert_ready, expect, finding, granting};

const CHECK: &[&str] = &["run_checks"];

fn with_lint(script: &str) -> Option<Sample> {
    let sample = Sample::node()?;
    sample.repo.replace(
        "package.json",
        "\"test\":",
        &format!("\"lint\": \"{script}\", \"test\":"),
    );
    sample.repo.write(
        "scripts/lint.sh",
        "if grep -rn console src; then exit 1; fi\n",
    );
    Some(sample.green())
}

#[test]
fn a_lint_is_run_as_the_base_defines_it() {
    let Some(sample) = with_lint("sh scripts/lint.sh") else {
        return;
    };
    expect(
        &sample.touch_the_source().verify(CHECK),
        "run_checks:lint",
        Pass,
    );

    sample.repo.append(sample.source, "console.log(1);\n");
    let outcome = sample.verify(CHECK);
    let output = &finding(
        expect(&outcome, "run_checks:lint", Fail),
        "command",
        "status 1",
    )
    .detail;
    assert!(output.as_ref().unwrap().contains("console.log(1)"));

    sample
        .repo
        .write("scripts/lint.sh", "")
        .replace("package.json", "sh scripts/lint.sh", "true");
    let refused = sample.verify(CHECK);
    assert_eq!(
        refused.review[0].summary,
        "package.json, scripts/lint.sh changed"
    );
    let granted = granting(expect(&refused, "run_checks:lint", Fail));
    assert_ready(&sample.commit(CHECK).contract(granted).run().unwrap());

    sample.repo.replace("package.json", "true", "false");
    let refused = sample.verify(CHECK);
    let findings = &expect(&refused, "run_checks:lint", Fail).findings;
    assert!(refused.review.is_empty() && findings[0].exemption.is_none());
}

#[test]
fn a_command_that_the_base_lacks_is_the_units() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    expect(
        &sample.touch_the_source().verify(CHECK),
        "run_checks",
        Skipped,
    );
    sample.repo.replace(
        "package.json",
        "\"test\":",
        "\"typecheck\": \"exit 3\", \"test\":",
    );
    expect(&sample.verify(CHECK), "run_checks:typecheck", Fail);
}

#[test]
fn a_linter_that_is_not_installed_is_inconclusive() {
    let Some(sample) = with_lint("no-such-linter src") else {
        return;
    };
    let outcome = sample.touch_the_source().verify(CHECK);
    assert!(
        expect(&outcome, "run_checks:lint", Inconclusive)
            .observation
            .contains("no-such-linter")
    );
}
