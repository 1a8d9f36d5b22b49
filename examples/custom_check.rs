//! A harness's own check: no `dbg!` in the Rust files that a unit changed.

use std::error::Error;
use std::io::{self, Write};

use clap::Parser;
use hostcheck::checks::{Check, CheckError, CheckOption, Options, RegistryRecord, Unit};
use hostcheck::documents::CheckEntry;
use hostcheck::outcome::{Evidence, EvidenceClass, Finding, Location, Side};
use hostcheck::{Closeout, Format};
use hostcheck_examples::{Edit, Shop};

/// Register a check of one's own, and run it beside a built-in one on a small generated project.
#[derive(Parser)]
#[command(name = "custom_check")]
struct Cli {}

struct NoDebugOutput;

impl Check for NoDebugOutput {
    fn record(&self) -> RegistryRecord {
        RegistryRecord::new(
            "no-debug-output",
            EvidenceClass::Command,
            "No changed Rust file calls `dbg!`.",
        )
        .absorbing("A unit leaves its debugging behind.")
        .with_option(CheckOption::choice("tests", "allowed", &["refused"]))
        .with_limitation("It reads lines, so `dbg!(` in a string or a comment counts too.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let mut findings = Vec::new();
        for file in unit.changed_files()? {
            let is_spared = file.path.starts_with("tests/") && options.get("tests") == "allowed";
            if is_spared || !file.path.ends_with(".rs") {
                continue;
            }
            let bytes = unit.read(Side::Revision, &file.path)?.unwrap_or_default();
            for (number, line) in (1..).zip(String::from_utf8(bytes)?.lines()) {
                if line.contains("dbg!(") {
                    let location = Location::new(&file.path).with_line(number);
                    findings
                        .push(Finding::blocking("debug-output", "remove this `dbg!`").at(location));
                }
            }
        }
        Ok(vec![if findings.is_empty() {
            Evidence::pass("no changed file calls `dbg!`")
        } else {
            Evidence::fail("debug output was left in").with_findings(findings)
        }])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Cli::parse();
    let shop = Shop::new()?;
    shop.branch(
        "noisy",
        "Look into the discount",
        &[Edit::Replace(
            "src/lib.rs",
            "cents * percent",
            "dbg!(cents * percent)",
        )],
    )?;

    let outcome = Closeout::new(shop.path(), "main")
        .register(NoDebugOutput)
        .checks([
            CheckEntry::new("identity-untouched"),
            CheckEntry::new("no-debug-output").with_option("tests", "refused"),
        ])
        .run()?;
    Ok(io::stdout().write_all(Format::Text.render(&outcome).as_bytes())?)
}
