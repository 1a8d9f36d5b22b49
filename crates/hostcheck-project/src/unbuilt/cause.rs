use std::fmt;

use hostcheck_syntax::ParseError;

/// Why code was not compiled. It displays as a clause, such as "the feature `sale` is off".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnbuiltCause {
    /// It needs this Cargo feature, which no compilation had.
    FeatureOff(String),
    /// It is for builds without a Cargo feature that every compilation of its file had.
    FeatureOn {
        /// That feature.
        name: String,
        /// The features that the code needs all the same.
        needed: Vec<String>,
    },
    /// It is under this `cfg`, which held in no compilation.
    ConditionFalse(String),
    /// It belongs to the Cargo target with this root file, which was not built.
    TargetLeftOut(String),
    /// It belongs to the Cargo package in this folder, of which nothing was built.
    PackageLeftOut(String),
    /// It lies among a package's Rust sources, and no `mod` leads to it.
    NoModule,
    /// Go left the file out, by this `//go:build` line or else by its name or its use of cgo.
    GoConstraint(Option<String>),
    /// It is native source of a Python or Node package, and no binary was made of it.
    ExtensionNotBuilt,
    /// The command was not seen to start this compiler.
    CompilerNotSeen(&'static str),
    /// The file may have conditions, and cannot be parsed to find them.
    NotParsed(ParseError),
}

impl UnbuiltCause {
    /// Whether the code's own condition kept it out, so that some other build is meant to have it.
    pub fn is_a_condition(&self) -> bool {
        matches!(
            self,
            Self::FeatureOff(_)
                | Self::FeatureOn { .. }
                | Self::ConditionFalse(_)
                | Self::GoConstraint(_)
        )
    }

    /// What would have it built, as a clause.
    pub fn remedy(&self) -> String {
        let command = "give the project a `test` command in the manifest that";
        match self {
            Self::FeatureOff(feature) => {
                format!("{command} turns it on, such as `cargo test --features {feature}`")
            }
            Self::FeatureOn { needed, .. } => {
                let kept =
                    (!needed.is_empty()).then(|| format!(" --features {}", needed.join(",")));
                let kept = kept.unwrap_or_default();
                format!("{command} turns it off, such as `cargo test --no-default-features{kept}`")
            }
            Self::ConditionFalse(_) => format!("{command} builds it, or check where it holds"),
            Self::TargetLeftOut(_) => format!("{command} builds that target"),
            Self::PackageLeftOut(_) => {
                format!("{command} builds that package, such as `cargo test --workspace`")
            }
            Self::NoModule => "declare the file as a module, or remove it".to_owned(),
            // A release's tag comes with the compiler.
            Self::GoConstraint(Some(line)) if line.contains("go1.") => {
                format!("{command} also tests with a version of Go that this line admits")
            }
            Self::GoConstraint(_) => {
                format!(
                    "{command} passes the `-tags` it needs, or check on its platform, or, if compiling it is enough, add a step such as `GOOS=windows go build ./...` to that command"
                )
            }
            Self::ExtensionNotBuilt => {
                "give the project a `prepare` command in the manifest that builds the extension"
                    .to_owned()
            }
            Self::CompilerNotSeen("rustc") => {
                format!("{command} starts cargo and leaves its rustc wrapper in place")
            }
            Self::CompilerNotSeen(compiler) => format!("{command} starts `{compiler}` by name"),
            Self::NotParsed(_) => "split the file".to_owned(),
        }
    }
}

impl fmt::Display for UnbuiltCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FeatureOff(feature) => write!(f, "the feature `{feature}` is off"),
            Self::FeatureOn { name, .. } => write!(f, "the feature `{name}` is on"),
            Self::ConditionFalse(condition) => write!(f, "`cfg({condition})` held in no build"),
            Self::TargetLeftOut(root) => write!(f, "the target {root} was not built"),
            Self::PackageLeftOut(folder) if folder.is_empty() => {
                f.write_str("the root package was not built")
            }
            Self::PackageLeftOut(folder) => write!(f, "the package in {folder} was not built"),
            Self::NoModule => f.write_str("no crate has it as a module"),
            Self::GoConstraint(Some(line)) => write!(f, "`//go:build {line}` left it out"),
            Self::GoConstraint(None) => f.write_str("it is for another platform, or needs cgo"),
            Self::ExtensionNotBuilt => f.write_str("nothing built the native extension"),
            Self::CompilerNotSeen(compiler) => write!(f, "no run of {compiler} was seen"),
            Self::NotParsed(error) => write!(f, "its conditions cannot be read, since {error}"),
        }
    }
}
