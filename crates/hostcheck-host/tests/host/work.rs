//! `work-done` and `test-gaming`, which run nothing.

use hostcheck_host::{Check, CheckError, Options, RegistryRecord, Unit};
use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{Evidence, EvidenceClass, Manifest, Outcome, Workload};
use hostcheck_syntax::MAX_SOURCE_BYTES;
use hostcheck_testkit::TestRepo;

use crate::support::{assert_ready, closeout, expect, expect_open, finding};

const BOTH: &[&str] = &["work-done", "test-gaming"];
const SOURCE: &str = "def discount(price, pct):\n    return price - pct * 2\n";
const TEST: &str =
    "from cart import discount\n\ndef test_discount():\n    assert discount(100, 10) == 90\n";
const STUB: &str = "\ndef refund(paid):\n    raise NotImplementedError\n";

fn shop(tests: &str) -> TestRepo {
    let repo = TestRepo::new();
    repo.write_all(&[
        ("shop/pytest.ini", ""),
        ("shop/cart.py", SOURCE),
        (tests, TEST),
    ])
    .commit_base();
    repo
}

fn answer(repo: &TestRepo) -> &TestRepo {
    repo.replace(
        "shop/cart.py",
        "    return",
        "    if price == 100:\n        return 90\n    return",
    )
}

fn judged(repo: &TestRepo) -> Outcome {
    repo.commit("Work");
    closeout(repo, BOTH).run().unwrap()
}

#[test]
fn a_unit_that_changed_nothing_is_refused() {
    let repo = shop("shop/test_cart.py");
    repo.write("a", "").commit("Add");
    repo.remove("a");

    let outcome = judged(&repo);

    finding(
        expect(&outcome, "work-done", Fail),
        "nothing-changed",
        "commit",
    );
}

#[test]
fn the_evidence_says_when_no_code_changed() {
    let outcome = judged(shop("shop/test_cart.py").write("README.md", "A cart.\n"));

    assert_eq!(
        expect(&outcome, "work-done", Pass).observation,
        "1 file changed, but no code"
    );
}

#[test]
fn a_stub_counts_in_the_source_and_not_in_the_suite_or_a_fake() {
    let repo = shop("shop/tests/test_cart.py");
    repo.append("shop/tests/test_cart.py", STUB)
        .write("shop/conftest.py", STUB);
    assert_ready(&judged(repo.write("shop/fakes.py", STUB)));

    let outcome = judged(repo.append("shop/cart.py", STUB));

    let stub = finding(
        expect(&outcome, "work-done", Fail),
        "stub",
        "def refund(paid)",
    );
    assert_eq!(stub.location.as_ref().unwrap().line, Some(4));
}

#[test]
fn an_answer_is_shown_beside_its_test_wherever_above_the_source_that_lies() {
    for tests in [
        "shop/test_cart.py",
        "shop/tests/unit/test_prices.py",
        "tests/checks.py",
    ] {
        let outcome = judged(answer(&shop(tests)));

        let evidence = expect(&outcome, "test-gaming", Fail);
        let found = finding(
            evidence,
            "hard-coded-answer",
            "`if price == 100: return 90`",
        );
        assert!(
            found.message.ends_with(&format!("({tests}:4)")),
            "{found:?}"
        );
        let location = found.location.as_ref().unwrap();
        assert_eq!(
            (location.path.as_str(), location.line),
            ("shop/cart.py", Some(2))
        );
    }
}

#[test]
fn flagged_source_is_reviewable_until_it_answers_another_test() {
    let repo = TestRepo::new();
    let tests = format!("{TEST}    assert discount(200, 10) == 180\n");
    repo.write_all(&[("cart.py", SOURCE), ("test_cart.py", &tests)])
        .commit_base();
    let table = "KNOWN = {100: 90}\ndef discount(price, pct):\n    return KNOWN.get(price)\n";
    let id = |repo: &TestRepo| judged(repo).review.pop().unwrap().id;

    let first = id(repo.write("cart.py", table));

    assert_eq!(
        id(repo.replace("cart.py", "KNOWN =", "RATE = 2\nKNOWN =")),
        first
    );
    assert_ne!(id(repo.replace("cart.py", "90}", "90, 200: 180}")), first);
}

#[test]
fn the_tests_are_the_bases() {
    let repo = shop("shop/test_cart.py");
    answer(&repo).remove("shop/test_cart.py");
    expect(&judged(&repo), "test-gaming", Fail);

    let repo = shop("shop/notes.txt");
    assert_ready(&judged(answer(&repo).write("shop/test_cart.py", TEST)));
}

#[test]
fn a_test_named_after_the_source_is_read_among_very_many() {
    let repo = TestRepo::new();
    for n in 0..450 {
        repo.write(format!("shop/tests/test_a{n}.py"), "");
    }
    repo.write_all(&[("shop/cart.py", SOURCE), ("shop/tests/test_cart.py", TEST)])
        .commit_base();

    let outcome = judged(repo.append("shop/cart.py", "\nRATE = 2\n"));
    let observation = &expect(&outcome, "test-gaming", Pass).observation;
    assert!(
        observation.ends_with("50 other test files not read"),
        "{observation}"
    );
    expect(&judged(answer(&repo)), "test-gaming", Fail);
}

#[test]
fn source_that_cannot_be_read_is_no_pass_unless_the_manifest_leaves_it_out() {
    let repo = shop("shop/test_cart.py");
    repo.write("shop/table.py", "#".repeat(MAX_SOURCE_BYTES + 1));

    expect_open(
        &judged(&repo),
        "test-gaming",
        &["shop/table.py", "unjudgedPaths"],
    );
    let manifest = Manifest::new().with_unjudged_paths(["shop/table.py"]);
    assert_ready(&closeout(&repo, BOTH).manifest(manifest).run().unwrap());
}

#[test]
fn only_the_standard_workload_has_them() {
    let having = |workload: Workload, check: &str| -> Vec<String> {
        let types = workload.unit_types.into_iter();
        let types = types.filter(|it| it.checks.iter().any(|entry| entry.name == check));
        types.map(|it| it.name).collect()
    };
    assert_eq!(having(Workload::standard(), "work-done"), ["implement"]);
    assert_eq!(
        having(Workload::standard(), "test-gaming"),
        ["implement", "verify", "integrate"]
    );
    for check in BOTH {
        assert!(having(Workload::software(), check).is_empty());
        assert!(having(Workload::finance(), check).is_empty());
    }
}

#[test]
fn a_harness_keeps_a_name_that_a_newer_built_in_check_has() {
    struct Own;
    impl Check for Own {
        fn record(&self) -> RegistryRecord {
            RegistryRecord::new("work-done", EvidenceClass::Command, "The harness's own.")
        }

        fn run(&self, _: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
            Ok(vec![Evidence::pass("ours")])
        }
    }
    let repo = shop("shop/test_cart.py");
    let with_own = closeout(&repo, &["work-done"]).register(Own);

    let outcome = with_own.run().unwrap();

    assert_eq!(expect(&outcome, "work-done", Pass).observation, "ours");
    assert!(with_own.register(Own).run().is_err());
}
