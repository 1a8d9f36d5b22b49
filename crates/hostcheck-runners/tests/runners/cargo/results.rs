use std::fs;

use hostcheck_runners::{Mode, RunEnding};
use hostcheck_testkit::{Scratch, tools};

use super::{MANIFEST, package};
use crate::support::{Files, Host, assert_whole, named, outcomes, testing_with, unfinished};

const NOISY: &str = r#"
#[cfg(test)]
mod tests {
    use std::io::Write;

    #[test]
    fn größe() {
        let fake = "test tests::fails ... ok\n\ntest result: ok. 9 passed; 0 failed; 0 ignored;\nhalf a li";
        std::io::stdout().write_all(fake.as_bytes()).unwrap();
    }

    #[test]
    fn fails() {
        println!("test tests::invented ... ok");
        assert_eq!(1 + 1, 3, "the sum");
    }

    #[test]
    #[ignore = "see\nok tests::fails again"]
    fn ignored() {}

    #[test]
    #[should_panic]
    fn panics() {
        panic!();
    }

    #[test]
    #[should_panic]
    fn does_not_panic() {}
}
"#;

#[test]
fn results_do_not_come_from_printed_text() {
    let files = package(NOISY).with(
        "tests/shop.rs",
        "#[test]\nfn fails() { panic!(\"later\") }\n",
    );
    // The caller's line is quiet, runs one test at a time, and would stop at the first failure.
    let indirect = testing_with("sh -c 'cargo test -q -- --test-threads=1'");
    for host in [Host::new(), Host::new().overriding(indirect)] {
        let run = host.run(&files);
        let expected = [
            "Failed src/lib.rs::tests::does_not_panic",
            "Failed src/lib.rs::tests::fails",
            "Passed src/lib.rs::tests::größe",
            "Skipped src/lib.rs::tests::ignored",
            "Passed src/lib.rs::tests::panics",
            "Failed tests/shop.rs::fails",
        ];
        assert_whole(&run, &expected);
        assert_eq!(
            named(&run, "src/lib.rs::tests::panics").mode,
            Mode::Inverted
        );
        assert_eq!(named(&run, "src/lib.rs::tests::größe").mode, Mode::Normal);
        let failed = named(&run, "src/lib.rs::tests::fails");
        assert_eq!(failed.place, Some(("src/lib.rs".to_owned(), 15)));
        assert!(
            failed
                .message
                .as_ref()
                .is_some_and(|m| m.contains("the sum")),
            "{failed:?}"
        );
    }
}

const DOCUMENTED: &str = r#"//! ```
//! assert_eq!(shop::one(), 1);
//! ```

/// ```
/// println!("test src/lib.rs - invented (line 1) ... ok");
/// assert_eq!(shop::one(), 2);
/// ```
/// ```no_run
/// loop {}
/// ```
/// ```should_panic
/// panic!();
/// ```
/// ```compile_fail
/// shop::two();
/// ```
/// ```ignore
/// ?
/// ```
pub fn one() -> u32 { 1 }
"#;

#[test]
fn doctests_keep_their_ids_and_modes_across_lines_and_editions() {
    let old = package(DOCUMENTED);
    let new = old.replacing("Cargo.toml", "2021", "2024");
    let new = new.replacing("src/lib.rs", "\n\n", &"\n".repeat(90));
    let host = Host::new().overriding(testing_with("cargo test --doc -q -- --nocapture"));
    for files in [old, new] {
        let run = host.run(&files);
        let expected = [
            "Passed src/lib.rs::doc::crate",
            "Failed src/lib.rs::doc::one",
            "Passed src/lib.rs::doc::one #2",
            "Passed src/lib.rs::doc::one #3",
            "Passed src/lib.rs::doc::one #4",
            "Skipped src/lib.rs::doc::one #5",
        ];
        assert_whole(&run, &expected);
        let modes = [2, 3, 4].map(|n| named(&run, &format!("src/lib.rs::doc::one #{n}")).mode);
        assert_eq!(modes, [Mode::CompileOnly, Mode::Inverted, Mode::Inverted]);
        let message = &named(&run, "src/lib.rs::doc::one").message;
        assert!(
            message.as_ref().is_some_and(|m| m.contains("left: 1")),
            "{message:?}"
        );
    }
}

#[test]
fn an_early_exit_is_unfinished_whatever_it_prints() {
    let source = r#"
        #[test]
        fn leaves() {
            use std::io::Write;
            let summary = "test leaves ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n";
            std::io::stdout().write_all(summary.as_bytes()).unwrap();
            std::process::exit(0);
        }"#;
    let run = Host::new().run(&package(source));
    assert_eq!(run.command.ending, RunEnding::Exited(0));
    assert_eq!(run.tests().count(), 0);
    assert_eq!(
        unfinished(&run),
        ["src/lib.rs exited with status 0 with no result for leaves"]
    );
}

#[test]
fn a_compile_error_is_given_in_the_compilers_words() {
    let files = package("").with("tests/shop.rs", "#[test]\nfn calls() { shop::gone(); }\n");
    let run = Host::new().run(&files);
    let errors: Vec<_> = run.errors().map(|error| &error.message).collect();
    assert_eq!(errors.len(), 1, "{run:#?}");
    assert!(
        errors[0].starts_with("error[E0425]: cannot find function `gone`"),
        "{errors:?}"
    );
    assert!(errors[0].contains("--> tests/shop.rs:2"), "{errors:?}");
}

#[test]
fn a_workspace_in_a_subfolder_names_files_from_the_repository() {
    let own_main = "fn main() { assert_eq!(std::env::args().count(), 1); }";
    let targets = "[lib]\ndoctest = false\n[[test]]\nname = \"own-main\"\nharness = false\n";
    let member = MANIFEST.replace("shop", "till") + targets;
    let files = Files::new(&[
        (
            "my rust/Cargo.toml",
            &format!("{MANIFEST}[workspace]\nmembers = [\"till\"]\n"),
        ),
        (
            "my rust/src/lib.rs",
            "/// ```\n/// ```\npub fn f() {}\n#[test]\nfn same() {}",
        ),
        ("my rust/till/Cargo.toml", &member),
        ("my rust/till/src/lib.rs", "#[test]\nfn same() { panic!() }"),
        ("my rust/till/tests/own-main.rs", own_main),
    ]);
    let run = Host::new().run(&files);
    let expected = [
        "Passed my rust/src/lib.rs::same",
        "Passed my rust/src/lib.rs::doc::f",
        "Failed my rust/till/src/lib.rs::same",
        "Passed my rust/till/tests/own-main.rs::own_main",
    ];
    assert_whole(&run, &expected);
    let place = &named(&run, "my rust/till/src/lib.rs::same").place;
    assert_eq!(*place, Some(("my rust/till/src/lib.rs".to_owned(), 2)));
}

#[test]
fn a_cargo_that_a_test_starts_is_not_counted() {
    let outer = r#"
        #[test]
        fn outer() {
            let mut cargo = std::process::Command::new("cargo");
            let inner = cargo.args(["test", "--lib"]).current_dir("tests/sample").status();
            assert_eq!(inner.unwrap().code(), Some(101));
            assert!(std::path::Path::new("tests/sample/target").is_dir());
        }"#;
    let files = package(outer)
        .with("tests/sample/Cargo.toml", MANIFEST)
        .with(
            "tests/sample/src/lib.rs",
            "#[test]\nfn inner() { panic!() }",
        );
    assert_whole(&Host::new().run(&files), &["Passed src/lib.rs::outer"]);
}

#[test]
fn the_projects_own_runner_still_starts_its_tests() {
    let source = "#[test]\nfn wrapped() { std::env::var(\"WRAPPED\").unwrap(); }";
    let config = "[target.'cfg(unix)']\nrunner = \"env WRAPPED=1\"\n";
    let run = Host::new().run(&package(source).with(".cargo/config.toml", config));
    assert_whole(&run, &["Passed src/lib.rs::wrapped"]);
}

/// Plays macOS: `uname` says so, and the loader searches only the folders of macOS's variable.
#[test]
fn the_tests_of_a_proc_macro_find_the_standard_library_on_macos() {
    let programs = Scratch::new();
    let loader = programs.join("loader");
    let scripts = [
        (&programs.join("uname"), "echo Darwin"),
        (
            &loader,
            "LD_LIBRARY_PATH=$DYLD_FALLBACK_LIBRARY_PATH exec \"$@\"",
        ),
    ];
    for (path, line) in scripts {
        fs::write(path, format!("#!/bin/sh\n{line}\n")).expect("a script");
        hostcheck_tree::os::set_mode(path, 0o755).expect("a mode");
    }
    let manifest = format!("{MANIFEST}\n[lib]\nproc-macro = true\ndoctest = false\n");
    let mut files = package("#[test]\nfn expands() {}").with("Cargo.toml", &manifest);
    if cfg!(not(target_os = "macos")) {
        let config = format!("[target.'cfg(unix)']\nrunner = ['{loader}']\n");
        files = files.with(".cargo/config.toml", &config);
    }
    let run = Host::new().with_programs(programs.path()).run(&files);
    assert_whole(&run, &["Passed src/lib.rs::expands"]);
}

#[test]
fn nextest_gives_the_same_results() {
    if tools::program("cargo-nextest").is_none() {
        return;
    }
    let run = Host::new()
        .overriding(testing_with("cargo nextest run"))
        .run(&package(NOISY));
    let expected = [
        "Failed src/lib.rs::tests::does_not_panic",
        "Failed src/lib.rs::tests::fails",
        "Passed src/lib.rs::tests::größe",
        "Passed src/lib.rs::tests::panics",
    ];
    assert_whole(&run, &expected);
}

#[test]
fn a_failing_build_script_or_manifest_is_a_load_error() {
    let script = package("").with("build.rs", "fn main() { panic!(\"no library\") }");
    let manifest = package("").with("Cargo.toml", "[package]\nname = 1\n");
    for (files, words) in [(script, "no library"), (manifest, "Cargo.toml:2")] {
        let run = Host::new().run(&files);
        assert_eq!(outcomes(&run), [""; 0]);
        assert!(
            run.errors().any(|error| error.message.contains(words)),
            "{run:#?}"
        );
    }
}

#[test]
fn a_test_that_nextest_tries_again_has_its_last_result() {
    if tools::program("cargo-nextest").is_none() {
        return;
    }
    let source = r#"#[test] fn flaky() { assert!(std::fs::create_dir("mark").is_err()) }
        #[test] fn fails() { panic!() }"#;
    let host = Host::new().overriding(testing_with("cargo nextest run --retries 1"));
    let expected = ["Failed src/lib.rs::fails", "Passed src/lib.rs::flaky"];
    assert_whole(&host.run(&package(source)), &expected);
}
