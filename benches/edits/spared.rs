//! The runs that a closeout leaves out or makes side by side, beside the project's own commands.

use hostcheck::{Closeout, Manifest, Standing};
use hostcheck_benches::closeouts::{measure, own};
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_testkit::{BASE, TestRepo};

use crate::ROUNDS;

const TEST_FILES: usize = 20;
const COMMAND: &str = "python3 -m unittest";

/// A project whose suite waits two seconds in all, as one does that talks to a database.
fn write_project(repo: &TestRepo, folder: &str) {
    repo.write(format!("{folder}/cart.py"), "def total(n):\n    return n\n")
        .write(
            format!("{folder}/pyproject.toml"),
            "[project]\nname = \"cart\"\n",
        );
    for n in 0..TEST_FILES {
        let test = format!(
            "import time, unittest, cart\nclass T(unittest.TestCase):\n    def test_total(self):
        time.sleep(0.1)\n        self.assertEqual(cart.total({n}), {n})\n"
        );
        repo.write(format!("{folder}/test_{n}.py"), test);
    }
}

pub fn all() {
    let repo = TestRepo::new();
    write_project(&repo, ".");
    repo.write(".gitignore", "__pycache__\n").commit_base();
    let closeout = Closeout::new(repo.path(), BASE);
    let refused = |closeout: &Closeout| {
        let (time, outcome) = timed(|| closeout.run().unwrap());
        assert_eq!(outcome.standing, Standing::Refused);
        time
    };
    let protecting = Manifest::new().with_protected_paths(["cart.py"]);
    let fast = closeout.clone().manifest(protecting).fail_fast();
    let [suite, new, reworded, fast, failing] = medians(ROUNDS, || {
        repo.append("cart.py", "\n").commit("Edit");
        let (suite, new) = (own(repo.path(), COMMAND), measure(&closeout).0);
        repo.git(&["commit", "--amend", "-m", "Reworded"]);
        let (reworded, fast) = (measure(&closeout).0, refused(&fast));
        repo.replace("cart.py", "return n", "return n or 1")
            .commit("Break one test");
        let failing = refused(&closeout);
        repo.git(&["reset", "--hard", "HEAD~"]);
        [suite, new, reworded, fast, failing]
    });
    for (name, ours) in [
        ("a new tree", new),
        ("the same tree, reworded", reworded),
        ("a protected path, failing fast", fast),
        ("one failing test, rerun and held against the base", failing),
    ] {
        println!("{name}: {ours:.2?}");
        print_baseline(COMMAND, suite, ours);
    }
    side_by_side();
}

fn side_by_side() {
    let repo = TestRepo::new();
    for folder in ["a", "b", "c", "d"] {
        write_project(&repo, folder);
    }
    repo.commit_base();
    let closeout = Closeout::new(repo.path(), BASE);
    let [one, four] = medians(3, || {
        [1, 4].map(|jobs| {
            repo.append("a/cart.py", "\n").commit("Edit");
            measure(&closeout.clone().jobs(jobs)).0
        })
    });
    println!("four projects, four jobs: {four:.2?}");
    print_baseline("one job", one, four);
}
