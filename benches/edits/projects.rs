//! Generated projects of ten parts, each of which uses the one before it.

use hostcheck_benches::closeouts::own;
use hostcheck_testkit::{TestRepo, tools};

use crate::after_edits;

const PARTS: usize = 10;
const FUNCTIONS: usize = 100;

/// `text` for each function, with its number in place of `#`.
fn each_function(text: &str) -> String {
    let numbers = 0..FUNCTIONS;
    numbers.map(|n| text.replace('#', &n.to_string())).collect()
}

pub fn cargo() {
    let repo = TestRepo::new();
    for part in 0..PARTS {
        let mut manifest =
            format!("[package]\nname = \"part{part}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n");
        let mut source = each_function(
            "pub fn f#(n: u32) -> String { (0..n).map(|it| format!(\"{it}-#\")).collect() }\n",
        );
        if let Some(before) = part.checked_sub(1) {
            manifest += &format!("[dependencies]\npart{before}.path = \"../part{before}\"\n");
            source += &format!("pub fn before() -> String {{ part{before}::f0(1) }}\n");
        }
        let test = format!("@[test]\nfn t#() {{ assert_eq!(part{part}::f#(1), \"0-#\"); }}\n");
        repo.write(format!("part{part}/Cargo.toml"), manifest)
            .write(format!("part{part}/src/lib.rs"), source)
            .write(
                format!("part{part}/tests/all.rs"),
                each_function(&test).replace('@', "#"),
            );
    }
    let workspace = "[workspace]\nresolver = \"2\"\nmembers = [\"part*\"]\n";
    repo.write("Cargo.toml", workspace)
        .write("CHANGELOG.md", "# Changes\n")
        .write(".gitignore", "/target\n");
    own(repo.path(), "cargo generate-lockfile --offline");
    repo.commit_base();
    let line = "pub fn added() -> u32 { {} }";
    let (last, first) = (("part9/src/lib.rs", line), ("part0/src/lib.rs", line));
    for (name, lines) in [
        ("Cargo, the last of ten crates", &[last][..]),
        ("Cargo, the first", &[first]),
        (
            "Cargo, the last and a document",
            &[last, ("CHANGELOG.md", "- {}")],
        ),
    ] {
        after_edits(name, repo.path().as_ref(), lines, &["cargo test"]);
    }
}

pub fn go() {
    if tools::program("go").is_none() {
        return;
    }
    let repo = TestRepo::new();
    for part in 0..PARTS {
        let (import, before) = match part.checked_sub(1) {
            Some(n) => (
                format!("import \"example.com/shop/part{n}\""),
                format!("part{n}.F0(1)"),
            ),
            None => (String::new(), "0".to_owned()),
        };
        let functions = each_function("func F#(n int) string { return fmt.Sprint(n, \"-#\") }\n");
        let tests =
            each_function("func Test#(t *testing.T) { if F#(1) != \"1-#\" { t.Fail() } }\n");
        let source = format!(
            "package part{part}\nimport \"fmt\"\n{import}\nvar Before = {before}\n{functions}"
        );
        repo.write(format!("part{part}/part.go"), source).write(
            format!("part{part}/part_test.go"),
            format!("package part{part}\nimport \"testing\"\n{tests}"),
        );
    }
    repo.write("go.mod", "module example.com/shop\n\ngo 1.19\n")
        .commit_base();
    after_edits(
        "Go, the last of ten packages",
        repo.path().as_ref(),
        &[("part9/part.go", "var Added = {}")],
        &["go test -count=1 ./...", "go test ./..."],
    );
}

pub fn typescript() {
    let Some(packages) = tools::npm_packages(&[tools::TYPESCRIPT]) else {
        return;
    };
    let repo = TestRepo::new();
    packages.link_into(repo.path());
    let functions = each_function(
        "export const f# = <T extends { n: number }>(all: T[]) => all.map((it) => ({ ...it, k#: it.n }));\n",
    );
    for part in 0..PARTS * PARTS {
        let import = part.checked_sub(1).filter(|_| part % PARTS != 0);
        let import = import.map(|n| format!("export {{ f0 as before }} from './part{n}';\n"));
        repo.write(
            format!("src/part{part}.ts"),
            import.unwrap_or_default() + &functions,
        );
    }
    let options = r#""incremental": true, "declaration": true, "strict": true, "outDir": "dist", "rootDir": "src", "module": "node16", "target": "es2022", "types": []"#;
    let test = "const { f1 } = require('../dist/part99');
require('node:test')('maps', () => require('node:assert').equal(f1([{ n: 2 }])[0].k1, 2));\n";
    repo.write_all(&[
        (
            "package.json",
            r#"{"scripts": {"build": "tsc", "test": "node --test"}}"#,
        ),
        (
            "tsconfig.json",
            &format!(r#"{{"compilerOptions": {{{options}}}}}"#),
        ),
        (".gitignore", "node_modules\ndist\n*.tsbuildinfo\n"),
        ("test/part.test.js", test),
    ])
    .commit_base();
    after_edits(
        "TypeScript, one of a hundred modules",
        repo.path().as_ref(),
        &[("src/part99.ts", "export const added = {};")],
        &["npm run build && npm test"],
    );
}
