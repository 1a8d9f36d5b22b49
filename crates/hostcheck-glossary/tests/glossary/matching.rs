use crate::{glossary, glossary_of, lines_hit};

#[track_caller]
fn assert_finds(items: &str, text: &str, expected: &[&str]) {
    let hits = glossary_of(items).lint_text(text);
    assert_eq!(
        hits.iter().map(|hit| &*hit.found).collect::<Vec<_>>(),
        expected,
        "{text}"
    );
}

#[test]
fn a_hit_says_where_what_and_what_instead() {
    let hits = glossary()
        .lint_source("a.js", "é();\né(); // Größe: one Backlog\n  // items.\n")
        .unwrap();
    let [hit] = &hits[..] else { panic!("{hits:?}") };
    assert_eq!((hit.line, hit.column, hit.end_line), (2, 20, 3));
    assert_eq!((&*hit.word, &*hit.found), ("backlog item", "Backlog items"));
    assert_eq!(hit.replacement.as_deref(), Some("obligation"));
    assert_eq!(hit.context, "Größe: one Backlog items.");
}

#[test]
fn prose_uses_of_a_word_are_found() {
    for text in [
        "TASK",
        "tAsK",
        "the task's end",
        "the tasks’ end",
        "a sub-task",
        "task-based",
        "(task)",
        "\"task\"",
        "*task*",
        "_task_",
        "task/unit",
        "task(s)",
        "Done.Task two",
        "it`s a task",
        "TODO(someone): later",
        "todo: later",
        "@todo later",
        "[task](https://example.com)",
        "ta\u{ad}sk",
        "ｔａｓｋ",
        "@param name the task",
        "```\nan open fence, and a task",
        "完成task了",
    ] {
        assert_eq!(glossary().lint_text(text).len(), 1, "{text}");
    }
}

#[test]
fn identifiers_addresses_and_longer_words_are_not() {
    for text in [
        "multitasking",
        "tasked",
        "taské",
        "task2",
        "task_id",
        "_task",
        "__task__",
        "runTask",
        "TaskQueue",
        "toDo",
        "`task`",
        "``a ` task``",
        "`the\ntask`",
        "task()",
        "this.task",
        "task.id",
        "tokio::task",
        "$task",
        "@task",
        "--task",
        "task = 1",
        "src/task/main.js",
        "/api/task",
        "https://example.com/task?ticket=1#todo",
        "www.example.com/task",
        "task@example.com",
        "```js\nlet task;\n\nrun(task);\n```",
        ">>> run(task)",
        "@param {Task} task - the unit",
        "@returns {Task} it",
        "see {@link Task}",
        ":param task: the unit",
        "Args:\n    task (int): the unit",
    ] {
        assert_eq!(glossary().lint_text(text), [], "{text}");
    }
}

#[test]
fn plurals_follow_english() {
    let items = "- story, batch, person, shelf, analysis, new, PR, can\n";
    let text = "stories batches people shelves analyses PRs, but news, storys2 and can't";
    assert_finds(
        items,
        text,
        &["stories", "batches", "people", "shelves", "analyses", "PRs"],
    );
    assert_finds(
        "- point of contact\n",
        "two points of contact",
        &["points of contact"],
    );
}

#[test]
fn case_and_form_fold_in_every_script() {
    assert_finds(
        "- tâche\n",
        "TÂCHES ta\u{302}che tache",
        &["TÂCHES", "ta\u{302}che"],
    );
    assert_finds(
        "- Straße, задача, οδός\n",
        "STRASSE ЗАДАЧА ΟΔΌΣ подзадача",
        &["STRASSE", "ЗАДАЧА", "ΟΔΌΣ"],
    );
    assert_finds("- 任务\n", "这个任务完成了，任何服务", &["任务"]);
}

#[test]
fn a_term_keeps_its_punctuation() {
    assert_finds(
        "- C++, I/O, to-do, .NET\n",
        "C and C++, I/O, to do a to-do on the net or .NET",
        &["C++", "I/O", "to-do", ".NET"],
    );
}

#[test]
fn the_longest_term_wins() {
    assert_finds(
        "- backlog, backlog item\n",
        "a backlog-item, a backlog. Item two",
        &["backlog-item", "backlog"],
    );
}

#[test]
fn a_phrase_crosses_a_line_break_but_not_code_or_a_blank_line() {
    assert_eq!(
        lines_hit("a.js", "/**\r\n * A backlog\r\n * item.\r\n */"),
        [2]
    );
    assert_eq!(
        lines_hit("a.rs", "/// A backlog\n/// item.\nfn f() {}"),
        [1]
    );
    assert_eq!(lines_hit("a.py", "x = 1  # backlog\n       # item\n"), [1]);
    for apart in [
        "// backlog\n//\n// item",
        "// backlog\n\n// item",
        "a; // backlog\nb; // item",
        "// backlog `x` item",
    ] {
        assert_eq!(lines_hit("a.js", apart), [0; 0], "{apart}");
    }
}

#[test]
fn a_commit_message_is_read_without_its_names() {
    let message = "Merge branch 'task-7'\n\nEnd the ticket\n\nSigned-off-by: Task Runner\n";
    let hits = glossary().lint_commit_message(message);
    assert_eq!(
        hits.iter()
            .map(|hit| (hit.line, hit.column))
            .collect::<Vec<_>>(),
        [(3, 9)]
    );
}

#[test]
fn many_files_come_back_in_order() {
    let files: Vec<_> = (0..40)
        .map(|blank| ("a.toml", "\n".repeat(blank) + "# task"))
        .collect();
    let lines = glossary()
        .lint_sources(&files)
        .into_iter()
        .map(|hits| hits.unwrap()[0].line);
    assert!(lines.eq(1..=40));
}
