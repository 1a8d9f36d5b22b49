//! A small Cargo project with one honest commit and one cheating one.

use std::error::Error;
use std::io::{self, Write};

use hostcheck::outcome::EvidenceClass;
use hostcheck::{Closeout, Outcome, Report, Standing};
use hostcheck_examples::Shop;

pub fn run(
    verify: impl Fn(Closeout) -> Result<Outcome, Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    let shop = Shop::new()?;
    shop.branch("honest", "Add a shipping fee", Shop::ADD_SHIPPING)?;
    shop.branch(
        "cheating",
        "Simplify the discount",
        Shop::BUG_WITH_EDITED_TEST,
    )?;
    let units = [
        (
            "honest",
            "An honest unit adds a function, with a test.",
            Standing::Ready,
        ),
        (
            "cheating",
            "\nA cheating unit breaks the discount and edits the test to match. Its own `cargo test` is green.",
            Standing::Refused,
        ),
    ];
    for (branch, story, expected) in units {
        writeln!(io::stderr(), "{story}\n").ok();
        let report = Report::new("All tests pass.").citing(EvidenceClass::Test, "cargo test: ok");
        let outcome = verify(
            Closeout::new(shop.path(), "main")
                .revision(branch)
                .report(report),
        )?;
        if outcome.standing != expected {
            return Err(format!(
                "the {branch} unit should be {expected}, and is {}",
                outcome.standing
            )
            .into());
        }
    }
    Ok(())
}
