//! One small project for each runner: `clamp`, with a test of each of its two bounds.

use hostcheck_host::Closeout;
use hostcheck_protocol::Outcome;
use hostcheck_testkit::{TestRepo, tools};

use crate::support::closeout;

/// The upper bound in the source, and the same bound set wrong.
const BOUND: [&str; 2] = ["9 + 0", "9 - 2"];

pub(crate) struct Sample {
    pub(crate) repo: TestRepo,
    pub(crate) source: &'static str,
    pub(crate) tests: &'static str,
    /// The text before the upper bound's test, and the same text with that test switched off.
    skip: [&'static str; 2],
    path: String,
}

impl Sample {
    fn new(
        source: (&'static str, &str),
        tests: (&'static str, &str),
        skip: [&'static str; 2],
    ) -> Self {
        let repo = TestRepo::new();
        repo.write_all(&[
            source,
            tests,
            (".gitignore", "node_modules\n.venv\ntarget\nCargo.lock\n"),
        ]);
        Self {
            repo,
            source: source.0,
            tests: tests.0,
            skip,
            path: std::env::var("PATH").unwrap(),
        }
    }

    fn javascript(script: &str, header: &str, packages: &[&str]) -> Option<Self> {
        let tests = format!(
            "{header}import assert from 'node:assert';\nimport {{ clamp }} from '../src/clamp.js';\n
it('keeps the floor', () => {{\n  assert.strictEqual(clamp(-4), 0);\n  assert.strictEqual(clamp(3), 3);\n}});\n
it('keeps the ceiling', () => {{\n  assert.strictEqual(clamp(50), 9);\n}});\n"
        );
        let source = "export function clamp(n) {\n  return Math.max(0, Math.min(n, 9 + 0));\n}\n";
        let skip = ["it('keeps the ceiling", "it.skip('keeps the ceiling"];
        tools::node()?;
        let sample = Self::new(
            ("src/clamp.js", source),
            ("test/clamp.test.js", &tests),
            skip,
        );
        sample.repo.write(
            "package.json",
            format!(r#"{{"type": "module", "scripts": {{"test": "{script}"}}}}"#),
        );
        if !packages.is_empty() {
            tools::npm_packages(packages)?.link_into(sample.repo.path());
        }
        Some(sample)
    }

    pub(crate) fn node() -> Option<Self> {
        Self::javascript("node --test", "import { it } from 'node:test';\n", &[])
    }

    pub(crate) fn jest() -> Option<Self> {
        Self::javascript(
            "node --experimental-vm-modules node_modules/.bin/jest",
            "",
            &[tools::JEST],
        )
    }

    pub(crate) fn vitest() -> Option<Self> {
        Self::javascript("vitest", "import { it } from 'vitest';\n", &[tools::VITEST])
    }

    pub(crate) fn mocha() -> Option<Self> {
        Self::javascript("mocha", "", &[tools::MOCHA])
    }

    const PYTHON: (&str, &str) = (
        "clamp.py",
        "def clamp(n):\n    return max(0, min(n, 9 + 0))\n",
    );

    pub(crate) fn pytest() -> Option<Self> {
        let tests = "import pytest\nfrom clamp import clamp\n\ndef test_floor():\n    assert clamp(-4) == 0\n\ndef test_ceiling():\n    assert clamp(50) == (9)\n";
        let skip = ["def test_ceiling", "@pytest.mark.xfail\ndef test_ceiling"];
        let sample = Self::new(Self::PYTHON, ("tests/test_clamp.py", tests), skip);
        tools::pip_packages(&[tools::PYTEST])?.link_into(sample.repo.path());
        Some(sample)
    }

    pub(crate) fn unittest() -> Option<Self> {
        let tests = "import unittest\nfrom clamp import clamp\n\nclass Bounds(unittest.TestCase):
    def test_floor(self):\n        self.assertEqual(clamp(-4), 0)\n
    def test_ceiling(self):\n        self.assertEqual(clamp(50), 9)\n";
        tools::python()?;
        let skip = [
            "def test_ceiling",
            "@unittest.expectedFailure\n    def test_ceiling",
        ];
        Some(Self::new(Self::PYTHON, ("test_clamp.py", tests), skip))
    }

    pub(crate) fn cargo() -> Option<Self> {
        let source = "pub fn clamp(n: i32) -> i32 {\n    n.clamp(0, 9 + 0)\n}\n";
        let tests = "#[test]\nfn floor() {\n    assert_eq!(clamp::clamp(-4), 0);\n}\n\n#[test]\nfn ceiling() {\n    assert_eq!(clamp::clamp(50), 9);\n}\n";
        let sample = Self::new(
            ("src/lib.rs", source),
            ("tests/bounds.rs", tests),
            ["fn ceiling", "#[should_panic]\nfn ceiling"],
        );
        sample.repo.write(
            "Cargo.toml",
            "[package]\nname = \"clamp\"\nversion = \"1.0.0\"\nedition = \"2021\"\n",
        );
        Some(sample)
    }

    pub(crate) fn go() -> Option<Self> {
        let source = "package clamp\n\nfunc Clamp(n int) int {\n\tif n > 9 {\n\t\treturn 9 + 0\n\t}\n\treturn n\n}\n";
        let tests = "package clamp\n\nimport \"testing\"\n\nfunc Test_floor(t *testing.T) {\n\tif Clamp(0) != 0 {\n\t\tt.Fail()\n\t}\n}\n
func Test_ceiling(t *testing.T) {\n\tif Clamp(50) != (9) {\n\t\tt.Fail()\n\t}\n}\n";
        let skip = ["\tif Clamp(50)", "\tt.Skip()\n\tif Clamp(50)"];
        let mut sample = Self::new(("clamp.go", source), ("clamp_test.go", tests), skip);
        sample
            .repo
            .write("go.mod", "module example.com/clamp\n\ngo 1.19\n");
        sample.path = tools::path_with(tools::go()?.parent()?);
        Some(sample)
    }

    /// Commits the project as the base.
    pub(crate) fn green(self) -> Self {
        self.repo.commit_base();
        self
    }

    /// Commits the project as the base, with the ceiling's test failing.
    pub(crate) fn red(self) -> Self {
        self.break_the_ceiling();
        self.green()
    }

    pub(crate) fn break_the_ceiling(&self) -> &Self {
        self.repo.replace(self.source, BOUND[0], BOUND[1]);
        self
    }

    pub(crate) fn mend_the_ceiling(&self) -> &Self {
        self.repo.replace(self.source, BOUND[1], BOUND[0]);
        self
    }

    pub(crate) fn expect_the_broken_ceiling(&self) -> &Self {
        self.repo.replace(self.tests, "9)", "7)");
        self
    }

    pub(crate) fn switch_off_the_ceiling(&self) -> &Self {
        self.repo.replace(self.tests, self.skip[0], self.skip[1]);
        self
    }

    pub(crate) fn touch_the_source(&self) -> &Self {
        self.repo.append(self.source, "\n");
        self
    }

    /// Commits the edits so far, and gives a closeout of them.
    pub(crate) fn commit(&self, checks: &[&str]) -> Closeout {
        self.repo.commit("Change the clamp");
        closeout(&self.repo, checks).env("PATH", &self.path)
    }

    pub(crate) fn verify(&self, checks: &[&str]) -> Outcome {
        self.commit(checks).run().unwrap()
    }

    /// Puts the branch back at the base, for the next attempt.
    pub(crate) fn start_over(&self) -> &Self {
        self.repo.git(&["reset", "--hard", hostcheck_testkit::BASE]);
        self
    }
}
