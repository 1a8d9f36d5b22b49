//! Following tox into the commands of its environments.

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, resolve, split};

use super::flags::values;
use super::{Place, Walk};
use crate::commands::shell::line;
use crate::python::tox::{TOX_FILES, Tox, environments, substitute};

const COMMAND_KEYS: [&str; 3] = ["commands_pre", "commands", "commands_post"];

/// tox's own substitutions, as far as they decide what a command starts.
fn filled(text: &str, passed: &str) -> String {
    let value = |name: &str| {
        let (name, default) = name.split_once(':').unwrap_or((name, ""));
        Some(match name.replace('_', "").as_str() {
            "posargs" if passed.is_empty() => default.to_owned(),
            "posargs" => passed.to_owned(),
            "envpython" | "basepython" => "python".to_owned(),
            "envbindir" => "bin".to_owned(),
            "toxinidir" | "toxroot" => "$TOX_ROOT".to_owned(),
            "/" => "/".to_owned(),
            "env" => default
                .split_once(':')
                .map_or("", |(_, default)| default)
                .to_owned(),
            _ => "_".to_owned(),
        })
    };
    // A default may hold a substitution of its own, as in `{posargs:{toxinidir}/tests}`.
    substitute(&substitute(text, &value), &value)
}

impl Walk<'_, '_> {
    pub(super) fn tox(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let idle = [
            "--version",
            "--help",
            "--notest",
            "-l",
            "-a",
            "--listenvs",
            "list",
            "config",
            "devenv",
        ];
        if arguments
            .iter()
            .take_while(|it| *it != "--")
            .any(|it| idle.contains(&it.as_str()))
        {
            return Ok(());
        }
        let given = values(arguments, &["-c", "--conf"])
            .first()
            .and_then(|it| resolve(&place.folder, it));
        let start = given.as_ref().unwrap_or(&place.folder);
        let usual = ancestors(start).flat_map(|folder| TOX_FILES.map(|name| join(folder, name)));
        for path in given.iter().cloned().chain(usual) {
            if let Some(tox) = Tox::read(self.tree, &path)? {
                let place = place.in_folder(split(&path).0);
                self.tox_environments(&place, &tox, arguments);
                break;
            }
        }
        Ok(())
    }

    fn tox_environments(&mut self, place: &Place, tox: &Tox, arguments: &[String]) {
        let mut names = environments(&values(arguments, &["-e"]).join(","));
        // Labels, factors and variables choose among all the environments.
        let is_open = !values(arguments, &["-m", "-f"]).is_empty()
            || names.iter().any(|it| it == "ALL" || it.contains('$'));
        if is_open {
            names.extend([tox.default_environments(), tox.named_environments()].concat());
        } else if names.is_empty() {
            names = tox.default_environments();
        }
        if names.is_empty() {
            names.push("py".to_owned());
        }
        // An environment whose interpreter is missing may be skipped.
        let place = place.conditional_if(is_open || names.len() > 1);
        let passed = line(&Vec::from_iter(
            arguments.iter().skip_while(|it| *it != "--").skip(1),
        ));
        for name in &names {
            let folder = [tox.lines(name, "change_dir"), tox.lines(name, "changedir")].concat();
            let folder = folder
                .first()
                .map(|it| filled(it, "").replace("$TOX_ROOT", "."));
            let place = place.entering(folder.as_deref().unwrap_or("."));
            for text in COMMAND_KEYS.iter().flat_map(|key| tox.lines(name, key)) {
                let command = text.trim_start_matches(['-', '!', ' ']);
                // tox starts no shell, so `;` and `>` are plain words.
                let words = shlex::split(&filled(command, &passed)).unwrap_or_default();
                self.queue(&place, line(&words));
            }
        }
    }
}
