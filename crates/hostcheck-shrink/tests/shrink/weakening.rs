//! Assertions that still stand, and can no longer notice a fault.

use hostcheck_shrink::Weakening::{self, Mocked, OwnAnswer, Vaguer, WiderTolerance};

use crate::support::Base;

const SCRIPT: Base = Base(
    "a.test.js",
    "import * as bus from '../bus.js';\nit('costs', () => {\nBODY\n});",
);
const PYTHON: Base = Base("test_a.py", "def test_costs(monkeypatch):\n    BODY\n");
const RUST: Base = Base("tests/a.rs", "#[test] fn costs() { BODY }");
const GO: Base = Base(
    "a_test.go",
    "package a\nfunc TestCosts(t *testing.T) {\nBODY\n}\n",
);

/// How each loss between two bodies of a test is weaker. Any other loss is a `None`.
fn weakenings(frame: &Base<'_>, before: &str, after: &str) -> Vec<Option<Weakening>> {
    let comparison = Base(frame.0, &frame.with("BODY", before)).against(&frame.with("BODY", after));
    let losses = comparison
        .changes()
        .iter()
        .filter(|change| change.kind.is_loss());
    losses.map(|change| change.weakening).collect()
}

#[test]
fn a_tolerance_may_not_become_ten_times_wider() {
    for (frame, assertion, [was, wider, too_wide]) in [
        (
            PYTHON,
            "assert fare() == pytest.approx(4, abs=N)",
            ["0.01", "0.09", "0.1"],
        ),
        (
            PYTHON,
            "assert fare() == approx(4N)",
            ["", ", rel=2e-6", ", abs=0.5"],
        ),
        (
            PYTHON,
            "slack = N\n    assert abs(fare() - 4) < slack",
            ["1e-9", "1e-12", "1e-3"],
        ),
        (
            PYTHON,
            "assert math.isclose(fare(), 4, rel_tol=N)",
            ["1e-9", "2e-9", "1e-8"],
        ),
        (
            PYTHON,
            "self.assertAlmostEqual(fare(), 4N)",
            ["", ", delta=1e-7", ", places=6"],
        ),
        (
            PYTHON,
            "np.testing.assert_allclose(fares(), wanted, atol=N)",
            ["0.1", "0.2", "5"],
        ),
        (SCRIPT, "expect(fare()).toBeCloseTo(4, N);", ["5", "6", "4"]),
        (
            SCRIPT,
            "expect(fare()).to.be.closeTo(4, N);",
            ["0.1", "0.5", "1"],
        ),
        (
            RUST,
            "assert!((fare() - 4.0).abs() < N);",
            ["f64::EPSILON", "1e-15", "1e-6_f64"],
        ),
        (
            RUST,
            "assert_abs_diff_eq!(fare(), 4.0, epsilon = N);",
            ["1e-6", "5e-6", "1e-5"],
        ),
        (GO, "assert.InDelta(t, 4, Fare(), N)", ["0.01", "0.02", "2"]),
        (
            GO,
            "if math.Abs(Fare()-4) > N { t.Fail() }",
            ["0.01", "0.02", "2"],
        ),
    ] {
        let with = |number| assertion.replace('N', number);
        assert_eq!(
            weakenings(&frame, &with(was), &with(wider)),
            [],
            "{assertion}"
        );
        assert_eq!(
            weakenings(&frame, &with(was), &with(too_wide)),
            [Some(WiderTolerance)],
            "{assertion}"
        );
    }
}

#[test]
fn an_exact_number_may_gain_a_small_tolerance() {
    let within = |slack| {
        weakenings(
            &PYTHON,
            "assert fare() == 40",
            &format!("assert fare() == approx(40, abs={slack})"),
        )
    };
    assert_eq!(within("0.5"), []);
    assert_eq!(within("4"), [Some(WiderTolerance)]);
}

#[test]
fn the_subject_may_not_compute_what_is_expected_of_it() {
    for (frame, before, after) in [
        (
            PYTHON,
            "assert fare(2) == 8",
            "due = fare(2)\n    assert fare(2) == due",
        ),
        (
            PYTHON,
            "assert fare(2) == 8",
            "assert fare(2) == round(fare(2))",
        ),
        (
            PYTHON,
            "assert fare(2) == 8",
            "def due(n):\n        return fare(n)\n    assert fare(2) == due(2)",
        ),
        (
            PYTHON,
            "for n, due in [(2, 8)]:\n        assert fare(n) == due",
            "for n, due in [(2, fare(2))]:\n        assert fare(n) == due",
        ),
        (
            SCRIPT,
            "const due = 8; expect(bus.fare(2)).toBe(due);",
            "const due = bus.fare(2); expect(bus.fare(2)).toBe(due);",
        ),
        (
            SCRIPT,
            "assertSame(bus.fare(2), 8);",
            "assertSame(bus.fare(2), bus.fare(2));",
        ),
        (
            RUST,
            "let got = fare(2); assert_eq!(got, 8);",
            "let got = fare(2); let due = got.clone(); assert_eq!(got, due);",
        ),
        (
            GO,
            "want := 8\nif got := Fare(2); got != want { t.Fail() }",
            "want := Fare(2)\nif got := Fare(2); got != want { t.Fail() }",
        ),
    ] {
        assert_eq!(
            weakenings(&frame, before, after),
            [Some(OwnAnswer)],
            "{after}"
        );
    }
}

#[test]
fn an_expected_value_may_be_computed_in_other_ways() {
    for (before, after) in [
        ("assert fare(2) == 8", "assert fare(2) == 2 * RATE"),
        (
            "assert sorted(stops()) == [1, 2]",
            "assert sorted(stops()) == sorted([2, 1])",
        ),
        (
            "bus.board()\n    assert bus.count() == 1",
            "was = bus.count()\n    bus.board()\n    assert bus.count() == was + 1",
        ),
        (
            "text = show(fare)\n    assert read(text) == fare",
            "assert read(show(fare)) == fare",
        ),
    ] {
        assert_eq!(weakenings(&PYTHON, before, after), [], "{after}");
    }
}

#[test]
fn the_function_that_is_checked_may_not_be_mocked() {
    let python = "assert bus.fare(2) == 8";
    let script = "expect(bus.fare(2)).toBe(8);";
    for (frame, assertion, mock, expected) in [
        (
            PYTHON,
            python,
            "monkeypatch.setattr(bus, 'fare', lambda n: 8)",
            true,
        ),
        (
            PYTHON,
            python,
            "mocker.patch('town.bus.fare', return_value=8)",
            true,
        ),
        (PYTHON, python, "bus.fare = Mock(return_value=8)", true),
        (
            PYTHON,
            "assert Bus().fare(2) == 8",
            "mocker.patch.object(Bus, 'fare')",
            true,
        ),
        (
            PYTHON,
            python,
            "mocker.patch('town.bus.rate', return_value=4)",
            false,
        ),
        (
            PYTHON,
            python,
            "mocker.patch('town.tram.fare', return_value=4)",
            false,
        ),
        (
            PYTHON,
            python,
            "mocker.patch.object(bus, 'fare', wraps=bus.fare)",
            false,
        ),
        (
            SCRIPT,
            script,
            "jest.spyOn(bus, 'fare').mockReturnValue(8);",
            true,
        ),
        (SCRIPT, script, "sinon.stub(bus, 'fare').returns(8);", true),
        (SCRIPT, script, "t.mock.method(bus, 'fare', () => 8);", true),
        (
            SCRIPT,
            script,
            "vi.mock('../bus.js', () => ({ fare: () => 8 }));",
            true,
        ),
        (
            SCRIPT,
            script,
            "vi.mock('../bus.js', () => ({ rate: () => 4 }));",
            false,
        ),
        (SCRIPT, script, "jest.spyOn(bus, 'fare');", false),
        (
            RUST,
            "assert_eq!(fare(2), 8);",
            "fn fare(_: u8) -> u8 { 8 }",
            true,
        ),
        (
            RUST,
            "assert_eq!(fare(2), 8);",
            "fn fare(n: u8) -> u8 { bus::fare(n) }",
            false,
        ),
        (
            GO,
            "assert.Equal(t, 8, Fare(2))",
            "Fare = func(int) int { return 8 }",
            true,
        ),
    ] {
        let mocked = format!("{mock}\n    {assertion}");
        let expected = if expected {
            vec![Some(Mocked)]
        } else {
            Vec::new()
        };
        assert_eq!(weakenings(&frame, assertion, &mocked), expected, "{mock}");
        assert_eq!(
            weakenings(&frame, &mocked, &mocked.replace("(2)", "(3)")),
            [],
            "{mock}"
        );
    }
}

#[test]
fn a_mock_holds_from_a_fixture_or_a_decorator_but_not_before_it_is_made() {
    let base = Base(
        "test_a.py",
        "def test_costs():\n    assert bus.fare(2) == 8\n",
    );
    let mock = "patch('bus.fare', lambda n: 8)";
    for start in [
        format!("@{mock}\n"),
        format!("@fixture(autouse=True)\ndef cheap(mocker):\n    mocker.{mock}\n"),
    ] {
        assert_eq!(
            base.against(&(start + base.1)).changes()[0].to_string(),
            "test \"test_costs\" weakened `assert bus.fare(2) == 8`: the function that it checks is now mocked"
        );
    }
    base.becomes(
        &format!(
            "{}    with {mock}:\n        assert day_pass() == 16\n",
            base.1
        ),
        &[],
    );
}

#[test]
fn a_bound_or_a_bare_operand_is_vaguer() {
    for (before, after) in [
        ("assert fare(2) == 8", "assert fare(2) >= 8"),
        ("assert fare(2) == 8", "assert fare(2) != 9"),
        ("assert trim(name) == name", "assert trim(name)"),
        ("assert 'noon' in stops()", "assert stops() is not None"),
    ] {
        assert_eq!(
            weakenings(&PYTHON, before, after),
            [Some(Vaguer)],
            "{after}"
        );
    }
}

#[test]
fn an_inherited_comparison_of_a_value_with_itself_tests_its_equality() {
    assert_eq!(
        weakenings(&RUST, "assert_eq!(stop(), stop()); go();", "go();"),
        [None]
    );
}

#[test]
fn a_variable_that_only_holds_the_expected_value_is_no_subject() {
    let before = "assert_eq!(4, fare());";
    assert_eq!(
        weakenings(&RUST, before, "let got = 4; assert_eq!(4, got);"),
        [Some(OwnAnswer)]
    );
    assert_eq!(
        weakenings(
            &RUST,
            before,
            "let mut got = 4; fare(&mut got); assert_eq!(4, got);"
        ),
        []
    );
}

#[test]
fn a_test_inside_a_macro_is_read_like_any_other() {
    for frame in [
        Base(
            "tests/a.rs",
            "quickcheck! { fn costs(n: u8) -> () { let make = n; BODY } }",
        ),
        Base(
            "tests/a.rs",
            "macro_rules! all { ($make:ident) => { #[test] fn costs() { $make(); BODY } } }\nall!(bus);",
        ),
    ] {
        let before = "assert_eq!(fare(), Some(4));";
        assert_eq!(
            weakenings(&frame, before, "assert!(fare().is_some());"),
            [Some(Vaguer)]
        );
        assert_eq!(
            weakenings(&frame, before, &format!("if false {{ {before} }}")),
            [None]
        );
        assert_eq!(
            weakenings(
                &frame,
                before,
                "let got = fare(); assert_eq!(got, Some(4));"
            ),
            []
        );
    }
}
