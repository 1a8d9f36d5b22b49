//! The INI files of Python's tools.

use std::fmt;

use hostcheck_tree::{Files, ReadError};

/// Python ends a line at any of these.
const LINE_ENDS: [char; 10] = [
    '\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}',
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ini {
    pub(crate) sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub(crate) name: String,
    /// Each key with the lines of its value.
    pub(crate) entries: Vec<(String, String)>,
}

impl Ini {
    pub(crate) fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let mut sections = Vec::<Section>::new();
        for line in text.trim_start_matches('\u{feff}').split(LINE_ENDS) {
            let content = line.trim();
            if content.is_empty() || content.starts_with(['#', ';']) {
                continue;
            }
            let entries = sections.last_mut().map(|section| &mut section.entries);
            let header = content
                .strip_prefix('[')
                .and_then(|rest| rest.split_once(']'));
            let indented = line.starts_with(char::is_whitespace);
            match (entries, header) {
                (Some(entries), _) if indented && !entries.is_empty() => {
                    if let Some((_, value)) = entries.last_mut() {
                        value.extend(["\n", content]);
                    }
                }
                (_, Some((name, _))) => sections.push(Section {
                    name: name.to_owned(),
                    entries: Vec::new(),
                }),
                (Some(entries), None) => {
                    let (key, value) = content.split_once(['=', ':']).unwrap_or((content, ""));
                    entries.push((key.trim().to_owned(), value.trim().to_owned()));
                }
                (None, None) => {}
            }
        }
        Self { sections }
    }

    pub(crate) fn read(tree: &Files, path: &str) -> Result<Self, ReadError> {
        Ok(Self::parse(&tree.read(path)?.unwrap_or_default()))
    }

    pub(crate) fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    pub(crate) fn get(&self, section: &str, key: &str) -> Option<&str> {
        self.section(section)?.get(key)
    }
}

impl Section {
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        let entry = self.entries.iter().find(|(name, _)| name == key);
        entry.map(|(_, value)| value.as_str())
    }
}

impl fmt::Display for Ini {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for section in &self.sections {
            writeln!(f, "[{}]", section.name)?;
            for (key, value) in &section.entries {
                writeln!(f, "{key} = {}", value.replace('\n', "\n    "))?;
            }
        }
        Ok(())
    }
}
