//! The lines of TAP that carry results.

use crate::results::Status;

/// The number of tests that a line such as `1..3` announces.
pub(super) fn plan(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("1..")?;
    rest.split('#').next()?.trim_end().parse().ok()
}

pub(super) fn is_bail_out(text: &str) -> bool {
    const WORDS: &str = "bail out!";
    text.get(..WORDS.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(WORDS))
}

/// The file in a line such as `t/cart.t .....`, which `prove -v` prints before the file's output.
pub(super) fn file_heading(text: &str) -> Option<&str> {
    let (file, dots) = text.rsplit_once(' ')?;
    (dots.len() > 1 && dots.bytes().all(|byte| byte == b'.')).then_some(file)
}

/// An `ok` or `not ok` line.
pub(super) struct Point {
    pub(super) number: Option<usize>,
    pub(super) name: String,
    pub(super) status: Status,
}

impl Point {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let failed = text.strip_prefix("not ");
        let rest = failed.unwrap_or(text).strip_prefix("ok")?;
        let rest = if rest.is_empty() {
            rest
        } else {
            rest.strip_prefix(' ')?
        };
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let number = first.parse().ok();
        let rest = number.map_or(rest, |_| after);
        let (name, directive) = description(rest.strip_prefix("- ").unwrap_or(rest));
        let status = match (directive, failed) {
            (Some(Directive::Uncounted), _) => Status::Skipped,
            (_, Some(_)) => Status::Failed,
            (_, None) => Status::Passed,
        };
        let name = if name.is_empty() {
            "(unnamed)".to_owned()
        } else {
            name
        };
        Some(Self {
            number,
            name,
            status,
        })
    }
}

/// A description without its escapes, and the directive that ends it.
///
/// A directive's `#` follows a space, and only the first `#` that stands alone can begin one. So
/// `List#todos` and `a # b # TODO` are descriptions, and `issue #4 # TODO` has a directive.
pub(super) fn description(text: &str) -> (String, Option<Directive>) {
    let (mut name, mut chars, mut may_follow) = (String::new(), text.chars(), true);
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        if c == '\\' && rest.starts_with(['#', '\\']) {
            name.extend(chars.next());
            continue;
        }
        if c == '#' && may_follow && name.chars().next_back().is_none_or(char::is_whitespace) {
            if let Some(directive) = Directive::parse(rest.trim_start()) {
                return (name.trim().to_owned(), Some(directive));
            }
            may_follow = !rest.starts_with(char::is_whitespace);
        }
        name.push(c);
    }
    (name.trim().to_owned(), None)
}

#[derive(Clone, Copy)]
pub(super) enum Directive {
    /// `SKIP` or `TODO`: the result counts for nothing, whichever it is.
    Uncounted,
    /// node-tap's `time=` or brittle's `time =`, which must stay out of the test's name.
    Time,
}

impl Directive {
    fn parse(text: &str) -> Option<Self> {
        let word = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()?;
        if ["skip", "skipped", "skipping", "todo"]
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
        {
            return Some(Self::Uncounted);
        }
        (word == "time" && text[word.len()..].trim_start().starts_with('=')).then_some(Self::Time)
    }
}
