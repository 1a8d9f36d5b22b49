//! Code blocks in documentation, as rustdoc finds them.

/// A block of Rust in documentation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doctest {
    /// The line of its opening fence, from 1.
    pub line: u32,
    /// What follows the opening fence, such as `no_run`.
    pub attributes: String,
    /// Its lines, hidden ones included.
    pub code: String,
}

impl Doctest {
    /// The words after the opening fence.
    pub(crate) fn flags(&self) -> impl Iterator<Item = &str> {
        words(&self.attributes)
    }

    /// The code as it is compiled.
    pub(crate) fn revealed(&self) -> String {
        let reveal = |line: &str| {
            let line = line.trim_start();
            format!(
                "{}\n",
                if line == "#" {
                    ""
                } else {
                    line.strip_prefix("# ").unwrap_or(line)
                }
            )
        };
        self.code.lines().map(reveal).collect()
    }
}

/// The doctests of a Markdown file that is included as documentation.
pub fn markdown_doctests(text: &str) -> Vec<Doctest> {
    doctests(&text.lines().zip(1..).collect::<Vec<_>>())
}

fn words(attributes: &str) -> impl Iterator<Item = &str> {
    attributes
        .split([',', ' ', '\t', '{', '}', '.'])
        .filter(|word| !word.is_empty())
}

fn is_rust(attributes: &str) -> bool {
    let known = |word: &str| {
        matches!(
            word,
            "rust"
                | "no_run"
                | "should_panic"
                | "compile_fail"
                | "test_harness"
                | "standalone_crate"
        ) || word.starts_with("ignore")
            || word.starts_with("edition")
    };
    words(attributes).next().is_none_or(known)
}

/// The doctests in numbered lines of Markdown.
pub(super) fn doctests(lines: &[(&str, u32)]) -> Vec<Doctest> {
    let indent = |text: &str| text.bytes().take_while(|&byte| byte == b' ').count();
    let is_blank = |text: &str| text.trim().is_empty();
    let margin = lines
        .iter()
        .filter(|(text, _)| !is_blank(text))
        .map(|(text, _)| indent(text))
        .min()
        .unwrap_or(0);
    let code_of = |lines: &[(&str, u32)], by: usize| -> String {
        lines
            .iter()
            .flat_map(|(text, _)| [text[indent(text).min(by)..].trim_end_matches('\r'), "\n"])
            .collect()
    };
    let (mut found, mut at, mut in_list) = (Vec::new(), 0, false);
    while let Some(&(text, line)) = lines.get(at) {
        let (start, rest) = (text.trim(), &lines[at + 1..]);
        let symbol = if start.starts_with('~') { '~' } else { '`' };
        let attributes = start.trim_start_matches(symbol);
        let fence = &start[..start.len() - attributes.len()];
        if fence.len() >= 3 && !attributes.contains('`') {
            let closes = |text: &str| {
                text.trim().starts_with(fence) && text.trim().trim_start_matches(symbol).is_empty()
            };
            let length = rest.iter().take_while(|(text, _)| !closes(text)).count();
            if is_rust(attributes) {
                found.push(Doctest {
                    line,
                    attributes: attributes.trim().to_owned(),
                    code: code_of(&rest[..length], indent(text)),
                });
            }
            at += length + 1;
        } else if !start.is_empty()
            && indent(text) >= margin + 4
            && !in_list
            && (at == 0 || is_blank(lines[at - 1].0))
        {
            let length = rest
                .iter()
                .take_while(|(text, _)| is_blank(text) || indent(text) >= margin + 4)
                .count();
            let code = code_of(&lines[at..=at + length], margin + 4);
            found.push(Doctest {
                line,
                attributes: String::new(),
                code: format!("{}\n", code.trim_end()),
            });
            at += length;
        } else if !start.is_empty() {
            let bullet = start.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_item = ["- ", "* ", "+ ", ". ", ") ", "[^"]
                .iter()
                .any(|marker| bullet.starts_with(marker));
            in_list = is_item || in_list && indent(text) > margin;
        }
        at += 1;
    }
    found
}
