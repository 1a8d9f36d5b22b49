//! Progress on stderr: a spinner on a terminal, and a line for each command elsewhere.

use std::io::{self, Write};
use std::time::Duration;

use hostcheck::outcome::TestRecord;
use hostcheck::render::one_line;
use hostcheck::{Closeout, Error, Outcome, Progress};
use indicatif::{ProgressBar, ProgressStyle};

/// Runs the closeout, showing what it is doing.
pub fn show(closeout: Closeout) -> Result<(Outcome, Vec<TestRecord>), Error> {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {prefix:.bold} {wide_msg}");
    let spinner = ProgressBar::new_spinner().with_style(style.expect("a valid template"));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    let shown = spinner.clone();
    let outcome = closeout
        .on_progress(move |event| report(&shown, event))
        .run_with_tests();
    spinner.finish_and_clear();
    outcome
}

fn report(spinner: &ProgressBar, event: Progress<'_>) {
    match event {
        Progress::CheckStarted { check, .. } => {
            spinner.set_prefix(check.to_owned());
            spinner.set_message("");
        }
        Progress::CommandStarted { label, command, .. } => {
            let message = one_line(&format!("({label}) {command}")).to_string();
            if spinner.is_hidden() {
                writeln!(io::stderr(), "{} {message}", spinner.prefix()).ok();
            }
            spinner.set_message(message);
        }
        _ => {}
    }
}
