//! The shell lines that a Makefile or justfile runs for some targets.

use std::collections::{BTreeSet, HashMap};

pub(super) const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
pub(super) const JUSTFILES: &[&str] = &["justfile", "Justfile", "JUSTFILE", ".justfile"];
const MAX_EXPANDED_BYTES: usize = 64 << 10;
const MAX_EXPANSIONS: usize = 64;

#[derive(Default)]
pub(super) struct Recipes {
    rules: Vec<Rule>,
    variables: HashMap<String, String>,
}

struct Rule {
    targets: Vec<String>,
    needs: String,
    lines: Vec<String>,
}

impl Recipes {
    /// Takes in one file's rules and variables, and gives the files that it includes.
    pub(super) fn read(&mut self, text: &str) -> Vec<String> {
        let mut included = Vec::new();
        let mut in_rule = false;
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            let (first, rest) = line.trim().split_once(' ').unwrap_or_default();
            let assignment = line.split_once('=').filter(|(name, _)| {
                let name = name.trim().trim_start_matches("export ");
                !name
                    .trim_end_matches([':', '?', '+', ' '])
                    .contains([':', ' '])
            });
            if line.trim_start().starts_with('#') {
            } else if let Some(rule) = self.rules.last_mut()
                && in_rule
                && line.starts_with([' ', '\t'])
            {
                let line = line.trim_start_matches([' ', '\t', '@', '-', '+']);
                rule.lines.push(line.to_owned());
            } else if ["include", "-include", "sinclude", "import", "import?"].contains(&first) {
                let names = self.expand(rest).replace(['"', '\''], "");
                included.extend(names.split_whitespace().map(str::to_owned));
            } else if let Some((name, value)) = assignment {
                let name = name.trim().trim_start_matches("export ");
                let name = name.trim_end_matches([':', '?', '+', ' ']);
                let value = value.trim().trim_matches(['"', '\'']);
                self.variables.insert(name.to_owned(), value.to_owned());
                in_rule = false;
            } else if let Some((targets, rest)) = line.split_once(':') {
                let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
                let targets = targets.trim_start_matches('@').split_whitespace();
                self.rules.push(Rule {
                    targets: targets.map(str::to_owned).collect(),
                    needs: needs.to_owned(),
                    lines: vec![inline.to_owned()],
                });
                in_rule = true;
            }
        }
        included
    }

    /// The lines of `targets`, or of the first rule where there is none, and of all that they need.
    pub(super) fn lines(&self, mut targets: Vec<String>) -> Vec<String> {
        if targets.is_empty() {
            let named = self.rules.iter().flat_map(|rule| &rule.targets);
            targets.extend(named.filter(|name| !name.starts_with('.')).take(1).cloned());
        }
        let (mut seen, mut lines) = (BTreeSet::new(), Vec::new());
        while let Some(target) = targets.pop() {
            if !seen.insert(target.clone()) {
                continue;
            }
            for rule in self.rules.iter().filter(|r| r.targets.contains(&target)) {
                let needs = self.expand(&rule.needs);
                targets.extend(needs.split_whitespace().map(str::to_owned));
                lines.extend(rule.lines.iter().map(|line| self.expand(line)));
            }
        }
        lines
    }

    fn expand(&self, text: &str) -> String {
        let mut text = text.replace("$(MAKE)", "make").replace("$(CURDIR)", ".");
        for (open, close) in [("$(", ")"), ("${", "}"), ("{{", "}}")] {
            for _ in 0..MAX_EXPANSIONS {
                let known = text.match_indices(open).find_map(|(start, _)| {
                    let (name, _) = text[start + open.len()..].split_once(close)?;
                    let end = start + open.len() + name.len() + close.len();
                    Some((start..end, self.variables.get(name.trim())?))
                });
                match known.filter(|_| text.len() < MAX_EXPANDED_BYTES) {
                    Some((range, value)) => text.replace_range(range, value),
                    None => break,
                }
            }
        }
        text
    }
}
