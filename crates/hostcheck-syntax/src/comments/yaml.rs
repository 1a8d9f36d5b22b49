//! Comments of YAML, where `#` is text inside quoted and block scalars and in the middle of a word.

use super::Comment;

#[derive(Default)]
struct Scanner {
    /// The quote of a scalar that is still open.
    quote: Option<u8>,
    flow_depth: usize,
    block: Option<BlockScalar>,
    /// Lines indented further than this continue a plain scalar.
    plain_parent: Option<usize>,
}

struct BlockScalar {
    /// The least indentation that its text can have.
    indent: usize,
    /// Whether its first line has fixed that indentation.
    is_fixed: bool,
}

pub(super) fn comments(source: &str) -> Vec<Comment> {
    let mut scanner = Scanner::default();
    let mut found = Vec::new();
    let mut offset = 0;
    for line in source.split_inclusive('\n') {
        if let Some(start) = scanner.comment_in(line.as_bytes().trim_ascii_end()) {
            found.push(Comment::at(source, offset + start..offset + line.len()));
        }
        offset += line.len();
    }
    found
}

impl Scanner {
    fn comment_in(&mut self, line: &[u8]) -> Option<usize> {
        let indent = line.iter().position(|&b| b != b' ')?;
        if line == b"---" || line.starts_with(b"--- ") {
            *self = Self::default();
            return self.scan(line, 3, false);
        }
        if let Some(block) = self.block.take().filter(|block| indent >= block.indent) {
            let indent = if block.is_fixed { block.indent } else { indent };
            self.block = Some(BlockScalar {
                indent,
                is_fixed: true,
            });
            return None;
        }
        let continues_plain = self.plain_parent.is_some_and(|parent| indent > parent);
        self.scan(line, indent, continues_plain)
    }

    fn scan(&mut self, line: &[u8], start: usize, continues_plain: bool) -> Option<usize> {
        let (mut at, mut in_plain) = (start, continues_plain);
        // The column of the key or dash whose value is being read, and of the latest node.
        let (mut parent, mut node_start) = (None, None);
        let mut comment = None;
        while let Some(&byte) = line.get(at) {
            let before_space = line.get(at + 1).is_none_or(u8::is_ascii_whitespace);
            match (self.quote, byte) {
                (Some(b'"'), b'\\') => at += 1,
                (Some(quote), _) if byte == quote => self.quote = None,
                (Some(_), _) | (None, b' ' | b'\t') => {}
                (None, b'#') if at == 0 || line[at - 1].is_ascii_whitespace() => {
                    comment = Some(at);
                    break;
                }
                (None, b':') if before_space || self.flow_depth > 0 && !in_plain => {
                    (parent, in_plain) = (node_start.take().or(parent), false);
                }
                (None, b',') if self.flow_depth > 0 => in_plain = false,
                (None, b']' | b'}') if self.flow_depth > 0 => {
                    self.flow_depth -= 1;
                    in_plain = false;
                }
                _ if in_plain => {}
                (None, b'-' | b'?') if before_space => parent = Some(at),
                (None, b'[' | b'{') => self.flow_depth += 1,
                (None, b'|' | b'>') if self.flow_depth == 0 => {
                    let header = line[at + 1..].iter().take(2);
                    let stated = header.copied().find(u8::is_ascii_digit).map(|it| it - b'0');
                    let indent = parent.unwrap_or(0) + usize::from(stated.unwrap_or(1));
                    self.block = Some(BlockScalar {
                        indent,
                        is_fixed: stated.is_some(),
                    });
                    in_plain = true;
                }
                (None, _) => {
                    node_start.get_or_insert(at);
                    match byte {
                        b'"' | b'\'' => self.quote = Some(byte),
                        b'&' | b'!' => {
                            at += line[at..].iter().take_while(|&&b| b != b' ').count() - 1
                        }
                        _ => in_plain = true,
                    }
                }
            }
            at += 1;
        }
        let stays_open =
            in_plain && comment.is_none() && self.block.is_none() && self.flow_depth == 0;
        self.plain_parent = parent.or(self.plain_parent).filter(|_| stays_open);
        comment
    }
}
