use super::{GO_MOD, host};
use crate::support::{Files, assert_whole, testing_with};
use crate::unbuilt::never_built;

const TEST: &str = "package shop\nimport \"testing\"\nfunc TestRuns(t *testing.T) {}\n";
const PASSED: [&str; 1] = ["Passed cart_test.go::TestRuns"];

#[test]
fn the_commands_own_tags_and_platform_decide_what_was_compiled() {
    let base = Files::new(&[
        ("go.mod", GO_MOD),
        ("cart_test.go", TEST),
        ("cart.go", "package shop\nvar a = 1\n"),
        ("sale.go", "//go:build sale\n\npackage shop\nvar b = 1\n"),
        ("win/a_windows.go", "package win\nvar c = 1\n"),
    ]);
    let sources = ["cart.go", "sale.go", "win/a_windows.go"];
    let unit = (sources.iter()).fold(base.clone(), |files, path| files.replacing(path, "1", "2"));
    let both = [
        "sale.go: `//go:build sale` left it out",
        "win/a_windows.go: it is for another platform, or needs cgo",
    ];
    let lines = [
        ("go test ./...", &both[..]),
        ("go test -tags 'other sale' ./...", &both[1..]),
        ("go -C win test .. --tags=sale", &both[1..]),
        ("go test ./... && GOOS=windows go build ./...", &both[..1]),
        ("GOFLAGS=-tags=sale go test .", &both[1..]),
    ];
    for (line, expected) in lines {
        let Some(host) = host() else { return };
        let run = host.overriding(testing_with(line)).run(&unit);
        assert_whole(&run, &PASSED);
        assert_eq!(never_built(&base, &unit, &run), expected, "{line}");
    }
}

#[test]
fn tests_that_a_go_program_starts_are_reported() {
    let Some(host) = host() else { return };
    let task = "package main\nimport \"os/exec\"\n\
        func main() { if exec.Command(\"go\", \"test\", \".\").Run() != nil { panic(1) } }\n";
    let files = Files::new(&[
        ("go.mod", GO_MOD),
        ("cart_test.go", TEST),
        ("task/main.go", task),
    ]);
    let run = host.overriding(testing_with("go run ./task")).run(&files);
    assert_whole(&run, &PASSED);
}
