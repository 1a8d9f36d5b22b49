//! As much of the shell's grammar as it takes to see which programs a line starts.

use std::mem::take;

/// The simple commands of a shell text, each as its words without quotes or redirections.
pub(crate) fn commands(text: &str) -> Vec<Vec<String>> {
    let mut reader = Reader::default();
    let mut chars = text.chars().peekable();
    let mut quote = None;
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), '\\') => match chars.next() {
                Some('\n') | None => {}
                Some(next) if quote.is_some() && !"\"\\$`".contains(next) => {
                    reader.word.extend(['\\', next]);
                }
                Some(next) => reader.word.push(next),
            },
            (Some(_), _) => reader.word.push(c),
            (None, '"' | '\'') => quote = Some(c),
            (None, '#') if reader.word.is_empty() => {
                while chars.next_if(|next| *next != '\n').is_some() {}
            }
            (None, ' ' | '\t' | '\r') => reader.end_word(),
            (None, '<' | '>') => {
                if reader.word.bytes().all(|byte| byte.is_ascii_digit()) {
                    reader.word.clear();
                }
                reader.end_word();
                while chars.next_if(|next| "<>&".contains(*next)).is_some() {}
                reader.redirected = true;
            }
            (None, '\n' | ';' | '&' | '|' | '(' | ')' | '`') => reader.end_command(),
            (None, _) => reader.word.push(c),
        }
    }
    reader.end_command();
    reader.commands
}

#[derive(Default)]
struct Reader {
    commands: Vec<Vec<String>>,
    words: Vec<String>,
    word: String,
    redirected: bool,
}

impl Reader {
    fn end_word(&mut self) {
        let word = take(&mut self.word);
        if !word.is_empty() && !take(&mut self.redirected) {
            self.words.push(word);
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.redirected = false;
        if !self.words.is_empty() {
            self.commands.push(take(&mut self.words));
        }
    }
}
