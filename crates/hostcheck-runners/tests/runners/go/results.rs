use hostcheck_runners::{ReadyProject, RunEnding};
use hostcheck_testkit::{Scratch, tools};

use super::{GO_MOD, host};
use crate::support::{Files, assert_whole, named, outcomes, testing_with, unfinished};

fn test_file(imports: &str, code: &str) -> String {
    format!("package shop\n\nimport (\"testing\"; {imports})\n\n{code}\n")
}

const EVERY_KIND: &str = r#"func TestFails(t *testing.T) {
	fmt.Print("--- PASS: TestInvented (0.00s)\nPASS\nhalf a li")
	t.Errorf("got %q <a\\b>", "80")
}

func TestGroups(t *testing.T) {
	for _, name := range []string{"a b", "a b"} {
		t.Run(name, func(t *testing.T) { t.Parallel() })
	}
	t.Run("skips", func(t *testing.T) { t.Skip() })
}

func TestStartsGo(t *testing.T) {
	if exec.Command("go", "test", "./till").Run() != nil {
		t.Fail()
	}
}

func FuzzSeeds(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(*testing.T, int) {})
}

func Example() {
	fmt.Println(1)
	// Output: 1
}"#;

#[test]
fn each_kind_of_outcome_with_its_file() {
    let files = Files::new(&[
        ("go/go.mod", GO_MOD),
        (
            "go/all_test.go",
            &test_file("\"fmt\"; \"os/exec\"", EVERY_KIND),
        ),
        (
            "go/till/till_test.go",
            &test_file("", "func TestFails(t *testing.T) {}"),
        ),
        ("go/untested/a.go", "package untested\n"),
        ("Makefile", "test:\n\tgo -C go test -failfast ./...\n"),
    ]);
    for line in [None, Some("make test")] {
        let Some(mut host) = host() else { return };
        host.overrides.extend(line.map(testing_with));
        let run = host.run(&files);
        let expected = [
            "Passed go/all_test.go::Example",
            "Passed go/all_test.go::FuzzSeeds",
            "Failed go/all_test.go::TestFails",
            "Passed go/all_test.go::TestGroups",
            "Passed go/all_test.go::TestStartsGo",
            "Passed go/all_test.go::FuzzSeeds::seed#0",
            "Passed go/all_test.go::TestGroups::a_b",
            "Passed go/all_test.go::TestGroups::a_b#01",
            "Skipped go/all_test.go::TestGroups::skips",
            "Passed go/till/till_test.go::TestFails",
        ];
        assert_whole(&run, &expected);
        let message = named(&run, "go/all_test.go::TestFails").message.as_deref();
        let words = r#"all_test.go:7: got "80" <a\b>"#;
        assert!(
            message.is_some_and(|message| message.contains(words)),
            "{message:?}"
        );
        assert!(run.command.output.contains(words), "{}", run.command.output);
    }
}

fn one_package(imports: &str, code: &str) -> Files {
    Files::new(&[
        ("go.mod", GO_MOD),
        ("shop_test.go", &test_file(imports, code)),
    ])
}

#[test]
fn a_script_reads_what_go_would_have_printed() {
    let code = r#"func TestLogs(t *testing.T) { t.Log("FAIL") }
func TestSkips(t *testing.T) { t.Skip() }"#;
    let failing = format!("{code}\nfunc TestWrong(t *testing.T) {{ t.Error(\"a\\\\b\") }}");
    for (code, flags) in [
        (code, "./..."),
        (code, "-v ./..."),
        (code, "-v=false -cover ."),
        (code, ""),
        (&failing, "./..."),
    ] {
        let Some(host) = host() else { return };
        let line = format!("go test -count=1 {flags} | tr -d 0-9");
        let (plain, run) = host.staged(&one_package("", code), |staged| {
            let ready = ReadyProject::open(staged).unwrap();
            (
                ready.run(&line),
                ready.run_tests(&line, host.floor).unwrap(),
            )
        });
        assert_eq!(run.command.output, plain.output, "{line}");
        assert!(
            outcomes(&run).len() >= 2 && unfinished(&run).is_empty(),
            "{run:?}"
        );
    }
}

#[test]
fn a_test_may_leave_standard_output_replaced() {
    let Some(host) = host() else { return };
    let code = "func TestQuiet(t *testing.T) { os.Stdout, _ = os.Open(os.DevNull) }";
    let run = host.run(&one_package("\"os\"", code));
    assert_whole(&run, &["Passed shop_test.go::TestQuiet"]);
}

#[test]
fn leaving_before_the_tests_is_unfinished() {
    let Some(host) = host() else { return };
    for leaves in [
        "func init() { os.Stdout.WriteString(\"PASS\\n\"); os.Exit(0) }",
        "func TestMain(*testing.M) { os.Exit(0) }",
    ] {
        let run = host.run(&one_package(
            "\"os\"",
            &format!("{leaves}\nfunc TestA(*testing.T) {{}}"),
        ));
        assert_eq!(run.command.ending, RunEnding::Exited(0));
        let reason = "the tests of example.com/shop ended before any of them had run";
        assert_eq!(unfinished(&run), [reason]);
    }
    let code = "func TestA(*testing.T) { syscall.Exit(0) }\nfunc TestB(*testing.T) {}";
    let run = host.run(&one_package("\"syscall\"", code));
    assert_eq!(
        (outcomes(&run).len(), unfinished(&run).len()),
        (0, 1),
        "{run:#?}"
    );
}

#[test]
fn a_panic_fails_its_test_and_leaves_the_rest_unrun() {
    let Some(host) = host() else { return };
    let code = "func TestA(*testing.T) { panic(\"spilt\") }\nfunc TestB(*testing.T) {}";
    let run = host.run(&one_package("", code));
    assert_eq!(outcomes(&run), ["Failed shop_test.go::TestA"]);
    assert_eq!(unfinished(&run).len(), 1, "{run:#?}");
    let message = &named(&run, "shop_test.go::TestA").message;
    assert!(
        message.as_ref().is_some_and(|m| m.contains("panic: spilt")),
        "{message:?}"
    );
}

#[test]
fn a_build_failure_is_given_in_the_compilers_words() {
    let files = one_package("", "func TestA(*testing.T) {}").with(
        "till/till_test.go",
        test_file("", "func TestB(*testing.T) { gone() }"),
    );
    // The setting makes Go report builds as it did before 1.24.
    for setting in ["gotestjsonbuildtext=0", "gotestjsonbuildtext=1"] {
        let Some(mut host) = host() else { return };
        host.env.insert("GODEBUG".into(), setting.into());
        let run = host.run(&files);
        assert_eq!(outcomes(&run), ["Passed shop_test.go::TestA"]);
        let errors: Vec<_> = run.errors().collect();
        assert_eq!(errors.len(), 1, "{run:#?}");
        assert_eq!(errors[0].scope.as_deref(), Some("till"));
        assert!(
            errors[0]
                .message
                .contains("till/till_test.go:5:26: undefined: gone"),
            "{errors:?}"
        );
    }
}

#[test]
fn a_cached_pass_is_never_taken() {
    let Some(mut host) = host() else { return };
    let folder = Scratch::new();
    let switch = folder.join("switch");
    std::fs::write(&switch, "exit 0").expect("a write");
    let code = format!(
        "func TestA(t *testing.T) {{ if exec.Command(\"sh\", {switch:?}).Run() != nil {{ t.Fail() }} }}"
    );
    let line = format!("go test ./... && echo 'exit 1' >{switch} && go test ./...");
    host.overrides.push(testing_with(&line));
    let run = host.run(&one_package("\"os/exec\"", &code));
    assert_whole(
        &run,
        &[
            "Passed shop_test.go::TestA",
            "Failed shop_test.go::TestA #2",
        ],
    );
}

#[test]
fn the_toolchain_is_fingerprinted_and_a_missing_one_is_no_runner() {
    let files = one_package("", "");
    let Some(mut host) = host() else { return };
    let print = host.fingerprint(&files);
    assert!(
        print.toolchain.starts_with("go1.") && print.dependencies.is_some(),
        "{print:?}"
    );

    let programs = Scratch::new();
    for name in ["sh", "awk", "cat", "mktemp"] {
        let Some(program) = tools::program(name) else {
            return;
        };
        std::os::unix::fs::symlink(program, programs.join(name)).expect("a link");
    }
    host.env.insert("PATH".into(), programs.path().to_string());
    let run = host.run(&files);
    assert_eq!(
        (run.command.ending, run.reports),
        (RunEnding::Exited(127), Vec::new())
    );
    assert_eq!(host.fingerprint(&files).dependencies, None);
}
