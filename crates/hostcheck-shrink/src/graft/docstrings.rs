//! The base's Python doctests, put back in the docstrings that held them.

use std::collections::{BTreeMap, HashMap};

use hostcheck_syntax::suite::{Docstring, python_docstrings};

use super::plan::Files;
use super::text::Edits;
use super::{Exempt, Reader};
use crate::side::python_doctest_name;
use crate::{TestName, Unreadable};

struct Module {
    text: String,
    /// By owner. Of two with one name, Python keeps the later, and a property its getter's.
    docstrings: BTreeMap<String, Docstring>,
}

fn parse<'p>(
    texts: Vec<(&'p str, Vec<u8>)>,
    unreadable: &mut Vec<Unreadable>,
) -> BTreeMap<&'p str, Module> {
    let mut modules = BTreeMap::new();
    for (path, bytes) in texts {
        // Each byte is one character, so that any encoding survives the edits.
        let text: String = bytes
            .into_iter()
            .map(|byte| {
                if byte.is_ascii() {
                    char::from(byte)
                } else {
                    widen(byte)
                }
            })
            .collect();
        match python_docstrings(&text) {
            Ok(found) => {
                let mut docstrings = BTreeMap::new();
                for docstring in found {
                    if !docstring.examples.is_empty()
                        || docstrings
                            .get(&docstring.owner)
                            .is_none_or(|known: &Docstring| known.examples.is_empty())
                    {
                        docstrings.insert(docstring.owner.clone(), docstring);
                    }
                }
                modules.insert(path, Module { text, docstrings });
            }
            Err(error) => unreadable.push(Unreadable::new(path, error)),
        }
    }
    modules
}

/// A letter that stands for a byte outside ASCII, and keeps it as its low eight bits.
fn widen(byte: u8) -> char {
    char::from_u32(0x4e00 + u32::from(byte)).unwrap_or('?')
}

pub(super) fn graft_python(
    changed: &[&str],
    base: Reader<'_>,
    unit: Reader<'_>,
    exempt: Exempt<'_>,
    files: &mut Files,
    unreadable: &mut Vec<Unreadable>,
) {
    let [was, now] = [base, unit].map(|read| {
        changed
            .iter()
            .filter_map(|&path| Some((path, read(path)?)))
            .collect::<Vec<_>>()
    });
    if !was
        .iter()
        .chain(&now)
        .any(|(_, bytes)| bytes.windows(3).any(|window| window == b">>>"))
    {
        return;
    }
    let (was, now) = (parse(was, unreadable), parse(now, unreadable));
    let has = |modules: &BTreeMap<&str, Module>, path: &str, owner: &str| {
        modules
            .get(path)
            .is_some_and(|module| module.docstrings.contains_key(owner))
    };
    let mut departed = HashMap::new();
    for (path, module) in &was {
        let gone = module.docstrings.values().filter(|docstring| {
            !docstring.examples.is_empty() && !has(&now, path, &docstring.owner)
        });
        departed.extend(gone.map(|docstring| (docstring.owner.as_str(), (module, docstring))));
    }
    for (&path, module) in &now {
        let mut edits = Edits::default();
        let mut edited = false;
        for (owner, docstring) in &module.docstrings {
            let in_place = was
                .get(path)
                .and_then(|module| Some((module, module.docstrings.get(owner)?)));
            let inherited = in_place.or_else(|| {
                departed
                    .get(owner.as_str())
                    .copied()
                    .filter(|_| !owner.is_empty() || !docstring.examples.is_empty())
            });
            let examples = inherited.map_or("", |(_, docstring)| &docstring.examples);
            let name = || TestName {
                file: path.to_owned(),
                groups: Vec::new(),
                name: python_doctest_name(path, owner),
            };
            // A new function's examples hide nothing, and may be an inherited one's under a new name.
            if inherited.is_none() || examples == docstring.examples || exempt(&name()) {
                continue;
            }
            let text = match inherited.filter(|_| !examples.is_empty()) {
                Some((module, inherited)) => module.text[inherited.bytes.clone()].to_owned(),
                None => module.text[docstring.bytes.clone()].replace(">>>", "   "),
            };
            let lead = module.text[..docstring.bytes.start]
                .rsplit('\n')
                .next()
                .unwrap_or("");
            let separator = match (docstring.bytes.is_empty(), lead.trim().is_empty()) {
                (false, _) => String::new(),
                (true, true) => format!("\n{lead}"),
                (true, false) => "; ".to_owned(),
            };
            edits.replace(docstring.bytes.clone(), text + &separator);
            edited = true;
        }
        if edited {
            let text = edits.apply(&module.text, 0..module.text.len());
            files.insert(
                path.to_owned(),
                Some(
                    text.chars()
                        .map(|c| u32::from(c).to_le_bytes()[0])
                        .collect(),
                ),
            );
        }
    }
}
