//! Many closeouts of a tiny project through one store: on this machine, over SSH and through Slurm.
//!
//! The workers are real servers on loopback. `CLOSEOUTS` sets how many closeouts each route gets.

use std::env;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use hostcheck::exec::{Executor, LocalExecutor, RemoteExecutor};
use hostcheck::{Closeout, Progress};
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_testkit::workers::Worker;
use hostcheck_testkit::{BASE, Scratch, TestRepo, tools};

const CLOSEOUTS: usize = 200;
const SOURCE: &str = "src/double.js";
const PROJECT: [(&str, &str); 3] = [
    (
        "package.json",
        r#"{"type": "module", "scripts": {"test": "node --test"}}"#,
    ),
    (SOURCE, "export const double = (n) => n * 2;\n"),
    (
        "test/double.test.js",
        "import test from 'node:test';\nimport assert from 'node:assert';
import { double } from '../src/double.js';\n
test('doubles', () => {\n  assert.equal(double(2), 4);\n});\n",
    ),
];

fn main() {
    let Some(node) = tools::node() else { return };
    let toolchain = node.ancestors().nth(2).unwrap();
    let bench = Bench {
        closeouts: env::var("CLOSEOUTS").map_or(CLOSEOUTS, |count| count.parse().unwrap()),
        store: Scratch::new(),
    };
    bench.route("local", LocalExecutor::new(), None);

    if let Some(mut worker) = Worker::ssh() {
        let over_ssh = |name, worker: &Worker| {
            let ssh = RemoteExecutor::ssh(worker.destination.clone().unwrap(), &worker.options);
            bench.route(name, ssh.worker_has(toolchain), Some(worker));
        };
        over_ssh("ssh", &worker);
        let socket = format!("-oControlPath={}", bench.store.join("ssh"));
        let sharing = ["-oControlMaster=auto", "-oControlPersist=60", &socket];
        worker.options.extend(sharing.map(String::from));
        over_ssh("ssh-one-connection", &worker);
    }
    if let Some(worker) = Worker::slurm() {
        let mut slurm = RemoteExecutor::slurm(&worker.options).worker_has(toolchain);
        for (name, value) in &worker.env {
            slurm = slurm.env(name, value);
        }
        bench.route("slurm", slurm, Some(&worker));
    }
}

struct Bench {
    closeouts: usize,
    store: Scratch,
}

impl Bench {
    /// Each closeout is of another tree, so that its suite must run. The base's runs once.
    fn route(&self, name: &str, executor: impl Executor + 'static, worker: Option<&Worker>) {
        let repo = TestRepo::new();
        repo.write_all(&PROJECT).commit_base();
        let runs = Arc::new(AtomicU32::new(0));
        let counter = Arc::clone(&runs);
        let mut closeout = Closeout::new(repo.path(), BASE)
            .store(self.store.join("store"))
            .checks(["run_tests", "inherited-tests"])
            .executor(executor)
            .on_progress(move |event| {
                if let Progress::CommandStarted { .. } = event {
                    counter.fetch_add(1, Ordering::Relaxed);
                }
            });
        if let Some(worker) = worker {
            closeout = closeout.stage_in(worker.hidden());
        }

        let (mut number, mut total) = (0, Duration::ZERO);
        let [ours, bare, launched] = medians(self.closeouts, || {
            number += 1;
            repo.git(&["reset", "--hard", BASE]);
            repo.append(SOURCE, &format!("export const unit = {number};\n"))
                .commit("Add a constant");
            let closeout = closeout.clone().unit(format!("{name}-{number}"));
            let (ours, outcome) = timed(|| closeout.run().unwrap());
            assert!(outcome.is_ready(), "{:#?}", outcome.evidence);
            total += ours;
            let launched = worker.map(|worker| own(&repo, Some(worker)));
            [ours, own(&repo, None), launched.unwrap_or_default()]
        });
        let (runs, overhead) = (runs.load(Ordering::Relaxed), ours.saturating_sub(bare));
        println!("{name}: {number} closeouts with {runs} runs in {total:.2?}");
        println!("  each {ours:.2?}, of which {overhead:.2?} is overhead");
        print_baseline("`npm test` here", bare, ours);
        if worker.is_some() {
            print_baseline(
                "`npm test` by the launcher, nothing carried",
                launched,
                ours,
            );
        }
    }
}

/// How long the project's own command takes in the worktree, which the workers see too.
fn own(repo: &TestRepo, worker: Option<&Worker>) -> Duration {
    let path = env::var("PATH").unwrap();
    let line = format!(
        "cd '{}' && PATH='{path}' CI=true npm_config_update_notifier=false npm test",
        repo.path()
    );
    let mut command = match worker.map(|worker| (worker, &worker.destination)) {
        None => program("sh", &["-c"]),
        Some((worker, Some(destination))) => program(
            "ssh",
            &[&worker.options[..], std::slice::from_ref(destination)].concat(),
        ),
        Some((_, None)) => program("srun", &["sh", "-c"]),
    };
    command.envs(worker.iter().flat_map(|worker| &worker.env));
    command.arg(line).stdin(Stdio::null());
    let (time, output) = timed(|| command.output().unwrap());
    assert!(output.status.success(), "{output:?}");
    time
}

fn program(name: &str, arguments: &[impl AsRef<str>]) -> Command {
    let mut command = Command::new(name);
    command.args(arguments.iter().map(AsRef::as_ref));
    command
}
