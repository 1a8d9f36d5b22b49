//! Flags as Python's tools read them.

/// The values of some flags, each up to the next flag.
pub(super) fn values<'w>(arguments: &'w [String], flags: &[&str]) -> Vec<&'w str> {
    let (mut found, mut is_wanted) = (Vec::new(), false);
    for word in arguments.iter().take_while(|it| *it != "--") {
        if word.starts_with('-') {
            is_wanted = flags.contains(&word.as_str());
            // As in `--session=tests` and `-epy312`.
            let attached = |flag: &&str| {
                word.strip_prefix(flag)
                    .and_then(|it| it.strip_prefix('=').or((flag.len() == 2).then_some(it)))
            };
            found.extend(flags.iter().find_map(attached).filter(|it| !it.is_empty()));
        } else if is_wanted {
            found.push(word);
        }
    }
    found
}
