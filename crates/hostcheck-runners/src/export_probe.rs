//! Programs that import a module and say what one of its exports is.

use hostcheck_project::Ecosystem;
use hostcheck_project::commands::quote;
use hostcheck_syntax::Language;
use serde::Deserialize;

/// Starts the line on which a probe gives its answer.
const MARK: &str = "hostcheck-export ";

/// One ecosystem's program for importing a module.
#[derive(Clone, Copy, Debug)]
pub struct ExportProbe {
    pub(crate) ecosystem: Ecosystem,
    pub(crate) language: Language,
    /// The command that takes the script's text, the module's path and the export's name.
    pub(crate) interpreter: &'static str,
    pub(crate) script: &'static str,
    /// Counts optional parameters from a function's source and arity, where the script cannot.
    pub(crate) count_optional: Option<fn(&str, usize) -> Option<usize>>,
}

/// The shell line that runs a probe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeCommand {
    /// The line to run in the project's folder.
    pub line: String,
    /// The line without the probe's text, for the evidence.
    pub shown: String,
}

/// What a probe found under an export's name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum ProbedExport {
    /// Nothing.
    Absent,
    /// A value that is no function.
    Other {
        /// Its type, as its language names it.
        what: String,
    },
    /// A function.
    Function {
        /// How many parameters it requires.
        arity: usize,
        /// How many more it takes, where that can be told.
        optional: Option<usize>,
    },
}

#[derive(Deserialize)]
struct Answer {
    #[serde(flatten)]
    export: ProbedExport,
    source: Option<String>,
}

impl ExportProbe {
    /// The kind of project whose dependencies the import needs.
    pub fn ecosystem(&self) -> Ecosystem {
        self.ecosystem
    }

    /// The command that looks up `export` in `module`, a path from the project's folder.
    pub fn command(&self, module: &str, export: &str) -> ProbeCommand {
        let arguments = format!("{} {}", quote(&format!("./{module}")), quote(export));
        ProbeCommand {
            line: format!("{} {} {arguments}", self.interpreter, quote(self.script)),
            shown: format!("{} PROBE {arguments}", self.interpreter),
        }
    }

    /// The answer in the output of that command; `None` where it ended without one.
    pub fn answer(&self, output: &str) -> Option<ProbedExport> {
        let read = |line: &str| serde_json::from_str(line.strip_prefix(MARK)?).ok();
        let Answer { mut export, source } = output.lines().rev().find_map(read)?;
        if let ProbedExport::Function { arity, optional } = &mut export {
            *optional = optional.or_else(|| self.count_optional?(&source?, *arity));
        }
        Some(export)
    }
}
