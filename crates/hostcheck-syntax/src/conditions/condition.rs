//! Rust's configuration predicates.

use std::fmt;

use super::tokens::Tokens;

/// No real condition nests deeper, and reading one recurses.
const MAX_DEPTH: usize = 32;

/// The argument of Rust's `cfg`. It displays as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// One option, as the compiler prints it: `unix`, or `feature="sale"`.
    Option(String),
    /// Its operand does not hold.
    Not(Box<Condition>),
    /// Each operand holds. With none, it always does.
    All(Vec<Condition>),
    /// Some operand holds. With none, it never does.
    Any(Vec<Condition>),
}

impl Condition {
    /// Whether it holds. Where `is_set` does not know an option, the answer may be unknown too.
    pub fn holds(&self, is_set: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let (operands, decisive) = match self {
            Self::Option(option) => return is_set(option),
            Self::Not(operand) => return operand.holds(is_set).map(|holds| !holds),
            Self::All(operands) => (operands, false),
            Self::Any(operands) => (operands, true),
        };
        let mut answer = Some(!decisive);
        for operand in operands {
            match operand.holds(is_set) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }

    /// The condition that starts at `at`, and the position after it.
    pub(super) fn read(tokens: &Tokens<'_>, at: usize) -> Option<(Self, usize)> {
        Self::read_nested(tokens, at, 0)
    }

    fn read_nested(tokens: &Tokens<'_>, at: usize, depth: usize) -> Option<(Self, usize)> {
        let name = tokens.text(at).trim_start_matches("r#");
        if depth > MAX_DEPTH || !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        match (name, tokens.text(at + 1)) {
            (_, "=") => {
                let value = string(tokens.text(at + 2))?;
                Some((Self::Option(format!("{name}=\"{value}\"")), at + 3))
            }
            (_, "(") => {
                let (mut operands, mut next) = (Vec::new(), at + 2);
                while tokens.text(next) != ")" {
                    let (operand, end) = Self::read_nested(tokens, next, depth + 1)?;
                    operands.push(operand);
                    next = end + usize::from(tokens.text(end) == ",");
                }
                let condition = match name {
                    "all" => Self::All(operands),
                    "any" => Self::Any(operands),
                    "not" => Self::Not(Box::new(operands.pop()?)),
                    _ => return None,
                };
                Some((condition, next + 1))
            }
            ("true", _) => Some((Self::All(Vec::new()), at + 1)),
            ("false", _) => Some((Self::Any(Vec::new()), at + 1)),
            _ => Some((Self::Option(name.to_owned()), at + 1)),
        }
    }
}

/// What lies between the quotes of a string literal.
pub(super) fn string(literal: &str) -> Option<&str> {
    Some(literal.split_once('"')?.1.rsplit_once('"')?.0)
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, operands) = match self {
            Self::Option(option) => return f.write_str(&option.replacen('=', " = ", 1)),
            Self::Not(operand) => return write!(f, "not({operand})"),
            Self::All(operands) => ("all", operands),
            Self::Any(operands) => ("any", operands),
        };
        let operands: Vec<String> = operands.iter().map(Self::to_string).collect();
        write!(f, "{name}({})", operands.join(", "))
    }
}
