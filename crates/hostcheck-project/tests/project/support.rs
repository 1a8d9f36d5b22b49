//! Trees in memory, and what the model says of them.

use hostcheck_project::{FileRole, KnownRoles, Override, Purpose, Roles, discover};
pub(crate) use hostcheck_testkit::TestFiles as Files;

/// Questions about a base.
pub(crate) trait Base {
    /// The unit's manifest at `path` with this base's keys; empty where no file results.
    fn restore(&self, unit: &Self, purpose: Purpose, path: &str) -> String;

    /// Asserts each path's role, where this is the base and `unit` the unit.
    fn assert_roles(
        &self,
        unit: &Self,
        overrides: &[Override],
        purpose: Purpose,
        expected: &[(&str, FileRole)],
    );
}

impl Base for Files {
    fn restore(&self, unit: &Self, purpose: Purpose, path: &str) -> String {
        let (base, unit, known) = (self.listed(), unit.listed(), KnownRoles::default());
        let projects = discover(&base, &[]).unwrap();
        let roles = Roles::new(&projects, &base, &unit, &known).unwrap();
        String::from_utf8(roles.restore(purpose, path).unwrap().unwrap_or_default()).unwrap()
    }

    #[track_caller]
    fn assert_roles(
        &self,
        unit: &Self,
        overrides: &[Override],
        purpose: Purpose,
        expected: &[(&str, FileRole)],
    ) {
        let (base, unit, known) = (self.listed(), unit.listed(), KnownRoles::default());
        let projects = discover(&base, overrides).unwrap();
        let roles = Roles::new(&projects, &base, &unit, &known).unwrap();
        let wrong = expected.iter().filter_map(|(path, wanted)| {
            let found = roles.of(purpose, path).unwrap();
            (found.role != *wanted).then(|| {
                format!(
                    "{path} is {:?} ({}), not {wanted:?}",
                    found.role, found.reason
                )
            })
        });
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }
}

/// An override that gives the root project this test command.
pub(crate) fn testing_with(line: &str) -> Override {
    Override {
        test: Some(line.to_owned()),
        ..Override::default()
    }
}

pub(crate) fn package(script: &str) -> Files {
    let manifest = serde_json::json!({ "name": "cart", "version": "1.0.0", "scripts": { "test": script }, "mocha": { "timeout": 0 } });
    Files::default().with("package.json", manifest.to_string())
}

/// Each value of a TOML file on a line with its whole key, sorted, so that style does not count.
pub(crate) fn sorted_toml(bytes: &[u8]) -> String {
    fn flatten(key: String, value: &toml_edit::Value, lines: &mut Vec<String>) {
        if let Some(table) = value.as_inline_table() {
            for (name, value) in table {
                flatten(format!("{key}.{name}"), value, lines);
            }
        } else if let Some(items) = value.as_array() {
            for (position, value) in items.iter().enumerate() {
                flatten(format!("{key}[{position}]"), value, lines);
            }
        } else {
            lines.push(format!("{key} = {}", value.clone().decorated("", "")));
        }
    }
    let text = String::from_utf8_lossy(bytes);
    let document: toml_edit::DocumentMut = text.parse().expect("valid TOML");
    let mut lines = Vec::new();
    let root = document.into_table().into_inline_table();
    flatten(String::new(), &root.into(), &mut lines);
    lines.sort();
    lines.join("\n")
}

/// Each discovered command as `folder: line`.
pub(crate) fn commands(files: &Files) -> Vec<String> {
    let projects = discover(&files.listed(), &[]).unwrap().into_iter();
    let lines = projects.flat_map(|project| {
        let checks = project.checks.into_iter().map(|check| check.command);
        let lines = project.test.into_iter().chain(checks);
        lines.map(move |line| format!("{}: {line}", project.root))
    });
    lines.collect()
}
