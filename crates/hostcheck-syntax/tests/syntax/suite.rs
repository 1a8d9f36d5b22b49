use hostcheck_syntax::rust::markdown_doctests;
use hostcheck_syntax::suite::{BlockKind, ClaimKind, CodeKind, SuiteFile};

/// Each test's title, with its assertions and rows.
fn tests(path: &str, source: &str) -> Vec<(String, usize, usize)> {
    let blocks = SuiteFile::new(path, source, CodeKind::Test)
        .read()
        .expect("a suite")
        .blocks;
    let tests = blocks
        .into_iter()
        .filter(|block| matches!(block.kind, BlockKind::Test | BlockKind::Doctest));
    tests
        .map(|block| {
            let count = |wanted: fn(&ClaimKind) -> bool| {
                block
                    .claims
                    .iter()
                    .filter(|claim| wanted(&claim.kind))
                    .count()
            };
            (
                block.title.text.clone(),
                count(|kind| matches!(kind, ClaimKind::Assertion(_))),
                count(|kind| matches!(kind, ClaimKind::Row { .. })),
            )
        })
        .collect()
}

#[test]
fn each_language_yields_tests_assertions_and_rows() {
    for (path, source) in [
        (
            "a.test.tsx",
            "it.each([1, 2, 3] as const)('sums', (n: number) => { expect(<A n={n} />).toBeTruthy(); assert(n); });",
        ),
        (
            "test_a.py",
            "def sums(): pass\nclass A(TestCase):\n  def test_sums(self):\n    for n in 1, 2, 3:\n      assert n > 0 and n < 4\n",
        ),
        (
            "src/a.rs",
            "#[tokio::test] async fn sums() { for n in [1, 2, 3] { assert!(n > 0 && n < 4); } }",
        ),
        (
            "a_test.go",
            "package a\nfunc TestSums(t *testing.T) { for _, n := range []int{1, 2, 3} { if n < 1 || n > 3 { t.Log(n); t.Error(n); t.FailNow() } } }\n",
        ),
    ] {
        let found = tests(path, source);
        assert!(
            matches!(&found[..], [(title, 2, 3)] if title.to_lowercase().ends_with("sums")),
            "{path}: {found:?}"
        );
    }
}

#[test]
fn only_calls_that_declare_a_test_are_tests() {
    let source = "import check from 'tape';\nconst unix = windows ? it.skip : it;\nconst group = suite('uvu');\n\
        check('one', (t) => { pattern.test('x'); /a/.test('b'); });\nunix('two', () => {});\ngroup('three', () => {});\napp.get('/', () => {});";
    assert_eq!(
        tests("a.test.js", source)
            .into_iter()
            .map(|test| test.0)
            .collect::<Vec<_>>(),
        ["one", "two", "three"]
    );
}

#[test]
fn doctests_are_the_blocks_that_rustdoc_runs() {
    let markdown =
        "```\na\n```\n```toml\nb\n```\n~~~rust,no_run\nc\n~~~\n\n    d\n\n- item\n\n    prose\n";
    assert_eq!(
        markdown_doctests(markdown)
            .iter()
            .map(|doctest| doctest.code.trim())
            .collect::<Vec<_>>(),
        ["a", "c", "d"]
    );
    let source = "/*! ```\nf();\n``` */\nstruct A<T>(T);\nimpl<T> A<T> {\n/**\n * ```\n * assert!(f());\n * ```\n */\nfn f() {} }";
    assert_eq!(
        tests("src/a.rs", source),
        [(String::new(), 0, 0), ("A::f".to_owned(), 1, 0)]
    );
}

#[test]
fn production_code_has_only_its_inline_tests() {
    for (path, source) in [
        (
            "tests/a.rs",
            "fn helper() { assert!(f()); }\n#[test] fn inline() { assert!(g()); }",
        ),
        (
            "tests/test_a.py",
            "def test_helper():\n    '''\n    >>> g()\n    1\n    '''\n    assert f()\n",
        ),
    ] {
        let assertions = |kind| {
            let blocks = SuiteFile::new(path, source, kind).read().unwrap().blocks;
            let claims = blocks.iter().flat_map(|block| &block.claims);
            claims
                .filter(|claim| matches!(claim.kind, ClaimKind::Assertion(_)))
                .count()
        };
        assert_eq!(
            [CodeKind::Production, CodeKind::Test].map(assertions),
            [1, 2],
            "{path}"
        );
    }
}
