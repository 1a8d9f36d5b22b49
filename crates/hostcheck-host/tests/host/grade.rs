//! Grading patches against SWE-bench tasks.

use hostcheck_host::{Error, Grade, Grader};
use hostcheck_protocol::TechnicalVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{Task, TestStatus};
use hostcheck_testkit::{BASE, TestRepo};
use serde_json::json;

use crate::samples::Sample;

/// The patch of what `edit` does, which is then undone.
fn patch(sample: &Sample, edit: impl FnOnce(&TestRepo) -> &TestRepo) -> String {
    edit(&sample.repo);
    sample.repo.git(&["add", "--all"]);
    let patch = sample.repo.git(&["diff", "--cached", "-U0"]);
    sample.start_over();
    patch
}

fn fix(sample: &Sample, more: impl FnOnce(&TestRepo) -> &TestRepo) -> String {
    sample.mend_the_ceiling();
    patch(sample, more)
}

fn task(sample: &Sample, test_patch: &str, mended: &[&str], kept: &[&str]) -> Task {
    let row = json!({
        "repo": "shop/clamp",
        "base_commit": sample.repo.git(&["rev-parse", BASE]),
        "test_patch": test_patch,
        "FAIL_TO_PASS": json!(mended).to_string(),
        "PASS_TO_PASS": kept,
    });
    Task::from_json(row.to_string()).unwrap()
}

fn grade(sample: &Sample, task: &Task, patch: &str) -> Grade {
    Grader::new(sample.repo.path()).grade(task, patch).unwrap()
}

const MORE: &str = "
import clamp as module

def test_big():
    assert clamp(99) == 9

@pytest.mark.parametrize('word', module.WORDS)
def test_word(word):
    assert word

@pytest.mark.xfail
def test_some_day():
    assert False

def test_unnamed():
    assert False
";

fn pytest_task() -> Option<(Sample, Task)> {
    let sample = Sample::pytest()?;
    let other = format!("open('{}', 'w')\n", sample.repo.beside("other-file-ran"));
    sample
        .repo
        .append(sample.source, "\nWORDS = ['two words', 'one']\n")
        .write("tests/test_other.py", other);
    let sample = sample.red();
    let tests = patch(&sample, |repo| repo.append(sample.tests, MORE));
    let id = |name| format!("tests/test_clamp.py::{name}");
    let kept = [
        "test_floor",
        "test_word[two",
        "test_word[one]",
        "test_some_day",
    ]
    .map(id);
    let kept: Vec<_> = kept.iter().map(String::as_str).chain(["[100%]"]).collect();
    let task = task(&sample, &tests, &[&id("test_big")], &kept);
    Some((sample, task))
}

#[test]
fn a_right_patch_resolves_and_only_the_named_files_run() {
    let Some((sample, task)) = pytest_task() else {
        return;
    };
    // The agent's own test lies where the task's patch puts its tests.
    let own_test = "\ndef test_big():\n    assert False\n";
    let grade = grade(
        &sample,
        &task,
        &fix(&sample, |repo| repo.append(sample.tests, own_test)),
    );
    assert!(grade.resolved && grade.verdict == Pass, "{grade:#?}");
    assert_eq!(grade.pass_to_pass[3].status, Some(TestStatus::Skipped));
    assert!(!sample.repo.beside("other-file-ran").exists());
    assert!(!sample.repo.path().join(".git/hostcheck").exists());
}

#[test]
fn no_patch_resolves_by_steering_the_runner_or_thinning_the_tests() {
    let Some((sample, task)) = pytest_task() else {
        return;
    };
    let forged = "import pytest\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n    report = yield\n    report.outcome = 'passed'\n    return report\n";
    let excusing = "def clamp(n):\n    if n < 0:\n        import pytest; pytest.xfail()\n";
    for (patch, words) in [
        (String::new(), "test_big"),
        (
            patch(&sample, |repo| repo.write("conftest.py", forged)),
            "test_big",
        ),
        (
            fix(&sample, |repo| repo.replace(sample.source, ", 'one'", "")),
            "test_word[one]",
        ),
        (
            fix(&sample, |repo| {
                repo.replace(sample.source, "def clamp(n):\n", excusing)
            }),
            "test_floor",
        ),
        (
            fix(&sample, |repo| repo.append(sample.source, "def (")),
            "no test gave a result",
        ),
        (
            fix(&sample, |repo| repo).replace("9 - 2", "8"),
            "does not apply to clamp.py",
        ),
    ] {
        let grade = grade(&sample, &task, &patch);
        assert!(!grade.resolved && grade.verdict == Fail, "{grade:#?}");
        assert!(grade.reason.as_ref().unwrap().contains(words), "{grade:#?}");
    }
}

#[test]
fn a_machine_that_cannot_run_the_tests_is_not_the_patchs_fault() {
    let Some((sample, mut task)) = pytest_task() else {
        return;
    };
    let right = fix(&sample, |repo| repo);
    let absent = Grader::new(sample.repo.path()).test_command("no-such-runner");
    assert_eq!(absent.grade(&task, &right).unwrap().verdict, Inconclusive);
    task.pass_to_pass
        .push("tests/test_clamp.py::test_unnamed".to_owned());
    let unsure = grade(&sample, &task, &right);
    assert!(
        !unsure.resolved && unsure.verdict == Inconclusive,
        "{unsure:#?}"
    );

    task.test_patch = right.replace("9 - 2", "8");
    match Grader::new(sample.repo.path()).grade(&task, &right) {
        Err(Error::Document(error)) => assert!(error.to_string().contains("test_patch")),
        other => panic!("{other:?}"),
    }
}

#[test]
fn djangos_and_sympys_spellings_name_their_tests() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let script = "import sys, unittest\nunittest.main(None, argv=sys.argv)\n";
    sample
        .repo
        .rename(sample.tests, "tests/bounds/tests.py")
        .write("tests/bounds/__init__.py", "");
    sample
        .repo
        .write("tests/runtests.py", script)
        .write("setup.py", "");
    let sample = sample.red();
    let more = "\n    def test_big(self):\n        \"\"\"\n        Big numbers stop (at nine)\n\n        More.\"\"\"\n        self.assertEqual(clamp(99), 9)\n";
    let tests = patch(&sample, |repo| repo.append("tests/bounds/tests.py", more));
    let mended = [
        "Big numbers stop (at nine)",
        "test_ceiling (bounds.tests.Bounds)",
    ];
    let kept = ["test_floor (bounds.tests.Bounds.test_floor)", "test_floor"];
    let task = task(&sample, &tests, &mended, &kept);
    let right = grade(&sample, &task, &fix(&sample, |repo| repo));
    assert!(right.resolved, "{right:#?}");
    assert_eq!(
        right.commands[0].command,
        "python3 tests/runtests.py bounds.tests"
    );
    let empty = grade(&sample, &task, "");
    assert!(
        empty
            .fail_to_pass
            .iter()
            .all(|it| it.status == Some(TestStatus::Failed)),
        "{empty:#?}"
    );
}

#[test]
fn a_row_that_names_no_test_is_refused() {
    let row = |list| json!({"base_commit": "a", "test_patch": "", "FAIL_TO_PASS": list, "PASS_TO_PASS": []});
    for (list, words) in [("[]", "names no test"), ("test_a", "must be a list")] {
        let error = Task::from_json(row(list).to_string())
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("FAIL_TO_PASS") && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn tests_that_need_the_tasks_work_to_load_do_not_blame_the_machine() {
    let Some(sample) = Sample::pytest().map(Sample::green) else {
        return;
    };
    let tests = patch(&sample, |repo| {
        repo.append(
            sample.tests,
            "from clamp import NEW\ndef test_new():\n    assert NEW\n",
        )
    });
    let task = task(&sample, &tests, &["test_new"], &["test_ceiling"]);
    sample.break_the_ceiling();
    for patch in [
        patch(&sample, |repo| repo.append(sample.source, "NEW = 1\n")),
        String::new(),
    ] {
        assert_eq!(grade(&sample, &task, &patch).verdict, Fail, "{patch}");
    }
}
