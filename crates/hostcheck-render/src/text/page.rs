use hostcheck_protocol::{Severity, shorten, visible_line};

const MAX_SPAN_CHARS: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    Strong,
    Faint,
    Good,
    Bad,
    Unsure,
    Place,
}

impl Style {
    pub(super) fn of(severity: Severity) -> Self {
        match severity {
            Severity::Info => Self::Faint,
            Severity::Advisory => Self::Unsure,
            Severity::Blocking | Severity::Critical => Self::Bad,
        }
    }

    fn ansi(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Strong => Some("1"),
            Self::Faint => Some("2"),
            Self::Good => Some("1;32"),
            Self::Bad => Some("1;31"),
            Self::Unsure => Some("1;33"),
            Self::Place => Some("36"),
        }
    }
}

/// Lines for a terminal. All text gets in through [`Page::line`], which makes it inert.
pub(super) struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub(super) fn new(colour: bool) -> Self {
        Self {
            text: String::new(),
            colour,
        }
    }

    pub(super) fn line(&mut self, spans: &[(Style, &str)]) {
        for (style, text) in spans.iter().filter(|(_, text)| !text.is_empty()) {
            let text = shorten(text, MAX_SPAN_CHARS);
            let text = visible_line(&text);
            match style.ansi().filter(|_| self.colour) {
                Some(code) => self.text += &format!("\x1b[{code}m{text}\x1b[0m"),
                None => self.text += &text,
            }
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// Leaves one blank line, however often it is asked for.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn heading(&mut self, title: &str) {
        self.gap();
        self.line(&[(Style::Strong, title)]);
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}
