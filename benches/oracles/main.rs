//! Holds the two analyzers against Node, TypeScript and Python on published packages.
//!
//! `cargo run --release --bin oracles [FOLDER]` installs the packages in FOLDER (by default under
//! the temporary folder), imports every module of them, and exits 1 if any answer differs.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use hostcheck_exports::{Export, Exports, Folder};
use hostcheck_syntax::{CommentSyntax, comments, decode};
use serde_json::Value;

type Fallible<T> = Result<T, Box<dyn Error>>;

const SCANNER: &str = "typescript@5.9.3";
const NPM: &[&str] = &[
    "d3-array@3.2.4",
    "date-fns@4.1.0",
    "express@5.1.0",
    "lodash-es@4.17.21",
    "rxjs@7.8.2",
    "semver@7.7.2",
    "validator@13.15.15",
    "yaml@2.8.1",
    "zod@3.25.76",
];
const PYPI: &[&str] = &[
    "boltons==25.0.0",
    "click==8.2.1",
    "jinja2==3.1.6",
    "more-itertools==10.8.0",
    "packaging==25.0",
    "rich==14.1.0",
    "toolz==1.0.0",
];

#[derive(Clone, Copy, Default)]
struct Tally {
    exports: usize,
    functions: usize,
    decided: usize,
    plain: usize,
    plain_decided: usize,
    wrong: usize,
    files: usize,
    comments: usize,
    comments_wrong: usize,
}

fn main() -> Fallible<ExitCode> {
    let folder = env::args_os()
        .nth(1)
        .map_or(env::temp_dir().join("hostcheck-oracles"), PathBuf::from);
    let folder = std::path::absolute(folder)?;
    let (node_modules, site) = (folder.join("node_modules"), folder.join("site"));
    if !node_modules.exists() {
        run(Command::new("npm")
            .args(["install", "--ignore-scripts", "--prefix"])
            .arg(&folder)
            .arg(SCANNER)
            .args(NPM))?;
    }
    if !site.exists() {
        run(Command::new("python3")
            .args(["-m", "pip", "install", "-q", "--target"])
            .arg(&site)
            .args(PYPI))?;
    }
    println!(
        "| Package | Exports | Functions | Decided | Plain functions | Decided | Wrong | Files | Comments | Differing |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut agrees = true;
    for (program, script, root, packages) in [
        ("node", "node.cjs", &node_modules, NPM),
        ("python3", "python.py", &site, PYPI),
    ] {
        let name = |pin: &str| {
            let name = pin.split(['@', '=']).next().unwrap_or(pin);
            if program == "node" {
                name.to_owned()
            } else {
                name.replace('-', "_")
            }
        };
        let script = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("oracles")
            .join(script);
        let truth = run(Command::new(program)
            .arg(script)
            .arg(root)
            .args(packages.iter().map(|pin| name(pin))))?;
        let tallies = compare(root, &truth)?;
        for pin in packages {
            print_row(
                pin,
                tallies
                    .get(&name(pin))
                    .ok_or(format!("the oracle said nothing of {pin}"))?,
            );
        }
        print_row(&format!("**all, by {program}**"), &tallies[""]);
        agrees &= tallies[""].wrong + tallies[""].comments_wrong == 0;
    }
    Ok(if agrees {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn run(command: &mut Command) -> Fallible<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The tally of each package, and of all under the empty name. Each difference goes to stderr.
fn compare(root: &Path, truth: &str) -> Fallible<BTreeMap<String, Tally>> {
    let tree = Folder::new(root);
    let mut exports = Exports::new(&tree);
    let mut tallies = BTreeMap::<String, Tally>::new();
    for line in truth
        .lines()
        .filter(|line| line.starts_with("{\"package\""))
    {
        let truth: Value = serde_json::from_str(line)?;
        let text = |key: &str| truth[key].as_str().unwrap_or_default();
        let found = match text("export") {
            "" => compare_comments(root, text("file"), &truth)?,
            name => compare_export(&exports.find(text("file"), name)?, &truth),
        };
        for name in [text("package"), ""] {
            tallies.entry(name.to_owned()).or_default().add(&found);
        }
    }
    Ok(tallies)
}

fn compare_export(answer: &Export, truth: &Value) -> Tally {
    let (is_function, is_plain) = (truth["arity"].is_number(), truth["plain"] == true);
    let is_right = match answer {
        Export::Undecided { .. } => None,
        Export::Function {
            arity, optional, ..
        } => {
            Some(truth["arity"] == *arity && truth.get("optional").is_none_or(|it| it == optional))
        }
        Export::NotAFunction { .. } => Some(!is_function),
        _ => Some(false),
    };
    match is_right {
        Some(false) => eprintln!("wrong: {truth} {answer:?}"),
        None if is_plain => eprintln!("undecided: {truth} {answer:?}"),
        _ => {}
    }
    Tally {
        exports: 1,
        functions: is_function.into(),
        decided: (is_function && is_right.is_some()).into(),
        plain: is_plain.into(),
        plain_decided: (is_plain && is_right.is_some()).into(),
        wrong: (is_right == Some(false)).into(),
        ..Tally::default()
    }
}

fn compare_comments(root: &Path, file: &str, truth: &Value) -> Fallible<Tally> {
    let bytes = fs::read(root.join(file))?;
    let syntax = CommentSyntax::of_file(file, &bytes).ok_or("a language that is not read")?;
    let found = comments(syntax, &decode(&bytes).ok_or("a binary file")?)?;
    let found: BTreeSet<_> = found
        .iter()
        .map(|comment| (comment.span.start, comment.span.end))
        .collect();
    let expected: BTreeSet<(usize, usize)> = serde_json::from_value(truth["comments"].clone())?;
    let differing: Vec<_> = found.symmetric_difference(&expected).collect();
    if !differing.is_empty() {
        eprintln!("comments differ: {file} {differing:?}");
    }
    Ok(Tally {
        files: 1,
        comments: expected.len(),
        comments_wrong: differing.len(),
        ..Tally::default()
    })
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.exports += other.exports;
        self.functions += other.functions;
        self.decided += other.decided;
        self.plain += other.plain;
        self.plain_decided += other.plain_decided;
        self.wrong += other.wrong;
        self.files += other.files;
        self.comments += other.comments;
        self.comments_wrong += other.comments_wrong;
    }
}

fn print_row(name: &str, tally: &Tally) {
    let Tally {
        exports,
        functions,
        decided,
        plain,
        plain_decided,
        wrong,
        files,
        comments,
        comments_wrong,
    } = *tally;
    let share =
        |part: usize, whole: usize| format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64);
    let (decided, plain_decided) = (share(decided, functions), share(plain_decided, plain));
    println!(
        "| {name} | {exports} | {functions} | {decided} | {plain} | {plain_decided} | {wrong} | {files} | {comments} | {comments_wrong} |"
    );
}
