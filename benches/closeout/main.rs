//! Whole closeouts, each beside what the project's own commands cost.

mod generated;
mod work;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    generated::checks_that_run_nothing(&mut criterion);
    work::checks_of_the_work();
    generated::all_six_checks();
    generated::ten_times_the_tests();
    generated::ten_times_the_files();
    criterion.final_summary();
}
