//! How far an approximate comparison lets a number be off.

use super::reader::SuiteReader;
use crate::flat::Node;

/// The error that a comparison of numbers allows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// The error that is allowed whatever the number is.
    pub absolute: f64,
    /// The error that is allowed as a share of the number.
    pub relative: f64,
    /// The expected number, if it is written out.
    pub expected: Option<f64>,
}

impl Tolerance {
    /// The error that is allowed around `number`.
    pub fn width_at(self, number: f64) -> f64 {
        self.absolute.max(self.relative * number.abs())
    }
}

/// What a number given as a tolerance measures.
#[derive(Clone, Copy)]
enum Unit {
    Absolute,
    Relative,
    DecimalPlaces,
}

impl Unit {
    fn of_keyword(keyword: &str) -> Option<Self> {
        match keyword {
            "abs" | "abs_tol" | "atol" | "delta" | "epsilon" | "eps" | "tol" | "tolerance" => {
                Some(Self::Absolute)
            }
            "rel" | "rel_tol" | "rtol" | "max_relative" => Some(Self::Relative),
            "places" | "decimal" => Some(Self::DecimalPlaces),
            _ => None,
        }
    }
}

/// For a function that compares approximately: how many arguments come before its tolerance, the
/// unit of that, and its default.
fn signature(name: &str) -> Option<(usize, Unit, Option<f64>)> {
    Some(match name {
        "approx" => (1, Unit::Relative, Some(1e-6)),
        "toBeCloseTo" => (1, Unit::DecimalPlaces, Some(2.0)),
        "assertAlmostEqual" | "assert_almost_equal" | "assert_array_almost_equal" => {
            (2, Unit::DecimalPlaces, Some(7.0))
        }
        "isclose" => (2, Unit::Relative, Some(1e-9)),
        "allclose" | "assert_allclose" => (2, Unit::Relative, Some(1e-7)),
        "InEpsilon" | "InEpsilonf" => (2, Unit::Relative, None),
        "InDelta" | "InDeltaf" | "closeTo" | "approximately" | "assert_approx_eq" => {
            (2, Unit::Absolute, None)
        }
        "assert_abs_diff_eq" | "assert_relative_eq" => (2, Unit::Absolute, Some(f64::EPSILON)),
        _ => return None,
    })
}

/// Each argument's keyword or nothing, and its value. A macro's arguments are bare tokens.
fn arguments(call: Node<'_>) -> Vec<(&str, Node<'_>)> {
    if let Some(tokens) = call.children().find(|part| part.kind() == "token_tree") {
        let parts: Vec<_> = tokens
            .parts()
            .skip(1)
            .filter(|part| part.next().is_some())
            .collect();
        let runs = parts.split(|part| part.text() == ",");
        return runs
            .filter_map(|run| match *run {
                [] => None,
                [value] => Some(("", value)),
                [keyword, equals, value] if equals.text() == "=" => Some((keyword.text(), value)),
                _ => Some(("", tokens)),
            })
            .collect();
    }
    let written = call
        .arguments()
        .into_iter()
        .filter(|argument| argument.text() != "t");
    written
        .map(|argument| match argument.field("value") {
            Some(value) if argument.kind() == "keyword_argument" => {
                (argument.field_text("name"), value)
            }
            _ => ("", argument),
        })
        .collect()
}

impl<'t> SuiteReader<'t> {
    /// The tolerance of the first approximate comparison in `code`, a part of the assertion at `place`.
    pub(super) fn tolerance_in(&self, code: Node<'t>, place: Node<'t>) -> Option<Tolerance> {
        let mut calls = code
            .inside()
            .filter(|part| part.is_call() || part.kind() == "macro_invocation");
        let (call, (mut compared, unit, default)) =
            calls.find_map(|call| Some((call, signature(call.callee()?.1)?)))?;
        let arguments = arguments(call);
        // In chai's `expect(x).to.be.closeTo(5, 0.1)` the subject is no argument.
        if default.is_none() && arguments.len() == 2 {
            compared = 1;
        }
        let mut given = Vec::new();
        for (at, &(keyword, value)) in arguments.iter().enumerate().skip(compared) {
            let by_position = (keyword.is_empty() && at == compared).then_some(unit);
            if let Some(unit) = Unit::of_keyword(keyword).or(by_position) {
                given.push((unit, self.number(value, place)?));
            }
        }
        if given.is_empty() {
            given.push((unit, default?));
        }
        let mut tolerance = Tolerance {
            expected: (arguments.iter().take(compared))
                .find_map(|&(_, value)| self.number(value, place)),
            ..Tolerance::default()
        };
        for (unit, number) in given {
            match unit {
                Unit::Absolute => tolerance.absolute = number,
                Unit::Relative => tolerance.relative = number,
                Unit::DecimalPlaces => tolerance.absolute = 0.5 * 10_f64.powf(-number),
            }
        }
        Some(tolerance)
    }

    /// The tolerance in `abs(total - 5) < 0.01`, given the two sides.
    pub(super) fn tolerance_of_distance(
        &self,
        sides: &[Node<'t>],
        place: Node<'t>,
    ) -> Option<Tolerance> {
        let &[left, right] = sides else { return None };
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(distance, bound)| {
                let distance = self.origin(distance, place);
                let (owner, "abs" | "Abs" | "fabs") = distance.callee()? else {
                    return None;
                };
                let difference = distance.arguments().first().copied().or(owner)?;
                Some(Tolerance {
                    absolute: self.number(bound, place)?,
                    relative: 0.0,
                    expected: difference
                        .bare()
                        .children()
                        .find_map(|term| self.number(term, place)),
                })
            })
    }

    fn number(&self, node: Node<'t>, place: Node<'t>) -> Option<f64> {
        let node = self.origin(node, place);
        let text = node.text();
        if matches!(text, "f64::EPSILON" | "f32::EPSILON" | "Number.EPSILON") {
            return Some(if text.starts_with("f32") {
                f32::EPSILON.into()
            } else {
                f64::EPSILON
            });
        }
        let digits = text.trim_end_matches("f64").trim_end_matches("f32");
        (!node.is_name()).then(|| digits.replace('_', "").parse().ok())?
    }
}
