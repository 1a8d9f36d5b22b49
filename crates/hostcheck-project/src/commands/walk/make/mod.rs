//! Following make into the shell lines of its targets.

mod variables;

use std::collections::BTreeSet;

use hostcheck_tree::ReadError;

use super::recipes::{GAP, Reading, RecipeCall};
use super::{Place, Walk};
use crate::commands::trace::RecipeLine;
use variables::{Locals, Variables, outside_brackets};

pub(crate) const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
/// Pattern rules can ask for ever longer names.
const MAX_TARGETS: usize = 2_000;

/// A Makefile with all that it includes. No condition is evaluated: each branch is read, and what
/// lies in one is conditional.
struct Makefile {
    variables: Variables,
    rules: Vec<Rule>,
    /// How many conditionals are open at the line being read.
    depth: usize,
    /// Whether a line that starts with a tab belongs to the last rule.
    in_rule: bool,
    /// The name, operator and lines so far of an open `define`.
    definition: Option<(String, String, Vec<String>)>,
    /// Whether it has rules that its text does not show.
    has_gaps: bool,
}

struct Rule {
    targets: Vec<String>,
    /// Each reading of its prerequisites.
    needs: Vec<String>,
    is_conditional: bool,
    /// Each line, and whether it lies in a conditional.
    lines: Vec<(String, bool)>,
}

impl Walk<'_, '_> {
    pub(super) fn make(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let call = RecipeCall::parse(place, arguments, MAKEFILES);
        let mut makefile = Makefile {
            variables: Variables::new(call.variables),
            rules: Vec::new(),
            depth: 0,
            in_rule: false,
            definition: None,
            has_gaps: false,
        };
        // An included file is read in place, since the order of assignments matters.
        let (mut unread, mut seen) = (call.files, BTreeSet::new());
        let mut lines: Vec<String> = Vec::new();
        loop {
            for path in unread
                .drain(..)
                .rev()
                .filter(|path| seen.insert(path.clone()))
            {
                lines.extend(self.recipe_text(&path)?.lines().rev().map(str::to_owned));
            }
            let Some(line) = lines.pop() else { break };
            for name in makefile.read_line(&line) {
                let included = self.included(&call.place.folder, &name);
                // make would try to build such a file, which is how some are downloaded.
                self.trace.has_gaps |= included.iter().any(|path| !self.tree.contains(path));
                unread.extend(included);
            }
        }
        self.trace.has_gaps |= makefile.has_gaps;
        let setup = makefile.variables.shell_texts().into_iter();
        self.trace.setup_lines.extend(setup.map(|text| RecipeLine {
            folder: call.place.folder.clone(),
            text,
        }));
        self.queue_readings(&call.place, makefile.commands(call.operands));
        Ok(())
    }
}

impl Makefile {
    /// Takes in one line, and gives the files that it includes.
    fn read_line(&mut self, line: &str) -> Vec<String> {
        let is_conditional = self.depth > 0;
        let mut code = line.split('#').next().unwrap_or_default().trim();
        while let Some(rest) = ["export ", "override "]
            .iter()
            .find_map(|it| code.strip_prefix(it))
        {
            code = rest.trim_start();
        }
        let (first, rest) = code.split_once([' ', '\t', '(']).unwrap_or((code, ""));
        if let Some((name, operator, mut lines)) = self.definition.take() {
            if first == "endef" {
                self.variables
                    .assign(&name, &operator, &lines.join("\n"), is_conditional);
            } else {
                lines.push(line.to_owned());
                self.definition = Some((name, operator, lines));
            }
        } else if let Some(rule) = self
            .rules
            .last_mut()
            .filter(|_| self.in_rule && line.starts_with('\t'))
        {
            rule.lines.push((line.to_owned(), is_conditional));
        } else {
            self.has_gaps |= code.contains("$(eval ") || code.contains("${eval ");
            // Wherever it stands, make may run it while reading.
            if code.contains("shell ") {
                self.variables.expand(code, &Locals::new());
            }
            match first {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.depth += 1,
                "endif" => self.depth = self.depth.saturating_sub(1),
                "" | "else" => {}
                "define" => {
                    let (name, operator, _) = assignment(rest).unwrap_or((rest.trim(), "=", ""));
                    self.definition = Some((name.to_owned(), operator.to_owned(), Vec::new()));
                }
                "include" | "-include" | "sinclude" => return self.words(rest),
                _ => self.statement(code, is_conditional),
            }
        }
        Vec::new()
    }

    /// An assignment or the head of a rule.
    fn statement(&mut self, code: &str, is_conditional: bool) {
        self.in_rule = false;
        if let Some((name, operator, value)) = assignment(code) {
            return self.variables.assign(name, operator, value, is_conditional);
        }
        let Some((colon, _)) = outside_brackets(code).find(|(_, c)| *c == ':') else {
            return;
        };
        let rest = code[colon..].trim_start_matches(':');
        let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
        // As in `test: FLAGS += -q`, which holds for some targets only.
        if let Some((name, operator, value)) = assignment(needs) {
            return self.variables.assign(
                name.trim_start_matches("export "),
                operator,
                value,
                true,
            );
        }
        self.rules.push(Rule {
            targets: self.words(&code[..colon]),
            needs: self.variables.expand(needs, &Locals::new()),
            is_conditional,
            lines: vec![(inline.to_owned(), is_conditional)],
        });
        self.in_rule = true;
    }

    /// The words of every reading of `text`.
    fn words(&self, text: &str) -> Vec<String> {
        let readings = self.variables.expand(text, &Locals::new());
        readings
            .iter()
            .flat_map(|it| it.split_whitespace())
            .map(|it| it.replace(GAP, ""))
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// The shell texts that `goals` and all that they need run.
    fn commands(&self, mut goals: Vec<String>) -> Vec<Reading> {
        let all = || self.rules.iter().flat_map(|rule| &rule.targets);
        if goals.is_empty() {
            goals = self.words("$(.DEFAULT_GOAL)");
        }
        if goals.is_empty() {
            goals.extend(
                all()
                    .find(|it| !it.starts_with('.') && !it.contains('%'))
                    .cloned(),
            );
        }
        let is_one_shell = all().any(|it| it == ".ONESHELL");
        let mut pending: Vec<(String, bool)> = goals.into_iter().map(|it| (it, false)).collect();
        let (mut seen, mut commands) = (BTreeSet::new(), Vec::new());
        while let Some((target, is_conditional)) =
            pending.pop().filter(|_| seen.len() < MAX_TARGETS)
        {
            if !seen.insert((target.clone(), is_conditional)) {
                continue;
            }
            for (rule, stem) in self.rules_for(&target) {
                if rule.needs.iter().any(|it| it.contains(GAP)) {
                    commands.push(Reading::new(GAP, true, false));
                }
                let readings = rule.needs.iter().map(|it| it.replace('%', stem));
                let needs: Vec<String> = readings.map(|it| it.replace(GAP, "")).collect();
                for need in needs.iter().flat_map(|it| it.split_whitespace()) {
                    let is_always = needs
                        .iter()
                        .all(|it| it.split_whitespace().any(|it| it == need));
                    pending.push((
                        need.to_owned(),
                        is_conditional || rule.is_conditional || !is_always,
                    ));
                }
                let all = needs.first().map_or("", String::as_str);
                let first = all.split_whitespace().next().unwrap_or_default();
                let locals = [
                    ("@", target.as_str()),
                    ("*", stem),
                    ("<", first),
                    ("^", all),
                ];
                let locals =
                    Locals::from(locals.map(|(name, value)| (name.to_owned(), value.to_owned())));
                commands.extend(self.recipe(rule, &locals, is_conditional, is_one_shell));
            }
        }
        commands
    }

    /// The rules that name `target`, and if none has a recipe, the pattern rules with what `%` matched.
    fn rules_for<'t>(&self, target: &'t str) -> Vec<(&Rule, &'t str)> {
        let named = self
            .rules
            .iter()
            .filter(|rule| rule.targets.iter().any(|it| it == target));
        let mut rules: Vec<_> = named.map(|rule| (rule, "")).collect();
        let has_recipe = rules
            .iter()
            .flat_map(|(rule, _)| &rule.lines)
            .any(|(line, _)| !line.is_empty());
        let stem = |pattern: &String| {
            let (start, end) = pattern
                .split_once('%')
                .filter(|_| pattern != "%" && !has_recipe)?;
            target.strip_prefix(start)?.strip_suffix(end)
        };
        rules.extend(
            self.rules
                .iter()
                .filter_map(|rule| Some((rule, rule.targets.iter().find_map(stem)?))),
        );
        rules
    }

    fn recipe(
        &self,
        rule: &Rule,
        locals: &Locals,
        is_conditional: bool,
        is_one_shell: bool,
    ) -> Vec<Reading> {
        let mut texts = Vec::new();
        for (line, in_branch) in &rule.lines {
            let readings = self.variables.expand(line, locals);
            let differ = readings
                .windows(2)
                .any(|pair| !differ_in_flags_alone(&pair[0], &pair[1]));
            let is_conditional = is_conditional || *in_branch || differ;
            // The last reading has the values that no branch set.
            for (reading, number) in readings.iter().zip(1..) {
                let read = |line| Reading::new(line, is_conditional, number == readings.len());
                texts.extend(reading.lines().map(read));
            }
        }
        if is_one_shell {
            let is_conditional = texts.iter().any(|it| it.is_conditional);
            let lines: Vec<String> = texts.into_iter().map(|it| it.text).collect();
            return vec![Reading::new(lines.join("\n").trim(), is_conditional, true)];
        }
        texts
    }
}

/// `pytest $(FLAGS)` starts pytest whichever flags it gets.
fn differ_in_flags_alone(one: &str, other: &str) -> bool {
    let is_no_flag = |word: &&str| !word.starts_with('-');
    let [one, other] =
        [one, other].map(|text| text.trim_start_matches(['\t', '-']).split_whitespace());
    one.filter(is_no_flag).eq(other.filter(is_no_flag))
}

/// The name, operator and value of an assignment.
fn assignment(code: &str) -> Option<(&str, &str, &str)> {
    let (equals, _) = outside_brackets(code).find(|(_, c)| *c == '=')?;
    let name = code[..equals].trim_end_matches([':', '?', '+', '!']);
    let operator = &code[name.len()..=equals];
    (!name.contains(':')).then(|| (name.trim(), operator, code[equals + 1..].trim()))
}
