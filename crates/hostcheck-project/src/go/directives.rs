//! The directives of `go.mod` and `go.work`.

/// The entries of one kind of directive in a `go.mod` or `go.work`, each as its words.
pub(crate) fn directives<'a>(text: &'a str, kind: &str) -> Vec<Vec<&'a str>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        let words = code.split(|c: char| c.is_whitespace() || "()".contains(c));
        let mut words = words
            .map(|word| word.trim_matches(['"', '`']))
            .filter(|w| !w.is_empty());
        let verb = block.or_else(|| words.next());
        let words: Vec<&str> = words.collect();
        if verb == Some(kind) && !words.is_empty() {
            found.push(words);
        }
        block = verb.filter(|_| (block.is_some() || code.contains('(')) && !code.contains(')'));
    }
    found
}

/// The import path that a `go.mod` declares.
pub fn module_path(go_mod: &str) -> Option<&str> {
    directives(go_mod, "module").first().map(|words| words[0])
}
