//! make's variables. Both branches of a conditional are read, so a variable may have several values.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::commands::walk::recipes::{GAP, MAX_READING_BYTES, MAX_READINGS, product};

const MAX_DEPTH: usize = 24;
/// How much text one Makefile may expand. Variables that refer to each other can double it at each step.
const MAX_WORK: usize = 16 << 20;

pub(super) struct Variables {
    values: HashMap<String, Vec<String>>,
    /// Those of the command line.
    given: BTreeMap<String, String>,
    work: Cell<usize>,
    shell_texts: RefCell<BTreeSet<String>>,
}

/// The values that hold only inside one recipe or `$(call)`, such as `$@` and `$1`.
pub(super) type Locals = HashMap<String, String>;

impl Variables {
    pub(super) fn new(given: BTreeMap<String, String>) -> Self {
        let built_in = [
            ("MAKE", "make"),
            ("CURDIR", "."),
            ("PWD", "."),
            ("RM", "rm -f"),
            ("SHELL", "sh"),
        ];
        Self {
            values: built_in
                .map(|(name, value)| (name.to_owned(), vec![value.to_owned()]))
                .into(),
            given,
            work: Cell::new(0),
            shell_texts: RefCell::default(),
        }
    }

    /// The text of each `$(shell ...)` that has been expanded so far.
    pub(super) fn shell_texts(&self) -> BTreeSet<String> {
        self.shell_texts.take()
    }

    /// Takes in `name operator value`. One that may not be reached leaves the earlier values too.
    pub(super) fn assign(&mut self, name: &str, operator: &str, value: &str, is_conditional: bool) {
        // An empty value also stands for a variable that only a branch has set.
        let old = self
            .values
            .get(name)
            .cloned()
            .unwrap_or_else(|| vec![String::new()]);
        let mut new = match operator {
            "?=" => old
                .iter()
                .map(|it| if it.is_empty() { value } else { it })
                .map(str::to_owned)
                .collect(),
            "+=" => old
                .iter()
                .map(|it| format!("{it} {value}").trim_start().to_owned())
                .collect(),
            ":=" | "::=" | ":::=" => self
                .expand(value, &Locals::new())
                .iter()
                .map(|it| it.replace('$', "$$"))
                .collect(),
            "!=" => {
                self.shell_texts.get_mut().insert(value.to_owned());
                vec![format!("$(shell {value})")]
            }
            _ => vec![value.to_owned()],
        };
        if is_conditional {
            new.extend(old);
        }
        new.dedup();
        new.retain(|it| it.len() < MAX_READING_BYTES);
        new.truncate(MAX_READINGS);
        self.values.insert(name.to_owned(), new);
    }

    /// Each text that `text` may expand to.
    pub(super) fn expand(&self, text: &str, locals: &Locals) -> Vec<String> {
        self.expand_at(text, locals, 0)
    }

    fn expand_at(&self, mut text: &str, locals: &Locals, depth: usize) -> Vec<String> {
        let mut readings = vec![String::new()];
        self.work.set(self.work.get() + text.len() + 1);
        while let Some((before, after)) = text.split_once('$')
            && depth < MAX_DEPTH
            && self.work.get() < MAX_WORK
        {
            let (reference, rest) = first_reference(after);
            let values = match self.value_of(reference, locals, depth + 1) {
                Some(values) if !values.is_empty() => values,
                // What follows an unknown folder can still be looked for.
                _ if rest.starts_with('/') => vec![format!("$UNKNOWN{GAP}")],
                // A function or a substitution. A variable that nothing sets is truly empty.
                _ if reference.contains([' ', ':']) => vec![GAP.to_owned()],
                _ => vec![String::new()],
            };
            readings = product(&product(&readings, &[before.to_owned()]), &values);
            self.work
                .set(self.work.get() + readings.iter().map(String::len).sum::<usize>());
            text = rest;
        }
        readings
            .iter_mut()
            .for_each(|reading| reading.push_str(text));
        readings
    }

    fn value_of(&self, reference: &str, locals: &Locals, depth: usize) -> Option<Vec<String>> {
        let each = |texts: &[&str]| {
            texts
                .iter()
                .flat_map(|it| self.expand_at(it, locals, depth))
                .collect::<Vec<_>>()
        };
        let Some((function, rest)) = reference.split_once(' ') else {
            if reference == "$" {
                return Some(vec!["$".to_owned()]);
            }
            let name = each(&[reference]).into_iter().next()?;
            return match (locals.get(&name), self.given.get(&name)) {
                (Some(local), _) => Some(vec![local.clone()]),
                (None, Some(given)) => Some(each(&[given])),
                (None, None) => Some(each(&Vec::from_iter(
                    self.values.get(&name)?.iter().map(String::as_str),
                ))),
            };
        };
        let arguments = arguments(rest);
        match (function, &arguments[..]) {
            ("shell", _) => {
                let texts = each(&[rest]);
                self.shell_texts.borrow_mut().extend(texts.iter().cloned());
                Some(texts.iter().map(|it| format!("$({it})")).collect())
            }
            ("wildcard" | "strip" | "abspath" | "realpath" | "sort", _) => Some(each(&[rest])),
            ("if", [_, then]) => Some(each(&[then, ""])),
            ("if", [_, choices @ ..]) | ("or", choices) => Some(each(choices)),
            ("foreach", [name, list, body]) => {
                let list = each(&[list]).join(" ");
                let with = |item: &str| {
                    let mut locals = locals.clone();
                    locals.insert(name.trim().to_owned(), item.to_owned());
                    self.expand_at(body, &locals, depth).into_iter().next()
                };
                Some(vec![
                    Vec::from_iter(list.split_whitespace().filter_map(with)).join(" "),
                ])
            }
            ("call", [name, values @ ..]) if depth < MAX_DEPTH => {
                let mut locals = locals.clone();
                let numbered = values.iter().zip(1..).map(|(it, number): (_, u32)| {
                    (
                        number.to_string(),
                        each(&[it]).into_iter().next().unwrap_or_default(),
                    )
                });
                locals.extend(numbered);
                self.value_of(name.trim(), &locals, depth + 1)
            }
            _ => None,
        }
    }
}

/// Splits what follows a `$` into the name or call that it refers to, and the rest.
fn first_reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    match outside_brackets(text).next() {
        Some((end, _)) => (&text[1..end], &text[end + 1..]),
        None => ("", ""),
    }
}

fn arguments(text: &str) -> Vec<&str> {
    let commas = outside_brackets(text)
        .filter(|(_, c)| *c == ',')
        .map(|(at, _)| at);
    let mut start = 0;
    let argument = |end| &text[std::mem::replace(&mut start, end + 1)..end];
    commas.chain([text.len()]).map(argument).collect()
}

/// The characters, with their offsets, after which no bracket is open.
pub(super) fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut open = 0_usize;
    text.char_indices().filter(move |(_, c)| {
        open =
            (open + usize::from("({".contains(*c))).saturating_sub(usize::from(")}".contains(*c)));
        open == 0
    })
}
