//! In each sample the lines that say `task` are comments, and those that say `ticket` are not.

use crate::glossary;

#[track_caller]
fn assert_reads(path: &str, source: &str) {
    let lines = source
        .lines()
        .zip(1..)
        .filter(|(line, _)| line.contains("task"));
    let expected: Vec<_> = lines
        .map(|(_, number)| (number, "task".to_owned()))
        .collect();
    for source in [
        source.to_owned(),
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    ] {
        let hits = glossary()
            .lint_source(path, &source)
            .expect("a readable file");
        let found: Vec<_> = hits.into_iter().map(|hit| (hit.line, hit.word)).collect();
        assert_eq!(found, expected, "{path}: {source}");
    }
}

#[test]
fn javascript_and_typescript() {
    let source = "#!/usr/bin/env ticket\nconst a = '// ticket', b = /[/* ticket ]/; // task\n\
        const c = `\n// ticket\n${a /* task */}`;\n/*\ntask\n*/\nclass A { #ticket = 1 }\n";
    for path in ["a.js", "a.MJS", "a.ts", "a.tsx"] {
        assert_reads(path, source);
    }
    for path in ["a.jsx", "a.tsx"] {
        assert_reads(
            path,
            "const a = <p title='// ticket'>\n// ticket\n{/* task */}\n</p>;\n",
        );
    }
}

#[test]
fn python() {
    assert_reads(
        "a.py",
        "# task\n'''A task.'''\nx = '# ticket'\n'''ticket'''\nclass A:\n    r\"\"\"\n    task\n    \"\"\"\n\
         \x20   async def f(self):\n        # task\n        'One\\ntask'\n        return '''ticket'''\n\
         def g():\n    f'{x} ticket'\ndef h():\n    'ticket'.strip()\n",
    );
    assert_reads("a.py", "'One\\ntask'\n");
}

#[test]
fn rust_go_and_java() {
    assert_reads(
        "a.rs",
        "//! task\n#[ticket]\nfn f<'a>() { r#\"// ticket\"#; '\"'; } /* /* a */ task */\n/// task\nstruct A;\n",
    );
    assert_reads(
        "a.go",
        "package a // task\nvar a = `\n// ticket\n`\n/* task */\n",
    );
    assert_reads(
        "A.java",
        "/** task */\nclass A { String a = \"\"\"\n// ticket\n\"\"\"; } // task\n",
    );
}

#[test]
fn c_and_cpp() {
    let source = "#include <ticket>\n#define A 1 // task\n#define B \"// ticket\"\n#define C 2 /* task */\n\
        #pragma once // task\nchar q = '\"'; // task\n";
    assert_reads("a.c", source);
    assert_reads("a.hpp", source);
    assert_reads("a.cc", "auto a = R\"(\n// ticket\n)\"; // task\n");
}

#[test]
fn ruby_and_shell() {
    assert_reads(
        "a.rb",
        "a = \"#{ticket}\" # task\n=begin\ntask\n=end\nb = <<~X\n  # ticket\nX\n",
    );
    assert_reads(
        "a.sh",
        "echo ${#ticket} a#ticket '# ticket' # task\ncat <<X\n# ticket\nX\n",
    );
    assert_eq!(
        crate::lines_hit("bin/run", "#!/usr/bin/env python3\n# task\n"),
        [2]
    );
}

#[test]
fn toml() {
    assert_reads(
        "a.toml",
        "# task\na = \"\\\" # ticket\" # task\nb = 'c:\\' # task\nc = '''\n# ticket\n'''' # task\n",
    );
}

#[test]
fn yaml() {
    assert_reads(
        "a.yml",
        "--- # task\na: it's b#ticket # task\nb: 'it''s # ticket'\nc: \"one\n  # ticket\" # task\n\
         d: | # task\n  # ticket\n\n  x\n# task\ne:\n  - run: >-\n      # ticket\n    # task\n    f: [a, '# ticket'] # task\n\
         \x20 - |\n    # ticket\ng: plain\n  'tis more # task\nh: !!str &x \"# ticket\"\ni: a > b # task\n  # task\n",
    );
}

#[test]
fn sql() {
    assert_reads(
        "a.sql",
        "SELECT 'it''s -- ticket', \"-- ticket\" -- task\n/*\ntask */\nSELECT 'c:\\', 'it\\'s -- ticket'; -- task\n\
         SELECT $a$ -- ticket $a$, $1;\nCREATE FUNCTION f() AS $$\n-- task\n$$; -- task\n",
    );
}

#[test]
fn style_sheets() {
    assert_reads(
        "a.css",
        "#ticket { content: '/* ticket */'; background: url(a/* ticket) } /* task */\n// ticket\n",
    );
    assert_reads("a.scss", "a { background: url(//ticket) } // task\n");
}

#[test]
fn html() {
    assert_reads(
        "a.html",
        "<p title=\"<!-- ticket -->\">it's a ticket // ticket</p><!--\ntask -->\n<SCRIPT>\n'<!-- ticket -->' // task\n</SCRIPT>\n\
         <style>/* task */</style>\n<textarea><!-- ticket --></textarea>\n<script type=\"text/plain\">// ticket</script>\n",
    );
}

#[test]
fn a_syntax_error_elsewhere_changes_nothing() {
    for broken in [
        "function broken( {",
        "const = ;",
        "}}}",
        "const a = 'open;",
        "if (a) {",
    ] {
        let source = format!(
            "// task\n{broken}\nconst u = 'a // ticket';\n/* task */\nexport function f() {{}} // task\n"
        );
        assert_reads("a.js", &source);
        assert_reads("a.ts", &source);
    }
    for broken in ["def broken(:", "x = (1,", "class", "x = 'open"] {
        assert_reads(
            "a.py",
            &format!("{broken}\ndef f():\n    \"\"\"A task.\"\"\"\n    return '# ticket' # task\n"),
        );
    }
    assert_reads("a.rs", "fn broken( {\n// task\nfn f() { \"// ticket\" }\n");
    assert_reads(
        "a.go",
        "package a\nfunc broken( {\n// task\nfunc f() { g(\"// ticket\") }\n",
    );
}
