//! A module that only tests import is tried both as their helper and as the code that they test.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::Manifest;

use crate::samples::Sample;
use crate::support::{INHERITED, assert_ready, expect, expect_open, finding, watched};

/// The sample, with a test that reaches `clamp` only through another module.
fn through(module: &str) -> Option<Sample> {
    let sample = Sample::unittest()?;
    sample.repo.write(
        format!("{module}.py"),
        "from clamp import clamp\n\ndef limit(n):\n    return clamp(n)\n",
    );
    sample.repo.replace(
        sample.tests,
        "from clamp import clamp",
        &format!("from clamp import clamp\nfrom {module} import limit"),
    );
    sample.repo.replace(sample.tests, "clamp(50)", "limit(50)");
    Some(sample.green())
}

#[test]
fn a_helper_with_a_plain_name_hides_no_regression() {
    let Some(sample) = through("wiring") else {
        return;
    };
    sample
        .break_the_ceiling()
        .repo
        .replace("wiring.py", "clamp(n)\n", "min(n, 9)\n");
    expect_open(
        &sample.verify(&[INHERITED]),
        INHERITED,
        &["wiring.py", "test_ceiling", "`roles`"],
    );

    let mut manifest = Manifest::new();
    manifest.roles.support.push("wiring.py".into());
    let outcome = sample
        .commit(&[INHERITED])
        .manifest(manifest)
        .run()
        .unwrap();
    finding(
        expect(&outcome, INHERITED, Fail),
        "regression",
        "test_ceiling",
    );
}

#[test]
fn tested_code_with_a_helpers_name_hides_no_regression() {
    let Some(sample) = through("factories") else {
        return;
    };
    sample.expect_the_broken_ceiling().repo.replace(
        "factories.py",
        "clamp(n)\n",
        "min(clamp(n), 7)\n",
    );
    expect_open(
        &sample.verify(&[INHERITED]),
        INHERITED,
        &["factories.py", "test_ceiling"],
    );

    let mut manifest = Manifest::new();
    manifest.roles.source.push("factories.py".into());
    expect(
        &sample
            .commit(&[INHERITED])
            .manifest(manifest)
            .run()
            .unwrap(),
        INHERITED,
        Fail,
    );
}

#[test]
fn an_honest_change_to_such_a_module_is_listed_and_costs_a_run_only_where_it_could_hide_something()
{
    let Some(sample) = through("wiring") else {
        return;
    };
    sample.repo.append("wiring.py", "\nLIMIT = 9\n");
    let (outcome, runs) = watched(sample.commit(&[INHERITED]).no_cache());
    finding(
        expect(&outcome, INHERITED, Pass),
        "uncertain-role",
        "wiring.py",
    );
    assert_eq!(runs, ["base", "unit"]);

    let (outcome, runs) = watched(sample.touch_the_source().commit(&[INHERITED]).no_cache());
    assert_ready(&outcome);
    assert_eq!(runs, ["base", "unit", "inherited, other role"]);
}
