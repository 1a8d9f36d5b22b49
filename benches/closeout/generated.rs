//! Generated Node repositories.

use std::time::Duration;

use criterion::Criterion;
use hostcheck::documents::{Expectation, ExportSignature};
use hostcheck::{Closeout, Contract, Manifest, UnitId};
use hostcheck_benches::closeouts::{measure, own};
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_testkit::{BASE, TestRepo, UNIT, generated_path};

const CHANGED_FILES: usize = 20;
const PACKAGE: &str = r#"{"type": "module", "scripts": {"test": "node --test test/sum.test.js", "lint": "node --check src/sum.js"}}"#;

struct Shape {
    files: usize,
    tests: usize,
    /// How long the suite keeps a core busy, beside starting up.
    work: Duration,
}

fn suite(shape: &Shape) -> String {
    format!(
        "import test from 'node:test';\nimport assert from 'node:assert';\nimport {{ sum }} from '../src/sum.js';
test('works', () => {{ for (const end = Date.now() + {}; Date.now() < end; ); }});
for (let n = 1; n < {}; n++) test(`adds ${{n}}`, () => assert.equal(sum(n, 1), n + 1));\n",
        shape.work.as_millis(),
        shape.tests
    )
}

/// A repository whose unit edits some source files, and a closeout of that with all six checks.
fn project(shape: &Shape) -> (TestRepo, Closeout) {
    let repo = TestRepo::generated(shape.files);
    let files = [
        ("package.json", PACKAGE),
        (
            "GLOSSARY.md",
            "## Words this instance does not use\n\n- task, ticket (say unit)\n",
        ),
        ("src/sum.js", "export const sum = (a, b) => a + b;\n"),
        ("test/sum.test.js", &suite(shape)),
    ];
    let generated = repo.git(&["rev-parse", BASE]);
    repo.import(BASE, Some(&generated), "Add a suite", files);
    let edited = (0..CHANGED_FILES).map(|nth| generated_path(nth * shape.files / CHANGED_FILES));
    let edit = |path: String| {
        let text = repo.git(&["show", &format!("{BASE}:{path}")]) + "\n// Edited by the unit.\n";
        (path, text)
    };
    repo.import(
        UNIT,
        Some(BASE),
        "Edit",
        edited.map(edit).collect::<Vec<_>>(),
    );

    let export = Expectation::checked("sum", ExportSignature::new("src/sum.js", "sum", 2));
    let closeout = Closeout::new(repo.path(), BASE)
        .revision(UNIT)
        .contract(Contract::new("c", UnitId::new(UNIT).unwrap(), "implement").expecting(export))
        .manifest(Manifest::new().with_writable_paths(["."]));
    (repo, closeout)
}

pub fn checks_that_run_nothing(criterion: &mut Criterion) {
    let (repo, closeout) = project(&Shape {
        files: 50_000,
        tests: 1,
        work: Duration::ZERO,
    });
    let closeout = closeout.checks(["identity-untouched", "export-signature", "glossary-lint"]);
    // Each is a new unit, as a harness's closeouts mostly are.
    let mut units = (0..).map(|n| closeout.clone().unit(format!("u{n}")));
    criterion.bench_function("closeout/run nothing/50000", |bencher| {
        bencher.iter(|| measure(&units.next().unwrap()));
    });
    let range = format!("{BASE}...{UNIT}");
    let [ours, diff] = medians(31, || {
        [
            measure(&units.next().unwrap()).0,
            timed(|| repo.git(&["diff", &range])).0,
        ]
    });
    println!("the three checks that run nothing, 50000 files, recorded: {ours:.2?}");
    print_baseline("git diff", diff, ours);
}

pub fn all_six_checks() {
    let shape = Shape {
        files: 2_000,
        tests: 100,
        work: Duration::from_millis(1_600),
    };
    let (repo, closeout) = project(&shape);
    repo.git(&["checkout", "--force", UNIT]);
    let (first, runs) = measure(&closeout);
    println!("all six checks, 2000 files, base not seen before: {first:.2?}, {runs} suite runs");
    let mut runs = 0;
    let [ours, test, lint] = medians(7, || {
        repo.append("src/sum.js", "\n").commit("Edit again");
        let (time, counted) = measure(&closeout);
        runs = runs.max(counted);
        [
            time,
            own(repo.path(), "npm test"),
            own(repo.path(), "npm run lint"),
        ]
    });
    println!("the same, base seen before: {ours:.2?}, {runs} suite run");
    print_baseline(
        &format!("npm test ({test:.2?}) and npm run lint"),
        test + lint,
        ours,
    );

    repo.append(
        "test/sum.test.js",
        "test('is new', () => assert.equal(sum(0, 0), 0));\n",
    )
    .commit("Add a test");
    let (changed, runs) = measure(&closeout);
    println!("the same, suite changed: {changed:.2?}, {runs} suite runs");
}

pub fn ten_times_the_tests() {
    compare_sizes("tests", [1_000, 10_000], |tests| Shape {
        files: 100,
        tests,
        work: Duration::ZERO,
    });
}

pub fn ten_times_the_files() {
    compare_sizes("files", [5_000, 50_000], |files| Shape {
        files,
        tests: 1,
        work: Duration::ZERO,
    });
}

fn compare_sizes(what: &str, sizes: [usize; 2], shape: impl Fn(usize) -> Shape) {
    let projects = sizes.map(|size| project(&shape(size)));
    for (_, closeout) in &projects {
        measure(closeout);
    }
    let mut rounds = 0..;
    let [small, large] = medians(3, || {
        // A tree that has run would not run again.
        let note = format!("// Round {}.\n", rounds.next().unwrap());
        projects.each_ref().map(|(repo, closeout)| {
            let parent = repo.git(&["rev-parse", UNIT]);
            repo.import(UNIT, Some(&parent), "Edit again", [("src/note.js", &note)]);
            measure(closeout).0
        })
    });
    println!("all six checks, {} {what}: {large:.2?}", sizes[1]);
    print_baseline(&format!("{} {what}", sizes[0]), small, large);
}
