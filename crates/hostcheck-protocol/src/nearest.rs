/// No known word is this long, and the cost of an edit distance grows with the length.
const LONGEST_COMPARED: usize = 256;

/// Returns the known word that `word` is most likely a slip for, if any is close.
///
/// Letter case, `-`, `_` and spaces are no part of the distance.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word);
    known
        .into_iter()
        .filter_map(|candidate| {
            let folded = fold(candidate);
            let distance = strsim::osa_distance(&word, &folded);
            let (shorter, longer) = (word.len().min(folded.len()), word.len().max(folded.len()));
            let is_part = shorter >= 4 && (word.contains(&folded) || folded.contains(&word));
            (is_part || distance <= (longer / 3).max(1)).then_some((distance, candidate))
        })
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

fn fold(word: &str) -> String {
    word.chars()
        .filter(|c| !matches!(c, '-' | '_' | ' '))
        .flat_map(char::to_lowercase)
        .take(LONGEST_COMPARED)
        .collect()
}
