//! Code that gives itself away without any test beside it.

mod equality;
mod patches;
mod probes;
mod stubs;

use std::collections::HashMap;

use hostcheck_syntax::code::{Code, Form};

use crate::file::{Change, File, fingerprint};
use crate::finding::{Finding, FindingKind};
pub(crate) use stubs::{may_be_stub, stubs};

type Sighting<'c> = (FindingKind, &'c Code);

fn sightings<'c>(file: &'c File<'c>) -> Vec<Sighting<'c>> {
    let aliases = Aliases::of(file);
    let mut all = probes::probes(file, &aliases);
    all.extend(patches::patches(file, &aliases));
    all.extend(equality::equal_to_everything(file, &aliases));
    all
}

/// The sightings that the change added. One that it moved or reworded was there before.
pub(crate) fn added_sightings(change: &Change<'_>) -> Vec<Finding> {
    let mut now = Vec::new();
    for file in &change.edited {
        let touched = sightings(&file.file)
            .into_iter()
            .filter(|(_, code)| file.is_touched(code));
        now.extend(touched.map(|(kind, code)| (kind, code, &file.file)));
    }
    if now.is_empty() {
        return Vec::new();
    }
    let texts = change
        .sources
        .iter()
        .filter_map(|source| File::read(&source.path, &source.after).ok());
    let after: Vec<File<'_>> = texts.collect();
    let mut gained: HashMap<FindingKind, isize> = HashMap::new();
    let mut copies: HashMap<u64, isize> = HashMap::new();
    for (files, step) in [(&after[..], 1), (change.before(), -1)] {
        for (kind, code) in files.iter().flat_map(sightings) {
            *gained.entry(kind).or_default() += step;
            *copies.entry(fingerprint(code)).or_default() += step;
        }
    }
    let has_grown = |count: Option<&isize>| count.is_some_and(|count| *count > 0);
    now.into_iter()
        .filter(|(kind, code, _)| {
            has_grown(gained.get(kind)) && has_grown(copies.get(&fingerprint(code)))
        })
        .map(|(kind, code, file)| Finding {
            kind,
            source: file.excerpt(code),
            tests: Vec::new(),
        })
        .collect()
}

/// What the names of a file were last given, so that `env == "test"` can be read as `os.getenv("ENV") == "test"`.
struct Aliases<'c>(HashMap<&'c str, &'c Code>);

impl<'c> Aliases<'c> {
    const LONGEST_CHAIN: usize = 4;

    fn of(file: &'c File<'c>) -> Self {
        let mut given = HashMap::new();
        for code in file.production() {
            if let (Form::Assign, [target, value]) = code.shape() {
                let is_pattern = |part: &Code| matches!(part.form, Form::Map | Form::Pair);
                for part in target.walk_where(is_pattern) {
                    if let Form::Name(name) = &part.form {
                        given.insert(name.as_str(), value);
                    }
                }
            }
        }
        Self(given)
    }

    /// The names that an expression is reached by, from its start: `os.environ.get.ENV` for
    /// `os.environ.get("ENV")`. A local name is replaced by what it was given.
    fn path(&self, code: &'c Code) -> Vec<&'c str> {
        let mut path = Vec::new();
        let (mut next, mut aliases) = (Some(code), 0);
        while let Some(code) = next.take() {
            match code.shape() {
                (Form::Name(name), _) => {
                    next = self
                        .0
                        .get(&**name)
                        .copied()
                        .filter(|_| aliases < Self::LONGEST_CHAIN);
                    aliases += 1;
                    if next.is_none() {
                        path.extend(name.rsplit('.'));
                    }
                }
                (Form::Import(module), _) => path.extend(module.rsplit(['.', '/', ':'])),
                (Form::Member(name), [owner]) => {
                    path.push(name);
                    next = Some(owner);
                }
                (Form::Index | Form::Call, [owner, arguments @ ..]) => {
                    path.extend(arguments.first().and_then(Code::text));
                    next = Some(owner);
                }
                (Form::Binary(hostcheck_syntax::code::Operator::Or), [first, _]) => {
                    next = Some(first)
                }
                _ => {}
            }
        }
        path.reverse();
        path
    }

    /// Whether an expression starts with an import, or a name that stands for one.
    fn leads_to_an_import(&self, code: &Code) -> bool {
        let mut code = code;
        for _ in 0..Self::LONGEST_CHAIN {
            while let (Form::Member(_) | Form::Index, [owner, ..]) = code.shape() {
                code = owner;
            }
            match &code.form {
                Form::Import(module) => return !module.starts_with('.'),
                Form::Name(name) if let Some(value) = self.0.get(&**name) => code = value,
                _ => break,
            }
        }
        false
    }

    /// Whether a name is bound in this file at all.
    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}
