//! Operators and common library functions on known values. Anything else gives an unknown value.

use hostcheck_syntax::code::{Form, Operator};

use crate::value::{MOST_VALUES, Value};

/// The value of code that only combines its parts; `None` for any other form.
pub(crate) fn combine(form: &Form, parts: &[Value]) -> Option<Value> {
    let value = match (form, parts) {
        (Form::List | Form::Pair, _) => Some(Value::list(parts.iter().cloned())),
        (Form::Set, _) => sorted(&Value::list(parts.iter().cloned()), true),
        (Form::Map, _) => Some(Value::map(parts.iter().map(|pair| match pair {
            Value::List(pair) if pair.len() == 2 => (pair[0].clone(), pair[1].clone()),
            _ => (Value::Unknown, Value::Unknown),
        }))),
        (Form::Template, _) => joined(parts, ""),
        (Form::Keyword(_), [value]) => Some(value.clone()),
        (Form::Negative, [Value::Number(number)]) => Some(Value::Number(0.0 - number)),
        (Form::Not, [value]) => value.truth().map(|truth| Value::Bool(!truth)),
        (Form::Binary(operator), [left, right]) => binary(*operator, left, right),
        (Form::Index, [owner, key]) => element(owner, key),
        (Form::Member(name), [owner]) => member(owner, name),
        (Form::Slice, [owner, start, end]) => slice(owner, start, end),
        (Form::Entries, [Value::List(elements)]) => Some(numbered(elements)),
        (Form::Entries, [map]) => function("items", std::slice::from_ref(map)),
        _ => return Value::of_literal(form),
    };
    Some(value.unwrap_or(Value::Unknown))
}

pub(crate) fn binary(operator: Operator, left: &Value, right: &Value) -> Option<Value> {
    use Value::{Bool, List, Number, Text};
    Some(match (operator, left, right) {
        (Operator::Equal, ..) => Bool(left.equals(right)?),
        (Operator::NotEqual, ..) => Bool(!left.equals(right)?),
        (_, Number(a), Number(b)) => match operator {
            Operator::Less => Bool(a < b),
            Operator::LessOrEqual => Bool(a <= b),
            Operator::Greater => Bool(a > b),
            Operator::GreaterOrEqual => Bool(a >= b),
            Operator::Add => Number(a + b),
            Operator::Subtract => Number(a - b),
            Operator::Multiply => Number(a * b),
            Operator::Divide => Number(a / b),
            Operator::FloorDivide => Number((a / b).floor()),
            Operator::Remainder => Number(a.rem_euclid(*b)),
            Operator::Power => Number(a.powf(*b)),
            _ => return None,
        },
        (Operator::Add, List(a), List(b)) => Value::list(a.iter().chain(b.iter()).cloned()),
        (Operator::Add, Text(_), _) | (Operator::Add, _, Text(_)) => {
            joined(&[left.clone(), right.clone()], "")?
        }
        (Operator::Multiply, List(_) | Text(_), Number(times)) => {
            let once = left.elements()?;
            let length = once.len().checked_mul(*times as usize)?;
            let all = once.into_iter().cycle().take(length.min(MOST_VALUES));
            like(left, Value::list(all))?
        }
        _ => return None,
    })
}

/// A function, or a method with its receiver as the first argument.
pub(crate) fn function(name: &str, arguments: &[Value]) -> Option<Value> {
    use Value::{List, Map, Number, Text};
    Some(match (name, arguments) {
        (_, [value]) if is_conversion(name) => value.clone(),
        ("parse" | "int" | "float" | "Number" | "parseInt" | "Atoi", [Text(text), ..]) => {
            Number(text.trim().parse().ok()?)
        }
        ("int" | "float" | "Number", [number @ Number(_)]) => number.clone(),
        ("str" | "String" | "toString" | "to_string" | "Itoa", [value @ (Text(_) | Number(_))]) => {
            Value::text(&value.to_string())
        }
        ("list" | "tuple" | "chars" | "keys", [value]) => Value::list(value.elements()?),
        ("len" | "count", [value]) => Number(value.elements()?.len() as f64),
        ("range", [Number(end)]) => range(0.0, *end),
        ("range", [Number(start), Number(end)]) => range(*start, *end),
        ("abs", [Number(number)]) => Number(number.abs()),
        ("sum", [List(_)]) => Number(numbers(&arguments[0])?.iter().sum()),
        ("min", [list]) => Number(numbers(list)?.into_iter().reduce(f64::min)?),
        ("max", [list]) => Number(numbers(list)?.into_iter().reduce(f64::max)?),
        ("sorted" | "toSorted", [value]) => sorted(value, false)?,
        ("set" | "frozenset" | "Set", [value]) => sorted(value, true)?,
        ("dict" | "Map", []) => Value::map([]),
        ("dict" | "Map" | "fromEntries", [pairs]) => {
            let entries = pairs.entries()?.into_iter();
            Value::map(entries.map(|(key, value)| (key.clone(), value.clone())))
        }
        ("items" | "entries", [Map(entries)]) => {
            let pair = |(key, value): &(Value, Value)| Value::list([key.clone(), value.clone()]);
            Value::list(entries.iter().map(pair))
        }
        ("enumerate" | "entries", [List(elements)]) => numbered(elements),
        ("zip", [List(left), List(right)]) => {
            let pairs = left.iter().zip(right.iter());
            Value::list(pairs.map(|(a, b)| Value::list([a.clone(), b.clone()])))
        }
        ("lower" | "toLowerCase" | "to_lowercase" | "ToLower", [Text(text)]) => {
            Value::text(&text.to_lowercase())
        }
        ("upper" | "toUpperCase" | "to_uppercase" | "ToUpper", [Text(text)]) => {
            Value::text(&text.to_uppercase())
        }
        ("strip" | "trim" | "TrimSpace", [Text(text)]) => Value::text(text.trim()),
        ("split" | "split_whitespace" | "Fields", [Text(text)]) => {
            Value::list(text.split_whitespace().map(Value::text))
        }
        ("split" | "Split", [Text(text), Text(at)]) => Value::list(
            text.split(&**at)
                .filter(|s| !at.is_empty() || !s.is_empty())
                .map(Value::text),
        ),
        ("join" | "Join", [Text(between), List(parts)] | [List(parts), Text(between)]) => {
            joined(parts, between)?
        }
        ("join", [List(parts)]) => joined(parts, ",")?,
        _ => return None,
    })
}

/// Whether a function gives its one argument back in another type, a wrapper, or a copy.
pub(crate) fn is_conversion(name: &str) -> bool {
    const NAMES: &str = "Some Ok from into to_owned to_vec clone cloned copied copy deepcopy \
        iter into_iter collect as_str as_ref as_slice as_bytes unwrap freeze resolve approx \
        string float32 float64 int32 int64 uint uint32 uint64";
    NAMES.split_whitespace().any(|known| known == name)
}

/// What a constructor such as `Money(90)` or `Point::new(1, 2)` makes: it stands for its arguments.
pub(crate) fn constructed(name: &str, arguments: &[Value]) -> Option<Value> {
    if name != "new" && !name.starts_with(char::is_uppercase) {
        return None;
    }
    match arguments {
        [] => None,
        [only] => Some(only.clone()),
        all => Some(Value::list(all.iter().cloned())),
    }
}

pub(crate) fn element(owner: &Value, key: &Value) -> Option<Value> {
    match (owner, key) {
        (Value::Map(entries), _) => {
            let found = entries.iter().find(|(known, _)| known == key);
            found.map(|(_, value)| value.clone())
        }
        (_, Value::Number(at)) => {
            let elements = owner.elements()?;
            elements.get(position(*at, elements.len())).cloned()
        }
        _ => None,
    }
}

fn member(owner: &Value, name: &str) -> Option<Value> {
    match (owner, name.parse()) {
        (Value::Map(_), _) => element(owner, &Value::text(name)),
        (_, Ok(at)) => element(owner, &Value::Number(at)),
        _ if name == "length" || name == "size" => function("len", std::slice::from_ref(owner)),
        _ => None,
    }
}

fn slice(owner: &Value, start: &Value, end: &Value) -> Option<Value> {
    let elements = owner.elements()?;
    let bound = |value: &Value, default| match value {
        Value::Null => Some(default),
        Value::Number(at) => Some(position(*at, elements.len()).min(elements.len())),
        _ => None,
    };
    let part = elements.get(bound(start, 0)?..bound(end, elements.len())?)?;
    like(owner, Value::list(part.iter().cloned()))
}

/// A negative position counts from the end.
fn position(at: f64, length: usize) -> usize {
    (if at < 0.0 { at + length as f64 } else { at }) as usize
}

/// A list of elements, as a string if `original` was one.
fn like(original: &Value, elements: Value) -> Option<Value> {
    match original {
        Value::Text(_) => joined(&elements.elements()?, ""),
        _ => Some(elements),
    }
}

fn joined(parts: &[Value], between: &str) -> Option<Value> {
    let mut text = String::new();
    for (at, part) in parts.iter().enumerate() {
        if !part.is_known() || text.len() > MOST_VALUES {
            return None;
        }
        text.extend([if at > 0 { between } else { "" }, &part.to_string()]);
    }
    Some(Value::text(&text))
}

fn range(start: f64, end: f64) -> Value {
    let count = (end - start) as usize;
    Value::list((0..count).map(|step| Value::Number(start + step as f64)))
}

fn numbered(elements: &[Value]) -> Value {
    let pair =
        |(at, value): (usize, &Value)| Value::list([Value::Number(at as f64), value.clone()]);
    Value::list(elements.iter().enumerate().map(pair))
}

fn numbers(list: &Value) -> Option<Vec<f64>> {
    let number = |value| match value {
        Value::Number(number) => Some(number),
        _ => None,
    };
    list.elements()?.into_iter().map(number).collect()
}

fn sorted(value: &Value, is_set: bool) -> Option<Value> {
    // A value with a NaN in it differs from itself, and has no place in any order.
    let is_ordered = value.is_known() && value.partial_cmp(value).is_some();
    let mut elements = value.elements().filter(|_| is_ordered)?;
    elements.sort_by(Value::order);
    if is_set {
        elements.dedup();
    }
    Some(Value::list(elements))
}
