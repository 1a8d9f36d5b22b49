//! Stretches of prose. What is not prose is overwritten with spaces, so offsets stay true.

use hostcheck_syntax::{Comment, CommentKind};

pub(crate) struct Passage {
    /// Its offset in the source.
    pub(crate) start: usize,
    pub(crate) prose: String,
}

/// Comments that follow one another with no code or blank line between form one passage.
pub(crate) fn of_comments<'a>(
    source: &'a str,
    comments: &'a [Comment],
) -> impl Iterator<Item = Passage> + 'a {
    let adjoin = |first: &Comment, second: &Comment| {
        source
            .get(first.span.end..second.span.start)
            .is_some_and(|gap| gap.trim_start().is_empty() && gap.matches('\n').count() <= 1)
    };
    comments.chunk_by(adjoin).map(|run| {
        let start = run[0].span.start;
        let mut prose = String::new();
        for comment in run {
            push_blank(&mut prose, start, source, comment.body.start);
            let body = source.get(comment.body.clone()).unwrap_or_default();
            match comment.kind {
                CommentKind::Line => prose.push_str(body),
                CommentKind::Block => push_without_stars(&mut prose, body),
                CommentKind::Docstring => {
                    prose.push_str(&body.replace("\\n", "  ").replace("\\t", "  "))
                }
            }
        }
        Passage { start, prose }
    })
}

fn push_blank(prose: &mut String, start: usize, source: &str, until: usize) {
    let skipped = source
        .as_bytes()
        .get(start + prose.len()..until)
        .unwrap_or_default();
    prose.extend(
        skipped
            .iter()
            .map(|&byte| if byte == b'\n' { '\n' } else { ' ' }),
    );
}

fn push_without_stars(prose: &mut String, body: &str) {
    for line in body.split_inclusive('\n') {
        let text = line.trim_start_matches([' ', '\t']).trim_start_matches('*');
        prose.extend(std::iter::repeat_n(' ', line.len() - text.len()));
        prose.push_str(text);
    }
}

pub(crate) fn of_commit_message(message: &str) -> Passage {
    let mut prose = String::new();
    for (index, line) in message.split_inclusive('\n').enumerate() {
        let names_branch = index == 0
            && [
                "Merge branch '",
                "Merge remote-tracking branch '",
                "Merge pull request #",
                "Merge tag '",
            ]
            .iter()
            .any(|opening| line.starts_with(opening));
        let names_person = line.split_once(": ").is_some_and(|(key, _)| {
            !key.contains(' ') && key.to_ascii_lowercase().ends_with("-by")
        });
        if names_branch || names_person {
            let end = prose.len() + line.len();
            push_blank(&mut prose, 0, message, end);
        } else {
            prose.push_str(line);
        }
    }
    Passage { start: 0, prose }
}
