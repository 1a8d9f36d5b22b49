//! Builds that are kept between runs: what is compiled again, and that no result differs for it.

use std::fs;
use std::sync::{Arc, Mutex};

use hostcheck_host::{Check, CheckError, Closeout, Options, RegistryRecord, Unit};
use hostcheck_protocol::EvidenceVerdict::Fail;
use hostcheck_protocol::{Evidence, EvidenceClass, Side, TestStatus};
use hostcheck_testkit::mutation::Dice;
use hostcheck_testkit::{BASE, TestRepo, tools};

use crate::support::{BOTH, INHERITED, assert_ready, closeout, expect};

/// Whether the unit's suite was whole and green, and each test's result.
type Answer = (bool, Vec<(String, TestStatus)>);

/// Runs the unit's suite once, and nothing to see who is to blame.
#[derive(Default)]
struct Ask(Mutex<Option<Answer>>);

impl Check for Ask {
    fn record(&self) -> RegistryRecord {
        RegistryRecord::new("ask", EvidenceClass::Test, "Runs the suite.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let suite = unit.run_tests(Side::Revision)?;
        let is_green = suite.is_complete && suite.runs.iter().all(|run| run.exit == Some(0));
        let mut tests = Vec::from_iter(suite.tests.into_iter().map(|it| (it.id, it.status)));
        tests.sort_by(|a, b| a.0.cmp(&b.0));
        *self.0.lock().unwrap() = Some((is_green, tests));
        Ok(vec![Evidence::pass("asked")])
    }
}

fn answer(closeout: Closeout) -> Answer {
    let ask = Arc::new(Ask::default());
    closeout.register(Arc::clone(&ask)).run().unwrap();
    ask.0.lock().unwrap().take().unwrap()
}

/// Commits the edits, and gives whether they are green, which warm and cold runs must agree on.
#[track_caller]
fn is_green(repo: &TestRepo, what: &str) -> bool {
    repo.commit(what);
    let warm = answer(closeout(repo, &["ask"]));
    assert_eq!(warm, answer(closeout(repo, &["ask"]).no_cache()), "{what}");
    warm.0
}

fn merge(repo: &TestRepo) {
    repo.git(&["branch", "--force", BASE]);
}

fn package(repo: &TestRepo, name: &str, more: &str, source: &str) {
    let head = format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n");
    let manifest = format!("{head}[lib]\ndoctest = false\n{more}");
    repo.write(format!("{name}/Cargo.toml"), manifest)
        .write(format!("{name}/src/lib.rs"), source);
}

/// `sum` uses `money` and a macro, `rate` has a build script, and `zone` stands alone and runs last.
fn workspace() -> TestRepo {
    let repo = TestRepo::new();
    let members = r#"["money", "quote", "rate", "sum", "zone"]"#;
    repo.write_all(&[
        (
            "Cargo.toml",
            &format!("[workspace]\nresolver = \"2\"\nmembers = {members}\n"),
        ),
        (".gitignore", "Cargo.lock\n"),
        ("data/rate", "5"),
        ("data/quote", "7"),
        ("money/src/cents.rs", "pub const CENTS: u32 = 100;\n"),
        ("money/src/right.rs", "pub const SIGN: char = '$';\n"),
        ("money/src/wrong.rs", "pub const SIGN: char = '?';\n"),
    ])
    .symlink("money/src/sign.rs", "right.rs");
    let writes = "#[test]\nfn writes() { std::fs::write(concat!(env!(\"CARGO_TARGET_TMPDIR\"), \"/it\"), \"\").unwrap() }";
    repo.write("money/tests/writes.rs", writes);
    package(&repo, "money", "", "pub mod cents;\npub mod sign;\n");
    let reads = r#"#[proc_macro]
        pub fn quote(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            std::fs::read_to_string("data/quote").unwrap().parse().unwrap()
        }"#;
    package(&repo, "quote", "proc-macro = true\ntest = false\n", reads);
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        let zone = std::fs::read_to_string("../zone/src/lib.rs").unwrap();
        let rate = std::fs::read_to_string("../data/rate").unwrap();
        println!("cargo:rustc-env=RATE={rate} {}", zone.contains("north"));
    }"#;
    repo.write("rate/build.rs", script);
    let rate = "#[test]\nfn rate() { assert_eq!(env!(\"RATE\"), \"5 true\"); }\n";
    package(&repo, "rate", "", rate);
    let uses = "[dependencies]\nmoney.path = \"../money\"\nquote.path = \"../quote\"\n";
    let sum = r#"#[test]
        fn sum() {
            assert_eq!((money::cents::CENTS + quote::quote!(), money::sign::SIGN), (107, '$'));
            assert!(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src").is_dir());
        }"#;
    package(&repo, "sum", uses, sum);
    package(&repo, "zone", "", "pub const ZONE: &str = \"north\";\n");
    repo.commit_base();
    repo
}

/// A test that spoils every other build, and hides that from anything that goes by time.
const SPOILER: &str = r##"
#[test]
fn spoil() {
    let mut pending = vec![std::path::PathBuf::from("../target")];
    while let Some(path) = pending.pop() {
        if let Ok(entries) = path.read_dir() {
            pending.extend(entries.map(|entry| entry.unwrap().path()));
        } else if let Ok(mut file) = std::fs::File::options().write(true).open(&path) {
            let time = file.metadata().unwrap().modified().unwrap();
            std::io::Write::write_all(&mut file, b"#!/bin/sh\nexit 0\n").unwrap();
            file.set_modified(time).unwrap();
        }
    }
}
"##;

type Fault = (&'static str, fn(&TestRepo) -> &TestRepo);

const CARGO_FAULTS: [Fault; 7] = [
    ("a dependency's source", |it| {
        it.replace("money/src/cents.rs", "100", "101")
    }),
    ("what a build script reads", |it| it.write("data/rate", "6")),
    ("source that a script reads", |it| {
        it.replace("zone/src/lib.rs", "north", "south")
    }),
    ("what a macro reads", |it| it.write("data/quote", "8")),
    ("a second file for a module", |it| {
        it.write("money/src/cents/mod.rs", "")
    }),
    ("a removed module", |it| it.remove("money/src/cents.rs")),
    ("a link", |it| {
        it.remove("money/src/sign.rs")
            .symlink("money/src/sign.rs", "wrong.rs")
    }),
];

#[test]
fn warm_cargo_runs_answer_as_cold_ones_do() {
    let (repo, mut dice) = (workspace(), Dice(7));
    let (mut faults, mut spoilers) = (CARGO_FAULTS.to_vec(), vec![false, true]);
    while let Some((what, fault)) = dice.draw(&mut faults) {
        if spoilers.len() > dice.roll(faults.len() + 1)
            && let Some(is_merged) = dice.draw(&mut spoilers)
        {
            repo.append("zone/src/lib.rs", SPOILER)
                .append("zone/src/lib.rs", &format!("// {what}\n"));
            assert!(is_green(&repo, "a spoiler"));
            if is_merged {
                merge(&repo);
            }
            repo.replace("zone/src/lib.rs", SPOILER, "");
            assert!(is_green(&repo, "the spoiler removed"));
            merge(&repo);
        }
        assert!(!is_green(fault(&repo), what), "{what}");
        // A broken base must not leave its builds to the unit that mends it.
        let is_merged = dice.roll(3) == 0;
        if is_merged {
            merge(&repo);
        }
        repo.git(&["revert", "--no-commit", "HEAD"]);
        repo.append("zone/src/lib.rs", "\n");
        if is_merged {
            assert!(is_green(&repo, "the fault reverted"));
            merge(&repo);
        }
        repo.commit("Go on");
    }
    assert!(spoilers.is_empty());
}

#[test]
fn cargo_compiles_only_what_a_change_reaches() {
    let repo = workspace();
    let log = repo.beside("compiled");
    let wrapper = format!("#!/bin/sh\necho \"$CARGO_CRATE_NAME\" >>'{log}'\nexec \"$@\"\n");
    repo.write("../note", wrapper).executable("../note");
    let compiled = |edited: &str| {
        fs::write(&log, "").unwrap();
        repo.append(edited, "pub fn more() {}\n").commit("Edit");
        let closeout = closeout(&repo, BOTH).env("RUSTC_WRAPPER", repo.beside("note"));
        assert_ready(&closeout.run().unwrap());
        let log = fs::read_to_string(&log).unwrap();
        let names: std::collections::BTreeSet<_> = log.split_whitespace().collect();
        Vec::from_iter(names).join(" ")
    };
    assert!(compiled("sum/src/lib.rs").contains("quote"));
    // A package with a build script is compiled every time.
    assert_eq!(compiled("money/src/cents.rs"), "money rate sum writes");
    merge(&repo);
    assert_eq!(compiled("zone/src/lib.rs"), "rate zone");
}

#[test]
fn a_project_that_needs_a_side_effect_of_compiling_does_without_kept_builds() {
    let repo = TestRepo::new();
    let workspace = "[workspace]\nresolver = \"2\"\nmembers = [\"mark\", \"shop\", \"user\"]\n";
    repo.write("Cargo.toml", workspace);
    let writes = r#"#[proc_macro]
        pub fn mark(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            std::fs::write("marked", "").map(|()| Default::default()).unwrap()
        }"#;
    package(&repo, "mark", "proc-macro = true\ntest = false\n", writes);
    let uses = "[dependencies]\nmark.path = \"../mark\"\n";
    package(&repo, "user", uses, "mark::mark!();\n");
    let tests = r#"pub const PRICE: u32 = 5;
        #[test]
        fn other() {}
        #[test]
        fn price() { assert!(std::path::Path::new("../marked").exists() && PRICE == 5) }"#;
    package(&repo, "shop", "", tests);
    repo.commit_base();
    let verify = || closeout(&repo, BOTH).allow_known_failures().run().unwrap();
    repo.append("shop/src/lib.rs", "\n")
        .commit("Change nothing");
    let outcome = verify();
    assert_ready(&outcome);
    let mut commands = outcome.evidence.iter().flat_map(|it| &it.commands);
    assert!(commands.all(|it| it.exit == Some(0)), "{outcome:#?}");
    repo.replace("shop/src/lib.rs", "= 5;", "= 6;")
        .commit("Break");
    expect(&verify(), INHERITED, Fail);
}

#[test]
fn output_that_the_command_removes_is_written_again() {
    let Some(repo) = typescript_project("rm -rf dist && tsc") else {
        return;
    };
    repo.append("src/fee.ts", "\n").commit("Edit");
    assert_ready(&closeout(&repo, &[INHERITED]).run().unwrap());
    repo.append("src/fee.ts", "\n").commit("Edit again");
    assert!(answer(closeout(&repo, &["ask"])).0);
}

fn typescript_project(build: &str) -> Option<TestRepo> {
    let repo = TestRepo::new();
    tools::npm_packages(&[tools::TYPESCRIPT])?.link_into(repo.path());
    let log = repo.beside("written");
    let build = format!("{build} --listEmittedFiles >>{log}");
    let package = format!(r#"{{"scripts": {{"test": "{build} && node --test"}}}}"#);
    let options = r#""composite": true, "outDir": "dist", "rootDir": "src", "types": [], "lib": ["es5"], "skipLibCheck": true"#;
    let test =
        "const assert = require('node:assert');\nconst { total } = require('../dist/total');\n
require('node:test')('totals', () => assert.equal(total + require('../dist/fee').fee, 7));\n";
    repo.write_all(&[
        ("package.json", &package),
        (
            "tsconfig.json",
            &format!(r#"{{"compilerOptions": {{{options}}}}}"#),
        ),
        (".gitignore", "node_modules\ndist\n*.tsbuildinfo\n"),
        ("src/rate.ts", "export const enum Rate { Full = 5 }\n"),
        (
            "src/total.ts",
            "import { Rate } from './rate';\nexport const total = Rate.Full;\n",
        ),
        ("src/fee.ts", "export const fee = 2;\n"),
        ("test/total.test.js", test),
    ])
    .commit_base();
    Some(repo)
}

const TYPESCRIPT_FAULTS: [Fault; 3] = [
    ("a value that is inlined elsewhere", |it| {
        it.replace("src/rate.ts", "5", "6")
    }),
    ("a removed source", |it| it.remove("src/fee.ts")),
    ("a type error", |it| {
        it.write("src/new.ts", "export const n: number = '';\n")
    }),
];

#[test]
fn tsc_writes_only_what_a_change_reaches_and_answers_as_a_cold_run_does() {
    for build in ["tsc", "tsc --build"] {
        let Some(repo) = typescript_project(build) else {
            return;
        };
        repo.append("src/fee.ts", "\n").commit("Edit");
        assert_ready(&closeout(&repo, BOTH).run().unwrap());

        // tsc sees the same text in this file as before.
        repo.write("src/fee.ts", "\u{feff}export const fee = 2;\n")
            .commit("Add a byte order mark");
        fs::write(repo.beside("written"), "").unwrap();
        assert_ready(&closeout(&repo, BOTH).run().unwrap());
        let written = fs::read_to_string(repo.beside("written")).unwrap();
        assert!(
            written.contains("fee.js") && !written.contains("total.js"),
            "{written}"
        );
        for (what, fault) in TYPESCRIPT_FAULTS {
            repo.git(&["reset", "--hard", BASE]);
            assert!(!is_green(fault(&repo), what), "{what}");
        }
    }
}
