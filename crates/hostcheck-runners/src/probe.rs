//! Cheap questions about installed tools.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os;

use crate::execute::execute;
use crate::results::RunEnding;
use crate::staged::StagedProject;

/// What a shell line prints where it succeeds. It runs outside the stage, which may be empty.
pub(crate) fn ask(
    staged: &StagedProject<'_>,
    line: &str,
    readable: &[Utf8PathBuf],
) -> Option<String> {
    let mut command = staged.shell(&format!("exec 2>/dev/null; {line}"));
    command.cwd = staged.scratch.to_owned();
    // An executor on another machine would carry the whole stage there.
    command.writable = vec![command.cwd.clone()];
    command.readable.extend_from_slice(readable);
    let run = execute(staged, line, &command, &mut |_| {});
    (run.ending == RunEnding::Exited(0)).then(|| run.output.trim_end().to_owned())
}

/// The tools' answers in one closeout, so that each is asked once for all projects and trees.
#[derive(Debug, Default)]
pub struct Answers(Mutex<BTreeMap<String, String>>);

/// Like [`ask`], for a question whose answer does not depend on the stage.
pub(crate) fn ask_once(
    staged: &StagedProject<'_>,
    line: &str,
    readable: &[Utf8PathBuf],
) -> Option<String> {
    let answers = || (staged.settings.answers.0.lock()).unwrap_or_else(PoisonError::into_inner);
    let known = answers().get(line).cloned();
    let answer = known.or_else(|| ask(staged, line, readable))?;
    answers().insert(line.to_owned(), answer.clone());
    Some(answer)
}

/// Text that changes when a file is written or replaced, or a folder gains or loses an entry.
pub(crate) fn stamp(path: impl AsRef<Path>) -> String {
    let name = path.as_ref().display();
    match path.as_ref().metadata() {
        Ok(file) => {
            let changed = os::changed_at(&file);
            format!("{name} {} {} {changed:?}", os::inode(&file), file.len())
        }
        Err(_) => format!("{name} is absent"),
    }
}

/// The program that `name` starts in this environment.
pub(crate) fn program(env: &BTreeMap<String, String>, name: &str) -> Option<Utf8PathBuf> {
    let folders = env.get("PATH")?.split(':');
    let mut candidates = folders.map(|folder| Utf8Path::new(folder).join(name));
    candidates.find(|path| path.is_absolute() && path.is_file())
}

/// The folder that `variable` names, or else `default` in the home folder.
pub(crate) fn home(
    staged: &StagedProject<'_>,
    variable: &str,
    default: &str,
) -> Option<Utf8PathBuf> {
    let named = |name: &str| staged.settings.env.get(name).map(Utf8PathBuf::from);
    named(variable).or_else(|| Some(named("HOME")?.join(default)))
}
