//! The relations that assertions state, and the names that libraries give them.

use super::Word;

/// The relation that an assertion states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Equal,
    Differs,
    True,
    False,
    /// It is not null, or is a result that holds something.
    Present,
    /// It is of some type, or is not empty.
    Such,
    Absent,
    /// Reaching it is the failure.
    Fails,
    /// One is more or less than the other, with the relation's name and whether it is meant to hold.
    Order(Word, bool),
    /// Any other relation, with its name and whether it is meant to hold.
    Other(Word, bool),
}

impl Form {
    /// The form behind a name such as `toBe`, `assertIsNotNone`, `assert_eq` or `NoError`.
    pub(super) fn named(name: &str) -> Self {
        let lower = name.to_ascii_lowercase().replace('_', "");
        let mut rest = lower.as_str();
        for prefix in ["debug", "prop", "assert", "to", "be", "is"] {
            if let Some(after) = rest.strip_prefix(prefix) {
                if after.is_empty() && matches!(prefix, "be" | "is") {
                    return Self::Equal;
                }
                rest = after;
            }
        }
        let negated = rest.strip_prefix("not");
        let form = match negated.unwrap_or(rest) {
            "" if negated.is_some() => Self::Equal,
            "" | "ok" | "true" | "truthy" | "truef" => Self::True,
            "false" | "falsy" | "falsef" => Self::False,
            "eq" | "eql" | "same" | "strictsame" | "exactly" | "equalf" | "equalvalues"
            | "jsoneq" | "havelength" | "len" | "lengthof" => Self::Equal,
            "ne" => Self::Differs,
            "defined" | "exist" | "exists" | "some" => Self::Present,
            "instance" | "instanceof" | "typeof" | "type" | "a" | "an" => Self::Such,
            "empty" | "zero" if negated.is_some() => return Self::Such,
            "null" | "none" | "nil" | "undefined" | "empty" | "zero" | "noerror" | "noerrorf"
            | "noerr" | "iferror" | "iferr" => Self::Absent,
            "fail" | "failf" | "failnow" | "unreachable" => Self::Fails,
            other if is_equality(other) => Self::Equal,
            other if is_order(other) => Self::Order(Word::name(other), true),
            other => Self::Other(Word::name(other), true),
        };
        if negated.is_some() {
            form.negated()
        } else {
            form
        }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Differs,
            Self::Differs => Self::Equal,
            Self::True => Self::False,
            Self::False => Self::True,
            Self::Present | Self::Such => Self::Absent,
            Self::Absent => Self::Present,
            Self::Fails => Self::Fails,
            Self::Order(name, holds) => Self::Order(name, !holds),
            Self::Other(name, holds) => Self::Other(name, !holds),
        }
    }

    pub(super) fn unless(self, holds: bool) -> Self {
        if holds { self } else { self.negated() }
    }

    /// How many arguments are operands. The rest are messages.
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Equal | Self::Differs | Self::Order(..) => 2,
            Self::Other(..) => 3,
            _ => 1,
        }
    }

    /// Whether it says that one of `relations` holds. They are spelled as [`Form::named`] does, with
    /// spaces between.
    pub(super) fn is_one_of(self, relations: &str) -> bool {
        let mut known = relations.split(' ').map(Word::name);
        known.any(|name| self == Self::Other(name, true))
    }

    pub(super) fn code(self) -> u64 {
        match self {
            Self::Equal => 1,
            Self::Differs => 2,
            Self::True => 3,
            Self::False => 4,
            Self::Present | Self::Such => 5,
            Self::Absent => 6,
            Self::Fails => 7,
            Self::Order(name, holds) | Self::Other(name, holds) => name.bits() ^ u64::from(holds),
        }
    }
}

fn is_order(name: &str) -> bool {
    let is_named = |order: &&str| name.starts_with(order);
    ["greater", "less", "above", "below"].iter().any(is_named)
}

fn is_equality(name: &str) -> bool {
    (name.ends_with("equal") || name.ends_with("equals") || name.ends_with("snapshot"))
        && !["greater", "less", "contain"]
            .iter()
            .any(|other| name.contains(other))
}
