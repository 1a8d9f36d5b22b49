//! Finding the assertions that start a line.

use std::ops::Range;

use super::text::{enclosed, is_trivial, masked, outermost, split, statement_end};
use super::{Assertion, Style};

const SCRIPT_STARTS: &str = "assert( assert. expect( t.assert. t.equal( t.same( t.strictSame( \
    t.deepEqual( t.is( t.ok( t.notOk( t.true( t.false( t.error( t.throws( t.match(";
const RUST_STARTS: &str = "assert!( assert_eq!( assert_ne!(";
const GO_FAILURES: &str = "t.Error( t.Errorf( t.Fatal( t.Fatalf( t.Fail( t.FailNow(";
const EQUALITIES: &str = "equal strictEqual deepEqual deepStrictEqual same strictSame is toBe \
    toEqual toStrictEqual eql assertEqual assert_eq! Equal EqualValues";

/// The assertions of a JavaScript, TypeScript, Python, Rust or Go file, but for those in comments.
pub fn assertions<'a>(path: &str, source: &'a str) -> Vec<Assertion<'a>> {
    let extension = path.rsplit('.').next().unwrap_or("");
    let code = masked(source, extension);
    let lines = code.match_indices('\n');
    let starts =
        lines.map(|(at, _)| code.len() - code[at + 1..].trim_start_matches([' ', '\t']).len());
    let found = starts.filter_map(|start| {
        let style = style_at(&code, start, extension)?;
        let bytes = start..statement_end(&code, start);
        if style == Style::PythonWith && !code[bytes.clone()].ends_with(':') {
            return None;
        }
        let operands = operands(&code, bytes.clone(), style).map(|[one, other]| {
            let is_expected = |operand: &Range<usize>| {
                let name = source[operand.clone()].to_lowercase();
                !name.starts_with(char::is_alphabetic) && !name.starts_with(['&', '*', '('])
                    || is_trivial(&source[operand.clone()])
                    || name.contains("want")
                    || name.contains("expect")
            };
            if is_expected(&one) && !is_expected(&other) {
                [other, one]
            } else {
                [one, other]
            }
        });
        Some(Assertion {
            source,
            bytes,
            style,
            operands,
        })
    });
    found.collect()
}

fn starts_with_any(code: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| code.starts_with(start))
}

fn style_at(code: &str, start: usize, extension: &str) -> Option<Style> {
    let (before, rest) = (code[..start].trim_end(), &code[start..]);
    if before.ends_with(['(', '[', ',', '>', '=', '\\']) {
        return None;
    }
    match extension {
        "py" if rest.starts_with("assert ") || rest.starts_with("self.assert") => {
            Some(Style::Python)
        }
        "py" => starts_with_any(
            rest.strip_prefix("with ")?,
            "pytest.raises( pytest.warns( self.assert",
        )
        .then_some(Style::PythonWith),
        "rs" => starts_with_any(rest, RUST_STARTS).then_some(Style::Rust),
        "go" if starts_with_any(rest, "assert. require.") => Some(Style::Testify),
        "go" if starts_with_any(rest, GO_FAILURES) => {
            let heading = before.strip_suffix('{')?.rsplit('\n').next()?.trim_start();
            // With a second failure in the branch, taking away the first would change nothing.
            let branch = &code[enclosed(code, before.len() - 1)];
            let failures = GO_FAILURES.split(' ').flat_map(|call| branch.matches(call));
            (heading.starts_with("if ") && failures.count() == 1)
                .then(|| Style::GoBranch(before.len() - 1 - heading.len()))
        }
        "go" => None,
        _ => starts_with_any(rest.trim_start_matches("await "), SCRIPT_STARTS)
            .then_some(Style::Script),
    }
}

/// The two sides of an equality, in the order that is usual in its style.
fn operands(code: &str, bytes: Range<usize>, style: Style) -> Option<[Range<usize>; 2]> {
    let sides = |condition: Range<usize>, operator: &str| {
        let is_compound = [" and ", " or ", " if ", "&&", "||"]
            .iter()
            .any(|word| split(code, condition.clone(), word).len() > 1);
        let sides = split(code, condition, operator);
        sides.try_into().ok().filter(|_| !is_compound)
    };
    if let Style::GoBranch(start) = style {
        let heading = start + "if".len()..code[..bytes.start].trim_end().len() - 1;
        return sides(split(code, heading, ";").pop()?, "!=");
    }
    if code[bytes.clone()].starts_with("assert ") {
        let condition = bytes.start + "assert".len()..bytes.end;
        return sides(split(code, condition, ",").first()?.clone(), "==");
    }
    let calls: Vec<_> = outermost(code, bytes.clone())
        .filter(|&at| code[at..].starts_with('('))
        .collect();
    let heading = &code[bytes.start..*calls.last()?];
    let name = heading.rsplit('.').next()?;
    let is_plain = [".not.", ".resolves.", ".rejects."]
        .iter()
        .all(|link| !heading.contains(link));
    let arguments = calls
        .iter()
        .flat_map(|&open| split(code, enclosed(code, open), ","));
    let mut operands: Vec<_> = arguments.take(3).collect();
    if style == Style::Testify {
        operands = vec![operands.get(2)?.clone(), operands[1].clone()];
    }
    (is_plain && EQUALITIES.split(' ').any(|known| known == name))
        .then(|| operands.first_chunk().cloned())?
}
