//! One small project for each Node runner.

use hostcheck_testkit::tools;

use crate::support::{Files, Host};

/// Every sort of character that a stage's path may hold, below a hidden folder.
pub(crate) const ODD_FOLDER: &str = ".cache/a b é日本-_+@,=~";
pub(crate) const SOURCE: &str = "src/cart.js";
pub(crate) const TESTS: &str = "test/cart.test.js";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runner {
    NodeTest,
    Jest,
    Vitest,
    Mocha,
}

pub(crate) const RUNNERS: [Runner; 4] = [
    Runner::NodeTest,
    Runner::Jest,
    Runner::Vitest,
    Runner::Mocha,
];

impl Runner {
    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::NodeTest => "node --test",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
        }
    }

    /// A host whose worktree has this runner installed.
    pub(crate) fn host(self) -> Option<Host> {
        host_with(match self {
            Self::NodeTest => &[],
            Self::Jest => &[tools::JEST],
            Self::Vitest => &[tools::VITEST],
            Self::Mocha => &[tools::MOCHA],
        })
    }

    /// A test file that has `describe`, `it`, `assert` and `cart`, and then `body`.
    pub(crate) fn test_file(self, body: &str) -> String {
        let common = "const assert = require('assert'); const cart = require('../src/cart.js');";
        match self {
            Self::NodeTest => {
                format!("const {{ describe, it }} = require('node:test'); {common}\n{body}")
            }
            Self::Vitest => format!(
                "import {{ describe, expect, it }} from 'vitest'; import assert from 'assert'; import cart from '../src/cart.js';\n{body}"
            ),
            Self::Jest | Self::Mocha => format!("{common}\n{body}"),
        }
    }

    pub(crate) fn project(self, script: &str, body: &str) -> Files {
        package(script)
            .with(SOURCE, "module.exports = { total: 5 };\n")
            .with(TESTS, self.test_file(body))
    }
}

pub(crate) fn package(script: &str) -> Files {
    let manifest = serde_json::json!({ "name": "cart", "version": "1.0.0", "scripts": { "test": script }, "mocha": { "timeout": 0 } });
    Files::default().with("package.json", manifest.to_string())
}

/// A host with these packages in its worktree. Its stages lie in [`ODD_FOLDER`].
pub(crate) fn host_with(packages: &[&str]) -> Option<Host> {
    tools::node()?;
    let mut host = Host::new();
    ODD_FOLDER.clone_into(&mut host.stage_in);
    for package in packages {
        tools::npm_packages(&[package])?.link_into(&host.worktree);
    }
    Some(host)
}
