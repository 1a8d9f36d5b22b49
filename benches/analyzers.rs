//! Linting comments beside the bare parse, and finding an export beside importing it with Node.

use std::hint::black_box;
use std::process::Command;
use std::time::Duration;
use std::{fs, path::Path};

use criterion::Criterion;
use hostcheck_benches::{medians, print_baseline, timed};
use hostcheck_exports::{Export, Exports, Folder};
use hostcheck_glossary::Glossary;
use hostcheck_syntax::{Language, is_well_formed};
use hostcheck_tree::parallel;

const FILES: usize = 1_000;
const FUNCTIONS_PER_FILE: usize = 10;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for words in [10, 10_000] {
        let markdown = glossary_of(words);
        criterion.bench_function(&format!("read glossary/{words}"), |bencher| {
            bencher.iter(|| Glossary::parse(&markdown).unwrap());
        });
    }
    report_lint("each holding a refused word", "task", FILES);
    report_lint("none holding a refused word", "entry", 0);
    report_export(
        "a module of 10 functions",
        &[("index.mjs".to_owned(), module(0, 10, "entry"))],
        "price0x9",
    );
    report_export(
        "a module of 200 functions",
        &[("index.mjs".to_owned(), module(0, 200, "entry"))],
        "price0x9",
    );
    let named = |index| format!("export {{ price{index}x9 }} from './part{index}.mjs';\n");
    report_export(
        "an index that names 100 modules",
        &package(100, named),
        "price50x9",
    );
    let starred = |index| format!("export * from './part{index}.mjs';\n");
    report_export(
        "an index of 100 `export *`",
        &package(100, starred),
        "price50x9",
    );
    criterion.final_summary();
}

/// An ES module whose functions name a parameter `word`, and whose first comment uses it.
fn module(index: usize, functions: usize, word: &str) -> String {
    let function = |nth| {
        format!(
            "/**\n * Prices the lines of a cart, less the discount of tier {nth}.\n * @param {{Cart}} cart what was ordered\n */\n\
             export function price{index}x{nth}(cart, {word}, rate = 0.2) {{\n  let total = 0;\n\
             \x20 for (const line of cart.lines) {{\n    // Returned goods have a negative count.\n\
             \x20   if (line.count > 0) total += line.price * line.count;\n  }}\n\
             \x20 {word}.log(`priced ${{cart.id}}`, {{ total, url: 'https://example.com/{nth}' }});\n\
             \x20 return Math.round(total * (1 + rate));\n}}\n\n"
        )
    };
    format!("// One {word} for each cart.\n\n") + &(0..functions).map(function).collect::<String>()
}

fn package(parts: usize, re_export: impl Fn(usize) -> String) -> Vec<(String, String)> {
    let index = ("index.mjs".to_owned(), (0..parts).map(re_export).collect());
    let part = |nth| {
        (
            format!("part{nth}.mjs"),
            module(nth, FUNCTIONS_PER_FILE, "entry"),
        )
    };
    (0..parts).map(part).chain([index]).collect()
}

fn glossary_of(words: usize) -> String {
    let item = |nth: usize| match nth % 4 {
        0 => format!("- phrase{nth} of words (say other)\n"),
        _ => format!("- word{nth}x (say other)\n"),
    };
    "## Words this instance does not use\n\n- task (say unit)\n".to_owned()
        + &(1..words).map(item).collect::<String>()
}

fn report_lint(case: &str, word: &str, hits: usize) {
    let files: Vec<_> = (0..FILES)
        .map(|nth| {
            (
                format!("src/part{nth}.js"),
                module(nth, FUNCTIONS_PER_FILE, word),
            )
        })
        .collect();
    let glossaries = [10, 10_000].map(glossary_of);
    let [parse, few, many] = medians(7, || {
        let is_parsed = |(_, source): &(String, String)| {
            is_well_formed(Language::JavaScript, source.as_bytes()).unwrap()
        };
        let (parse, parsed) = timed(|| parallel::map::<_, _, Vec<_>>(&files, is_parsed));
        assert!(!parsed.contains(&false));
        let [few, many] = glossaries.each_ref().map(|markdown| {
            let (time, found) = timed(|| Glossary::parse(markdown).unwrap().lint_sources(&files));
            assert_eq!(found.into_iter().flat_map(Result::unwrap).count(), hits);
            time
        });
        [parse, few, many]
    });
    println!("lint {FILES} files, {case}, against 10 words: {few:.2?}");
    print_baseline("the bare parse", parse, few);
    println!("the same against 10,000 words: {many:.2?}");
    print_baseline("10 words", few, many);
}

fn report_export(case: &str, files: &[(String, String)], name: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (path, source) in files {
        fs::write(folder.path().join(path), source).unwrap();
    }
    let [ours, node] = medians(21, || {
        let (ours, export) =
            timed(|| Exports::new(&Folder::new(folder.path())).find("index.mjs", black_box(name)));
        assert!(
            matches!(export, Ok(Export::Function { arity: 2, .. })),
            "{export:?}"
        );
        [ours, timed(|| import_with_node(folder.path(), name)).0]
    });
    println!("one export of {case}: {ours:.2?}");
    print_baseline("a Node process that imports it", node, ours);
}

fn import_with_node(folder: &Path, name: &str) {
    let script = format!(
        "import('./index.mjs').then((it) => process.stdout.write(String(it.{name}.length)))"
    );
    let output = Command::new("node")
        .args(["-e", &script])
        .current_dir(folder)
        .output()
        .expect("node is on the PATH");
    assert_eq!(output.stdout, b"2", "{output:?}");
}
