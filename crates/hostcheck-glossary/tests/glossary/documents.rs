use hostcheck_glossary::{Glossary, GlossaryError, MAX_GLOSSARY_BYTES};

use crate::{HEADING, glossary_of};

fn entries(glossary: &Glossary) -> Vec<String> {
    let terms = glossary.terms().iter();
    terms
        .map(|term| {
            format!(
                "{}>{}",
                term.word,
                term.replacement.as_deref().unwrap_or("")
            )
        })
        .collect()
}

#[track_caller]
fn assert_reads_as_the_clean_file(markdown: impl AsRef<[u8]>) {
    let shown = String::from_utf8_lossy(markdown.as_ref()).into_owned();
    let glossary = Glossary::parse(markdown).expect("a small text");
    assert_eq!(
        entries(&glossary),
        ["task>unit", "café job>unit", "todo>"],
        "{shown}"
    );
    assert_eq!(glossary.unclear_items(), [], "{shown}");
}

const LIST: &str = "- task, café job (say unit)\n- todo\n";

#[test]
fn the_heading_may_be_typed_in_any_way() {
    for heading in [
        "# Words this instance does not use",
        "###### WORDS THIS INSTANCE DOES NOT USE ##",
        "## **Words  This Instance Does *Not* Use**:",
        "## 3. Words this instance doesn’t use",
        "##Words this instance does not use",
        "## Appendix: words this instance does not use",
        "Words this instance does not use\n---",
        "**Words this instance does not use**",
        "<h2>Words this instance does not use</h2>\n",
        "<details>\n<summary>Words this instance does not use</summary>\n",
        "# Words this instance does not use\n\n## Words this instance does not use",
        "## Words\u{a0}this instance does not use (enforced)",
    ] {
        assert_reads_as_the_clean_file(format!(
            "# Terms\n\n- unit\n\n{heading}\n{LIST}\n# Next\n\n- other\n"
        ));
    }
}

#[test]
fn items_may_be_typed_in_any_way() {
    for list in [
        "* `task`, **café job** (Say `unit`).\n* _todo_.\n",
        "1. task; café job (say: unit)\n2) todo\n",
        "• task, café job (say unit)\n• todo\n",
        "-task, café job (say unit)\n-todo\n",
        "    - task, café job (say unit)\n    - todo\n",
        "- task,\n  café\n  job (say unit)\n\n- todo\n",
        "- “task” or \"café job\" (say “unit” instead)\n- [ ] todo\n-\n",
        "- task, café job — say unit\n- todo <!-- for now -->\n",
        "- task, café job → unit\n  - todo\n",
        "- task (say unit), café job (use unit) — it misleads\n- todo,\n",
        "Some prose first.\n\n### Work\n\n- task, café job (say unit)\n\n### Debts\n\n> - todo\n",
        "```\n- an example\n```\n\n- task,café job(say unit)\n\n  A remark.\n- todo",
    ] {
        assert_reads_as_the_clean_file(format!("{HEADING}{list}"));
    }
}

#[test]
fn the_file_may_be_saved_in_any_way() {
    let text = format!("{HEADING}{LIST}");
    let marked = format!("\u{feff}{text}");
    assert_reads_as_the_clean_file(marked.replace('\n', "\r\n"));
    assert_reads_as_the_clean_file(text.replace('\n', "\r"));
    assert_reads_as_the_clean_file(text.replace('\n', "  \n"));
    assert_reads_as_the_clean_file(text.chars().map(|c| c as u8).collect::<Vec<_>>());
    for unit in [u32::to_le_bytes, u32::to_be_bytes] {
        let units = marked.chars().map(u32::from);
        assert_reads_as_the_clean_file(units.flat_map(unit).collect::<Vec<_>>());
    }
    assert_reads_as_the_clean_file([b"\x93Terms\x94\n\n", text.as_bytes()].concat());
    for text in [&text, &marked] {
        assert_reads_as_the_clean_file(
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        );
        assert_reads_as_the_clean_file(
            text.encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect::<Vec<_>>(),
        );
    }
}

#[test]
fn an_unclear_item_is_reported_with_its_line_and_the_others_hold() {
    for item in [
        "(say unit)",
        "job (say unit",
        "job (unit)",
        "job say unit)",
        "job: a piece of work",
        "???",
        "we would rather that nobody here ever spoke of a job at all",
    ] {
        let glossary = glossary_of(&format!("- task\n- {item}\n- todo\n"));
        assert_eq!(entries(&glossary), ["task>", "todo>"]);
        let unclear: Vec<_> = glossary
            .unclear_items()
            .iter()
            .map(|it| (it.line, &*it.text))
            .collect();
        assert_eq!(unclear, [(4, item)]);
    }
}

#[test]
fn a_table_or_a_mistyped_heading_is_not_an_empty_glossary() {
    let table = glossary_of("| Word | Say |\n|---|---|\n| task | unit |\n");
    assert_eq!(table.unclear_items()[0].line, 5);
    let mistyped = Glossary::parse("## Words this instanse does not use\n- task\n").unwrap();
    assert_eq!(mistyped.unclear_items()[0].line, 1);
}

#[track_caller]
fn assert_unclear_at(markdown: &str, line: usize) {
    let glossary = Glossary::parse(markdown).expect("a small text");
    let first = glossary.unclear_items().first();
    assert_eq!(first.map(|item| item.line), Some(line), "{markdown}");
}

#[test]
fn a_section_that_is_not_read_is_reported_with_its_line() {
    for (body, line) in [
        ("<ul><li>task (say unit)</li></ul>\n", 3),
        ("<!-- a\nnote -->\n<UL>\n  <LI class=x>task\n</UL>\n", 6),
        ("<table>\n<tr><td>task</td></tr>\n</table>\n", 4),
        ("- job\n\n<ol><li>task</li></ol>\n", 5),
        ("task, ticket\n", 3),
        ("> Never write task.\n", 3),
        ("    task\n    ticket\n", 3),
        ("| task | ticket |\n|---|---|\n", 3),
        ("Avoid:\n\n```\ntask\n```\n", 6),
        ("### task\n\n### ticket\n", 1),
        ("## The list\n\n- task\n", 1),
        ("", 1),
        (&format!("- job\n\n{HEADING}task\n"), 7),
    ] {
        assert_unclear_at(&format!("{HEADING}{body}"), line);
    }
}

#[test]
fn a_heading_that_is_not_read_is_reported_with_its_line() {
    for (markdown, line) in [
        (format!("```markdown\n{HEADING}- task\n```\n"), 2),
        (format!("# Terms\n- unit\n\n~~~\n{HEADING}- task\n"), 5),
    ] {
        assert_unclear_at(&markdown, line);
    }
    for heading in [
        "## Words this project does not use",
        "## Words we don’t use",
        "## Terms this instance never uses",
        "**Words not to use**",
        "**Words this instanse does not use**",
        "Below are all the words this instance does not use.",
        "- Words this instance does not use",
    ] {
        assert_unclear_at(&format!("# Terms\n\n{heading}\n\n- task\n"), 3);
    }
}

#[test]
fn a_document_without_the_heading_refuses_nothing() {
    for markdown in [
        "",
        "# Terms\n- task\n\n```\n- job\n```\n",
        "## Words this instance uses\n\n- unit: a word we do not use lightly\n",
        "# Terms\n\nSome day we may list the words this instance does not use.\n",
        &format!("<!--\n{HEADING}- task\n-->\n"),
    ] {
        let glossary = Glossary::parse(markdown).unwrap();
        assert_eq!(glossary.terms(), [], "{markdown}");
        assert_eq!(glossary.unclear_items(), [], "{markdown}");
    }
}

#[test]
fn a_huge_or_binary_glossary_is_refused() {
    let size = MAX_GLOSSARY_BYTES + 1;
    assert_eq!(
        Glossary::parse(vec![b'a'; size]).unwrap_err(),
        GlossaryError::TooLarge(size)
    );
    assert_eq!(
        Glossary::parse(b"PK\x03\x04\0\0\0\0").unwrap_err(),
        GlossaryError::NotText
    );
}
