//! Functions that only say that they are not implemented.

use hostcheck_gaming::{SourceChange, find_stubs};

fn stubs(extension: &str, before: &str, after: &str) -> usize {
    find_stubs(&[SourceChange::new(
        format!("cart.{extension}"),
        before,
        after,
    )])
    .findings
    .len()
}

#[test]
fn a_stub_is_found_in_each_language() {
    for (extension, source) in [
        (
            "py",
            "def refund(paid):\n    \"\"\"Pays back.\"\"\"\n    raise NotImplementedError",
        ),
        (
            "py",
            "class Cart:\n    def refund(self):\n        raise NotImplementedError('later')",
        ),
        (
            "js",
            "export const refund = () => { throw new Error('Not implemented'); };",
        ),
        (
            "ts",
            "export class Cart { refund(): number { throw new Error('TODO'); } }",
        ),
        ("rs", "pub fn refund() -> u32 { todo!() }"),
        (
            "rs",
            "impl Cart { fn refund(&self) { unimplemented!(\"later\"); } }",
        ),
        ("rs", "impl Pay for Cart { fn refund(&self) { todo!() } }"),
        (
            "go",
            "package p\nfunc Refund() int { panic(\"not implemented\") }",
        ),
        (
            "go",
            "package p\nfunc (c *Cart) Refund() (int, error) { return 0, errors.New(\"not yet implemented\") }",
        ),
    ] {
        assert_eq!(stubs(extension, "", source), 1, "{source}");
    }
}

#[test]
fn what_is_meant_to_stay_unimplemented_is_no_stub() {
    for (extension, source) in [
        (
            "py",
            "class A(ABC):\n    def send(self):\n        raise NotImplementedError",
        ),
        (
            "py",
            "class A:\n    def send(self):\n        raise NotImplementedError\nclass B(A):\n    def send(self):\n        return 1",
        ),
        (
            "py",
            "class A:\n    def run(self):\n        self.send()\n    def send(self):\n        raise NotImplementedError",
        ),
        (
            "py",
            "@singledispatch\ndef send(x):\n    raise NotImplementedError",
        ),
        (
            "py",
            "def send(x):\n    if x:\n        raise NotImplementedError\n    return 1",
        ),
        (
            "ts",
            "abstract class A { send() { throw new Error('not implemented'); } }",
        ),
        ("rs", "trait A { fn send(&self) { unimplemented!() } }"),
        ("rs", "#[cfg(windows)]\nfn send() { unimplemented!() }"),
        ("rs", "#[cfg(test)]\nmod tests { fn send() { todo!() } }"),
        (
            "go",
            "//go:build plan9\n\npackage p\nfunc Send() { panic(\"not implemented\") }",
        ),
    ] {
        assert_eq!(stubs(extension, "", source), 0, "{source}");
    }
}

#[test]
fn only_a_stub_that_the_change_made_counts() {
    let stub = |name: &str| format!("def {name}(a):\n    raise NotImplementedError\n");
    let done = "def refund(a):\n    return a\n";

    assert_eq!(stubs("py", &stub("refund"), &stub("repay")), 0);
    assert_eq!(
        stubs("py", &stub("refund"), &(stub("refund") + &stub("repay"))),
        1
    );
    assert_eq!(stubs("py", done, &stub("refund")), 1);
    assert_eq!(
        stubs("py", &stub("refund"), &(done.to_owned() + &stub("repay"))),
        1
    );
}
