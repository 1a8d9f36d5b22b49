//! What the benchmarks share.

pub mod closeouts;
pub mod repository;

use std::time::{Duration, Instant};

/// Prints a baseline, and our time as a ratio to it.
pub fn print_baseline(name: &str, baseline: Duration, ours: Duration) {
    let ratio = ours.div_duration_f64(baseline);
    println!("  {name}: {baseline:.2?}, ratio {ratio:.2}");
}

/// How long the work took, and what it gave.
pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let outcome = work();
    (start.elapsed(), outcome)
}

/// Each contender's median, from rounds in which they take turns.
pub fn medians<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> [Duration; N],
) -> [Duration; N] {
    let mut samples: Vec<_> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|contender| {
        samples.sort_by_key(|sample| sample[contender]);
        samples[rounds / 2][contender]
    })
}
