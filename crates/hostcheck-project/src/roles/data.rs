//! Whether a data file is something that tests or checks judge by, or something that they judge.

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{resolve, split, within};

use super::decision::{FileRole, Reason, Ruling};
use super::ecosystem::{Firmness, Shipped};
use super::literals::Reference;
use super::names::{Hint, describes_project, has_word, hint_of_data, is_for_git, is_installed};
use super::users::Users;
use crate::commands::Trace;
use crate::project::{Ecosystem, Purpose};

/// Programs with which a script takes a file's content for its own use.
const READERS: &[&str] = &["cat", "cmp", "comm", "diff", "head", "jq", "sort", "wc"];

/// Words of the options whose value is a tool's settings, as in `--config-file` and `--rcfile`.
const SETTINGS_OPTIONS: &[&str] = &[
    "config",
    "configfile",
    "configuration",
    "rcfile",
    "setting",
    "baseline",
];

/// What a command does with a file that is one of its words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CommandUse {
    /// It hands the file to a tool, as in `yamllint deploy.yml`.
    Operand,
    /// It reads the file, as in `diff out answers.txt` or `--allow=known.txt`.
    Read,
    /// It takes its settings from the file, as in `ruff check --config ci/strict.toml`.
    Settings,
}

/// The role of a file that is no code, and that no convention marks.
pub(super) fn data_role(
    users: &Users<'_>,
    purpose: Purpose,
    path: &str,
) -> Result<Ruling, ReadError> {
    let file_facts = &users.file_facts;
    let (place, for_tests) = (file_facts.place(path)?, purpose == Purpose::Tests);
    let is_hinted = place.hint != Hint::None;
    let is_among_data = hint_of_data(split(place.name).0) != Hint::None;
    let by_command = command_use(file_facts.trees.trace(purpose), path, is_among_data);
    let is_shipped = place.shipped != Shipped::No && !is_hinted;
    let is_document = describes_project(path) && !is_among_data && place.hint < Hint::StandIn;
    let unused = Ruling::source(match is_shipped {
        true => Reason::Shipped,
        false => Reason::Unmarked,
    });
    if place.shipped == Shipped::EntryPoint {
        return Ok(Ruling::source(Reason::Shipped));
    } else if by_command == Some(CommandUse::Settings) {
        return Ok(Ruling::new(FileRole::Config, Reason::NamedByCommand));
    } else if is_document || is_for_git(path) || is_installed(path) || is_shipped && !for_tests {
        return Ok(unused);
    }
    if by_command == Some(CommandUse::Operand) && !is_hinted {
        return Ok(Ruling::source(Reason::NamedByCommand).certain_if(!for_tests));
    }
    // A check script that walks a folder is checking what is in it. So is a test, among the source.
    let least = match for_tests && !is_shipped || is_hinted {
        true => Reference::Folder,
        false => Reference::File,
    };
    let user = users.test_or_script(file_facts.trees.deciding(path), purpose, path, least)?;
    // A linter may find its list of known faults by name, as it does `mypy-baseline.txt`.
    let is_named_for_it = match purpose {
        Purpose::Tests => place.hint > Hint::Helper,
        Purpose::Checks => has_word(split(path).1, &["baseline"]),
    };
    let needs_no_user = is_named_for_it && place.shipped != Shipped::Packaged;
    let reason = match user {
        Some(user) => Reason::OnlyUsedBy(user.to_owned()),
        None if by_command.is_some() => Reason::NamedByCommand,
        None if needs_no_user => Reason::Convention,
        None => return Ok(unused),
    };
    if let Some(user) = users.any_production(path, Firmness::Name)? {
        return Ok(Ruling::source(Reason::UsedByProduction(user.to_owned())));
    }
    if for_tests && !is_hinted {
        // The product of a project in no known language may well be this very file.
        let owner = file_facts.owner(path);
        let is_custom = owner.is_some_and(|project| project.ecosystem == Ecosystem::Custom);
        if is_custom || place.shipped == Shipped::Packaged {
            return Ok(Ruling::source(reason).certain_if(false));
        } else if let Some(test) = file_facts.test_named_after(path)? {
            return Ok(Ruling::source(Reason::TestedBy(test.to_owned())).certain_if(false));
        }
    }
    let is_certain =
        is_hinted && reason != Reason::Convention && place.shipped != Shipped::Packaged;
    Ok(Ruling::new(FileRole::Support, reason).certain_if(is_certain))
}

/// What the commands do with `path` or, if `by_folder`, with a folder of data above it.
fn command_use(trace: &Trace, path: &str, by_folder: bool) -> Option<CommandUse> {
    let name = split(path).1;
    let uses = trace.invocations.iter().flat_map(|invocation| {
        let program = invocation.argv().first().map_or("", String::as_str);
        let before = std::iter::once("").chain(invocation.words.iter().map(String::as_str));
        let words = before.zip(&invocation.words);
        let words = words.filter(|(_, word)| by_folder || word.ends_with(name));
        words.filter_map(move |(before, word)| {
            let attached = word.split_once('=');
            let (option, value) = attached.unwrap_or((before, word));
            let named = resolve(&invocation.folder, value.split(['*', '$']).next()?)?;
            let is_data_folder = || hint_of_data(split(&named).1) != Hint::None;
            if named != path && !(within(&named, path) && is_data_folder()) {
                None
            } else if option.starts_with('-') && has_word(option, SETTINGS_OPTIONS) {
                Some(CommandUse::Settings)
            } else if attached.is_some() || option == "-c" || READERS.contains(&program) {
                Some(CommandUse::Read)
            } else {
                Some(CommandUse::Operand)
            }
        })
    });
    uses.max()
}
