//! Whole decisions, written as `role Reason`, with `?` after a role that is uncertain.

use hostcheck_project::{KnownRoles, Override, Purpose, RoleDecision, Roles, discover};

use crate::support::Files;

/// A base, a unit and what the caller knows.
#[derive(Clone)]
pub(super) struct Question {
    pub(super) base: Files,
    pub(super) unit: Files,
    pub(super) purpose: Purpose,
    pub(super) overrides: Vec<Override>,
    pub(super) known: KnownRoles,
}

impl Question {
    /// About the tests, where the unit changed nothing.
    pub(super) fn new(files: &[(&str, &str)]) -> Self {
        Self {
            base: Files::new(files),
            unit: Files::new(files),
            purpose: Purpose::Tests,
            overrides: Vec::new(),
            known: KnownRoles::default(),
        }
    }

    pub(super) fn about_checks(&self) -> Self {
        let purpose = Purpose::Checks;
        Self {
            purpose,
            ..self.clone()
        }
    }

    /// With a file that both trees have.
    pub(super) fn with(&self, path: &str, text: &str) -> Self {
        let base = self.base.with(path, text);
        Self {
            base,
            ..self.written_by_unit(path, text)
        }
    }

    pub(super) fn written_by_unit(&self, path: &str, text: &str) -> Self {
        let unit = self.unit.with(path, text);
        Self {
            unit,
            ..self.clone()
        }
    }

    pub(super) fn decision(&self, path: &str) -> RoleDecision {
        let (base, unit) = (self.base.listed(), self.unit.listed());
        let projects = discover(&base, &self.overrides).unwrap();
        let roles = Roles::new(&projects, &base, &unit, &self.known).unwrap();
        roles.of(self.purpose, path).unwrap()
    }

    /// Each line is a path and its answer, such as `a.py: support? OnlyUsedBy(test_a.py)`.
    #[track_caller]
    pub(super) fn answers(&self, lines: &[&str]) {
        let wrong = lines.iter().filter_map(|line| {
            let (path, _) = line.split_once(": ").unwrap();
            let RoleDecision {
                role,
                reason,
                is_certain,
                ..
            } = self.decision(path);
            let mark = if is_certain { "" } else { "?" };
            let found = format!("{path}: {}{mark} {reason:?}", role.name()).replace('"', "");
            (found != *line).then_some(found)
        });
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }
}
