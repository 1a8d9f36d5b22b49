//! Imports, strings and declared tests.

use hostcheck_syntax::usage::TestForm::{DerivedClass, Doctest, Function, InSource, PlainClass};
use hostcheck_syntax::usage::{StringLiteral, Usage, read_usage};

fn read(path: &str, source: &str) -> Usage {
    read_usage(path, source).unwrap()
}

fn strings(usage: &Usage, wanted: fn(&StringLiteral) -> bool) -> Vec<&str> {
    let strings = usage.strings.iter().filter(|string| wanted(string));
    strings.map(|string| string.text.as_str()).collect()
}

#[test]
fn imports_are_read_in_every_form_and_never_from_comments_or_strings() {
    let script = "import a from 'a'; import 'b'; export * from './c'; import d = require('d');\n\
                  // import 'no'\nconst e = require('e'), s = \"require('no')\"; import(`./f/${x}.js`);";
    let expected = ["a", "b", "./c", "d", "e", "./f/*.js"];
    assert_eq!(read("a.ts", script).imports, expected);
    let component = "<p>import 'no'</p><script lang=\"ts\">import a from './a'</script>";
    assert_eq!(read("a.vue", component).imports, ["./a"]);
    let module =
        "import a.b as c, d\nfrom . import e\nfrom ..f import (\n g,\n)\n'''\nimport no\n'''\n";
    let expected = ["a.b", "d", ".", ".e", "..f", "..f.g"];
    assert_eq!(read("a.py", module).imports, expected);
    let package = "package a\nimport \"b\"\nimport (\n\t_ `c/d`\n\t// \"no\"\n)\n";
    assert_eq!(read("a.go", package).imports, ["b", "c/d"]);
}

#[test]
fn tests_are_told_from_code_that_looks_like_them() {
    for (path, source, expected) in [
        ("a.js", "it('a', () => {})", &[Function][..]),
        ("a.js", "test.each([1])('a', run)", &[Function]),
        ("a.js", "tap.test('a', async (t) => {})", &[Function]),
        ("a.js", "re.test('a'); x = `it('a', b)`", &[]),
        ("a.js", "function test(a, b) {}\ntest('a', 1)", &[]),
        ("a.js", "if (import.meta.vitest) it('a', b)", &[InSource]),
        ("a.py", "@mark\nasync def test_a(): pass", &[Function]),
        ("a.py", "class TestA:\n def test(s): pass", &[PlainClass]),
        ("a.py", "class A(B):\n def test(s): pass", &[DerivedClass]),
        ("a.py", "class Db:\n def test_link(s): pass", &[]),
        ("a.py", "def f():\n '''\n >>> f()\n '''", &[Doctest]),
        ("a.go", "package a\nfunc TestA(t *T) {}", &[Function]),
        ("a.go", "package a\nfunc Testify() {}", &[]),
        ("a.rs", "#[tokio::test]\nasync fn a() {}", &[Function]),
        ("a.rs", "/// ```\n/// a();\n/// ```\nfn a() {}", &[Doctest]),
        ("a.rs", "// #[test]\nfn a() {}", &[]),
    ] {
        assert_eq!(
            Vec::from_iter(read(path, source).tests),
            expected,
            "{source}"
        );
    }
}

#[test]
fn the_parts_of_a_path_are_joined() {
    for (path, source) in [
        (
            "a.js",
            "say('x', 'y'); path.join(here, 'cases', `${n}.json`)",
        ),
        ("a.py", "say('x', 'y')\nHERE / 'cases' / f'{n}.json'"),
        (
            "a.go",
            "package a\nvar b = filepath.Join(\"cases\", \"*.json\")",
        ),
        ("a.rs", "fn a() { here.join(\"cases\").join(\"*.json\"); }"),
    ] {
        let usage = read(path, source);
        assert_eq!(strings(&usage, |it| it.is_path), ["cases/*.json"], "{path}");
    }
}

#[test]
fn values_are_found_under_their_keys_but_not_in_a_plugins_options() {
    let config = "export default { test: { setupFiles: [resolve('./a')], include: ['no'] },\n\
                  transform: { 'x$': './b' }, plugins: ['c', dts({ include: ['no'] })] }";
    let (usage, keys) = (read("a.js", config), ["setupFiles", "transform", "plugins"]);
    assert_eq!(Vec::from_iter(usage.values_of(&keys)), ["./a", "./b", "c"]);
    let setup = "setup(package_dir={'': 'lib'}, packages=find(exclude=['no']))\nplugins = ('a',)";
    let (usage, keys) = (read("a.py", setup), ["package_dir", "packages", "plugins"]);
    assert_eq!(Vec::from_iter(usage.values_of(&keys)), ["lib", "a"]);
}

#[test]
fn compiled_languages_say_what_is_embedded_and_what_only_tests_see() {
    let source = "const A: &str = include_str!(\"a\");\n#[cfg(test)]\n#[allow(x)]\n\
                  mod inner { fn f() { g(\"b\"); } }\n#[cfg(test)] mod apart;\nconst C: &str = \"c\";";
    let usage = read("a.rs", source);
    assert_eq!(strings(&usage, |it| it.is_embedded), ["a"]);
    assert_eq!(strings(&usage, |it| it.is_in_test), ["b"]);
    assert_eq!(usage.test_modules, ["apart"]);

    let source =
        "//go:build e2e\npackage main\n//go:embed all:web a.txt\nvar f FS\nfunc (m M) Get() {}";
    let usage = read("a.go", source);
    assert_eq!(strings(&usage, |it| it.is_embedded), ["web", "a.txt"]);
    assert_eq!(usage.build_constraint.as_deref(), Some("e2e"));
    let function = &usage.functions[0];
    assert_eq!((&*function.name, function.line), ("Get", 5));
    assert!(function.is_method && usage.is_program);
}
