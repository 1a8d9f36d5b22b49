//! The glossary analyzer, on plain text.

mod bad_input;
mod documents;
mod languages;
mod matching;

use hostcheck_glossary::Glossary;

const HEADING: &str = "## Words this instance does not use\n\n";

fn glossary_of(items: &str) -> Glossary {
    Glossary::parse(format!("{HEADING}{items}")).expect("a small text")
}

fn glossary() -> Glossary {
    glossary_of("- task, ticket (say unit)\n- todo, backlog item (say obligation)\n")
}

/// The lines of a file on which a comment uses a refused word.
fn lines_hit(path: &str, source: impl AsRef<[u8]>) -> Vec<usize> {
    let hits = glossary()
        .lint_source(path, source)
        .expect("a readable file");
    hits.iter().map(|hit| hit.line).collect()
}
