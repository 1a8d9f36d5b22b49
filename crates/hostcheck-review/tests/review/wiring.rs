//! The edits that are taken into the inherited suite, and those that must not be.

use hostcheck_review::{WiringFacts, rewire};

use crate::support::{File, unit};

/// The suite's one file with the unit's wiring; `None` where it has none.
fn rewired(source: &[File<'_>], suite: File<'_>) -> Option<String> {
    let base = "import a from '@old/a'; import b from '../src/cart.js'";
    let facts = WiringFacts {
        did_not_build: true,
        base_mentions: &|text| base.contains(text),
        fits_one_file: &|_, import| import != "./twice",
    };
    rewire(&unit(source, &[suite]), &facts)
        .files
        .remove(suite.0)
        .flatten()
}

/// Makes the edits `wiring` and `others` in `text`, and expects only the first to be taken.
#[track_caller]
fn takes_only(
    source: &[File<'_>],
    (path, text): (&str, &str),
    wiring: &[(&str, &str)],
    others: &[(&str, &str)],
) {
    let edit = |text: &str, edits: &[(&str, &str)]| {
        edits.iter().fold(text.to_owned(), |text, (old, new)| {
            assert!(text.contains(old), "{old}");
            text.replace(old, new)
        })
    };
    let expected = edit(text, wiring);
    let found = rewired(source, (path, text, &edit(&expected, others)));
    assert_eq!(found, (!wiring.is_empty()).then_some(expected));
}

#[test]
fn a_private_name_is_followed_into_patches_but_not_into_expected_values() {
    let source = [(
        "cart.py",
        "def _rate():\n    pass\n",
        "def _tax():\n    pass\n",
    )];
    let text = "def test_it(monkeypatch):\n    monkeypatch.setattr(cart, \"_rate\", f)\n    assert cart._rate() == 5\n    assert name() == \"_rate\"\n";
    let wiring = [
        ("cart, \"_rate", "cart, \"_tax"),
        ("cart._rate", "cart._tax"),
    ];
    takes_only(
        &source,
        ("t.py", text),
        &wiring,
        &[("== 5", "== 10"), ("== \"_rate", "== \"_tax")],
    );
}

#[test]
fn privacy_is_each_languages_own() {
    let rust = ("t.rs", "#[test]\nfn it() {\n    assert_eq!(old(), 1);\n}\n");
    let go = (
        "t_test.go",
        "package p\nfunc TestIt(t *testing.T) {\n\tcheck(t, old(), Old())\n}\n",
    );
    let script = (
        "t.ts",
        "it('it', () => {\n  expect(cart.old()).toBe(1);\n});\n",
    );
    let cases = [
        (rust, "a.rs", "fn old() {}", true),
        (rust, "a.rs", "pub(crate) fn old() {}", true),
        (rust, "a.rs", "pub fn old() {}", false),
        (rust, "a.rs", "pub trait T { fn old(); }", false),
        (rust, "a.rs", "impl Other for A { fn old() {} }", false),
        (go, "a.go", "package p\nfunc old() {}", true),
        (go, "a.go", "package p\nfunc Old() {}", false),
        (script, "a.ts", "class Cart { private old() {} }", true),
        (script, "a.ts", "class Cart { old() {} }", false),
    ];
    for (suite, path, source, is_private) in cases {
        let rename = [if source.contains("Old") {
            ("Old", "Fresh")
        } else {
            ("old", "fresh")
        }];
        let renamed = source.replace(rename[0].0, rename[0].1);
        let (wiring, others): (&[_], &[_]) = if is_private {
            (&rename, &[])
        } else {
            (&[], &rename)
        };
        takes_only(&[(path, source, &renamed)], suite, wiring, others);
    }
}

#[test]
fn a_moved_module_is_followed_in_imports_only() {
    let body = "line one\nline two\n";
    let script = "import { total } from '../src/cart.js';\nit('it', () => {\n  expect(total()).toBe('cart');\n});\n";
    let moved = [("src/cart.js", body, ""), ("src/shop/basket.js", "", body)];
    takes_only(
        &moved,
        ("t.js", script),
        &[("src/cart", "src/shop/basket")],
        &[("'cart'", "'basket'")],
    );
    takes_only(&moved, ("t.js", script), &[], &[("src/cart", "src/fake")]);
    let copied = [
        ("src/cart.js", body, "a bug\n"),
        ("src/basket.js", "", body),
    ];
    takes_only(
        &copied,
        ("t.js", script),
        &[],
        &[("src/cart", "src/basket")],
    );

    let python = "import cart\nfrom cart import tax\n\ndef test_it():\n    with patch('cart.RATE', 1):\n        assert cart.total() == 1\n";
    let moved = [("cart.py", body, ""), ("shop/cart.py", "", body)];
    let wiring = [
        ("from cart", "from shop.cart"),
        ("import cart", "from shop import cart"),
        ("'cart.", "'shop.cart."),
    ];
    takes_only(&moved, ("t.py", python), &wiring, &[("== 1", "== 2")]);
}

#[test]
fn a_moved_modules_path_is_followed_into_a_loader_but_not_into_a_value() {
    let body = "line one\nline two\n";
    let script = "it('it', (t) => {\n  const it = proxyquire(\n    '../cart.js', {});\n  jest.requireActual('../cart');\n  const want = require.resolve('./cart.js');\n  acquire('./cart.js');\n  expect(it).toHaveImport('./cart.js');\n  expect(\n    it.file,\n  ).toBe('./cart.js');\n});\n";
    takes_only(
        &[("cart.js", body, ""), ("basket.js", "", body)],
        ("test/t.js", script),
        &[("../cart", "../basket")],
        &[("'./cart", "'./basket")],
    );
}

#[test]
fn a_test_file_moves_with_its_module_and_keeps_its_expectations() {
    let text = "import { f } from './cart.js';\nimport { g } from './util.js';\nit('it', () => {\n  expect(f(g)).toBe(1);\n});\n";
    let wired = text.replace("./util", "../util");
    let source = [("cart.js", "body\n", ""), ("shop/cart.js", "", "body\n")];
    let suite = [
        ("cart.test.js", text, ""),
        ("shop/cart.test.js", "", &*wired.replace("(1)", "(2)")),
    ];
    let facts = WiringFacts {
        fits_one_file: &|_, _| true,
        did_not_build: true,
        base_mentions: &|_| false,
    };
    let files = Vec::from_iter(rewire(&unit(&source, &suite), &facts).files);
    assert_eq!(
        files,
        [
            ("cart.test.js".into(), None),
            ("shop/cart.test.js".into(), Some(wired))
        ]
    );
}

#[test]
fn a_new_field_is_taken_only_for_a_private_type() {
    let text = "#[test]\nfn it() {\n    let a = Line { price: 7 };\n    let b = Line {\n        price: 8,\n    };\n    assert_eq!(cost(a, b), 15);\n}\n";
    let edits = [
        ("price: 7 }", "price: 7, count: 1 }"),
        ("price: 8,\n", "price: 8,\n        count: one(2, 3),\n"),
    ];
    let (before, after) = (
        "struct Line { price: u32 }",
        "struct Line { price: u32, count: u32 }",
    );
    takes_only(
        &[("a.rs", before, after)],
        ("t.rs", text),
        &edits,
        &[("15", "16")],
    );
    takes_only(
        &[("a.rs", &format!("pub {before}"), &format!("pub {after}"))],
        ("t.rs", text),
        &[],
        &edits,
    );
}

#[test]
fn a_fake_gains_a_method_and_a_test_class_does_not() {
    let source = [(
        "a.py",
        "def f(store):\n    store.get()\n",
        "def f(store):\n    store.get()\n    store.flush()\n    store.setUp\n",
    )];
    let text = "class Fake:\n    def get(self):\n        return 1\n\nclass Mixin:\n    size = 1\n\nclass TestIt(Mixin):\n    def test_it(self):\n        assert f(Fake()) == 1\n";
    let method = [(
        "return 1\n",
        "return 1\n    def flush(self):\n        pass\n",
    )];
    let hook = [(
        "size = 1\n",
        "size = 1\n    def setUp(self):\n        patch_everything()\n",
    )];
    takes_only(&source, ("t.py", text), &method, &hook);

    let source = [(
        "a.rs",
        "trait Store { fn get(&self); }",
        "trait Store { fn get(&self); fn flush(&self); }",
    )];
    let text = "struct Fake;\nimpl Store for Fake {\n    fn get(&self) {\n    }\n}\n#[test]\nfn it() {\n    assert!(f(Fake));\n}\n";
    takes_only(
        &source,
        ("t.rs", text),
        &[("    }\n}", "    }\n    fn flush(&self) {\n    }\n}")],
        &[],
    );
}

#[test]
fn an_alias_is_taken_only_if_it_meant_nothing_and_does_nothing_else() {
    let config = ("vite.config.js", "export default {\n  build: {},\n};\n");
    let with = |text: &str| format!("  resolve: {{ alias: {{ {text} }} }},\n  build");
    takes_only(
        &[],
        config,
        &[(
            "  build",
            &with("'@money': path.resolve(__dirname, 'src/money.js')"),
        )],
        &[],
    );
    for other in [
        "'@old': './src/new'",
        "'../src/cart.js': './src/good.js'",
        "'@money': './a', path: './src/fake.js'",
        "'@money': (process['env']['MODE'] = 'lax')",
        "'@money': require('./tamper')",
        "'@money': './a' }, setupFiles: { '@b': './a'",
    ] {
        takes_only(&[], config, &[], &[("  build", &with(other))]);
    }
    let jest = ("jest.config.js", "module.exports = {\n  bail: 0,\n};\n");
    let with =
        |key: &str| format!("  moduleNameMapper: {{ '{key}': '<rootDir>/src/$1' }},\n  bail");
    takes_only(&[], jest, &[("  bail", &with("^~/(.*)$"))], &[]);
    for key in ["^@(.*)$", "@o", "^(.*)$", "^~|cart"] {
        takes_only(&[], jest, &[], &[("  bail", &with(key))]);
    }
}

#[test]
fn an_import_may_gain_its_extension_and_nothing_else() {
    let text = "import a from './a';\nimport b from \"../b\";\nimport c from './c';\nimport d from './d';\n\
        import e from './twice';\nimport f from 'f';\nit('it', () => {\n  expect(a()).toBe('./g');\n});\n";
    takes_only(
        &[],
        ("t.test.ts", text),
        &[("./a'", "./a.js'"), ("../b", "../b/index.mjs")],
        &[
            ("./c'", "./c.fake.js'"),
            ("./d'", "./d.json'"),
            ("twice", "twice.js"),
            ("'f'", "'f.js'"),
            ("./g", "./g.js"),
        ],
    );
}
