use hostcheck_protocol::steers;

/// Escapes what JSON allows raw in a string but a terminal would obey. The value stays the same.
pub(crate) fn for_terminal(json: serde_json::Result<String>) -> String {
    // Only a map with keys that are not text can fail to serialise, and a result has none.
    let json = json.unwrap_or_default();
    let mut escaped = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && steers(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped + "\n"
}
