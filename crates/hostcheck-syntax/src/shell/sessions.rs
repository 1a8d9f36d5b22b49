//! The commands of a `noxfile.py`.

use tree_sitter::Node;

use crate::language::Language;
use crate::parse::{ParseError, parse};
use crate::walk::{descend, parts, text_of};

/// One call such as `session.run("pytest", "-q")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionCommand {
    /// The name of the session that makes it; `None` in a helper, which any session may call.
    pub session: Option<String>,
    /// The program and its arguments. One that is no plain string is `$_`.
    pub words: Vec<String>,
    /// The names and values of its `env`, where that is written out in the call.
    pub variables: Vec<(String, String)>,
    /// Whether its last words are those that nox's caller hands to the session.
    pub takes_arguments: bool,
}

/// The commands that a noxfile's sessions run, in source order.
pub fn read_session_commands(source: &str) -> Result<Vec<SessionCommand>, ParseError> {
    let tree = parse(Language::Python, source.as_bytes())?;
    let field = |node: Node<'_>, name| {
        node.child_by_field_name(name)
            .map_or("", |it| text_of(it, source))
    };
    let mut commands = Vec::new();
    for statement in parts(tree.root_node()) {
        let definition = statement.child_by_field_name("definition");
        let mut session = definition.map(|it| field(it, "name").to_owned());
        descend(statement, |node, _| {
            // As in `@nox.session(name="unit")`.
            let is_in_decorator = definition.is_some_and(|it| node.end_byte() <= it.start_byte());
            if is_in_decorator && node.kind() == "keyword_argument" && field(node, "name") == "name"
            {
                session = node
                    .child_by_field_name("value")
                    .map(|it| string(it, source));
            }
            if node.kind() == "call"
                && field(node, "function").ends_with(".run")
                && let Some(arguments) = node.child_by_field_name("arguments")
            {
                let positional = parts(arguments)
                    .into_iter()
                    .filter(|it| it.kind() != "keyword_argument");
                commands.push(SessionCommand {
                    session: session.clone(),
                    takes_arguments: (positional.clone().next_back()).is_some_and(|it| {
                        is_posargs(text_of(it, source), text_of(statement, source))
                    }),
                    words: positional.map(|it| string(it, source)).collect(),
                    variables: variables(arguments, source),
                });
            }
            true
        });
    }
    Ok(commands)
}

/// Whether an argument is `*session.posargs`, or `*args` in a `function` that fills `args` from it and adds nothing.
fn is_posargs(argument: &str, function: &str) -> bool {
    let is_handed = |value: &str| {
        let value = value.trim_start_matches([' ', '(']);
        let value = value.strip_prefix("list(").unwrap_or(value);
        // The session's parameter can have any name.
        let after_name = value.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        after_name.strip_prefix(".posargs").is_some_and(|rest| {
            let next = rest.trim_start_matches(')').split_whitespace().next();
            matches!(next, None | Some("or" | "if" | "#"))
        })
    };
    argument.strip_prefix('*').is_some_and(|spread| {
        let lines = function.lines().map(str::trim_start);
        let uses = lines.filter_map(|line| Some(line.strip_prefix(spread)?.trim_start()));
        let changes = Vec::from_iter(uses.filter(|rest| rest.starts_with(['=', '+', '.'])));
        is_handed(spread)
            || matches!(changes[..], [only] if only.strip_prefix('=').is_some_and(is_handed))
    })
}

fn variables(arguments: Node<'_>, source: &str) -> Vec<(String, String)> {
    let is_env = |argument: &Node<'_>| {
        argument
            .child_by_field_name("name")
            .is_some_and(|name| text_of(name, source) == "env")
    };
    let env = parts(arguments).into_iter().find(is_env);
    let pairs = env
        .and_then(|it| it.child_by_field_name("value"))
        .map(parts);
    let pair = |pair: Node<'_>| {
        let side = |name| Some(string(pair.child_by_field_name(name)?, source));
        side("key").zip(side("value"))
    };
    pairs.into_iter().flatten().filter_map(pair).collect()
}

fn string(node: Node<'_>, source: &str) -> String {
    match parts(node)[..] {
        [_, content, _] if content.kind() == "string_content" => text_of(content, source),
        _ => "$_",
    }
    .to_owned()
}
