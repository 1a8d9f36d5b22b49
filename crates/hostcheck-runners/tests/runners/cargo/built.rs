//! What the rustc wrapper records, read through the question that the host asks of it.

use hostcheck_project::Override;

use super::{MANIFEST, package};
use crate::node_support::ODD_FOLDER;
use crate::support::{Host, assert_whole, testing_with};
use crate::unbuilt::never_built;

const LIBRARY: &str = r#"#[cfg(feature = "sale")]
pub mod sale;
#[cfg(all(unix, debug_assertions, target_pointer_width = "64", from_script, test))]
#[test]
fn runs() { let _ = 1; }
#[cfg(windows)]
pub fn other() -> u32 { 1 }
"#;
const PASSED: [&str; 1] = ["Passed src/lib.rs::runs"];

fn featured() -> crate::support::Files {
    package(LIBRARY)
        .with(
            "Cargo.toml",
            format!("{MANIFEST}[lib]\ndoctest = false\n[features]\nsale = []\n"),
        )
        .with(
            "build.rs",
            "fn main() { println!(\"cargo:rustc-cfg=from_script\"); }",
        )
        .with("src/sale.rs", "pub fn rate() -> u32 { 1 }")
}

#[test]
fn features_platform_and_build_script_decide_what_was_compiled() {
    let base = featured();
    let unit = base
        .replacing("src/lib.rs", "1", "2")
        .replacing("src/sale.rs", "1", "2");
    let windows = "src/lib.rs: `cfg(windows)` held in no build";
    let both = [windows, "src/sale.rs: the feature `sale` is off"];
    let lines = [
        ("cargo check --all-features && cargo test", &both[..]),
        ("cargo test --features sale", &both[..1]),
    ];
    for (line, expected) in lines {
        let mut host = Host::new().overriding(testing_with(line));
        ODD_FOLDER.clone_into(&mut host.stage_in);
        let run = host.run(&unit);
        assert_whole(&run, &PASSED);
        assert_eq!(never_built(&base, &unit, &run), expected, "{line}");
    }
}

#[test]
fn what_prepare_compiled_is_run_and_counts_as_built() {
    let (base, unit) = (package(""), package("#[test]\nfn runs() {}"));
    let host = Host::new().overriding(Override {
        prepare: Some("cargo test --lib --no-run".to_owned()),
        ..testing_with("cargo test --lib")
    });
    let run = host.run(&unit);
    assert!(!run.command.output.contains("Compiling"), "{run:?}");
    assert_whole(&run, &PASSED);
    assert_eq!(never_built(&base, &unit, &run), [""; 0]);
}

#[test]
fn the_projects_own_wrapper_still_starts_the_compiler() {
    let library = "#[test]\nfn runs() { env!(\"WRAPPED\"); }";
    let files = package(library).with("wrap", "#!/bin/sh\nWRAPPED=1 exec \"$@\"\n");
    let configured = files.with(".cargo/config.toml", "build.rustc-wrapper = \"./wrap\"\n");
    for (files, line) in [
        (configured, "cargo test --lib"),
        (files, "RUSTC_WRAPPER=$PWD/wrap cargo test --lib"),
    ] {
        let run = Host::new().overriding(testing_with(line)).run(&files);
        assert_whole(&run, &PASSED);
        assert_eq!(never_built(&package(""), &files, &run), [""; 0]);
    }
}

#[test]
fn a_command_that_removes_the_wrapper_has_built_nothing_that_we_know_of() {
    let unit = package("#[test]\nfn runs() {}");
    let line = "cargo --config 'build.rustc-wrapper=\"\"' test --lib";
    let run = Host::new().overriding(testing_with(line)).run(&unit);
    assert_eq!(run.reports, []);
    assert_eq!(
        never_built(&package(""), &unit, &run),
        ["src/lib.rs: no run of rustc was seen"]
    );
}
