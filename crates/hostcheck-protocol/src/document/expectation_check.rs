use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::lenient;
use super::validate::{self, Checked};
use super::{DocumentProblem, JsonObject};
use crate::names::{
    BUILT_IN_KINDS, EXPORT_SIGNATURE, FILE, IDENTITY_UNTOUCHED, INHERITED_TESTS, RUN_CHECKS,
};
use crate::repo_path::repo_paths;
use crate::{ENVIRONMENT_FILES, EvidenceClass, RepoPath};

/// The check that meets an expectation, with its terms.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ExpectationCheck {
    /// A module exports a function of some arity.
    ExportSignature(ExportSignature),
    /// The inherited suite holds, but for what is exempt.
    InheritedTests(InheritedTests),
    /// The check commands pass.
    #[serde(rename = "run_checks")]
    #[schemars(extend("additionalProperties" = false))]
    #[non_exhaustive]
    RunChecks {
        /// Configuration files that run as the unit left them.
        #[serde(default)]
        exempt: Vec<RepoPath>,
    },
    /// Files are in the commit.
    #[schemars(extend("additionalProperties" = false))]
    #[non_exhaustive]
    File {
        /// The files.
        paths: Vec<RepoPath>,
    },
    /// Nothing protected changed.
    #[schemars(extend("additionalProperties" = false))]
    #[non_exhaustive]
    IdentityUntouched {
        /// The environment files that may change.
        #[serde(default)]
        exempt: Vec<RepoPath>,
    },
    /// A kind that a harness's own check defines.
    #[serde(untagged)]
    #[non_exhaustive]
    Other {
        /// The kind's name.
        #[schemars(extend("not" = { "enum": BUILT_IN_KINDS }))]
        kind: String,
        /// Its other fields.
        #[serde(flatten)]
        fields: JsonObject,
    },
}

impl ExpectationCheck {
    /// Expects the check commands to pass, with these configuration files as the unit left them.
    pub fn run_checks(exempt: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::RunChecks {
            exempt: repo_paths(exempt).collect(),
        }
    }

    /// Expects these files in the commit.
    pub fn file(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::File {
            paths: repo_paths(paths).collect(),
        }
    }

    /// Expects nothing protected to change but these environment files.
    pub fn identity_untouched(exempt: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::IdentityUntouched {
            exempt: repo_paths(exempt).collect(),
        }
    }

    /// Expects a harness's own check to pass on these terms.
    pub fn other(
        kind: impl Into<String>,
        fields: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Self {
        let fields = fields
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        Self::Other {
            kind: kind.into(),
            fields,
        }
    }

    /// Returns the kind's name in JSON.
    pub fn kind(&self) -> &str {
        match self {
            Self::ExportSignature(_) => EXPORT_SIGNATURE,
            Self::InheritedTests(_) => INHERITED_TESTS,
            Self::RunChecks { .. } => RUN_CHECKS,
            Self::File { .. } => FILE,
            Self::IdentityUntouched { .. } => IDENTITY_UNTOUCHED,
            Self::Other { kind, .. } => kind,
        }
    }

    pub(super) fn class(&self) -> EvidenceClass {
        match self {
            Self::ExportSignature(_) => EvidenceClass::Runtime,
            Self::InheritedTests(_) => EvidenceClass::Test,
            Self::File { .. } => EvidenceClass::File,
            _ => EvidenceClass::Command,
        }
    }

    pub(super) fn rules(&self, place: &str) -> Checked {
        let at = |key: &str| format!("{place}.{key}");
        match self {
            Self::ExportSignature(terms) => {
                validate::path(&at("module"), &terms.module)?;
                validate::name(&at("export"), &terms.export)
            }
            Self::InheritedTests(InheritedTests { exempt, .. }) | Self::RunChecks { exempt } => {
                validate::paths(&at("exempt"), exempt)
            }
            Self::File { paths } if paths.is_empty() => {
                validate::invalid(at("paths"), "names no file")
            }
            Self::File { paths } => validate::paths(&at("paths"), paths),
            Self::IdentityUntouched { exempt } => {
                let stray = exempt
                    .iter()
                    .enumerate()
                    .find(|(_, path)| !ENVIRONMENT_FILES.contains(&path.as_str()));
                stray.map_or(Ok(()), |(index, path)| {
                    let problem = DocumentProblem::unknown(
                        "environment file",
                        path.as_str(),
                        ENVIRONMENT_FILES,
                    );
                    Err((at(&format!("exempt[{index}]")), problem))
                })
            }
            Self::Other { kind, .. } if BUILT_IN_KINDS.contains(&kind.as_str()) => {
                validate::invalid(
                    at("kind"),
                    format!("`{kind}` is built in; use its own constructor"),
                )
            }
            Self::Other { kind, .. } => validate::name(&at("kind"), kind),
        }
    }
}

impl<'de> Deserialize<'de> for ExpectationCheck {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Exempt {
            #[serde(default, deserialize_with = "lenient::list")]
            exempt: Vec<RepoPath>,
        }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Paths {
            paths: Vec<RepoPath>,
        }

        let mut fields = JsonObject::deserialize(deserializer)?;
        let kind = fields
            .remove("kind")
            .ok_or_else(|| de::Error::missing_field("kind"))?;
        let kind = String::deserialize(kind)
            .map_err(|error| de::Error::custom(format!("`kind`: {error}")))?;
        match kind.as_str() {
            EXPORT_SIGNATURE => terms(fields).map(Self::ExportSignature),
            INHERITED_TESTS => terms(fields).map(Self::InheritedTests),
            RUN_CHECKS => terms(fields).map(|Exempt { exempt }| Self::RunChecks { exempt }),
            FILE => terms(fields).map(|Paths { paths }| Self::File { paths }),
            IDENTITY_UNTOUCHED => {
                terms(fields).map(|Exempt { exempt }| Self::IdentityUntouched { exempt })
            }
            _ => Ok(Self::Other { kind, fields }),
        }
    }
}

fn terms<T: DeserializeOwned, E: de::Error>(fields: JsonObject) -> Result<T, E> {
    serde_path_to_error::deserialize(Value::from_iter(fields)).map_err(|error| {
        let message = error.inner().to_string();
        if message.starts_with("invalid") {
            E::custom(format!("`{}`: {message}", error.path()))
        } else {
            E::custom(message)
        }
    })
}

/// The terms of an `export-signature` expectation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
#[non_exhaustive]
pub struct ExportSignature {
    /// The module's file.
    pub module: RepoPath,
    /// The exported name.
    pub export: String,
    /// The number of parameters that a caller must give.
    #[serde(deserialize_with = "lenient::whole")]
    pub arity: u32,
    /// The number of optional parameters, where that matters too.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "lenient::optional_whole"
    )]
    pub optional: Option<u32>,
}

impl ExportSignature {
    /// Expects `module` to export a function of this arity.
    pub fn new(module: impl Into<RepoPath>, export: impl Into<String>, arity: u32) -> Self {
        Self {
            module: module.into(),
            export: export.into(),
            arity,
            optional: None,
        }
    }

    /// Fixes the number of optional parameters too.
    #[must_use]
    pub fn with_optional(mut self, optional: u32) -> Self {
        self.optional = Some(optional);
        self
    }
}

impl From<ExportSignature> for ExpectationCheck {
    fn from(terms: ExportSignature) -> Self {
        Self::ExportSignature(terms)
    }
}

/// The terms of an `inherited-tests` expectation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(inline)]
#[non_exhaustive]
pub struct InheritedTests {
    /// Files or globs that run as the unit left them, and are not compared.
    #[serde(default)]
    #[serde(deserialize_with = "lenient::list")]
    pub exempt: Vec<RepoPath>,
    /// Ids of tests that the unit may change or drop.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub exempt_tests: Vec<String>,
    /// Ids of tests that must now pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub must_pass: Vec<String>,
    /// Ids of tests that pass on the base's source, and must still pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub must_keep_passing: Vec<String>,
}

impl InheritedTests {
    /// Expects the inherited suite to hold whole.
    pub fn new() -> Self {
        Self::default()
    }

    /// Exempts files or globs.
    #[must_use]
    pub fn exempting(mut self, files: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.exempt.extend(repo_paths(files));
        self
    }

    /// Exempts single tests.
    #[must_use]
    pub fn exempting_tests(mut self, tests: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.exempt_tests.extend(tests.into_iter().map(Into::into));
        self
    }

    /// Names tests that must now pass.
    #[must_use]
    pub fn requiring_tests(mut self, tests: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.must_pass.extend(tests.into_iter().map(Into::into));
        self
    }

    /// Names tests that pass on the base's source, and must still pass.
    #[must_use]
    pub fn keeping_tests(mut self, tests: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.must_keep_passing
            .extend(tests.into_iter().map(Into::into));
        self
    }
}

impl From<InheritedTests> for ExpectationCheck {
    fn from(terms: InheritedTests) -> Self {
        Self::InheritedTests(terms)
    }
}
