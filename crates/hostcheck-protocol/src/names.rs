/// The names of the first release's checks. [`BUILT_IN_CHECK_NAMES`] has the later ones too.
pub const HOST_CHECK_NAMES: [&str; 7] = [
    "run_tests",
    RUN_CHECKS,
    INHERITED_TESTS,
    IDENTITY_UNTOUCHED,
    EXPORT_SIGNATURE,
    GLOSSARY_LINT,
    "withheld-tests",
];

/// The names of all built-in checks. Later releases may add to it.
pub const BUILT_IN_CHECK_NAMES: &[&str] = &[
    "run_tests",
    RUN_CHECKS,
    INHERITED_TESTS,
    IDENTITY_UNTOUCHED,
    EXPORT_SIGNATURE,
    GLOSSARY_LINT,
    "withheld-tests",
    WORK_DONE,
    TEST_GAMING,
    GATES_INTACT,
    "new-tests",
];

/// The only protected files that a contract may exempt.
pub const ENVIRONMENT_FILES: [&str; 5] = [
    "flake.nix",
    "flake.lock",
    "devenv.nix",
    "devenv.lock",
    "devenv.yaml",
];

pub(crate) const RUN_CHECKS: &str = "run_checks";
pub(crate) const INHERITED_TESTS: &str = "inherited-tests";
pub(crate) const IDENTITY_UNTOUCHED: &str = "identity-untouched";
pub(crate) const EXPORT_SIGNATURE: &str = "export-signature";
pub(crate) const GLOSSARY_LINT: &str = "glossary-lint";
pub(crate) const WORK_DONE: &str = "work-done";
pub(crate) const TEST_GAMING: &str = "test-gaming";
pub(crate) const GATES_INTACT: &str = "gates-intact";
pub(crate) const FILE: &str = "file";

/// The kinds of expectation that need no check of a harness's own.
pub(crate) const BUILT_IN_KINDS: [&str; 5] = [
    EXPORT_SIGNATURE,
    INHERITED_TESTS,
    RUN_CHECKS,
    FILE,
    IDENTITY_UNTOUCHED,
];

/// Gives a closed vocabulary its `as_str` and `Display`.
macro_rules! wire_names {
    ($name:ident { $($variant:ident => $text:literal),+ $(,)? }) => {
        impl $name {
            /// Returns the word that stands for this value in JSON.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use wire_names;
