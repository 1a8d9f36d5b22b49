use std::process::Command;

use hostcheck_testkit::{BASE, TestRepo, UNIT};

/// The exit status and the output of an example, run on `repo`.
fn run(example: &str, repo: &TestRepo, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(crate::build_example(example));
    let output = command
        .args(arguments)
        .args(["--repo", repo.path().as_str()])
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

#[test]
fn the_printed_command_approves_what_was_shown() {
    let repo = TestRepo::new();
    repo.write(
        "Cargo.toml",
        "[package]\nname = \"rate\"\nversion = \"1.0.0\"\nedition = \"2021\"\n",
    )
    .write("src/lib.rs", "pub const RATE: u8 = 10;\n")
    .write(
        "tests/rate.rs",
        "#[test]\nfn rate() {\n    assert_eq!(rate::RATE, 10);\n}\n",
    )
    .commit_base();
    repo.replace("src/lib.rs", "10", "20")
        .replace("tests/rate.rs", "10", "20")
        .commit("Double the rate");
    let status = || run("verify", &repo, &["--base", BASE, "--status"]).0;
    assert_eq!(status(), 3);

    let (exit, shown) = run("verify", &repo, &["--base", BASE]);
    let diff = "    @@ tests/rate.rs:3, in rate\n    - assert_eq!(rate::RATE, 10);\n    + assert_eq!(rate::RATE, 20);\n";
    assert!(exit == 1 && shown.contains(diff), "{shown}");
    let line = shown
        .lines()
        .find_map(|it| it.strip_prefix("Approve:  approve "))
        .unwrap();
    let line = line.replace("\"$USER\"", "reviewer");
    let arguments: Vec<_> = line.split(' ').collect();

    assert_eq!(
        run(
            "approve",
            &repo,
            &[UNIT, "--rev", "0000000", "--by", "reviewer"]
        )
        .0,
        2
    );
    let (exit, approved) = run("approve", &repo, &arguments);
    assert!(
        exit == 0 && approved.contains("Approved by reviewer"),
        "{approved}"
    );
    assert_eq!((status(), run("approve", &repo, &arguments).0), (0, 2));

    assert_eq!(
        run("approve", &repo, &[UNIT, "--withdraw", "--by", "owner"]).0,
        0
    );
    assert_eq!(status(), 1);
}
