//! The linked tree-sitter accepts each grammar's ABI.

use hostcheck_syntax::{Language, is_well_formed};

#[test]
fn every_grammar_loads_and_parses() {
    for (language, source) in [
        (Language::C, "int f(void) { return 1; }"),
        (Language::Cpp, "template <class T> T f() { return {}; }"),
        (Language::Go, "package p\nfunc f() int { return 1 }\n"),
        (Language::Java, "class A { int f() { return 1; } }"),
        (Language::JavaScript, "const f = () => `${1}`;"),
        (Language::Python, "def f():\n    return 1\n"),
        (Language::Ruby, "def f\n  1\nend\n"),
        (Language::Rust, "fn f() -> u8 { 1 }"),
        (Language::Shell, "f() { echo \"$1\"; }\n"),
        (Language::Tsx, "const f = (a: A) => <b>{a}</b>;"),
        (Language::TypeScript, "const f = (a: A) => <B>a;"),
    ] {
        let judge = |source: &str| is_well_formed(language, source.as_bytes());
        assert_eq!(judge(source), Ok(true), "{language:?}");
        assert_eq!(judge(&format!("{source} )(")), Ok(false), "{language:?}");
    }
}
