//! The parts of a Rust file: its modules, their items, and whatever has a `cfg`.
//!
//! The tokens are read once, from first to last, with a stack of the parts that are open. The
//! syntax tree says where a part ends. In a macro's arguments there is no tree, and the brackets
//! and separators do. For
//!
//! ```text
//! fn total() { #[cfg(unix)] log(); }
//! cfg_if! { if #[cfg(unix)] { mod a; } else { mod b; } }
//! ```
//!
//! the parts are the file; `fn total`, which holds `log();` under `unix`; and the macro, which
//! holds one branch under `unix` and one under `not(unix)`. Each branch declares a module.

use std::collections::HashMap;

use super::condition::{Condition, string};
use super::tokens::Tokens;
use super::{ModuleDeclaration, Part, PartKind, Parts};

/// Words that start something which a comma does not end, as in `impl<A, B>`.
const ITEM_WORDS: [&str; 14] = [
    "async",
    "const",
    "enum",
    "extern",
    "fn",
    "impl",
    "let",
    "macro_rules",
    "static",
    "struct",
    "trait",
    "type",
    "unsafe",
    "use",
];
/// Macros whose arguments are code for another crate, where other options are set.
const QUOTING_MACROS: [&str; 3] = ["quote", "quote_spanned", "parse_quote"];
/// A branch repeats the conditions of those before it, so their number is bounded.
const MAX_BRANCHES: usize = 256;

/// A part whose end has not been reached.
struct Open {
    part: usize,
    end: usize,
    /// In a module, where its next item starts.
    next_item: Option<usize>,
}

#[derive(Default)]
struct Attributes {
    conditions: Vec<Condition>,
    paths: Vec<(String, Option<Condition>)>,
}

struct Reader<'t> {
    tokens: &'t Tokens<'t>,
    parts: Vec<Part>,
    modules: Vec<ModuleDeclaration>,
    open: Vec<Open>,
    /// The conditions of each branch of a `cfg_if!` or `cfg_select!`, by where its body starts.
    branches: HashMap<usize, Vec<Condition>>,
}

pub(super) fn read(tokens: &Tokens<'_>) -> Parts {
    let mut reader = Reader {
        tokens,
        parts: vec![tokens.file()],
        modules: Vec::new(),
        open: vec![Open {
            part: 0,
            end: tokens.len(),
            next_item: Some(0),
        }],
        branches: HashMap::new(),
    };
    let mut at = 0;
    while at < tokens.len() {
        at = reader.step(at).max(at + 1);
    }
    tokens.parts(reader.parts, reader.modules)
}

impl Reader<'_> {
    /// Reads what starts at `at`, and gives the position to go on from.
    fn step(&mut self, at: usize) -> usize {
        let tokens = self.tokens;
        while self.open.pop_if(|open| open.end <= at).is_some() {}
        let Some(outer) = self.open.last_mut() else {
            return tokens.len();
        };
        let (parent, limit) = (outer.part, outer.end);
        let is_item = outer.next_item.is_some_and(|next| next <= at);

        if is_item && tokens.are(at, &["#", "!", "["]) {
            let mut inner = Attributes::default();
            inner.read(tokens, at + 3);
            self.parts[parent].conditions.extend(inner.conditions);
            let end = tokens.after(at + 2);
            (self.parts).push(tokens.part(PartKind::Preamble, Some(parent), at..end));
            return end;
        }
        let (mut attributes, mut start) = (Attributes::default(), at);
        while tokens.are(start, &["#", "["]) {
            attributes.read(tokens, start + 2);
            start = tokens.after(start + 1);
        }
        let word = match tokens.text(start) {
            "pub"
                if tokens.text(start + 1) == "(" && tokens.text(tokens.after(start + 1)) != "," =>
            {
                tokens.after(start + 1)
            }
            "pub" => start + 1,
            _ => start,
        };
        let branch = self.branches.remove(&at);
        let is_module = tokens.text(word) == "mod" && [";", "{"].contains(&tokens.text(word + 2));
        if is_item || is_module || branch.is_some() || !attributes.conditions.is_empty() {
            let end = end_of(tokens, at, start, word).clamp(at + 1, limit);
            if is_item {
                outer.next_item = Some(end);
            }
            let name = tokens.text(word + 1).trim_start_matches("r#");
            let is_inline = is_module && tokens.text(word + 2) == "{";
            let (kind, own_end) = match tokens.text(word) {
                _ if is_inline => (PartKind::Module(name.to_owned()), word + 2),
                _ if is_module => (PartKind::Preamble, word + 2),
                "use" => (PartKind::Preamble, end),
                _ => (PartKind::Code, end),
            };
            let (part, mut new) = (
                self.parts.len(),
                tokens.part(kind, Some(parent), at..own_end),
            );
            new.conditions = branch.unwrap_or(attributes.conditions);
            self.parts.push(new);
            self.open.push(Open {
                part,
                // A module's closing brace is no item of it.
                end: end - usize::from(is_inline),
                next_item: is_inline.then_some(word + 3),
            });
            if is_module && !is_inline {
                self.modules.push(ModuleDeclaration {
                    name: name.to_owned(),
                    part,
                    paths: attributes.paths,
                });
            }
            if is_module {
                return word + 3;
            }
        }
        match (tokens.text(word), tokens.text(word + 1)) {
            ("cfg_if" | "cfg_select", "!") => self.note_branches(word + 2),
            (name, "!") if QUOTING_MACROS.contains(&name) => return tokens.after(word + 2),
            // The condition of a branch, which is no attribute of the block after it.
            ("if", "#") if tokens.text(word + 2) == "[" => return tokens.after(word + 2),
            _ => {}
        }
        word + 1
    }

    /// Reads `if #[cfg(a)] {..} else {..}` or `a => {..} _ => {..}` in the bracket at `bracket`.
    fn note_branches(&mut self, bracket: usize) {
        let tokens = self.tokens;
        let (mut at, mut earlier) = (bracket + 1, Vec::new());
        while at + 1 < tokens.after(bracket) && earlier.len() < MAX_BRANCHES {
            at += usize::from(["else", ","].contains(&tokens.text(at)));
            let (own, body) = match tokens.text(at) {
                "{" => (None, at),
                "_" => (None, at + 2),
                "if" => match Condition::read(tokens, at + 5) {
                    Some((own, _)) => (Some(own), tokens.after(at + 2)),
                    None => return,
                },
                _ => match Condition::read(tokens, at) {
                    Some((own, arrow)) => (Some(own), arrow + 1),
                    None => return,
                },
            };
            let conditions = own.iter().chain(&earlier).cloned().collect();
            self.branches.insert(body, conditions);
            earlier.extend(own.map(|own| Condition::Not(Box::new(own))));
            at = end_of(tokens, body, body, body).max(body + 1);
        }
    }
}

impl Attributes {
    /// Reads the attribute whose name is at `at`.
    fn read(&mut self, tokens: &Tokens<'_>, at: usize) {
        let path = |at| string(tokens.text(at + 2)).filter(|_| tokens.are(at, &["path", "="]));
        match (tokens.text(at), Condition::read(tokens, at + 2)) {
            ("cfg", Some((condition, _))) => self.conditions.push(condition),
            ("cfg_attr", Some((condition, comma))) => {
                let named = path(comma + 1).map(|path| (path.to_owned(), Some(condition)));
                self.paths.extend(named);
            }
            _ => (self.paths).extend(path(at).map(|path| (path.to_owned(), None))),
        }
    }
}

/// The position after the code whose attributes are at `at`, which itself starts at `start`, and
/// whose first word after any `pub` is at `word`.
fn end_of(tokens: &Tokens<'_>, at: usize, start: usize, word: usize) -> usize {
    if let Some(end) = tokens.after_node(start) {
        // An arm of a `match` holds its attributes, and a tuple's field is beside its `pub`.
        let others = [at, word].map(|other| tokens.after_node(other));
        let end = others.into_iter().flatten().fold(end, usize::max);
        return end + usize::from(tokens.text(end) == ";");
    }
    let first = tokens.text(word);
    let is_item = ITEM_WORDS.contains(&first);
    let is_value = ["let", "static", "use"].contains(&first)
        || tokens.text(word + 2) == ":" && first == "const";
    let mut at = word;
    loop {
        let next = tokens.after(at);
        match tokens.text(at) {
            "" | ")" | "]" | "}" => return at,
            "," if !is_item => return at,
            ";" => return next,
            "{" if at == word => return next,
            "{" if !is_value && !["else", "=>", "."].contains(&tokens.text(next)) => return next,
            _ => at = next,
        }
    }
}
