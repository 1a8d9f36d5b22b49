/// A language with a grammar. Each is compiled in by the cargo feature of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Language {
    C,
    Cpp,
    Go,
    Java,
    JavaScript,
    Python,
    Ruby,
    Rust,
    Shell,
    Tsx,
    TypeScript,
}

impl Language {
    /// The language that a path's extension names.
    pub fn of_path(path: &str) -> Option<Self> {
        Some(match extension(path)?.as_str() {
            "c" => Self::C,
            "c++" | "cc" | "cpp" | "cxx" | "h" | "h++" | "hh" | "hpp" | "hxx" | "inl" | "ipp" => {
                Self::Cpp
            }
            "go" => Self::Go,
            "java" => Self::Java,
            "cjs" | "js" | "jsx" | "mjs" => Self::JavaScript,
            "py" | "pyi" | "pyw" => Self::Python,
            "gemspec" | "rake" | "rb" => Self::Ruby,
            "rs" => Self::Rust,
            "bash" | "ksh" | "sh" | "zsh" => Self::Shell,
            "tsx" => Self::Tsx,
            "cts" | "mts" | "ts" => Self::TypeScript,
            _ => return None,
        })
    }

    /// The language of a file, by its extension, its well-known name or its `#!` line.
    pub fn of_file(path: &str, source: &[u8]) -> Option<Self> {
        Self::of_path(path).or_else(|| match path.rsplit('/').next()? {
            "Gemfile" | "Rakefile" => Some(Self::Ruby),
            _ => Self::of_interpreter(source),
        })
    }

    fn of_interpreter(source: &[u8]) -> Option<Self> {
        let line = source.strip_prefix(b"#!")?.split(|&b| b == b'\n').next()?;
        let words = str::from_utf8(line).ok()?.split_whitespace();
        words
            .filter_map(|word| word.rsplit('/').next())
            .find_map(|program| {
                match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
                    "bash" | "dash" | "ksh" | "sh" | "zsh" => Some(Self::Shell),
                    "node" | "nodejs" => Some(Self::JavaScript),
                    "python" => Some(Self::Python),
                    "ruby" => Some(Self::Ruby),
                    _ => None,
                }
            })
    }

    pub(crate) fn grammar(self) -> Option<tree_sitter::Language> {
        match self {
            #[cfg(feature = "c")]
            Self::C => Some(tree_sitter_c::LANGUAGE.into()),
            #[cfg(feature = "cpp")]
            Self::Cpp => Some(tree_sitter_cpp::LANGUAGE.into()),
            #[cfg(feature = "go")]
            Self::Go => Some(tree_sitter_go::LANGUAGE.into()),
            #[cfg(feature = "java")]
            Self::Java => Some(tree_sitter_java::LANGUAGE.into()),
            #[cfg(feature = "javascript")]
            Self::JavaScript => Some(tree_sitter_javascript::LANGUAGE.into()),
            #[cfg(feature = "python")]
            Self::Python => Some(tree_sitter_python::LANGUAGE.into()),
            #[cfg(feature = "ruby")]
            Self::Ruby => Some(tree_sitter_ruby::LANGUAGE.into()),
            #[cfg(feature = "rust")]
            Self::Rust => Some(tree_sitter_rust::LANGUAGE.into()),
            #[cfg(feature = "shell")]
            Self::Shell => Some(tree_sitter_bash::LANGUAGE.into()),
            #[cfg(feature = "typescript")]
            Self::Tsx => Some(tree_sitter_typescript::LANGUAGE_TSX.into()),
            #[cfg(feature = "typescript")]
            Self::TypeScript => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
            #[allow(unreachable_patterns)]
            _ => None,
        }
    }
}

/// The lower-cased extension of a path's last component.
pub(crate) fn extension(path: &str) -> Option<String> {
    let (_, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    Some(extension.to_ascii_lowercase())
}
