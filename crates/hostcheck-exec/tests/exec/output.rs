use std::io::Write;

use hostcheck_exec::BoundedOutput;

#[test]
fn head_and_tail_are_kept_however_the_writes_are_cut() {
    for size in 1..=26 {
        let mut output = BoundedOutput::new(3, 5);
        for chunk in b"abcdefghijklmnopqrstuvwxyz".chunks(size) {
            output.write_all(chunk).unwrap();
        }
        assert_eq!(output.text(), "abc\n[18 bytes omitted]\nvwxyz");
        assert_eq!((output.total(), output.omitted()), (26, 18));
    }
}

#[test]
fn output_that_fits_is_whole_even_with_a_character_across_the_seam() {
    let mut output = BoundedOutput::new(2, 4);
    output.write_all("a€bc".as_bytes()).unwrap();
    assert_eq!(output.text(), "a€bc");
}
