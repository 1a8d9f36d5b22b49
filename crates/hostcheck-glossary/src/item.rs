//! Reads one item of the list: `word, another word (say replacement)`.

use crate::Term;
use crate::words::words;

/// More words than this are a sentence about the list, not an entry in it.
const MAX_PHRASE_WORDS: usize = 8;

const VERBS: &[&str] = &["say", "use", "prefer", "write"];
const ARROWS: &[&str] = &["->", "=>", "→"];
const PAUSES: &[&str] = &[" - ", " -- ", "–", "—", ":"];
const QUOTES: &[char] = &['"', '\'', '“', '”', '‘', '’', '„', '«', '»', '`', '*', ' '];

/// The item's terms, or why it cannot be understood.
pub(crate) fn terms(item: &str, line: usize) -> Result<Vec<Term>, &'static str> {
    let item = item.replace('（', "(").replace('）', ")");
    let mut terms = Vec::new();
    let mut rest = item.as_str();
    while !rest.is_empty() {
        let (list, replacement);
        (list, replacement, rest) = split_group(rest)?;
        let phrases = phrases(list)?.into_iter();
        terms.extend(phrases.map(|word| Term {
            word,
            replacement: replacement.map(str::to_owned),
            line,
        }));
    }
    Ok(terms)
}

/// The words, their replacement, and any further group of both.
fn split_group(text: &str) -> Result<(&str, Option<&str>, &str), &'static str> {
    if let Some((list, rest)) = text.split_once('(') {
        let mut depth = 1;
        let close = rest.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        let close = close.ok_or("its bracket is not closed")?;
        let replacement =
            after_verb(&rest[..close]).ok_or("its bracket does not read \"(say replacement)\"")?;
        let after = rest[close + 1..].trim_start();
        let list = list.trim_end_matches([' ', '-', '–', '—', ':']);
        return match after.strip_prefix([',', ';']) {
            Some(more) => Ok((list, Some(replacement), more.trim_start())),
            // A remark may follow a full stop, a colon or a dash.
            None if after.is_empty() || after.starts_with(['.', ':', '-', '–', '—']) => {
                Ok((list, Some(replacement), ""))
            }
            None => Err("text follows its bracket"),
        };
    }
    if let Some((list, rest)) = ARROWS.iter().find_map(|arrow| text.split_once(arrow)) {
        return Ok((
            list,
            Some(after_verb(rest).unwrap_or(bare(rest))).filter(|it| !it.is_empty()),
            "",
        ));
    }
    if let Some((list, rest)) = PAUSES.iter().find_map(|pause| text.split_once(pause)) {
        let replacement =
            after_verb(rest).ok_or("what follows its words is not \"(say replacement)\"")?;
        return Ok((list, Some(replacement), ""));
    }
    match [", say ", "; say ", ". Say "]
        .iter()
        .find_map(|it| text.split_once(it))
    {
        Some((list, replacement)) => Ok((list, Some(bare(replacement)), "")),
        None => Ok((text, None, "")),
    }
}

fn after_verb(text: &str) -> Option<&str> {
    let (verb, rest) = text.trim_start().split_once([' ', ':'])?;
    let rest = bare(rest);
    let replacement = bare(rest.strip_suffix(" instead").unwrap_or(rest));
    (VERBS.iter().any(|it| verb.eq_ignore_ascii_case(it)) && !replacement.is_empty())
        .then_some(replacement)
}

fn bare(text: &str) -> &str {
    text.trim_start_matches(QUOTES)
        .trim_end_matches(|c| c == '.' || c == '。' || QUOTES.contains(&c))
}

fn phrases(list: &str) -> Result<Vec<String>, &'static str> {
    let pieces = list.split([',', ';', '，', '、']).map(str::trim);
    let pieces = pieces.map(|piece| {
        piece
            .strip_prefix("and ")
            .or(piece.strip_prefix("or "))
            .unwrap_or(piece)
    });
    let pieces = pieces
        .flat_map(|piece| piece.split(" or "))
        .flat_map(|piece| piece.split(" / "));
    let mut phrases = Vec::new();
    for phrase in pieces.map(bare).filter(|phrase| !phrase.is_empty()) {
        match words(phrase)
            .filter(|word| phrase[word.clone()].chars().nth(1).is_some())
            .count()
        {
            _ if words(phrase).next().is_none() => return Err("one of its entries has no letters"),
            _ if phrase.contains([')', '[', ']', '{', '}', '|']) => {
                return Err("it has a stray bracket");
            }
            0..=MAX_PHRASE_WORDS if phrase.len() <= 200 => phrases.push(phrase.to_owned()),
            _ => return Err("it reads as a sentence, not as a list of words"),
        }
    }
    if phrases.is_empty() {
        return Err("it names no word");
    }
    Ok(phrases)
}
