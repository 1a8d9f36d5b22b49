//! Programs that only start another, such as `npx`, `uv run` and `python -m`.

use crate::runners::{Runner, program_name};

/// Each wrapper's program and subcommand, and its flags that take the next word as their value.
const WRAPPERS: &[(&str, &str)] = &[
    ("time", "-f -o"),
    ("exec", ""),
    ("env", "-u --unset -C --chdir"),
    ("command", ""),
    ("nice", "-n"),
    ("timeout", "-s --signal -k --kill-after"),
    ("xvfb-run", "-s --server-args -n"),
    ("corepack", ""),
    ("npx", "-p --package"),
    ("pnpx", "--package"),
    ("bunx", "-p --package"),
    ("cross-env", ""),
    ("dotenv", "-e -v -f"),
    ("c8", COVERAGE_FLAGS),
    ("nyc", COVERAGE_FLAGS),
    ("uv run", UV_FLAGS),
    ("uv tool run", UV_FLAGS),
    ("uvx", UV_FLAGS),
    ("poetry run", ""),
    ("pipenv run", ""),
    ("pdm run", "--venv"),
    ("rye run", ""),
    ("pixi run", "-e --environment"),
    ("conda run", "-n --name -p --prefix"),
    ("hatch run", ""),
    ("pipx run", "--spec"),
    (
        "coverage run",
        "--source --rcfile --include --omit --data-file --concurrency --context",
    ),
    ("rustup run", ""),
];
const COVERAGE_FLAGS: &str = "-r --reporter -x --exclude -n --include -e --extension -i --require -c --config --src -o --reports-dir --report-dir --temp-dir --temp-directory --nycrc-path";
const UV_FLAGS: &str = "--with --with-requirements --with-editable --from --group --only-group --no-group --extra -p --python --package --project --directory --env-file --resolution --no-extra --index --default-index --index-url --extra-index-url --exclude-newer --prerelease --config-file --cache-dir";
/// The flags of a wrapper whose value is the folder to run in.
const FOLDER_FLAGS: [&str; 3] = ["-C", "--chdir", "--directory"];
/// Programs whose arguments are text or files, and never a command.
const INERT_PROGRAMS: &str = "echo printf test [ which type hash command grep egrep sed awk cat ls rm rimraf mkdir cp mv ln touch chmod git export local pip pip3 apt apt-get brew";
/// After one of these, a program's name is a package that is being installed.
const INSTALL_WORDS: [&str; 6] = ["install", "uninstall", "add", "remove", "show", "sync"];

/// The command that a wrapper starts.
pub(crate) struct Inner<'w> {
    pub(crate) words: &'w [String],
    /// Where it runs, from the wrapper's folder.
    pub(crate) folder: &'w str,
}

/// What `words` start, if their program is a known wrapper.
pub(crate) fn unwrap(words: &[String]) -> Option<Inner<'_>> {
    let (program, arguments) = words.split_first()?;
    let name = program_name(program);
    let in_place = |words| Inner { words, folder: "." };
    // `$PYTHON -m pytest` is as plain as `python3.12 -m pytest`.
    if ["python", "pypy", "$"]
        .iter()
        .any(|it| name.starts_with(it))
    {
        let options = arguments.iter().position(|it| it == "-m")?;
        let names_no_script = skip_flags(&arguments[..options], "-W -X").words.is_empty();
        return names_no_script.then(|| in_place(&arguments[options + 1..]));
    }
    // As in `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
    if name == "node" {
        let inner = skip_flags(arguments, "-r --require --import --loader");
        return inner
            .words
            .first()?
            .contains("node_modules/")
            .then_some(inner);
    }
    // `command -v jest` only looks the program up.
    if name == "command" && arguments.first()?.starts_with('-') {
        return None;
    }
    WRAPPERS.iter().find_map(|(start, value_flags)| {
        let mut start = start.split(' ');
        let mut rest = (start.next() == Some(name)).then_some(arguments)?;
        for subcommand in start {
            rest = rest
                .split_first()
                .filter(|(first, _)| *first == subcommand)?
                .1;
        }
        // The first operand of `rustup run` is a toolchain.
        let rest = rest.get(usize::from(name == "rustup")..)?;
        Some(skip_flags(rest, value_flags))
    })
}

/// Passes over flags, their values, assignments and numbers such as the `30s` of `timeout`.
fn skip_flags<'w>(mut words: &'w [String], value_flags: &str) -> Inner<'w> {
    let mut folder = ".";
    while let [word, rest @ ..] = words
        && (word.contains('=') || word.starts_with(|c: char| c == '-' || c.is_ascii_digit()))
    {
        let (flag, attached) = word
            .split_once('=')
            .map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        let takes_value = value_flags.split(' ').any(|it| it == flag);
        if takes_value && FOLDER_FLAGS.contains(&flag) {
            folder = attached
                .or(rest.first().map(String::as_str))
                .unwrap_or(folder);
        }
        words = rest
            .get(usize::from(takes_value && attached.is_none())..)
            .unwrap_or_default();
    }
    Inner { words, folder }
}

/// The first known command among an unknown program's arguments, as in `retry 3 npm test`. A
/// runner's name after a flag is taken for that flag's value, as `tap` is in `bats --formatter tap`.
pub(super) fn guess_inner(
    words: &[String],
    can_be_followed: impl Fn(&[String]) -> bool,
) -> Option<&[String]> {
    let name = program_name(words.first()?);
    if INERT_PROGRAMS.split(' ').any(|it| it == name) {
        return None;
    }
    let is_flag =
        |word: &str| word.starts_with('-') && !word.contains('=') && !["--", "-m"].contains(&word);
    let starts = (1..words.len()).map(|at| (words[at - 1].as_str(), &words[at..]));
    let mut starts = starts.take_while(|(before, _)| !INSTALL_WORDS.contains(before));
    let found = starts.find(|(before, rest)| {
        can_be_followed(rest) || !is_flag(before) && Runner::started_by(rest).is_some()
    });
    found.map(|(_, rest)| rest)
}
