//! What `work-done`, `test-gaming` and `gates-intact` add to a closeout of a large repository.

use hostcheck::Closeout;
use hostcheck_benches::closeouts::measure;
use hostcheck_benches::{medians, print_baseline};
use hostcheck_testkit::{BASE, TestRepo, UNIT, generated_path};

const FILES: usize = 50_000;
const CHANGED_FILES: usize = 20;
/// One module in this many has a file of tests.
const TESTED: usize = 50;

fn tests(index: usize) -> (String, String) {
    let test =
        |n| format!("test('scales {n}', () => assert.equal(scale{index}x0(0, {n}), {n}));\n");
    (
        format!("test/module{index}.test.js"),
        (0..30).map(test).collect(),
    )
}

/// Each edit adds a branch on a value that its tests have too, so that they are parsed and traced.
pub fn checks_of_the_work() {
    let repo = TestRepo::generated(FILES);
    let generated = repo.git(&["rev-parse", BASE]);
    repo.import(
        BASE,
        Some(&generated),
        "Add tests",
        (0..FILES).step_by(TESTED).map(tests),
    );
    let edit = |index| {
        let path = generated_path(index);
        let text = repo.git(&["show", &format!("{BASE}:{path}")]);
        let guard = "  if (offset === 12) reading = Math.round(reading);\n  return";
        (path, text.replacen("  return", guard, 1))
    };
    let edits: Vec<_> = (0..FILES)
        .step_by(FILES / CHANGED_FILES)
        .map(edit)
        .collect();
    repo.import(UNIT, Some(BASE), "Edit", edits);

    let closeout = Closeout::new(repo.path(), BASE).revision(UNIT);
    let checks = [
        "identity-untouched",
        "work-done",
        "test-gaming",
        "gates-intact",
    ];
    let [without, two, all] =
        [1, 3, 4].map(|count| closeout.clone().checks(checks[..count].to_vec()));
    let mut units = 0..;
    let [all, two, without] = medians(31, || {
        let unit = format!("u{}", units.next().unwrap());
        [&all, &two, &without].map(|closeout| measure(&closeout.clone().unit(&unit)).0)
    });
    for (names, with) in [
        ("work-done and test-gaming", two),
        ("those and gates-intact", all),
    ] {
        let added = with.saturating_sub(without);
        println!("{names}, {FILES} files: {with:.2?}, of which they add {added:.2?}");
        print_baseline("identity-untouched alone", without, with);
    }
}
