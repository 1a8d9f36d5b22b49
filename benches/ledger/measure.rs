//! Timing work beside its baseline, and in a process of its own.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// Runs the two in turn, so that a change in load meets both, and returns their median times.
pub fn paired(rounds: usize, mut ours: impl FnMut(), mut baseline: impl FnMut()) -> [Duration; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (times, work) in times
            .iter_mut()
            .zip([&mut ours as &mut dyn FnMut(), &mut baseline])
        {
            let start = Instant::now();
            work();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[rounds / 2]
    })
}

pub fn report(work: &str, baseline: &str, [ours, theirs]: [Duration; 2]) {
    let ratio = ours.div_duration_f64(theirs);
    let ratio = if ratio < 0.1 {
        format!("1/{:.0}", ratio.recip())
    } else {
        format!("{ratio:.2}")
    };
    println!("{work:<52} {ours:>9.2?}   {baseline:<24} {theirs:>9.2?}   ratio {ratio}");
}

/// Runs `command` to its end and returns what it printed.
pub fn output(command: &mut Command) -> String {
    let output = command.output().expect("the command starts");
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Starts this program again, to do one `job` on `path`. Returns its answer and its peak memory.
pub fn in_new_process(job: &str, path: &Path, records: u64) -> (String, String) {
    let program = std::env::current_exe().expect("this program has a path");
    let printed = output(
        Command::new(program)
            .args(["--job", job])
            .arg(path)
            .arg(records.to_string()),
    );
    let (answer, memory) = printed.rsplit_once('\n').expect("a job prints two lines");
    (answer.to_owned(), memory.to_owned())
}

/// Does the job that [`in_new_process`] asked for, if this is such a process.
pub fn serve_job(run: impl FnOnce(&str, &Path, u64) -> String) -> bool {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [flag, job, path, records] = arguments.as_slice() else {
        return false;
    };
    if flag != "--job" {
        return false;
    }
    println!(
        "{}",
        run(job, Path::new(path), records.parse().expect("a count"))
    );
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    match peak.and_then(|kib| kib.parse::<u64>().ok()) {
        Some(kib) => println!("{} MiB", kib.div_ceil(1024)),
        None => println!("not measured"),
    }
    true
}
