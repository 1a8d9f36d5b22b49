//! One spelling for a Go file's build constraint, so that gofmt's rewriting of it is no change.

const NEW: &str = "//go:build ";
const OLD: &str = "// +build ";

/// `text` with its `// +build` lines as the `//go:build` line that gofmt would add, unless it has
/// one, which is all that go then reads. No line moves.
pub(super) fn in_one_spelling(text: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let heading = lines.iter().take_while(|it| !it.starts_with("package "));
    let length = heading.count();
    let heading = &mut lines[..length];
    let old = Vec::from_iter(heading.iter().filter_map(|it| it.strip_prefix(OLD)));
    let converted = format!("{NEW}{}", expression(&old));
    let mut lacks_new = !heading.iter().any(|it| it.starts_with(NEW));
    for line in heading.iter_mut().filter(|it| it.starts_with(OLD)) {
        *line = if lacks_new { &converted } else { "" };
        lacks_new = false;
    }
    lines.join("\n")
}

/// Each line must hold. In a line a space is "or", and a comma "and".
fn expression(lines: &[&str]) -> String {
    let of_line = |line: &&str| {
        let options: Vec<&str> = line.split_whitespace().collect();
        let is_choice = options.len() > 1;
        let of_option = |it: &&str| grouped(it.replace(',', " && "), is_choice && it.contains(','));
        let choice = Vec::from_iter(options.iter().map(of_option)).join(" || ");
        grouped(choice, is_choice && lines.len() > 1)
    };
    Vec::from_iter(lines.iter().map(of_line)).join(" && ")
}

fn grouped(text: String, is_needed: bool) -> String {
    if is_needed { format!("({text})") } else { text }
}
