//! Reading and writing the words of shell lines.

use std::borrow::Cow;

use hostcheck_syntax::shell::read_commands;
use hostcheck_tree::path::route;

/// The simple commands of a shell text, each as its assignments and words.
pub fn commands(text: &str) -> Vec<Vec<String>> {
    let commands = read_commands(text).unwrap_or_default().into_iter();
    commands
        .map(|it| [it.assignments, it.words].concat())
        .collect()
}

/// The parts of `a && b && c`, if each means by itself what it does in the list. It does not after
/// a `cd`, in a subshell or beside `||`.
pub(crate) fn and_list(text: &str) -> Option<Vec<&str>> {
    if text.contains("||") || text.contains([';', '#', '\n']) {
        return None;
    }
    let parts: Vec<&str> = text.split("&&").map(str::trim).collect();
    let mut singly = Vec::new();
    for part in &parts {
        singly.extend(read_commands(part).ok().filter(|it| !it.is_empty())?);
    }
    (singly == read_commands(text).ok()?).then_some(parts)
}

/// `word` as one word of a shell line. No shell can pass a NUL on, so one is left out.
pub fn quote(word: &str) -> String {
    let word = word.replace('\0', "");
    // shlex would quote all of `--flag=value`, though only an assignment can be mistaken.
    let (flag, value) = match word.split_once('=') {
        Some((flag, value)) if flag.starts_with('-') && !value.is_empty() => (Some(flag), value),
        _ => (None, word.as_str()),
    };
    let parts = flag.into_iter().chain([value]).flat_map(shlex::try_quote);
    parts.collect::<Vec<Cow<'_, str>>>().join("=")
}

/// A shell line that runs each of `lines`, whatever the others do, and fails if any of them does.
pub(crate) fn each_of(lines: &[String]) -> String {
    if let [line] = lines {
        return line.clone();
    }
    let each = lines.iter().map(|line| format!("({line}) || failed=$?; "));
    format!("failed=0; {}exit $failed", String::from_iter(each))
}

/// The shell line that runs `line` in the folder `to`, when it is started in `from`.
pub(crate) fn in_folder(from: &str, to: &str, line: &str) -> String {
    match route(from, to).as_str() {
        "." => line.to_owned(),
        way => format!("cd {} && {line}", quote(way)),
    }
}

/// The shell line that starts `words`.
pub(crate) fn line(words: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| quote(word.as_ref())).collect();
    quoted.join(" ")
}
