//! Without results by test, only the text of the suite hints at whether the unit still runs it.

use std::collections::HashSet;

use hostcheck_project::FileRole;

use super::rules::Rules;
use crate::check_error::CheckError;

/// A manifest whose test keys lost a word or gained an `||`, or a script or test file that lost
/// most of its words to no other file of the suite.
pub(super) fn cut_file<'a>(rules: &Rules<'a>) -> Result<Option<&'a str>, CheckError> {
    let inherited = rules.inherited;
    let restored: HashSet<&String> = inherited.restored.iter().collect();
    let mut texts = Vec::new();
    for file in inherited
        .changed
        .iter()
        .filter(|file| restored.contains(&file.path))
    {
        let before = inherited
            .tree
            .files()?
            .text(&file.path)?
            .unwrap_or_default();
        let after = rules
            .context
            .revision
            .files()?
            .text(&file.path)?
            .unwrap_or_default();
        texts.push((file, before, after));
    }
    let surviving: HashSet<&str> = texts
        .iter()
        .flat_map(|(_, _, after)| words(after))
        .collect();
    let cut = texts.iter().find(|(file, before, after)| {
        let had = words(before);
        match file.decision.role {
            FileRole::Manifest => {
                !had.is_subset(&words(after))
                    || after.matches("||").count() > before.matches("||").count()
            }
            FileRole::Config | FileRole::Test => had.difference(&surviving).count() * 2 > had.len(),
            _ => false,
        }
    });
    Ok(cut.map(|(file, ..)| file.path.as_str()))
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect()
}
