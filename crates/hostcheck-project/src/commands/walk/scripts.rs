//! Script files, and the shells and interpreters that run them.

use hostcheck_syntax::Language;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{relative, resolve, split};

use super::{Place, Walk};

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", ".", "source"];
const INTERPRETERS: &[&str] = &["node", "python", "ruby", "perl", "php", "lua", "pwsh"];

impl Walk<'_, '_> {
    /// Notes the script that a command is or runs, and says whether its text was followed.
    pub(super) fn script_of(
        &mut self,
        place: &Place,
        program: &str,
        arguments: &[String],
    ) -> Result<bool, ReadError> {
        if (program.contains('/') || program.ends_with(".py"))
            && self.script(place, program, false)?
        {
            return Ok(true);
        }
        let is_option = |word: &&String| word.starts_with('-') || *word == "pipefail";
        let (options, operands) =
            arguments.split_at(arguments.iter().take_while(is_option).count());
        let is_inline = options
            .iter()
            .any(|it| !it.starts_with("--") && it.ends_with(['c', 'm']));
        let name = split(program).1;
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        match operands.first() {
            Some(text) if SHELLS.contains(&name) && is_inline => {
                self.queue(place, text);
                Ok(true)
            }
            Some(path) if SHELLS.contains(&name) => self.script(place, path, true),
            Some(path) if INTERPRETERS.contains(&unversioned) && !is_inline => {
                self.script(place, path, false)
            }
            _ => Ok(false),
        }
    }

    /// A program under `src` or `lib` is the thing being checked, not part of the command.
    fn script(&mut self, place: &Place, word: &str, by_shell: bool) -> Result<bool, ReadError> {
        let Some(path) = self.locate(place, word) else {
            return Ok(false);
        };
        let from_here = relative(&place.folder, &path).unwrap_or(&path);
        // Within a package, the rules for Node's roles can tell its scripts from its source.
        let is_javascript = matches!(
            Language::of_path(&path),
            Some(Language::JavaScript | Language::TypeScript | Language::Tsx)
        );
        if from_here.starts_with("src/")
            || from_here.starts_with("lib/")
            || is_javascript && self.packages.nearest(&place.folder)?.is_some()
        {
            return Ok(false);
        }
        self.trace.files.insert(path.clone());
        let text = self.tree.text(&path)?.unwrap_or_default();
        let is_shell =
            by_shell || Language::of_file(&path, text.as_bytes()) == Some(Language::Shell);
        if is_shell {
            self.queue(
                &Place {
                    script: Some(path),
                    ..place.clone()
                },
                text,
            );
        }
        Ok(is_shell)
    }

    /// The file that `word` names.
    fn locate(&self, place: &Place, word: &str) -> Option<String> {
        self.readings(place, word)
            .into_iter()
            .find(|path| self.tree.contains(path))
    }

    /// The folder that a chain of `cd` commands leads to. A step that leads nowhere in the tree is
    /// tried from the start, since a `cd` before it may have been in a branch that was not taken.
    pub(super) fn folder_after(&self, start: &Place, steps: &[String]) -> String {
        steps.iter().fold(start.folder.clone(), |folder, step| {
            let mut readings = [&start.in_folder(&folder), start]
                .map(|from| self.readings(from, step))
                .into_iter()
                .flatten();
            let entered = readings.find(|target| !self.tree.below(target).is_empty());
            entered.unwrap_or_else(|| start.folder.clone())
        })
    }

    /// The paths that `word` may name, the likeliest first. After a variable, as in `$dir/run.sh`,
    /// the rest is looked for from the script's own folder, the working folder and the root.
    fn readings(&self, place: &Place, word: &str) -> Vec<String> {
        let Some(end) = word.rfind(['$', ')', '}', '`']) else {
            return Vec::from_iter(resolve(&place.folder, word));
        };
        let own = place.script.as_ref().map(|path| split(path).0);
        let names_itself =
            word.contains("$0") || word.contains("${0") || word.contains("BASH_SOURCE");
        let rest = word[end..].split_once('/').map(|(_, rest)| rest);
        let Some(rest) = rest.or(names_itself.then_some("")) else {
            return Vec::new();
        };
        let folders = own.into_iter().chain([place.folder.as_str(), ""]);
        folders.filter_map(|folder| resolve(folder, rest)).collect()
    }
}
