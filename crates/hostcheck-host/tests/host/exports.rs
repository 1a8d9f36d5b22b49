use hostcheck_host::Closeout;
use hostcheck_protocol::{Contract, Evidence, Workload};
use hostcheck_testkit::{BASE, TestRepo, tools};
use serde_json::json;

/// A module, an export, its arity, its optional parameters, and the verdict or finding to expect.
type Case = (&'static str, &'static str, u32, Option<u32>, &'static str);

fn repo_with(files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::new();
    repo.write("README.md", "").commit_base();
    repo.write_all(files);
    repo
}

#[track_caller]
fn assert_judged(repo: &TestRepo, undecided: &str, cases: &[Case]) -> Vec<Evidence> {
    let expectation = |(id, &(module, export, arity, optional, _)): (usize, &Case)| {
        let check = json!({ "kind": "export-signature", "module": module, "export": export, "arity": arity, "optional": optional });
        json!({ "id": format!("e{id}"), "class": "runtime", "required": true, "check": check })
    };
    let expected: Vec<_> = cases.iter().enumerate().map(expectation).collect();
    let contract = json!({ "id": "c", "version": 1, "unitId": "u", "unitType": "implement", "expectedEvidence": expected });
    let check = json!({ "name": "export-signature", "options": { "undecided": undecided } });
    let workload = json!({ "name": "w", "version": 1, "unitTypes": [{ "name": "implement", "checks": [check] }] });
    let closeout = Closeout::new(repo.path(), BASE)
        .store(repo.beside("store"))
        .workload(Workload::from_json(workload.to_string()).expect("a valid workload"))
        .contract(Contract::from_json(contract.to_string()).expect("a valid contract"));
    let evidence = closeout.run().expect("a recorded outcome").evidence;
    let gist = |it: &Evidence| {
        it.findings.first().map_or(it.verdict.to_string(), |first| {
            format!("{} {}", it.verdict, first.code)
        })
    };
    let wanted: Vec<_> = cases.iter().map(|case| case.4).collect();
    assert_eq!(
        evidence.iter().map(gist).collect::<Vec<_>>(),
        wanted,
        "{evidence:#?}"
    );
    evidence
}

#[test]
fn each_expectation_is_judged_on_the_commit() {
    let repo = repo_with(&[
        (
            "index.mjs",
            "export * from './lib/slug.mjs';\nprocess.exit(1);\n",
        ),
        (
            "lib/slug.mjs",
            "export const limit = 3, wrapped = wrap(slug);\nexport function slug(text, sep = '-') {}\n",
        ),
        ("src/lib.rs", "pub(crate) fn slug() {}"),
    ]);
    repo.symlink("inside.mjs", "index.mjs")
        .symlink("outside.mjs", "../elsewhere.mjs")
        .commit("Add");
    repo.append("index.mjs", "export function uncommitted() {}");
    let evidence = assert_judged(
        &repo,
        "inconclusive",
        &[
            ("index.mjs", "slug", 2, None, "fail wrong-arity"),
            ("index.mjs", "slug", 1, None, "pass"),
            ("inside.mjs", "slug", 1, Some(1), "pass"),
            ("index.mjs", "slug", 1, Some(0), "fail wrong-optional"),
            ("index.mjs", "limit", 0, None, "fail not-a-function"),
            ("index.mjs", "uncommitted", 0, None, "fail missing-export"),
            ("none.mjs", "slug", 1, None, "fail missing-export"),
            ("outside.mjs", "slug", 1, None, "fail outside-tree"),
            ("src/lib.rs", "slug", 0, None, "fail private-export"),
            (
                "index.mjs",
                "wrapped",
                1,
                None,
                "inconclusive undecided-export",
            ),
        ],
    );
    let location = evidence[0].findings[0].location.as_ref().unwrap();
    assert_eq!(
        (&*evidence[0].check, &*location.path, location.line),
        ("export-signature:e0", "lib/slug.mjs", Some(2))
    );
    assert!(evidence.iter().all(|it| it.commands.is_empty()));
}

#[test]
fn without_an_expectation_it_is_skipped() {
    let repo = repo_with(&[]);
    repo.commit("Nothing");
    let closeout = Closeout::new(repo.path(), BASE)
        .store(repo.beside("store"))
        .checks(["export-signature"]);
    assert_eq!(
        closeout.run().unwrap().evidence[0].verdict.to_string(),
        "skipped"
    );
}

#[test]
fn undecided_javascript_is_measured_by_importing_it() {
    let Some(_) = tools::node() else { return };
    let repo = repo_with(&[
        (
            "it's here.mjs",
            "const same = (it) => it;\nsetInterval(() => {}, 1000);\n\
          export const slug = same((a, b = 1) => a), limit = same(3), bound = slug.bind(null);\nexport function plain() {}",
        ),
        (
            "a.cjs",
            "for (const name of ['slug']) exports[name] = function (a, b) {};",
        ),
        ("exits.mjs", "process.exit(0);\nexport const slug = wrap();"),
    ]);
    repo.commit("Add");
    repo.write("a.cjs", "exports.slug = 'the worktree is not what runs';");
    let evidence = assert_judged(
        &repo,
        "import",
        &[
            ("it's here.mjs", "plain", 0, None, "pass"),
            ("it's here.mjs", "slug", 1, Some(1), "pass"),
            ("it's here.mjs", "limit", 1, None, "fail not-a-function"),
            ("it's here.mjs", "bound", 1, Some(0), "inconclusive"),
            ("a.cjs", "slug", 1, None, "fail wrong-arity"),
            ("a.cjs", "toString", 0, None, "fail missing-export"),
            ("exits.mjs", "slug", 1, None, "inconclusive import-failed"),
        ],
    );
    assert_eq!([0, 1].map(|index| evidence[index].commands.len()), [0, 1]);
}

#[test]
fn undecided_python_is_measured_by_importing_it() {
    let Some(_) = tools::python() else { return };
    let repo = repo_with(&[
        ("src/shop/__init__.py", ""),
        ("src/shop/wrap.py", "from functools import cache"),
        (
            "src/shop/text.py",
            "from .wrap import cache\n@cache\ndef slug(text, sep='-'): pass\n",
        ),
        (
            "inspect.py",
            "raise SystemExit('the project must not replace the standard library')",
        ),
        (
            "broken.py",
            "import absent_package\nslug = absent_package.make()\n",
        ),
    ]);
    repo.commit("Add");
    assert_judged(
        &repo,
        "import",
        &[
            ("src/shop/text.py", "slug", 1, Some(1), "pass"),
            ("src/shop/text.py", "slug", 2, None, "fail wrong-arity"),
            ("broken.py", "slug", 1, None, "inconclusive import-failed"),
        ],
    );
}
