//! English plurals.

const IRREGULAR: &[(&str, &str)] = &[
    ("appendix", "appendices"),
    ("child", "children"),
    ("criterion", "criteria"),
    ("datum", "data"),
    ("foot", "feet"),
    ("formula", "formulae"),
    ("index", "indices"),
    ("man", "men"),
    ("matrix", "matrices"),
    ("medium", "media"),
    ("mouse", "mice"),
    ("person", "people"),
    ("phenomenon", "phenomena"),
    ("quiz", "quizzes"),
    ("schema", "schemata"),
    ("tooth", "teeth"),
    ("vertex", "vertices"),
    ("woman", "women"),
];

/// Endings whose `f` or `fe` becomes `ves`.
const SOFTENING: &[&str] = &["lf", "eaf", "oaf", "thief", "knife", "life", "wife"];

/// Common words that only look like a plural.
const NOT_PLURALS: &[&str] = &[
    "as", "does", "has", "his", "is", "its", "news", "this", "us", "was", "yes",
];

/// The plurals of a folded word.
pub(crate) fn plurals(word: &str) -> Vec<String> {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let mut forms = Vec::new();
    if word.len() < 2 || !word.ends_with(char::is_alphabetic) {
        return forms;
    }
    if ends_with(&["s", "x", "z", "ch", "sh", "o"]) {
        forms.push(format!("{word}es"));
    }
    if !word.ends_with('s') {
        forms.push(format!("{word}s"));
    }
    if let Some(stem) = word
        .strip_suffix('y')
        .filter(|stem| !stem.ends_with(['a', 'e', 'o']))
    {
        forms.push(format!("{stem}ies"));
    }
    if let Some(stem) = word.strip_suffix("sis") {
        forms.push(format!("{stem}ses"));
    }
    if ends_with(SOFTENING) {
        forms.push(format!(
            "{}ves",
            word.trim_end_matches('e').trim_end_matches('f')
        ));
    }
    let irregular = IRREGULAR.iter().filter(|(singular, _)| *singular == word);
    forms.extend(irregular.map(|(_, plural)| (*plural).to_owned()));
    forms.retain(|form| !NOT_PLURALS.contains(&form.as_str()));
    forms
}
