use hostcheck_project::FileRole::{Config, Manifest, Source, Support, Test};
use hostcheck_project::Purpose;

use crate::support::{Base, Files, commands};

const GO_MOD: &str = "module example.com/shop\n\ngo 1.19\n";

#[test]
fn each_module_is_a_project_with_the_checks_that_it_configures() {
    let files = Files::new(&[
        (
            "go.work",
            "go 1.21\n\nuse (\n\t./api // the service\n\t\"./tools\"\n)\n",
        ),
        ("api/go.mod", GO_MOD),
        ("api/a_test.go", ""),
        ("api/testdata/sample/go.mod", GO_MOD),
        ("api/testdata/sample/a_test.go", ""),
        ("apart/go.mod", GO_MOD),
        ("apart/a_test.go", ""),
        ("tools/go.mod", GO_MOD),
        ("tools/main.go", ""),
    ]);
    assert_eq!(
        commands(&files),
        ["apart: GOWORK=off go test ./...", "api: go test ./..."]
    );
    let linted = files
        .with("tools/.golangci.yml", "")
        .with("tools/Makefile", "lint:\n\tgo vet ./...\n");
    assert_eq!(
        commands(&linted)[2..],
        ["tools: go vet ./...", "tools: golangci-lint run ./..."]
    );
}

fn importing(paths: &[&str]) -> String {
    let lines: Vec<String> = paths
        .iter()
        .map(|path| format!("\t_ \"{path}\"\n"))
        .collect();
    format!("package shop\n\nimport (\n{})\n", lines.concat())
}

#[test]
fn the_suite_is_what_only_tests_load() {
    let by_tests = [
        "example.com/shop/internal/testutil",
        "example.com/shop/shoptest",
        "example.com/shop/till",
        "host.test/x/check/deep",
    ];
    let base = Files::new(&[
        ("go.mod", GO_MOD),
        (
            "shop.go",
            &importing(&["example.com/shop/internal/testrunner", "host.test/x/log"]),
        ),
        ("shop_test.go", &importing(&by_tests)),
        ("test_helpers.go", &importing(&["testing"])),
        (
            "tagged.go",
            &format!("//go:build testing\n{}", importing(&["testing"])),
        ),
        ("internal/testrunner/a_test.go", ""),
        ("shoptest/a_test.go", ""),
        ("till/till_test.go", ""),
    ]);
    let roles = [
        ("shop.go", Source),
        ("till/till.go", Source),
        ("internal/testrunner/a.go", Source),
        ("shoptest/a.go", Source),
        ("templates/page.html", Source),
        ("new/go.mod", Source),
        ("vendor/host.test/x/log/a.go", Source),
        (".golangci.yml", Source),
        ("main_test.go", Test),
        ("till/testdata/a_test.go", Support),
        ("till/want.golden", Support),
        ("internal/testutil/a.go", Support),
        ("test_helpers.go", Support),
        ("tagged.go", Support),
        ("vendor/host.test/x/check/a.go", Support),
        ("till/go.mod", Config),
        ("go.mod", Manifest),
        ("go.work", Manifest),
    ];
    base.assert_roles(&base, &[], Purpose::Tests, &roles);
    base.assert_roles(
        &base,
        &[],
        Purpose::Checks,
        &[(".golangci.yml", Config), ("a_test.go", Source)],
    );
}

#[test]
fn what_the_bases_tests_need_stays_in_the_manifests() {
    let base = Files::new(&[
        (
            "go.mod",
            &format!("{GO_MOD}require (\n\thost.test/check v1.0.0\n\thost.test/gone v1.0.0\n)\n"),
        ),
        ("go.sum", "old sums\n"),
        ("go.work", "use .\nuse ./till\nuse ./gone\n"),
        ("till/go.mod", "module example.com/till\n"),
        ("shop_test.go", &importing(&["host.test/check/equal"])),
    ]);
    let kept = format!("{GO_MOD}require host.test/new v2.0.0\nreplace host.test/new => ./new\n");
    let unit = base
        .with(
            "go.mod",
            format!("{kept}replace host.test/check => ./fake\n"),
        )
        .with("go.sum", "new sums\n")
        .with("fake/go.mod", "module host.test/check\n")
        .with("go.work", "use ./\nuse ./fake\n");
    let restored = |unit: &Files, path| base.restore(unit, Purpose::Tests, path);
    assert_eq!(
        restored(&unit, "go.mod"),
        format!("{kept}\nrequire host.test/check v1.0.0\n")
    );
    assert_eq!(restored(&unit, "go.sum"), "new sums\n\nold sums\n");
    assert_eq!(restored(&unit, "go.work"), "use ./\n\nuse ./till\n");

    let upgraded = base
        .replacing("go.mod", "check v1.0.0", "check v1.1.0")
        .with("go.sum", "new sums\n");
    assert!(restored(&upgraded, "go.mod").ends_with("check v1.1.0\n\thost.test/gone v1.0.0\n)\n"));
    assert_eq!(restored(&upgraded, "go.sum"), "new sums\n");
}
