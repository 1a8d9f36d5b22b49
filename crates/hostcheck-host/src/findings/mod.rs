//! Putting what was observed into words and places.

mod locate;
mod runs;
mod snippets;
mod start_failure;

use hostcheck_project::Project;
use hostcheck_protocol::{Evidence, InconclusiveCause};

pub(crate) use hostcheck_protocol::{counted, some_of};
pub(crate) use locate::{Places, never_ran};
pub(crate) use runs::{
    cite, cite_rounds, describe, describe_suite, how_it_ended, interruption, missing_report,
    obstacle, runner_names, unfinished, with_output, with_unmet,
};
pub(crate) use snippets::{add_snippets, read_source};
pub(crate) use start_failure::{fails_like, fails_to_load_like, is_missing_like, stops_short_like};

/// Why something could not be judged.
#[derive(Clone, PartialEq)]
pub(crate) struct Inconclusive {
    pub(crate) cause: InconclusiveCause,
    pub(crate) reason: String,
}

impl Inconclusive {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self {
            cause: InconclusiveCause::Environment,
            reason: reason.into(),
        }
    }

    /// Says which run it is about.
    pub(crate) fn during(self, what: &str) -> Self {
        Self {
            reason: format!("{what}, {}", self.reason),
            ..self
        }
    }

    pub(crate) fn into_evidence(self) -> Evidence {
        Evidence::inconclusive(self.cause, self.reason)
    }
}

/// Tells a project from the others in its repository: by its folder, or at the root by its ecosystem.
pub(crate) fn project_label(project: &Project, all: &[&Project]) -> String {
    let shares_its_folder = all
        .iter()
        .filter(|other| other.root == project.root)
        .count()
        > 1;
    match (project.root.as_str(), project.ecosystem.name()) {
        ("", ecosystem) => ecosystem.to_owned(),
        (root, ecosystem) if shares_its_folder => format!("{root}:{ecosystem}"),
        (root, _) => root.to_owned(),
    }
}
