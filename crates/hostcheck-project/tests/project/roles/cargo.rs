use hostcheck_project::FileRole::{Config, Manifest, Source, Support, Test};
use hostcheck_project::Purpose;

use crate::support::{Base, Files, commands, sorted_toml};

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

fn package(library: &str) -> Files {
    Files::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)])
}

const TESTED: &str = "#[test]\nfn holds() {}\n";

fn manifest(name: &str, rest: &str) -> String {
    MANIFEST.replace("shop", name) + rest
}

#[test]
fn each_test_belongs_to_one_project() {
    let workspace = "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"apart\", \"tool\"]\n";
    let fuzz = "[package.metadata]\ncargo-fuzz = true\n[workspace]\n";
    let mut files = Files::new(&[("Cargo.toml", workspace)]);
    for (folder, rest, library) in [
        ("crates/a", "", TESTED),
        ("apart", "", TESTED),
        ("tool", "", "pub fn untested() {}"),
        ("fuzz", fuzz, TESTED),
        ("examples/hello", "[workspace]\n", TESTED),
        ("crates/a/tests/sample", "[workspace]\n", TESTED),
    ] {
        files = files.with(&format!("{folder}/Cargo.toml"), manifest("x", rest));
        files = files.with(&format!("{folder}/src/lib.rs"), library);
    }
    let expected = [
        ": cargo test --workspace --no-fail-fast",
        "apart: cargo test --no-fail-fast",
    ];
    assert_eq!(commands(&files), expected);

    let chosen = files.replacing(
        "Cargo.toml",
        "exclude",
        "default-members = [\"crates/a\"]\nexclude",
    );
    assert_eq!(commands(&chosen)[0], ": cargo test --no-fail-fast");
}

#[test]
fn only_configured_linters_are_checks() {
    assert_eq!(commands(&package("")), [": cargo test --no-fail-fast"]);
    let linted = package("").with(
        "Cargo.toml",
        manifest("x", "[lints.clippy]\nall = \"deny\"\n"),
    );
    let checks = commands(&linted.with(".rustfmt.toml", ""));
    assert_eq!(checks[1..], [": cargo clippy", ": cargo fmt --check"]);
}

#[test]
fn the_suite_is_what_cargo_test_loads_besides_the_source() {
    let root = "[workspace]\nmembers = [\"kit\", \"till\"]\n[dev-dependencies]\ntest-kit.path = \"kit\"\n\
                till.path = \"till\"\n[[test]]\nname = \"it\"\npath = \"it/main.rs\"\n\
                [[test]]\nname = \"beside\"\npath = \"src/beside.rs\"\n";
    let base = Files::new(&[
        ("rust/Cargo.toml", &manifest("shop", root)),
        (
            "rust/kit/Cargo.toml",
            &manifest("test-kit", "publish = false\n"),
        ),
        (
            "rust/till/Cargo.toml",
            &manifest("till", "publish = false\n"),
        ),
        ("rust/tests/sample/Cargo.toml", MANIFEST),
    ]);
    let unit = base.with("rust/new/Cargo.toml", manifest("new", ""));
    let roles = [
        ("rust/src/lib.rs", Source),
        ("rust/src/tests/mod.rs", Source),
        ("rust/src/templates/page.html", Source),
        ("rust/src/snapshots/mod.rs", Source),
        ("rust/build.rs", Source),
        ("rust/Cargo.lock", Source),
        ("rust/till/src/lib.rs", Source),
        ("rust/clippy.toml", Source),
        ("other/tests/a.rs", Source),
        ("other/.cargo/config.toml", Source),
        ("rust/tests/common/mod.rs", Support),
        ("rust/till/tests/a.rs", Test),
        ("rust/new/tests/a.rs", Test),
        ("rust/it/helper.rs", Support),
        ("rust/src/beside.rs", Test),
        ("rust/tests/sample/Cargo.toml", Support),
        ("rust/src/snapshots/a.snap", Support),
        ("rust/testdata/a.json", Support),
        ("rust/kit/src/lib.rs", Support),
        (".cargo/config.toml", Config),
        ("rust/till/.cargo/config", Config),
        ("rust/.cargo/included.toml", Config),
        ("rust-toolchain", Config),
        ("rust/.config/nextest.toml", Config),
        ("rust/Cargo.toml", Manifest),
        ("rust/till/Cargo.toml", Manifest),
    ];
    base.assert_roles(&unit, &[], Purpose::Tests, &roles);
    let roles = [
        ("rust/clippy.toml", Config),
        ("rustfmt.toml", Config),
        ("rust/tests/a.rs", Source),
    ];
    base.assert_roles(&unit, &[], Purpose::Checks, &roles);
}

/// The unit's root manifest as restored.
fn restored(purpose: Purpose, others: &Files, base: &str, unit: &str) -> String {
    let [base, unit] = [base, unit].map(|rest| others.with("Cargo.toml", manifest("shop", rest)));
    sorted_toml(base.restore(&unit, purpose, "Cargo.toml").as_bytes())
}

#[test]
fn keys_that_steer_tests_are_the_bases_and_the_rest_the_units() {
    let others = Files::new(&[
        ("a/Cargo.toml", MANIFEST),
        (
            "src/lib.rs",
            "/// ```\n/// shown::f();\n/// ```\n/// See [used::f].\n#[cfg(test)]\nmod more;\nuse used::f;\n\
            #[cfg(test)]\nmod tests {\nuse {inline::f, std::used::f};\n}",
        ),
        ("src/bin/a.rs", ""),
        ("tests/a.rs", "old_dep::f();"),
    ]);
    let cases = [
        (
            "",
            "autotests = false\n[lib]\ntest = false\ndoctest = false\n",
            "[lib]\n",
        ),
        ("", "[[test]]\nname = \"a\"\npath = \"empty.rs\"\n", ""),
        (
            "[[test]]\nname = \"a\"\nharness = false\n",
            "",
            "[[test]]\nname = \"a\"\nharness = false\n",
        ),
        (
            "",
            "[[bin]]\nname = \"a\"\ntest = false\n",
            "[[bin]]\nname = \"a\"\n",
        ),
        (
            "",
            "[profile.test]\nopt-level = 1\n[profile.dev]\ndebug = 1\noverflow-checks = false\n",
            "[profile.dev]\ndebug = 1\n",
        ),
        (
            "[features]\ndefault = [\"a\", \"gone\"]\na = []\ngone = []\n",
            "[features]\ndefault = [\"b\"]\na = []\nb = []\n",
            "[features]\ndefault = [\"b\", \"a\"]\na = []\nb = []\n",
        ),
        (
            "[dependencies]\nold-dep = \"1\"\n[dev-dependencies]\nboth = \"1\"\ncheck = \"1\"\nlost = \"1\"\n",
            "[dependencies]\nboth = \"2\"\n[dev-dependencies]\ncheck.path = \"a\"\nnew = \"1\"\n",
            "[dependencies]\nboth = \"2\"\n[dev-dependencies]\ncheck = \"1\"\nlost = \"1\"\nnew = \"1\"\nold-dep = \"1\"\n",
        ),
        (
            "[dependencies]\nshown = \"1\"\nused = \"1\"\ninline = \"1\"\n",
            "",
            "[dev-dependencies]\nshown = \"1\"\ninline = \"1\"\n",
        ),
        (
            "[dev-dependencies]\ncheck = \"1\"\n",
            "[dev-dependencies]\ncheck = \"1\"\n[patch.crates-io]\ncheck.path = \"a\"\nother.path = \"a\"\n",
            "[dev-dependencies]\ncheck = \"1\"\n[patch.crates-io]\nother.path = \"a\"\n",
        ),
        (
            "[workspace]\nmembers = [\"a\", \"gone\"]\n",
            "[workspace]\nmembers = [\"b\"]\ndefault-members = [\"b\"]\nexclude = [\"a\"]\n",
            "[workspace]\nmembers = [\"b\", \"a\"]\nexclude = []\n",
        ),
    ];
    for (base, unit, expected) in cases {
        let expected = sorted_toml(manifest("shop", expected).as_bytes());
        assert_eq!(
            restored(Purpose::Tests, &others, base, unit),
            expected,
            "{unit}"
        );
    }
    let (strict, lax) = (
        "[lints.clippy]\nall = \"deny\"\n",
        "[lints.clippy]\nall = \"allow\"\n",
    );
    assert!(restored(Purpose::Checks, &others, strict, lax).contains("deny"));
    assert!(restored(Purpose::Tests, &others, strict, lax).contains("allow"));
}

#[test]
fn a_manifest_whose_test_keys_agree_is_kept_byte_for_byte() {
    let base = package("").with("Cargo.toml", manifest("shop", "[lib]\ndoctest = false\n"));
    let text = format!(
        "\u{feff}lib = {{ doctest = false }} # why\r\n{MANIFEST}[dependencies]\nnew = \"1\"\n\
         [[bench]]\nname = \"speed\"\nharness = false\n[[bin]]\nname = \"new\"\ntest = false\n"
    );
    let unit = base.with("Cargo.toml", &text);
    assert_eq!(base.restore(&unit, Purpose::Tests, "Cargo.toml"), text);
}
