//! The program that `check-packages` builds outside the checkout.

use hostcheck::Closeout;
use hostcheck::outcome::EvidenceVerdict;

fn main() -> Result<(), hostcheck::Error> {
    let closeout = Closeout::new(std::env::args().nth(1).unwrap_or_default(), "main");
    let outcome = closeout.run()?;
    let failed: Vec<_> = (outcome.evidence.iter())
        .filter(|evidence| evidence.verdict == EvidenceVerdict::Fail)
        .map(|evidence| evidence.check.as_str())
        .collect();
    let state = closeout.status()?.state;
    println!("{} by {}, {state}", outcome.standing, failed.join(" "));
    Ok(())
}
