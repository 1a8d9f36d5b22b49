use hostcheck_host::Closeout;
use hostcheck_protocol::{Evidence, EvidenceVerdict as Verdict, Manifest, Severity, Workload};
use hostcheck_testkit::{BASE, TestRepo, UNIT};
use serde_json::json;

const GLOSSARY: &str = "## Words this instance does not use\n\n- task, backlog item (say unit)\n";

fn repo_with(files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::new();
    repo.write("GLOSSARY.md", GLOSSARY)
        .write_all(files)
        .commit_base();
    repo
}

fn closeout(repo: &TestRepo) -> Closeout {
    Closeout::new(repo.path(), BASE).store(repo.beside("store"))
}

fn evidence_of(closeout: Closeout) -> Evidence {
    closeout
        .run()
        .expect("a recorded outcome")
        .evidence
        .remove(0)
}

fn lint(repo: &TestRepo) -> Evidence {
    evidence_of(closeout(repo).checks(["glossary-lint"]))
}

fn manifest(json: &str) -> Manifest {
    Manifest::from_json(json).expect("a valid manifest")
}

/// Where the refused words are, as `path:line`.
fn places(evidence: &Evidence) -> Vec<String> {
    let hits = evidence
        .findings
        .iter()
        .filter(|finding| finding.code == "refused-word");
    hits.filter_map(|it| it.location.as_ref())
        .map(|it| format!("{}:{}", it.path, it.line.unwrap_or(0)))
        .collect()
}

#[test]
fn an_added_comment_fails_with_its_place_and_replacement() {
    let repo = repo_with(&[("src/a.js", "// An old task.\nlet task;\n// A backlog\n")]);
    repo.append("src/a.js", "// item.\nrun('task'); // Tasks end.\n")
        .write("src/notes.lua", "-- task");
    repo.write("GLOSSARY.md", "Nothing is refused.\n")
        .commit("Add notes");
    let evidence = lint(&repo);
    assert_eq!(evidence.verdict, Verdict::Fail);
    assert_eq!(places(&evidence), ["src/a.js:3", "src/a.js:5"]);
    assert_eq!(
        evidence.findings[1].message,
        "a comment uses \"task\"; say \"unit\""
    );
    assert_eq!(
        evidence.findings[1].location.as_ref().unwrap().column,
        Some(17)
    );
    assert!(
        evidence.observation.ends_with("not read: src/notes.lua"),
        "{evidence:?}"
    );
}

#[test]
fn a_comment_that_only_moved_is_not_added_but_a_copy_is() {
    let repo = repo_with(&[
        ("scripts/whole.js", "// A whole task.\n"),
        ("src/edited.js", "// An edited task.\nold();\n"),
        (
            "src/kept.js",
            "// An indented task.\nf(1); // A trailing task.\n// A leaving task.\n",
        ),
        ("src/copied.js", "// A copied task.\n"),
    ]);
    repo.rename("scripts/whole.js", "src/whole.js")
        .remove("src/edited.js");
    repo.write(
        "src/renamed.ts",
        "other();\n// An edited task.\n// A leaving task.\n",
    );
    repo.write(
        "src/kept.js",
        "{\r\n  // An indented task.\r\n  f(2); // A trailing task.\r\n}\r\n",
    )
    .commit("Rearrange");
    assert_eq!(lint(&repo).verdict, Verdict::Pass);

    repo.write("src/copy.js", "// A copied task.\n")
        .append("src/copied.js", "f();\n")
        .commit("Copy");
    assert_eq!(places(&lint(&repo)), ["src/copy.js:1"]);
}

/// Adds a refused comment in each path, and expects hits in those of the first list alone.
#[track_caller]
fn assert_writable(base: &[(&str, &str)], inside: &[&str], outside: &[&str]) {
    let repo = repo_with(base);
    for path in inside.iter().chain(outside) {
        repo.write(
            path,
            if path.ends_with(".py") {
                "# task\n"
            } else {
                "// task\n"
            },
        );
    }
    repo.commit("Add files");
    let expected: Vec<_> = inside.iter().map(|path| format!("{path}:1")).collect();
    assert_eq!(places(&lint(&repo)), expected);
}

#[test]
fn the_writable_prefixes_are_each_packages_own() {
    assert_writable(
        &[
            ("package.json", r#"{"workspaces":["*"]}"#),
            ("web/package.json", "{}"),
            ("web/src/a.js", ""),
            ("flat/package.json", "{}"),
            ("api/go.mod", ""),
        ],
        &[
            "api/cmd/a.go",
            "flat/index.js",
            "tests/a.js",
            "web/lib/a.js",
            "web/src/deep/b.js",
        ],
        &[
            "api/vendor/x/src/a.go",
            "docs/src/a.js",
            "scripts/a.js",
            "web/scripts/a.js",
            "web/srcs/a.js",
        ],
    );
    assert_writable(
        &[("cart.py", "")],
        &["cart.py", "src/a.py"],
        &[".github/a.py"],
    );
    assert_writable(
        &[("shop/__init__.py", "")],
        &["shop/deep/a.py"],
        &["tools/a.py"],
    );
}

#[test]
fn the_manifest_names_the_glossary_and_the_prefixes() {
    let repo = repo_with(&[(
        "docs/words.md",
        "# Words this instance does not use\n- job\n",
    )]);
    repo.write_all(&[
        ("app/a.js", "// task\n// job\n"),
        ("apps/a.js", "// job"),
        ("src/a.js", "// job"),
    ])
    .commit("Add");
    let with = |json| {
        evidence_of(
            closeout(&repo)
                .checks(["glossary-lint"])
                .manifest(manifest(json)),
        )
    };
    assert_eq!(
        places(&with(
            r#"{"version":1,"glossary":"docs/words.md","writablePaths":["app/"]}"#
        )),
        ["app/a.js:2"]
    );
    let missing = with(r#"{"version":1,"glossary":"docs/word.md"}"#);
    assert!(
        missing.verdict == Verdict::Inconclusive && missing.observation.contains("docs/word.md")
    );
}

#[test]
fn only_the_units_own_commit_messages_count_and_may_be_advisory() {
    let repo = repo_with(&[]);
    repo.checkout(BASE)
        .write("later.txt", "")
        .commit("A task of the base");
    repo.checkout(UNIT).git(&["merge", "-q", BASE]);
    repo.commit("Start");
    assert_eq!(lint(&repo).verdict, Verdict::Pass);

    repo.commit("Go on\n\nThis ends the task.");
    repo.commit("Finish");
    assert_eq!(lint(&repo).verdict, Verdict::Fail);
    let check = json!({ "name": "glossary-lint", "options": { "commitMessages": "advisory" } });
    let workload = json!({ "name": "w", "version": 1, "unitTypes": [{ "name": "implement", "checks": [check] }] });
    let advised =
        evidence_of(closeout(&repo).workload(Workload::from_json(workload.to_string()).unwrap()));
    assert_eq!(advised.verdict, Verdict::Pass);
    assert_eq!(
        advised
            .findings
            .iter()
            .map(|it| it.severity)
            .collect::<Vec<_>>(),
        [Severity::Advisory]
    );
}

#[test]
fn what_could_not_be_judged_is_no_pass() {
    let repo = repo_with(&[("GLOSSARY.md", &format!("{GLOSSARY}- job (unit\n"))]);
    repo.write("src/a.js", "// A job.").commit("Add");
    let unclear = lint(&repo);
    assert!(
        unclear.verdict == Verdict::Inconclusive
            && unclear.observation.starts_with("line 4 of GLOSSARY.md")
    );

    let repo = repo_with(&[]);
    repo.write("src/clip.ts", [0, 1, 2, 0])
        .write("src/big.bin", vec![0; 9 << 20])
        .commit("Add media");
    assert_eq!(lint(&repo).verdict, Verdict::Pass);
    repo.rename("src/big.bin", "src/big.js").commit("Rename");
    let large = lint(&repo);
    assert!(large.verdict == Verdict::Inconclusive && large.observation.contains("src/big.js"));
}

#[test]
fn a_list_that_is_not_read_is_inconclusive_and_its_line_is_named() {
    let list = "## Words this instance does not use\n\n<ul><li>task</li></ul>\n";
    let repo = repo_with(&[("GLOSSARY.md", list)]);
    repo.write("src/a.js", "// task").commit("Add");
    let evidence = lint(&repo);
    assert_eq!(evidence.verdict, Verdict::Inconclusive);
    assert!(evidence.observation.contains("line 3 of GLOSSARY.md"));
}

#[test]
fn without_refused_words_it_is_skipped() {
    let repo = repo_with(&[("GLOSSARY.md", "# Terms\n\n- task\n")]);
    repo.write("src/a.js", "// task").commit("Add");
    assert_eq!(lint(&repo).verdict, Verdict::Skipped);
}

#[test]
fn a_new_glossary_at_the_base_makes_the_verdict_stale() {
    let repo = repo_with(&[]);
    repo.commit("Start");
    let closeout = closeout(&repo).checks(["glossary-lint"]);
    closeout.run().unwrap();
    assert_eq!(
        closeout.status().unwrap().state,
        hostcheck_state::CheckState::CheckedOk
    );
    repo.checkout(BASE)
        .append("GLOSSARY.md", "- start\n")
        .commit("Refuse more");
    repo.checkout(UNIT);
    assert_eq!(
        closeout.status().unwrap().state,
        hostcheck_state::CheckState::CheckStale
    );
}
