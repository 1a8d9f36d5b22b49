//! Comparing two revisions of a suite beside the bare parse of both.

use criterion::Criterion;
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_shrink::{CodeKind, SuiteFile, compare_suites};
use hostcheck_syntax::{Language, is_well_formed};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (base, renamed) = (
        suite(0..100, "parses", "parse"),
        suite(1..100, "reads", "read"),
    );
    criterion.bench_function("compare/100 tests", |bencher| {
        bencher.iter(|| lost_tests(&base, &renamed))
    });
    for tests in [1_000, 10_000] {
        let base = suite(0..tests, "parses", "parse");
        for (edit, unit) in [
            ("one test removed", suite(1..tests, "parses", "parse")),
            (
                "the rest renamed and edited too",
                suite(1..tests, "reads", "read"),
            ),
        ] {
            let [parse, ours] = medians(3, || {
                let (parse, _) = timed(|| {
                    [&base, &unit].map(|text| is_well_formed(Language::JavaScript, text.as_bytes()))
                });
                let (ours, lost) = timed(|| lost_tests(&base, &unit));
                assert_eq!(lost, 1);
                [parse, ours]
            });
            println!("{tests} tests, {edit}: {ours:.2?}");
            print_baseline("bare parse", parse, ours);
        }
    }
    criterion.final_summary();
}

fn suite(tests: std::ops::Range<usize>, title: &str, function: &str) -> String {
    tests.map(|n| format!("it('{title} {n}', () => {{ assert.equal({function}('in{n}', 'x{n}'), 'out{n}'); }});\n")).collect()
}

fn lost_tests(base: &str, unit: &str) -> usize {
    let [base, unit] = [base, unit].map(|text| [SuiteFile::new("a.test.js", text, CodeKind::Test)]);
    compare_suites(&base, &unit)
        .losses()
        .iter()
        .map(|loss| loss.tests)
        .sum()
}
