//! Running a tree's commands. A suite is run at most once for all the checks that judge it.

mod check_runs;
mod cold;
mod commands;
mod day_flag;
mod executor;
mod green;
mod jobs;
mod machine;
mod memo;
mod narrow;
mod project_run;
mod rerun;
mod stage;
mod stage_folder;
mod suites;
mod test_log;
mod tree_run;
mod turns;
mod unmet;
mod workaround;

pub(crate) use check_runs::{CheckRun, run_check, run_checks};
pub(crate) use commands::{edited_files, run_line};
pub(crate) use day_flag::DayFlag;
pub(crate) use machine::found_a_port_taken;
pub(crate) use memo::Memo;
pub use project_run::ProjectRun;
pub(crate) use project_run::{concerns, was_interrupted};
pub(crate) use rerun::Rounds;
pub(crate) use suites::Suites;
pub(crate) use test_log::{WITHHELD, record};
pub(crate) use tree_run::{Request, TreeRun};
pub(crate) use unmet::{is_named_in, newly_unmet, not_installed, unmet};
