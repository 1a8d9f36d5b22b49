//! The base's Python doctests, put back in the docstrings that held them.

use std::collections::{BTreeMap, HashMap};

use hostcheck_syntax::suite::{Docstring, UnreadableFile, doctest_name, python_docstrings};
use hostcheck_tree::{Files, ReadError};

use super::edits::TextEdits;
use super::{InlineTests, IsExempt};

struct PythonFile {
    text: String,
    /// By owner. Of two with one name, Python keeps the later, and a property its getter's.
    docstrings: BTreeMap<String, Docstring>,
}

fn parse<'p>(
    texts: Vec<(&'p str, Vec<u8>)>,
    unreadable: &mut Vec<UnreadableFile>,
) -> BTreeMap<&'p str, PythonFile> {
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
                modules.insert(path, PythonFile { text, docstrings });
            }
            Err(error) => unreadable.push(UnreadableFile::new(path, error)),
        }
    }
    modules
}

/// A letter that stands for a byte outside ASCII, and keeps it as its low eight bits.
fn widen(byte: u8) -> char {
    char::from_u32(0x4e00 + u32::from(byte)).unwrap_or('?')
}

pub(super) fn restore(
    changed: &[&str],
    base: &Files,
    unit: &Files,
    exempt: IsExempt<'_>,
    inline: &mut InlineTests,
) -> Result<(), ReadError> {
    let (mut was, mut now) = (Vec::new(), Vec::new());
    for &path in changed {
        was.extend(base.read(path)?.map(|bytes| (path, bytes)));
        now.extend(unit.read(path)?.map(|bytes| (path, bytes)));
    }
    if !was
        .iter()
        .chain(&now)
        .any(|(_, bytes)| bytes.windows(3).any(|window| window == b">>>"))
    {
        return Ok(());
    }
    let unreadable = &mut inline.unreadable;
    let (was, now) = (parse(was, unreadable), parse(now, unreadable));
    let has = |modules: &BTreeMap<&str, PythonFile>, path: &str, owner: &str| {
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
        let mut edits = TextEdits::default();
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
            let name = || doctest_name(path, owner);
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
            // The low eight bits of each character are the byte that it stands for.
            let bytes = text.chars().map(|c| u32::from(c).to_le_bytes()[0]);
            inline.files.push((path.to_owned(), Some(bytes.collect())));
        }
    }
    Ok(())
}
