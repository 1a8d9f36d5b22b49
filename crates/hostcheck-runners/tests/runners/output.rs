use hostcheck_runners::RunEnding;

use crate::support::{Files, Host, testing_with};

#[test]
fn output_keeps_its_ends_without_colour_or_the_stage() {
    let line = r#"printf '\033[31mfirst\033[0m\t%s/a.c\n' "$PWD"; seq 100000; echo last; exit 3"#;
    let run = Host::new()
        .overriding(testing_with(line))
        .run(&Files::default());
    assert_eq!(run.command.ending, RunEnding::Exited(3));
    assert!(run.command.output.starts_with("first\ta.c\n1\n"));
    assert!(run.command.output.ends_with("100000\nlast\n"));
    assert!(run.command.output.len() < 40_000);
    assert!(run.reports.is_empty());
}
