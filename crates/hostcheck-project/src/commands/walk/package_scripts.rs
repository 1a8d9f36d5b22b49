//! Running the scripts of a `package.json`, whichever tool asks for them.

use hostcheck_tree::ReadError;

use super::{Place, Walk};
use crate::commands::shell::line;
use crate::commands::trace::ScriptCall;
use crate::node::package::Package;
use crate::node::workspace::Picked;

/// A script that calls itself with arguments would otherwise grow for ever.
const MAX_ARGUMENT_BYTES: usize = 1024;

impl Walk<'_, '_> {
    /// Runs the scripts that match `pattern` in the package of `place`, and says whether it has any.
    pub(super) fn run_in_nearest(
        &mut self,
        place: &Place,
        pattern: &str,
        arguments: &[String],
    ) -> Result<bool, ReadError> {
        let package = self.packages.nearest(&place.folder)?;
        Ok(package.is_some_and(|it| self.run_scripts(place, &it, pattern, arguments, true)))
    }

    /// The same in members of the workspace whose root is the folder of `place`.
    pub(super) fn run_in_members(
        &mut self,
        place: &Place,
        picked: &Picked,
        pattern: &str,
        arguments: &[String],
    ) -> bool {
        if picked.is_open {
            let (folder, pattern) = (place.folder.clone(), pattern.to_owned());
            self.trace.scripts.insert(ScriptCall {
                folder,
                in_workspaces: true,
                pattern,
            });
        }
        let mut has_any = false;
        for (member, is_certain) in picked.members.values() {
            has_any |= self.run_scripts(place, member, pattern, arguments, *is_certain);
        }
        has_any
    }

    pub(super) fn run_scripts(
        &mut self,
        place: &Place,
        package: &Package,
        pattern: &str,
        arguments: &[String],
        is_certain: bool,
    ) -> bool {
        let call = ScriptCall {
            folder: package.folder.clone(),
            in_workspaces: false,
            pattern: pattern.to_owned(),
        };
        let passed = Some(line(arguments))
            .filter(|it| it.len() < MAX_ARGUMENT_BYTES)
            .unwrap_or_default();
        let place = Place {
            script: None,
            ..place.in_folder(&package.folder)
        };
        let selected: Vec<_> = package
            .scripts()
            .filter(|(name, _)| call.selects(name))
            .collect();
        for &(name, text) in &selected {
            // Tools differ on whether `test:*` takes in `test:unit:slow`.
            let is_deeper =
                pattern.ends_with(":*") && name.matches(':').count() > pattern.matches(':').count();
            let is_chosen = is_certain && !is_deeper;
            if is_chosen {
                self.trace
                    .chosen_scripts
                    .insert((package.folder.clone(), name.to_owned()));
            }
            self.queue(
                &place.conditional_if(!is_chosen),
                format!("{text} {passed}"),
            );
            // Only npm is sure to run the hooks.
            for hook in ["pre", "post"]
                .iter()
                .filter_map(|hook| package.script(&format!("{hook}{name}")))
            {
                self.queue(&place.conditional_if(true), hook);
            }
        }
        self.trace.scripts.insert(call);
        !selected.is_empty()
    }
}
