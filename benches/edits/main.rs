//! A closeout after one edit, beside the project's own commands after the same edit in a warm worktree.
//!
//! With the arguments `CHECKOUT FILE LINE COMMAND` it measures a real project instead. `LINE` is
//! added to `FILE`, with a new number for each `{}` in each round, and is taken out at the end.

mod projects;
mod spared;

use std::path::Path;
use std::{env, fs};

use hostcheck::Closeout;
use hostcheck_benches::closeouts::{measure, own};
use hostcheck_benches::{medians, print_baseline};
use hostcheck_testkit::Scratch;

const ROUNDS: usize = 5;

fn main() {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| it != "--bench"));
    match &arguments[..] {
        [] => {
            projects::cargo();
            projects::go();
            projects::typescript();
            spared::all();
        }
        [checkout, file, line, command] => {
            after_edits(checkout, Path::new(checkout), &[(file, line)], &[command]);
        }
        _ => panic!("the arguments are CHECKOUT FILE LINE COMMAND, or none"),
    }
}

/// Measures closeouts of the worktree under the default workload, each with these lines added.
fn after_edits(name: &str, worktree: &Path, lines: &[(&str, &str)], commands: &[&str]) {
    let texts = lines
        .iter()
        .map(|(file, _)| fs::read_to_string(worktree.join(file)));
    let texts: Vec<String> = texts.map(Result::unwrap).collect();
    let mut numbers = 0..;
    let mut edit = || {
        let number = numbers.next().unwrap().to_string();
        for ((file, line), text) in lines.iter().zip(&texts) {
            let line = line.replace("{}", &number);
            fs::write(worktree.join(file), format!("{text}\n{line}\n")).unwrap();
        }
    };
    let store = Scratch::new();
    let closeout = Closeout::new(worktree, "HEAD").worktree();
    let closeout = closeout.store(store.path());
    edit();
    own(worktree, commands[0]);
    edit();
    let (first, _) = measure(&closeout);
    println!("{name}: first closeout {first:.2?}");
    for command in commands {
        own(worktree, command);
        let [ours, baseline] = medians(ROUNDS, || {
            edit();
            [measure(&closeout).0, own(worktree, command)]
        });
        println!("  later closeouts: {ours:.2?}");
        print_baseline(command, baseline, ours);
    }
    for ((file, _), text) in lines.iter().zip(texts) {
        fs::write(worktree.join(file), text).unwrap();
    }
}
