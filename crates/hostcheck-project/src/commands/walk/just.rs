//! Following just into the shell lines of its recipes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use hostcheck_syntax::Language;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::split;
use regex_lite::Regex;

use super::recipes::{GAP, MAX_READINGS, Reading, RecipeCall, product};
use super::{Place, Walk};

pub(crate) const JUSTFILES: &[&str] = &["justfile", "Justfile", "JUSTFILE", ".justfile"];
/// Recipes can call each other with ever other arguments.
const MAX_CALLS: usize = 2_000;

/// A string, a name, or any other sign.
static TOKEN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|[\w][\w-]*|\S"#).ok());

/// Each variable's possible values. One that an `if` sets has those of both branches.
type Variables = BTreeMap<String, Vec<String>>;

#[derive(Default)]
struct Justfile {
    /// Each variable with its expression, in source order.
    assignments: Vec<(String, String)>,
    recipes: Vec<Recipe>,
}

#[derive(Default)]
struct Recipe {
    name: String,
    /// Each parameter with its default.
    parameters: Vec<(String, String)>,
    /// Each dependency with its arguments.
    needs: Vec<(String, Vec<String>)>,
    lines: Vec<String>,
}

impl Walk<'_, '_> {
    pub(super) fn just(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let call = RecipeCall::parse(place, arguments, JUSTFILES);
        let (mut justfile, mut unread, mut seen) =
            (Justfile::default(), call.files, BTreeSet::new());
        // Whether recipes may run in another folder than the file's.
        let mut moves = false;
        while let Some(path) = unread.pop() {
            if seen.insert(path.clone()) {
                let text = self.recipe_text(&path)?;
                moves |= text.contains("working-directory");
                for name in justfile.read(&text) {
                    unread.extend(self.included(split(&path).0, &name));
                }
            }
        }
        // Each backtick of an assignment runs, whichever recipe was asked for.
        let mut expressions = justfile.assignments.iter().map(|(_, it)| it);
        self.trace.has_gaps |= moves || expressions.any(|it| it.contains('`'));
        let mut readings = justfile.commands(&call.variables, &call.operands);
        (readings.iter_mut()).for_each(|it| it.stands_for_line &= !moves);
        self.queue_readings(&call.place, readings);
        Ok(())
    }
}

impl Justfile {
    /// Takes in one file, and gives the files that it imports.
    fn read(&mut self, text: &str) -> Vec<String> {
        let (mut imports, mut aliases, mut in_recipe) = (Vec::new(), Vec::new(), false);
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            if line.starts_with([' ', '\t', '}']) {
                match (self.recipes.last_mut(), self.assignments.last_mut()) {
                    (Some(recipe), _) if in_recipe => {
                        recipe.lines.push(line.trim_start().to_owned())
                    }
                    (_, Some((_, expression))) => expression.push_str(line),
                    _ => {}
                }
                continue;
            }
            in_recipe = false;
            let all = tokens(line.trim_start_matches('@'));
            match all.strip_prefix(&["export"]).unwrap_or(&all) {
                ["import", .., name] if !all.contains(&":") => {
                    imports.push(unquoted(name).to_owned())
                }
                ["alias", name, ":", "=", target] => aliases.push(Recipe {
                    name: (*name).to_owned(),
                    needs: vec![((*target).to_owned(), Vec::new())],
                    ..Recipe::default()
                }),
                [name, ":", "=", expression @ ..] => self
                    .assignments
                    .push(((*name).to_owned(), expression.join(" "))),
                ["set", _, ":", "=", ..] | ["[", ..] | [] => {}
                [name, rest @ ..] => {
                    if let Some(colon) = rest.iter().position(|it| *it == ":") {
                        self.recipes
                            .push(Recipe::new(name, &rest[..colon], &rest[colon + 1..]));
                        in_recipe = true;
                    }
                }
            }
        }
        // The first recipe is the default, and an alias is none.
        self.recipes.append(&mut aliases);
        imports
    }

    /// The shell texts that a command line runs.
    fn commands(&self, given: &BTreeMap<String, String>, mut operands: &[String]) -> Vec<Reading> {
        let mut variables = Variables::new();
        // A variable may be used above the line that sets it, so they are worked out twice.
        for (name, expression) in self.assignments.iter().chain(&self.assignments) {
            let values = given
                .get(name)
                .map_or_else(|| evaluate(expression, &variables), |it| vec![it.clone()]);
            variables.insert(name.clone(), values);
        }
        let named = |name: &str| Vec::from_iter(self.recipes.iter().filter(|it| it.name == name));
        let default = self.recipes.first().filter(|_| operands.is_empty());
        let mut pending = Vec::from_iter(default.map(|it| (it.name.clone(), Vec::new(), false)));
        while let Some((name, rest)) = operands.split_first() {
            let count = named(name).first().map_or(0, |it| it.parameters.len());
            let (arguments, rest) = rest.split_at(count.min(rest.len()));
            pending.push((name.clone(), arguments.to_vec(), false));
            operands = rest;
        }
        let (mut seen, mut commands) = (BTreeSet::new(), Vec::new());
        while let Some((name, arguments, is_conditional)) = pending.pop() {
            if !seen.insert((name.clone(), arguments.clone(), is_conditional))
                || seen.len() > MAX_CALLS
            {
                continue;
            }
            // Recipes share a name where each is for another system.
            let recipes = named(&name);
            let is_conditional = is_conditional || recipes.len() > 1;
            for recipe in recipes {
                let mut variables = variables.clone();
                for (position, (name, default)) in recipe.parameters.iter().enumerate() {
                    let values = arguments
                        .get(position)
                        .map_or_else(|| evaluate(default, &variables), |it| vec![it.clone()]);
                    variables.insert(name.clone(), values);
                }
                for (name, arguments) in &recipe.needs {
                    let values = arguments
                        .iter()
                        .filter_map(|it| evaluate(it, &variables).pop());
                    pending.push((name.clone(), values.collect(), is_conditional));
                }
                for text in recipe.texts() {
                    let readings = interpolate(&text, &variables);
                    let is_conditional = is_conditional || readings.len() > 1;
                    commands.extend(
                        readings
                            .iter()
                            .map(|it| Reading::new(it, is_conditional, true)),
                    );
                }
            }
        }
        commands
    }
}

impl Recipe {
    fn new(name: &str, parameters: &[&str], needs: &[&str]) -> Self {
        let mut recipe = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        for (&token, &before) in parameters.iter().zip([""].iter().chain(parameters)) {
            match recipe.parameters.last_mut() {
                Some((_, default)) if before == "=" => token.clone_into(default),
                _ if is_name(token) => recipe.parameters.push((token.to_owned(), String::new())),
                _ => {}
            }
        }
        // As in `test: build (run "unit")`.
        let mut takes_arguments = false;
        for (&token, &before) in needs.iter().zip([""].iter().chain(needs)) {
            match recipe.needs.last_mut() {
                _ if token == ")" => takes_arguments = false,
                Some((_, arguments)) if takes_arguments => arguments.push(token.to_owned()),
                _ if is_name(token) => {
                    recipe.needs.push((token.to_owned(), Vec::new()));
                    takes_arguments = before == "(";
                }
                _ => {}
            }
        }
        recipe
    }

    /// Each line has a shell of its own, unless a `#!` line makes one script of them all.
    fn texts(&self) -> Vec<String> {
        match self.lines.first().filter(|it| it.starts_with("#!")) {
            Some(first) if Language::of_file("", first.as_bytes()) == Some(Language::Shell) => {
                vec![self.lines.join("\n")]
            }
            Some(_) => vec![GAP.to_owned()],
            None => self.lines.clone(),
        }
    }
}

fn tokens(text: &str) -> Vec<&str> {
    let found = TOKEN.iter().flat_map(|token| token.find_iter(text));
    found
        .map(|it| it.as_str())
        .take_while(|it| *it != "#")
        .collect()
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn unquoted(token: &str) -> &str {
    let inner = |quote| token.strip_prefix(quote)?.strip_suffix(quote);
    inner('"').or_else(|| inner('\'')).unwrap_or(token)
}

/// The possible values of an expression: strings and variables joined by `+` or `/`, or the
/// branches of an `if`. A call stands for its last argument, which is right for `env("A", "b")`.
fn evaluate(expression: &str, variables: &Variables) -> Vec<String> {
    let (mut finished, mut current) = (Vec::new(), vec![String::new()]);
    let all = tokens(expression);
    for (position, &token) in all.iter().enumerate() {
        match token {
            "{" | "," => current = vec![String::new()],
            "}" => finished.append(&mut current),
            "/" => current = product(&current, &["/".to_owned()]),
            _ if token.starts_with('`') => {
                current = product(&current, &[format!("{}{GAP}", unquoted(token))])
            }
            _ if token.starts_with(['"', '\'']) => {
                current = product(&current, &[unquoted(token).to_owned()])
            }
            _ if is_name(token) && all.get(position + 1..position + 3) == Some(&["(", ")"]) => {
                current = product(&current, &[format!("$UNKNOWN{GAP}")])
            }
            _ => {
                current = variables
                    .get(token)
                    .map_or(current.clone(), |it| product(&current, it))
            }
        }
    }
    finished.append(&mut current);
    finished.truncate(MAX_READINGS);
    let is_guess = |pair: &[&str]| {
        is_name(pair[0]) && pair[1] == "(" && !["env", "env_var_or_default"].contains(&pair[0])
    };
    if all.windows(2).any(is_guess) {
        finished.iter_mut().for_each(|it| it.push_str(GAP));
    }
    finished
}

fn interpolate(mut text: &str, variables: &Variables) -> Vec<String> {
    let mut readings = vec![String::new()];
    while let Some((before, after)) = text.split_once("{{")
        && let Some((expression, rest)) = after.split_once("}}")
    {
        readings = product(
            &product(&readings, &[before.to_owned()]),
            &evaluate(expression, variables),
        );
        text = rest;
    }
    product(&readings, &[text.to_owned()])
}
