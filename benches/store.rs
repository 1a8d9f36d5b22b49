//! What one unit's closeout and status cost in a store that other units have filled.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use hostcheck_audit::Store;
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_protocol::{
    Binding, Evidence, EvidenceClass, Facts, HOST_CHECK_NAMES, Outcome, RecoveryPolicy, assess,
};

const HISTORIES: [usize; 2] = [100, 10_000];

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let stores = HISTORIES.map(|closeouts| {
        let store = Store::at(folder.path().join(closeouts.to_string()));
        (0..closeouts).for_each(|nth| record(&store, &format!("earlier-{nth}")));
        store
    });

    let mut units = (0..).map(|nth| format!("new-{nth}"));
    let recording = medians(51, || {
        let unit = units.next().unwrap();
        stores
            .each_ref()
            .map(|store| timed(|| record(store, &unit)).0)
    });
    let asking = medians(201, || {
        stores.each_ref().map(|store| timed(|| status(store)).0)
    });
    for (work, [small, large]) in [("record", recording), ("status", asking)] {
        println!(
            "{work} after {} closeouts of other units: {large:.2?}",
            HISTORIES[1]
        );
        print_baseline(&format!("after {}", HISTORIES[0]), small, large);
    }

    let mut criterion = Criterion::default()
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    criterion.bench_function("store/status", |bencher| {
        bencher.iter(|| status(&stores[1]))
    });
    criterion.final_summary();
}

fn passed(unit: &str) -> Outcome {
    let binding = Binding::new(unit.parse().unwrap(), "c0ffee", None);
    let evidence =
        |check| Evidence::pass("nothing is wrong").stamped(check, EvidenceClass::Test, &binding);
    assess(Facts {
        checks: HOST_CHECK_NAMES.map(str::to_owned).to_vec(),
        evidence: HOST_CHECK_NAMES.map(evidence).to_vec(),
        pin: "rules".into(),
        merge_base: None,
        base: "ba5e".into(),
        report: None,
        contract: None,
        acceptances: &[],
        existing_files: Default::default(),
        binding,
    })
}

fn record(store: &Store, unit: &str) {
    black_box(
        store
            .record(passed(unit), &RecoveryPolicy::default())
            .unwrap(),
    );
}

fn status(store: &Store) {
    let status = store.status(
        &"earlier-7".parse().unwrap(),
        &"c0ffee".into(),
        &"rules".into(),
    );
    assert!(status.unwrap().is_ready());
}
