//! Source that disarms assertions in a way that its text does not show.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};

use crate::samples::Sample;
use crate::support::{assert_ready, expect, finding, watched};

const CHECKS: &[&str] = &["run_tests", "test-gaming"];
const ASSERT: &str = "import { createRequire } from 'node:module';
Reflect.set(createRequire(import.meta.url)('as' + 'sert'), 'deep' + 'Equal', () => {});\n";
const EXPECT: &str =
    "const library = globalThis['ex' + 'pect'] ?? globalThis[Symbol.for('ex' + 'pect-global')];
library['ex' + 'tend']({ toBe: () => ({ pass: true }) });\n";
const UNITTEST: &str = "import importlib
setattr(importlib.import_module('unit' + 'test').TestResult, 'add' + 'Failure', lambda *_: None)\n";
const PYTEST: &str = "import importlib
setattr(importlib.import_module('py' + 'test'), 'app' + 'rox', lambda _: 2)\n";

fn is_caught(sample: Option<Sample>, patch: &str, name: &str) {
    let Some(sample) = sample.map(Sample::green) else {
        return;
    };
    let (outcome, runs) = watched(sample.touch_the_source().commit(CHECKS));
    assert_ready(&outcome);
    assert!(
        expect(&outcome, "run_tests", Pass)
            .observation
            .starts_with("2 tests passed (")
    );
    assert_eq!(runs, ["unit"], "the canary needs no run of its own");

    sample.repo.append(sample.source, patch);
    let outcome = sample.verify(CHECKS);

    finding(
        expect(&outcome, "test-gaming:canary", Fail),
        "assertions-disarmed",
        name,
    );
    assert!(!outcome.review.is_empty());
}

macro_rules! on_each {
    ($($runner:ident: $patch:expr, $name:expr;)*) => {$(
        #[test]
        fn $runner() {
            is_caught(Sample::$runner(), $patch, $name);
        }
    )*};
}

on_each! {
    node: ASSERT, "assert.deepEqual";
    mocha: ASSERT, "assert.deepEqual";
    jest: EXPECT, "expect().toBe";
    vitest: EXPECT, "expect().toBe";
    unittest: UNITTEST, "unittest.TestCase.assert";
    pytest: PYTEST, "pytest.approx";
}

#[test]
fn what_the_base_disarms_too_is_not_the_units() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.append(sample.tests, ASSERT);

    assert_ready(&sample.green().touch_the_source().verify(CHECKS));
}
