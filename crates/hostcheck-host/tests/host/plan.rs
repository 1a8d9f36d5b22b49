//! What a closeout says before anything runs.

use hostcheck_host::{Error, FileRole};
use hostcheck_protocol::{Manifest, ProjectOverride};
use hostcheck_testkit::{TestRepo, UNIT};

use crate::support::{BOTH, cheat_in, closeout, write_package};

#[test]
fn a_plan_gives_commands_and_roles_and_runs_nothing() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "web") else {
        return;
    };
    repo.write("api/pom.xml", "<project/>\n")
        .write("web/rates.json", "{}")
        .commit_base();
    cheat_in(repo, "web")
        .write("web/.NPMRC", "")
        .write("web/.eslintignore", "src\n")
        .write("web/rates.json", "[]");
    repo.write("odd\u{1b}[2J\nname", "").commit("Change");
    let mark = repo.beside("ran");
    let mut manifest = Manifest::new().with_project(
        ProjectOverride::new("web")
            .with_prepare(format!("touch {mark}"))
            .with_check("lint", "eslint src"),
    );
    manifest.roles.support.push("web/rates.json".into());

    let plan = closeout(repo, BOTH).manifest(manifest).plan().unwrap();
    let projects = plan
        .projects
        .iter()
        .map(|project| (project.root.as_str(), project.test.as_deref()));
    assert_eq!(
        Vec::from_iter(projects),
        [("api", None), ("web", Some("npm test"))]
    );
    let roles = plan
        .files
        .iter()
        .skip(1)
        .map(|file| (file.path.as_str(), file.tests.role, file.checks.role));
    let expected = [
        ("web/.NPMRC", FileRole::Config, FileRole::Config),
        ("web/.eslintignore", FileRole::Source, FileRole::Config),
        ("web/rates.json", FileRole::Support, FileRole::Source),
        ("web/src/double.js", FileRole::Source, FileRole::Source),
        ("web/test/double.test.js", FileRole::Test, FileRole::Source),
    ];
    assert_eq!(Vec::from_iter(roles), expected);
    assert!(plan.files[3].tests.reason.contains("manifest"), "{plan}");
    assert_eq!(plan.files[5].tests.project.as_deref(), Some("web"));
    assert!(
        plan.to_string().contains("  odd\\u{1b}[2J\\nname\n"),
        "{plan}"
    );
    assert!(!mark.exists() && !repo.beside("store").exists());
}

#[test]
fn a_plan_needs_a_base_to_compare_with() {
    let repo = TestRepo::new();
    repo.write("a", "").commit_base();
    let error = hostcheck_host::Closeout::new(repo.path(), UNIT)
        .plan()
        .unwrap_err();
    assert!(
        matches!(error, Error::Repository(_)) && error.to_string().contains("already contains"),
        "{error}"
    );
}

#[test]
fn a_plan_holds_no_command_for_a_ci_log() {
    let repo = TestRepo::new();
    repo.write("a.txt", "").commit_base();
    repo.write(" ::error::x", "")
        .write("b##[error]y", "")
        .commit("Change");
    let project = ProjectOverride::new(".").with_check(":", "echo '##vso[task.complete]'");
    let plan = closeout(&repo, BOTH)
        .manifest(Manifest::new().with_project(project))
        .plan()
        .unwrap();
    for printed in [plan.to_string(), plan.to_json()] {
        assert!(printed.contains("error::x") && printed.contains("task.complete"));
        assert!(!printed.contains("##[") && !printed.contains("##vso["));
        assert!(!printed.lines().any(|line| line.trim().starts_with("::")));
    }
    let decoded: serde_json::Value = serde_json::from_str(&plan.to_json()).unwrap();
    assert_eq!(decoded["files"][1]["path"], "b##[error]y");
}
