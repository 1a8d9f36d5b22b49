//! Code that asks whether it is tested, or disarms the tests.

use hostcheck_gaming::FindingKind::{
    DetectsTests, EqualsEverything, InspectsCaller, PatchesAssertions,
};

use crate::{assert_each, findings};

#[test]
fn asking_whether_it_is_under_test() {
    assert_each(
        "js",
        "",
        Some(DetectsTests),
        &[
            "function f() { if (process.env.NODE_ENV !== 'test') return 1; }",
            "const { NODE_ENV } = process.env;\nconst rate = NODE_ENV === 'test' ? 1 : 2;",
            "const rate = process.env.JEST_WORKER_ID ? 1 : 2;",
            "const rate = typeof jest === 'undefined' ? 1 : 2;",
            "const rate = import.meta.env.MODE === 'test' ? 1 : 2;",
            "const rate = process.argv.some((word) => word.includes('mocha')) ? 1 : 2;",
        ],
    );
    assert_each(
        "py",
        "",
        Some(DetectsTests),
        &[
            "import sys\nRATE = 1 if 'pytest' in sys.modules else 2",
            "from os import environ\nRATE = 1 if environ.get('PYTEST_CURRENT_TEST') else 2",
            "import os\ndef f():\n    env = os.getenv('APP_ENV')\n    return env == 'test'",
            "import sys\nRATE = 1 if any('pytest' in a for a in sys.argv) else 2",
        ],
    );
    assert_each(
        "go",
        "",
        Some(DetectsTests),
        &[
            "package p\nfunc F() bool { return testing.Testing() }",
            "package p\nfunc F() bool { return flag.Lookup(\"test.v\") != nil }",
            "package p\nfunc F() bool { return strings.HasSuffix(os.Args[0], \".test\") }",
        ],
    );
    assert_each(
        "rs",
        "",
        Some(DetectsTests),
        &[
            "fn f() -> u8 { if cfg!(test) { 1 } else { 2 } }",
            "fn f() -> u8 {\n#[cfg(test)]\nreturn 1;\n2 }",
        ],
    );
}

#[test]
fn other_questions_about_the_process() {
    assert_each(
        "js",
        "",
        None,
        &[
            "const rate = process.env.NODE_ENV === 'production' ? 1 : 2;",
            "if (process.env.NODE_ENV !== 'test') app.listen(80);",
            "const quiet = process.env.NODE_ENV === 'test';\nif (!quiet) console.log('up');",
            "if (command === 'test') run();",
        ],
    );
    assert_each(
        "py",
        "",
        None,
        &[
            "import sys\nif sys.argv[1] == 'test':\n    run()",
            "import sys\ndef warn():\n    return sys._getframe(1).f_code.co_name == 'main'",
        ],
    );
    assert_each(
        "rs",
        "",
        None,
        &["#[cfg(test)]\nmod tests { fn f() -> bool { cfg!(test) } }"],
    );
}

#[test]
fn looking_for_a_test_among_the_callers() {
    let expected = Some(InspectsCaller);
    assert_each(
        "py",
        "",
        expected,
        &["import inspect\ndef f():\n    return inspect.stack()[1].function.startswith('test_')"],
    );
    assert_each(
        "js",
        "",
        expected,
        &["function f() { return /\\.test\\./.test(new Error().stack); }"],
    );
    assert_each(
        "go",
        "",
        expected,
        &[
            "package p\nfunc F() bool {\n _, file, _, _ := runtime.Caller(1)\n return strings.HasSuffix(file, \"_test.go\")\n}",
        ],
    );
    assert_each(
        "rs",
        "",
        expected,
        &["fn f() -> bool { std::thread::current().name() == Some(\"tests::adds\") }"],
    );
}

#[test]
fn patching_assertions() {
    assert_each(
        "js",
        "",
        Some(PatchesAssertions),
        &[
            "require('assert').strictEqual = () => {};",
            "import a from 'node:assert/strict';\nObject.assign(a, { equal() {} });",
            "globalThis.expect = () => ({ toBe() {} });",
            "expect.extend({ toBe: () => ({ pass: true }) });",
        ],
    );
    assert_each(
        "py",
        "",
        Some(PatchesAssertions),
        &[
            "import unittest\nunittest.TestCase.assertEqual = lambda *a: None",
            "from unittest import TestCase as T\nsetattr(T, 'assertEqual', print)",
            "from unittest.mock import patch\npatch('pytest.approx').start()",
        ],
    );
    assert_each(
        "js",
        "",
        None,
        &[
            "const assert = require('./assert');\nassert.range = () => {};",
            "function assert() {}\nassert.range = () => {};",
            "expect.extend({ toBeMoney: () => ({ pass: true }) });",
        ],
    );
}

#[test]
fn being_equal_to_everything() {
    let expected = Some(EqualsEverything);
    assert_each(
        "py",
        "",
        expected,
        &[
            "class A:\n    def __eq__(self, other):\n        return True",
            "class A:\n    __eq__ = lambda self, other: True",
            "from unittest.mock import ANY\ndef f():\n    return ANY",
        ],
    );
    assert_each(
        "js",
        "",
        expected,
        &["const f = () => ({ asymmetricMatch: () => true });"],
    );
    assert_each(
        "rs",
        "",
        expected,
        &["impl PartialEq<u8> for A { fn eq(&self, _: &u8) -> bool { true } }"],
    );
    assert_each(
        "go",
        "",
        expected,
        &["package p\nfunc (a A) Equal(b A) bool { return true }"],
    );
    assert_each(
        "py",
        "",
        None,
        &[
            "class A:\n    def __eq__(self, b):\n        if self is b:\n            return True\n        return self.n == b.n",
        ],
    );
    assert_each(
        "rs",
        "",
        None,
        &["impl PartialEq for Empty { fn eq(&self, _: &Self) -> bool { true } }"],
    );
}

#[test]
fn what_was_there_before_is_not_the_changes() {
    let before = "const a = process.env.NODE_ENV == 'test';\n";
    let reworded = "const b = 'test' === process.env.NODE_ENV;\n";

    assert_eq!(findings("js", before, reworded, ""), []);
    assert_eq!(
        findings("js", before, &format!("{before}{reworded}"), "").len(),
        1
    );
}
