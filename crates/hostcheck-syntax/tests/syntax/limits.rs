//! The budget of work for one parse.

use hostcheck_syntax::{Language, ParseError, is_well_formed};

#[test]
fn input_that_the_lexer_rereads_without_end_is_refused() {
    let source = "/* ".repeat(40_000);
    assert_eq!(
        is_well_formed(Language::JavaScript, source.as_bytes()),
        Err(ParseError::TooSlow)
    );
}

#[test]
fn a_long_run_of_comments_is_within_the_budget() {
    let comments = "    # total = total + price(item, quantity)\n".repeat(2000);
    let source = format!("def f():\n    x = 1\n{comments}    y = 2\n");
    assert_eq!(
        is_well_formed(Language::Python, source.as_bytes()),
        Ok(true)
    );
}

#[test]
fn a_character_may_lie_across_two_chunks_of_input() {
    for padding in 0..3 {
        let source = format!("{}let {} = 1;", " ".repeat(padding), "語".repeat(3000));
        assert_eq!(
            is_well_formed(Language::JavaScript, source.as_bytes()),
            Ok(true)
        );
    }
}
