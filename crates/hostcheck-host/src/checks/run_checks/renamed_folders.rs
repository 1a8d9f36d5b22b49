//! Following a renamed folder in a check's line.
//!
//! The base's `mypy src doc` cannot find `doc` once that is `docs`. The unit's line is not taken on
//! trust: the base's runs, with that one name changed.

use hostcheck_project::Project;
use hostcheck_project::commands::quote;
use hostcheck_tree::path::{relative, resolve};

use super::review::line_in;
use crate::check_error::CheckError;
use crate::context::Context;
use crate::inherited::Restoration;

/// Gives the base's checks the new names of folders, in each line that the unit changed too.
pub(super) fn follow(
    context: &Context<'_>,
    restoration: &Restoration,
    projects: &mut [Project],
) -> Result<(), CheckError> {
    for project in projects {
        let id = project.id();
        for check in &mut project.checks {
            let own = line_in(context.projects()?, &id, &check.name);
            if own.is_some_and(|own| *own != check.command) {
                check.command = with_new_names(context, restoration, &id.root, &check.command)?;
            }
        }
    }
    Ok(())
}

fn with_new_names(
    context: &Context<'_>,
    restoration: &Restoration,
    root: &str,
    line: &str,
) -> Result<String, CheckError> {
    let (renamed, base) = (context.renamed_folders()?, context.base()?.files()?);
    let restored = context.revision.with(&restoration.overlay)?;
    let restored = restored.files()?;
    let new_name = |word: &str| {
        // A folder to which a script or a configuration was restored is still needed where it was.
        let old = resolve(root, word)
            .filter(|old| !base.below(old).is_empty() && restored.below(old).is_empty())?;
        let new = Some(renamed.new_path(&old)).filter(|new| *new != old)?;
        // With `./`, no name that the unit chooses can be an option or a subcommand.
        Some(quote(&format!("./{}", relative(root, &new)?)))
    };
    let words = (line.split(' ')).map(|word| new_name(word).unwrap_or_else(|| word.to_owned()));
    Ok(Vec::from_iter(words).join(" "))
}
