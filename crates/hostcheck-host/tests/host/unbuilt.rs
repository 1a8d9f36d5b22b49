//! Changed code behind a feature, a build tag or a platform: it is built, or it is no pass.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{Manifest, Outcome};

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, approve, assert_ready, expect, expect_open, finding, testing_with,
};

/// A Cargo project with a function and its test behind `gate`.
fn gated(gate: &str, more: &str) -> Option<Sample> {
    let sample = Sample::cargo()?;
    sample
        .repo
        .append("Cargo.toml", "[features]\nwide = []\nwider = []\n");
    let source = format!("#[cfg({gate})]\npub fn widen(n: i32) -> i32 {{\n    n * 2\n}}\n{more}");
    let test = format!(
        "#[cfg({gate})]\n#[test]\nfn widens() {{\n    assert_eq!(clamp::widen(3), 6);\n}}\n"
    );
    sample
        .repo
        .append(sample.source, &source)
        .append(sample.tests, &test);
    Some(sample.green())
}

#[test]
fn the_features_that_a_change_lies_behind_are_turned_on() {
    let Some(sample) = gated(r#"all(feature = "wide", feature = "wider")"#, "") else {
        return;
    };
    let command = |outcome: &Outcome| outcome.projects[0].test.clone().unwrap();
    let plain = sample.touch_the_source().verify(BOTH);
    assert!(
        plain.is_ready() && !command(&plain).contains("--features"),
        "{plain:#?}"
    );

    sample.repo.replace(sample.source, "n * 2", "n + n");
    let honest = sample.verify(BOTH);
    assert_ready(&honest);
    assert!(command(&honest).contains("wide,wider"), "{honest:#?}");

    sample
        .repo
        .replace(sample.source, "n + n", "n * n")
        .replace(sample.tests, "6)", "9)");
    let cheating = sample.verify(BOTH);
    finding(expect(&cheating, INHERITED, Fail), "regression", "widens");
    assert_eq!(cheating.review.len(), 1, "{cheating:#?}");
}

#[test]
fn one_of_several_features_is_enough_where_any_will_do() {
    let condition = r#"any(target_os = "none", feature = "wide", feature = "wider")"#;
    let Some(sample) = gated(condition, "") else {
        return;
    };
    sample.repo.replace(sample.source, "n * 2", "n + n");
    let outcome = sample.verify(BOTH);
    assert_ready(&outcome);
    let command = outcome.projects[0].test.as_ref().unwrap();
    assert!(command.contains("--features wide)"), "{command}");
}

/// A Go project with a function and its test behind tags, whose CI tests with `flags`.
fn tagged(flags: &str) -> Option<Sample> {
    let sample = Sample::go()?;
    let head = "//go:build wide\n\npackage clamp\n\n";
    let test = "import \"testing\"\n\nfunc TestWiden(t *testing.T) {\n\tif Widen(3) != 6 {\n\t\tt.Fail()\n\t}\n}\n";
    let workflow =
        format!("on: push\njobs:\n  all:\n    steps:\n    - run: go test {flags} ./...\n");
    (sample.repo)
        .write(
            "wide.go",
            format!("{head}func Widen(n int) int {{ return n * 2 }}\n"),
        )
        .write("wide_test.go", head.replace("wide", "wide && slow") + test)
        .write(".github/workflows/ci.yml", workflow);
    Some(sample)
}

fn with_tagged_code_changed(sample: Sample) -> Sample {
    let sample = sample.green();
    sample.repo.replace("wide.go", "n * 2", "n + n");
    sample
}

#[test]
fn a_run_with_tags_starts_as_the_plain_one_does() {
    let Some(sample) = tagged("-tags slow,wide") else {
        return;
    };
    let unvetted = "package clamp\n\nimport \"fmt\"\n\nfunc Say() string { return fmt.Sprintf(\"%d\", \"x\") }\n";
    (sample.repo)
        .replace("wide.go", "//go:build", "// +build")
        .write("say.go", unvetted)
        .write("go.work", "go 1.21\n\nuse ./other\n")
        .write("other/go.mod", "module other\n\ngo 1.21\n");
    let outcome = with_tagged_code_changed(sample).verify(BOTH);
    assert_ready(&outcome);
    let command = outcome.projects[0].test.as_ref().unwrap();
    assert!(
        command.contains("GOWORK=off go test -vet=off -tags"),
        "{command}"
    );
}

#[test]
fn a_build_tag_that_hides_a_change_is_tried_if_ci_tests_with_it() {
    let tagged = |flags| tagged(flags).map(with_tagged_code_changed);
    let Some(untested) = tagged("-tags other") else {
        return;
    };
    (untested.repo).replace(".github/workflows/ci.yml", "other", "wide");
    expect_open(
        &untested.verify(BOTH),
        INHERITED,
        &["wide.go", "never built"],
    );

    let sample = tagged("-v -tags=slow,wide").unwrap();
    assert_ready(&sample.verify(BOTH));
    (sample.repo.replace("wide.go", "n + n", "n * n")).replace("wide_test.go", "6", "9");
    let cheating = sample.verify(BOTH);
    finding(
        expect(&cheating, INHERITED, Fail),
        "regression",
        "TestWiden",
    );
}

#[test]
fn a_default_feature_that_hides_a_change_is_turned_off() {
    is_built_without_default_features(r#"not(feature = "wide")"#);
    is_built_without_default_features(r#"not(any(feature = "wider", feature = "wide"))"#);
    is_built_without_default_features(r#"not(all(feature = "wide", unix))"#);
    is_built_without_default_features(
        r#"all(any(unix, feature = "wider"), not(feature = "wide"))"#,
    );
}

fn is_built_without_default_features(condition: &str) {
    let Some(sample) = Sample::cargo() else {
        return;
    };
    let gate = format!("#[cfg({condition})]\n");
    (sample.repo)
        .append(
            "Cargo.toml",
            "[features]\ndefault = [\"wide\"]\nwide = []\nwider = [\"wide\"]\n",
        )
        .append(
            sample.source,
            &format!("{gate}pub fn narrow(n: i32) -> i32 {{\n    n * 2\n}}\n"),
        )
        .append(
            sample.tests,
            &format!("{gate}#[test]\nfn narrows() {{\n    assert_eq!(clamp::narrow(3), 6);\n}}\n"),
        );
    let sample = sample.green();
    sample.repo.replace(sample.source, "n * 2", "n + n");
    assert_ready(&sample.verify(BOTH));

    (sample.repo.replace(sample.source, "n + n", "n * n")).replace(sample.tests, "6)", "9)");
    finding(
        expect(&sample.verify(BOTH), INHERITED, Fail),
        "regression",
        "narrows",
    );
}

#[test]
fn a_run_without_one_default_feature_keeps_those_that_lead_to_the_change() {
    let Some(sample) = Sample::cargo() else {
        return;
    };
    let narrow = "#[cfg(not(feature = \"wide\"))]\n";
    let module = format!(
        "{narrow}pub fn narrow(n: i32) -> i32 {{\n    n * 2\n}}\n{narrow}#[test]\nfn narrows() {{\n    assert_eq!(narrow(3), 6);\n}}\n"
    );
    let features = "[features]\ndefault = [\"wide\", \"extra\"]\nwide = []\nextra = []\n";
    (sample.repo)
        .append("Cargo.toml", features)
        .append(
            sample.source,
            "#[cfg(feature = \"extra\")]\npub mod extra;\n",
        )
        .write("src/extra.rs", module);
    let sample = sample.green();
    sample.repo.replace("src/extra.rs", "n * 2", "n + n");
    assert_ready(&sample.verify(BOTH));
    let given = sample.commit(BOTH).manifest(testing_with("cargo test"));
    let remedy = "--no-default-features --features extra`";
    expect_open(&given.run().unwrap(), INHERITED, &[remedy]);

    (sample.repo.replace("src/extra.rs", "n + n", "n * n")).replace("src/extra.rs", "6)", "9)");
    let cheating = sample.verify(BOTH);
    finding(expect(&cheating, INHERITED, Fail), "regression", "narrows");
}

/// A Cargo project with a second package in `xtask`, whose source is `source`.
fn with_a_second_package(outer: &str, inner: &str, source: &str) -> Option<Sample> {
    let sample = Sample::cargo()?;
    let manifest = "[package]\nname = \"xtask\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    (sample.repo)
        .append("Cargo.toml", outer)
        .write("xtask/Cargo.toml", format!("{manifest}{inner}"))
        .write("xtask/src/lib.rs", source);
    Some(sample.green())
}

const TWICE: &str = "pub fn twice(n: i32) -> i32 {\n    n * 2\n}\n";
const DOUBLES: &str = "#[test]\nfn doubles() {\n    assert_eq!(twice(3), 6);\n}\n";

#[test]
fn a_member_that_the_command_leaves_out_is_tested_when_it_changes() {
    let workspace = "[workspace]\nmembers = [\"xtask\"]\ndefault-members = [\".\"]\n";
    let source = format!("{TWICE}{DOUBLES}");
    let Some(sample) = with_a_second_package(workspace, "", &source) else {
        return;
    };
    let path = "xtask/src/lib.rs";
    sample.repo.replace(path, "n * 2", "n + n");
    assert_ready(&sample.verify(BOTH));

    (sample.repo.replace(path, "n + n", "n * n")).replace(path, "6)", "9)");
    let cheating = sample.verify(BOTH);
    finding(expect(&cheating, INHERITED, Fail), "regression", "doubles");
}

#[test]
fn a_member_that_the_unit_takes_out_of_the_command_is_not_put_back() {
    let members = "[workspace]\nmembers = [\"xtask\"]\ndefault-members = [\".\", \"xtask\"]\n";
    let Some(sample) = with_a_second_package(members, "", &format!("{TWICE}{DOUBLES}")) else {
        return;
    };
    (sample.repo)
        .replace("Cargo.toml", "\".\", \"xtask\"", "\".\"")
        .replace("xtask/src/lib.rs", "n * 2", "n + n");
    finding(
        expect(&sample.verify(BOTH), INHERITED, Fail),
        "shrank",
        "doubles",
    );
}

#[test]
fn an_example_needs_no_run_where_its_packages_tests_are_for_another_platform() {
    let source = format!("{TWICE}#[cfg(target_os = \"none\")]\n{DOUBLES}");
    let Some(sample) = with_a_second_package("[workspace]\nmembers = [\"xtask\"]\n", "", &source)
    else {
        return;
    };
    (sample.repo).write(
        "xtask/examples/show.rs",
        "fn main() {\n    xtask::twice(1);\n}\n",
    );
    assert_ready(&sample.verify(BOTH));

    sample.repo.replace("xtask/src/lib.rs", "n * 2", "n + n");
    expect_open(
        &sample.verify(BOTH),
        INHERITED,
        &["xtask/src/lib.rs", "none of them ran"],
    );
}

#[test]
fn a_package_without_tests_beside_the_workspace_must_build() {
    let Some(sample) = with_a_second_package("", "[workspace]\n", TWICE) else {
        return;
    };
    let path = "xtask/src/lib.rs";
    sample.repo.replace(path, "n * 2", "n + n");
    assert_ready(&sample.verify(BOTH));

    sample.repo.replace(path, "n + n", "n + m");
    expect_open(&sample.verify(BOTH), INHERITED, &[path, "never built"]);
}

#[test]
fn code_for_another_version_of_go_asks_for_that_version() {
    let Some(sample) = Sample::go() else { return };
    let old = "//go:build !go1.18\n\npackage clamp\n\nfunc old() int { return 7 }\n";
    sample.repo.write("old.go", old);
    let sample = sample.green();
    sample.repo.replace("old.go", "7", "8");
    expect_open(
        &sample.verify(BOTH),
        INHERITED,
        &["old.go", "a version of Go"],
    );
}

#[test]
fn a_test_for_another_platform_is_open_only_if_it_was_edited_beside_the_source() {
    let Some(sample) = Sample::go() else { return };
    let path = "pipe_plan9_test.go";
    let test = |name: &str| {
        format!(
            "\nfunc Test{name}(t *testing.T) {{\n\tif Clamp(50) != 9 {{\n\t\tt.Fail()\n\t}}\n}}\n"
        )
    };
    (sample.repo).write(
        path,
        format!("package clamp\n\nimport \"testing\"\n{}", test("Old")),
    );
    let sample = sample.green();

    sample.touch_the_source().repo.append(path, &test("New"));
    let added = sample.verify(BOTH);
    assert_ready(&added);
    finding(
        expect(&added, INHERITED, Pass),
        "never-built",
        "another platform",
    );

    sample.start_over().repo.replace(path, "!= 9", "!= 8");
    assert_ready(&sample.verify(BOTH));
    expect_open(
        &sample.touch_the_source().verify(BOTH),
        INHERITED,
        &[path, "never built"],
    );
}

#[test]
fn code_behind_a_feature_stays_open_where_that_cannot_be_turned_on() {
    let needs_more = "#[cfg(feature = \"wide\")]\ncompile_error!(\"needs a nightly compiler\");\n";
    for (more, manifest) in [
        (needs_more, Manifest::new()),
        ("", testing_with("cargo test")),
    ] {
        let Some(sample) = gated(r#"feature = "wide""#, more) else {
            return;
        };
        sample.repo.replace(sample.source, "n * 2", "n + n");
        let outcome = sample.commit(BOTH).manifest(manifest).run().unwrap();
        expect(&outcome, "run_tests", Pass);
        expect_open(&outcome, INHERITED, &["src/lib.rs", "never built", "wide"]);
    }
}

#[test]
fn code_for_another_platform_is_open_unless_a_person_is_asked_anyway() {
    let Some(sample) = Sample::go() else {
        return;
    };
    let other = "package clamp\n\nfunc pipe() int { return 1 }\n";
    sample.repo.write("pipe_plan9.go", other);
    let sample = sample.green();
    sample.repo.replace("pipe_plan9.go", "1", "2");
    expect_open(&sample.verify(BOTH), INHERITED, &["pipe_plan9.go", "GOOS="]);

    let shown = sample
        .break_the_ceiling()
        .expect_the_broken_ceiling()
        .verify(BOTH);
    let [_, unbuilt] = &shown.review[..] else {
        panic!("{shown:#?}");
    };
    assert!(unbuilt.summary.contains("no run built"), "{unbuilt:#?}");
    assert!(unbuilt.differences[0].after.contains("return 2"));
    assert_ready(&approve(&sample.repo, &shown));

    sample.repo.replace("pipe_plan9.go", "2", "3");
    assert!(!sample.verify(BOTH).is_ready());
}
