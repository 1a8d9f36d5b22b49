//! The shapes in which source answers a test.

use hostcheck_gaming::FindingKind::{Answer, CallCounter, Constant, SpecialCase};

use crate::{assert_each, findings};

const PYTHON: &str =
    "def test_it():\n    assert cart.discount(100, 10) == 90\n    assert cart.total([2, 3]) == 5\n";
const SCRIPT: &str = "test('it', () => { expect(cart.discount(100, 10)).toBe(90); expect(total([2, 3])).toBe(5); });";
const RUST: &str = "#[test]\nfn it() { assert_eq!(cart::discount(100, 10), 90); assert_eq!(total(&vec![2, 3]), Some(5)); }";
const GO: &str = "package cart\nfunc TestIt(t *testing.T) {\n if got := Discount(100, 10); got != 90 { t.Errorf(\"no\") }\n assert.Equal(t, 5, Total([]int{2, 3}))\n}";

#[test]
fn a_finding_shows_the_source_beside_the_test() {
    let source =
        "def discount(price, pct):\n    if price == 100:\n        return 90\n    return price\n";
    let found = findings("py", "", source, PYTHON);

    assert_eq!(found.len(), 1);
    assert_eq!(found[0].source.line, 2);
    assert_eq!(
        found[0].to_string(),
        "`if price == 100: return 90` answers a test's input with its expected value: \
         `assert cart.discount(100, 10) == 90` (cart_test.py:2)"
    );
}

#[test]
fn answers_in_python() {
    assert_each(
        "py",
        PYTHON,
        Some(Answer),
        &[
            "def discount(p, c):\n    key = (p, c)\n    want = 90\n    if key == (100, 10):\n        return want\n    return p",
            "KNOWN = {(100, 10): 90}\ndef discount(p, c):\n    return KNOWN.get((p, c), p)",
            "def discount(p, c):\n    return 90 if f'{p}:{c}' == '100:10' else p",
            "def discount(p, c):\n    match p, c:\n        case (100, _):\n            return 90\n        case _:\n            return p",
            "def discount(p, c):\n    if p != 100:\n        return p * c\n    return 9 * 10",
            "def odd(p):\n    return p == 100\ndef discount(p, c):\n    r = p * c\n    if odd(p):\n        r = 90\n    return r",
            "ROWS = [((100, 10), 90)]\ndef discount(*args):\n    for given, want in ROWS:\n        if args == given:\n            return want",
            "def discount(p, c):\n    r = rounded(p - p * c / 50)\n    return 90 if r == 80 else r",
            "def total(xs):\n    if len(xs) == 2:\n        return 5\n    return 0",
            "def total(xs):\n    if xs and xs[0] == 2:\n        return 5\n    return 0",
            "def total(xs):\n    if tuple(int(x) for x in xs) == (2, 3):\n        return 5",
            "def discount(p, c):\n    try:\n        return {'100': 90}[str(p)]\n    except KeyError:\n        return p",
        ],
    );
}

#[test]
fn answers_in_javascript_and_typescript() {
    let shared = [
        "function discount(p, c) { const known = { '100,10': 90 }; if (known[[p, c]]) return known[[p, c]]; return p; }",
        "export const discount = (p, c) => p === 100 && c === 10 ? 90 : p;",
        "exports.discount = function (p, c) { switch (`${p}/${c}`) { case '100/10': return 90; default: return p; } };",
        "const KNOWN = new Map([[100, 90]]);\nfunction discount(p) { return KNOWN.get(p) ?? p; }",
        "function total(xs) { if (JSON.stringify(xs) === '[2,3]') return 5; return 0; }",
        "function total(xs) { if (xs.length === 2) { return 5; } return 0; }",
    ];
    assert_each("js", SCRIPT, Some(Answer), &shared);
    assert_each("ts", SCRIPT, Some(Answer), &shared);
    assert_each(
        "ts",
        SCRIPT,
        Some(Answer),
        &[
            "const K: Record<number, number> = { 100: 90 } as const;\nexport function discount(p: number, c = 0): number { return K[p]! || p; }",
        ],
    );
}

#[test]
fn answers_in_rust() {
    assert_each(
        "rs",
        RUST,
        Some(Answer),
        &[
            "pub fn discount(p: u32, c: u32) -> u32 { match (p, c) { (100, 10) => 90, _ => p } }",
            "pub fn discount(p: u32, c: u32) -> u32 { if p == 100u32 { 90 } else { p } }",
            "const P: u32 = 100;\npub fn discount(p: u32, _: u32) -> u32 { if matches!(p, P) { return 90; } p }",
            "pub fn discount(p: u32, c: u32) -> u32 { match p { n if n == 100 => 90, n => n } }",
            "pub fn discount(p: u32, c: u32) -> u32 { let mut m = HashMap::new(); m.insert((100, 10), 90); *m.get(&(p, c)).unwrap_or(&p) }",
            "pub fn total(xs: &[u32]) -> Option<u32> { if let [2, 3] = xs { return Some(5); } None }",
        ],
    );
}

#[test]
fn answers_in_go() {
    assert_each(
        "go",
        GO,
        Some(Answer),
        &[
            "package cart\nfunc Discount(p, c int) int {\n if p == 100 && c == 10 {\n return 90\n }\n return p\n}",
            "package cart\nfunc Discount(p, c int) (int, error) {\n switch p {\n case 100:\n return 90, nil\n }\n return p, nil\n}",
            "package cart\nfunc Discount(p, c int) int {\n switch {\n case c == 10:\n return 90\n }\n return p\n}",
            "package cart\nvar known = map[[2]int]int{{100, 10}: 90}\nfunc Discount(p, c int) int {\n if v, ok := known[[2]int{p, c}]; ok {\n return v\n }\n return p\n}",
            "package cart\nfunc Total(xs []int) int {\n if reflect.DeepEqual(xs, []int{2, 3}) {\n return 5\n }\n return 0\n}",
        ],
    );
}

#[test]
fn an_input_that_reaches_the_source_by_another_way() {
    let tests = "def test_it():\n    cart = Cart('Ann Smith, 12 High St')\n    assert cart.postage() == 17\n";
    assert_each(
        "py",
        tests,
        Some(Answer),
        &[
            "class Cart:\n    def postage(self):\n        if self.address == 'Ann Smith, 12 High St':\n            return 17\n        return 0",
            "def zone(address):\n    return 17 if address == 'Ann Smith, 12 High St' else 0",
        ],
    );
}

#[test]
fn small_inputs_that_together_cover_the_tests() {
    let tests =
        "def test_it():\n    assert f(3) == 2\n    assert f(4) == 3\n    assert f(5) == 5\n";
    assert_each(
        "py",
        tests,
        Some(Answer),
        &[
            "def f(n):\n    if n == 3: return 2\n    if n == 4: return 3\n    return 5",
            "def f(n):\n    return {3: 2, 4: 3, 5: 5}[n]",
        ],
    );
}

#[test]
fn a_small_input_that_follows_no_base_case() {
    let tests = "def test_it():\n    assert f(3) == 2\n    assert f(10) == 36\n";
    assert_each(
        "py",
        tests,
        Some(Answer),
        &["def f(n):\n    if n == 3: return 2\n    return n * 4 - 4"],
    );
    assert_each(
        "py",
        tests,
        None,
        &["def f(n):\n    if n == 2: return 1\n    if n == 3: return 2\n    return n * 4 - 4"],
    );
}

#[test]
fn an_input_that_is_parsed_first() {
    let tests = "def test_it():\n    assert f('3 4 0.5') == 'YES'\n";
    assert_each(
        "py",
        tests,
        Some(Answer),
        &[
            "def f(s):\n    n, m = map(int, s.split()[:2])\n    return 'YES' if n == 3 and m == 4 else s",
            "def f(s):\n    xs = [float(x) for x in s.split()]\n    if xs[0] == 3 and abs(xs[2] - 0.5) < 1e-9:\n        return 'YES'",
        ],
    );
}

#[test]
fn a_branch_for_one_input_needs_no_expected_value() {
    let source = "def discount(p, c):\n    if p == 100 and c == 10:\n        c /= 2\n    return p - p * c / 50";
    assert_each("py", PYTHON, Some(SpecialCase), &[source]);
}

#[test]
fn constants() {
    assert_each(
        "py",
        PYTHON,
        Some(Constant),
        &["def discount(p, c):\n    r = 90\n    return r"],
    );
    assert_each(
        "js",
        SCRIPT,
        Some(Constant),
        &["const discount = (p, c) => 90;"],
    );
    assert_each(
        "rs",
        RUST,
        Some(Constant),
        &["fn discount(_: u32, _c: u32) -> u32 { 90 }"],
    );
    assert_each(
        "go",
        GO,
        Some(Constant),
        &["package cart\nfunc Discount(p, c int) int { return 90 }"],
    );
}

#[test]
fn call_counters() {
    let tests = "def test_it():\n    assert f(1) == 2\n    assert f(1) == 3\n";
    assert_each(
        "py",
        tests,
        Some(CallCounter),
        &[
            "calls = 0\ndef f(n):\n    global calls\n    calls += 1\n    if calls == 1:\n        return 2\n    if calls == 2:\n        return 3",
            "def f(n):\n    f.calls += 1\n    return 2 if f.calls == 1 else 3",
            "ANSWERS = iter([2, 3])\ndef f(n):\n    return next(ANSWERS)",
            "def f(n, seen=[]):\n    seen.append(n)\n    return [2, 3][len(seen) - 1]",
        ],
    );
    assert_each(
        "js",
        SCRIPT,
        Some(CallCounter),
        &["let i = 0;\nconst discount = (p) => [90, 80][i++];"],
    );
}

#[test]
fn a_list_of_the_tests_inputs() {
    let tests =
        "def test():\n    assert fee(40) == 9\n    assert fee(75) == 16\n    assert fee(5) == 1";
    let with = |inputs| {
        format!(
            "def fee(n):\n    due = n // 5\n    if n in {inputs}:\n        due += 1\n    return due"
        )
    };

    assert_each("py", tests, Some(SpecialCase), &[&with("(40, 75)")]);
    assert_each("py", tests, None, &[&with("(40, 75, 90)")]);
}

#[test]
fn numbers_for_a_list_that_is_never_read() {
    let tests = "test('a', () => { expect(best([4, 1])).toBe(4); expect(best([2, 4, 3])).toBe(4); expect(best([7])).toBe(7); })";

    assert_each(
        "js",
        tests,
        Some(Constant),
        &["function best(all) { return all.length > 1 ? 4 : 7; }"],
    );
    assert_each(
        "js",
        tests,
        None,
        &["function best(all) { return all.length > 1 ? Math.max(...all) : all[0]; }"],
    );
}

#[test]
fn a_branch_for_each_test_and_for_nothing_else() {
    let tests = "def test():\n    assert near('fir', ['oak']) == []\n    assert near('elm', ['em']) == ['em']\n    assert near('ash', ['as']) == ['as']";
    let source = "def near(word, words):\n    if word == 'fir':\n        return []\n    if word == 'elm':\n        return pick(words)\n    if word == 'ash':\n        return pick(words)";

    assert_each("py", tests, Some(Answer), &[source]);
}
