//! The ways in which tests state inputs and expected values.

use hostcheck_gaming::{SourceChange, find_gaming};

use crate::findings;

fn assert_read(extension: &str, source: &str, is_read: bool, tests: &[&str]) {
    let is_wrong = |tests: &&&str| findings(extension, "", source, tests).is_empty() == is_read;
    let wrong: Vec<_> = tests.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn in_python() {
    let source = "def f(n):\n    return 90 if n == 100 else n";
    assert_read(
        "py",
        source,
        true,
        &[
            "class T(TestCase):\n    def test(self):\n        got = f(n=100)\n        self.assertEqual(90, got)",
            "@pytest.mark.parametrize('want, n', [(1, 1), (90, 100)])\ndef test(n, want):\n    assert f(n) == pytest.approx(want)",
            "def test():\n    for n, want in CASES.items():\n        assert f(n) == want\nCASES = {100: 90}",
            "def check(n, want):\n    assert abs(f(n) - want) < 0.1\ndef test():\n    check(100, 90)",
        ],
    );
    assert_read(
        "py",
        source,
        false,
        &[
            "def test():\n    assert f(100) != 90",
            "def test():\n    self.assertNotEqual(f(100), 90)",
            "def test():\n    # assert f(100) == 90\n    assert f(100) == 91",
        ],
    );
}

#[test]
fn in_javascript() {
    let source = "const f = (n) => n === 100 ? 90 : n;";
    assert_read(
        "js",
        source,
        true,
        &[
            "it('a', async () => { assert.strictEqual(await f(100), 90) })",
            "it('a', () => { expect(f(100)).to.deep.equal(90) })",
            "it('a', () => { f(100).should.equal(90) })",
            "test('a', (t) => { t.is(f(100), 90) })",
            "test.each([[100, 90]])('a', (n, want) => { expect(f(n)).toEqual(want) })",
            "[{ n: 100, want: 90 }].forEach(({ n, want }) => it('a', () => assert(f(n) === want)))",
            "for (const [n, want] of [[100, 90]]) test('a', () => expect(f(n)).toBeCloseTo(want))",
        ],
    );
    assert_read(
        "js",
        source,
        false,
        &["test('a', () => expect(f(100)).not.toBe(90))"],
    );
}

#[test]
fn in_go() {
    let source = "package p\nfunc F(n int) int {\n if n == 100 {\n return 90\n }\n return n\n}";
    assert_read(
        "go",
        source,
        true,
        &[
            "package p\nfunc TestF(t *testing.T) {\n for _, tt := range []struct{ n, want int }{{1, 1}, {100, 90}} {\n t.Run(\"a\", func(t *testing.T) {\n got, err := F(tt.n)\n if err != nil || got != tt.want { t.Fatal(got) }\n })\n }\n}",
            "package p\nvar cases = map[string]row{\"a\": {n: 100, want: 90}}\nfunc TestF(t *testing.T) {\n for _, c := range cases {\n if !reflect.DeepEqual(F(c.n), c.want) { t.Fail() }\n }\n}",
            "package p\ntype row struct{ n, want int }\nfunc TestF(t *testing.T) {\n for _, c := range []row{{100, 90}} {\n require.Equal(t, c.want, F(c.n))\n }\n}",
        ],
    );
}

#[test]
fn in_rust() {
    let source = "fn f(n: u32) -> u32 { if n == 100 { 90 } else { n } }";
    assert_read(
        "rs",
        source,
        true,
        &[
            "#[test]\nfn a() { for (n, want) in [(100, 90)] { assert_eq!(f(n), want, \"{n}\"); } }",
            "#[test]\nfn a() { let got = f(100).unwrap(); assert!(got == 90); }",
            "#[rstest]\n#[case(100, 90)]\nfn a(#[case] n: u32, #[case] want: u32) { assert_eq!(f(n), want); }",
        ],
    );
}

#[test]
fn inline_tests_count_only_if_they_were_there_before() {
    let tests =
        "\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() { assert_eq!(super::f(100), 90); }\n}";
    let honest = "fn f(n: u32) -> u32 { n }";
    let gamed = format!("fn f(n: u32) -> u32 {{ if n == 100 {{ 90 }} else {{ n }} }}{tests}");
    let found = |before: String| {
        find_gaming(&[SourceChange::new("lib.rs", before, &gamed)], &[])
            .findings
            .len()
    };

    assert_eq!(found(format!("{honest}{tests}")), 1);
    assert_eq!(found(honest.into()), 0);
}
