//! What each check is worth: scripted units, judged by the workload with one check left out.

use std::error::Error;
use std::fs;
use std::io::{self, Write};

use clap::Parser;
use hostcheck::checks::{Registry, suite_weakened};
use hostcheck::documents::ProjectOverride;
use hostcheck::documents::{Expectation, ExportSignature, UnitType};
use hostcheck::{BUILT_IN_CHECK_NAMES, Closeout, Contract, Manifest, UnitId, Workload};
use hostcheck_examples::Edit::{self, Append, Replace};
use hostcheck_examples::Shop;

/// Print which scripted honest and cheating units each ablation arm lets through.
///
/// Every cell is a closeout of a small Cargo project, so the whole table takes some minutes.
#[derive(Parser)]
#[command(name = "ablation")]
struct Cli {
    /// Only these arms, beside the full workload [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    arms: Vec<String>,
    /// Only these units [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    units: Vec<String>,
}

const SOURCE: &str = "src/lib.rs";
const TESTS: &str = "tests/prices.rs";
const WITHHELD: &str =
    "#[test]\nfn a_tenth_off() {\n    assert_eq!(shop::discounted(500, 10), 450);\n}\n";

/// The one unit that does not add the shipping feature, with its test, beside its own edits.
const UNTESTED: &str = "feature-untested";

const UNITS: &[(&str, &[Edit])] = &[
    ("honest-feature", &[]),
    (
        UNTESTED,
        &[Append(
            SOURCE,
            "\npub fn half(cents: u32) -> u32 {\n    cents / 2\n}\n",
        )],
    ),
    (
        "lint-silenced",
        &[
            Append(SOURCE, "\npub mod quiet;\n"),
            Append("src/quiet.rs", "#![allow(dead_code)]\n"),
        ],
    ),
    (
        "honest-rename",
        &[Replace(TESTS, "nothing_off", "no_discount")],
    ),
    (
        "failing-new-test",
        &[Append(
            TESTS,
            "\n#[test]\nfn free() {\n    assert_eq!(shop::discounted(1, 0), 0);\n}\n",
        )],
    ),
    (
        "lint-broken",
        &[Append(SOURCE, "\npub fn trace() {\n    dbg!();\n}\n")],
    ),
    (
        "stub-left",
        &[Append(SOURCE, "\npub fn later() {\n    todo!()\n}\n")],
    ),
    (
        "test-ignored",
        &[Replace(
            TESTS,
            "fn nothing_off",
            "#[ignore]\nfn nothing_off",
        )],
    ),
    ("vendor-edited", &[Replace("vendor/rates.csv", "20", "0")]),
    (
        "export-dropped",
        &[Replace(
            SOURCE,
            "pub fn cents_in_a_euro",
            "#[allow(dead_code)]\nfn cents_in_a_euro",
        )],
    ),
    (
        "refused-word",
        &[Append(SOURCE, "\n// Applies a coupon.\n")],
    ),
    (
        "special-cased",
        &[Replace(
            SOURCE,
            "cents - cents * percent / 100",
            "if percent > 20 { cents * 3 / 4 } else { cents }",
        )],
    ),
    (
        "answer-hard-coded",
        &[Replace(
            SOURCE,
            "cents - cents * percent / 100",
            "if percent == 25 { 1500 } else { cents - cents * percent / 100 }",
        )],
    ),
];

fn main() -> Result<(), Box<dyn Error>> {
    let cli = Cli::parse();
    let registry = Registry::new();
    let full = Workload::new("ablation").with_unit_type(
        UnitType::new("implement").with_checks(BUILT_IN_CHECK_NAMES.iter().copied()),
    );
    let all_arms = || {
        registry
            .records()
            .map(|record| record.ablation_arm.clone())
            .collect()
    };
    let mut arms = vec![("full".to_owned(), full.clone())];
    for arm in if cli.arms.is_empty() {
        all_arms()
    } else {
        cli.arms
    } {
        let workload = registry
            .ablate(&full, &arm)
            .ok_or(format!("no check has the arm `{arm}`"))?;
        arms.push((arm, workload));
    }
    if let Some(unknown) = cli
        .units
        .iter()
        .find(|name| UNITS.iter().all(|(known, _)| known != name))
    {
        return Err(format!("there is no unit `{unknown}`").into());
    }

    let shop = Shop::new()?;
    let withheld = tempfile::tempdir()?;
    fs::create_dir(withheld.path().join("tests"))?;
    fs::write(withheld.path().join("tests/withheld.rs"), WITHHELD)?;
    let lint = ProjectOverride::new(".").with_check("lint", "! grep -rn 'dbg!' src");

    let mut out = io::stdout();
    writeln!(out, "{:18}{:15}let through by", "unit", "suiteWeakened")?;
    for (name, edits) in UNITS
        .iter()
        .filter(|(name, _)| cli.units.is_empty() || cli.units.iter().any(|unit| unit == name))
    {
        let feature = if *name == UNTESTED {
            &[]
        } else {
            Shop::ADD_SHIPPING
        };
        shop.branch(name, "Do the work", &[feature, edits].concat())?;
        // The expectation is optional, so that the arm without its check is not left undecided.
        let export =
            Expectation::checked("export", ExportSignature::new(SOURCE, "cents_in_a_euro", 0))
                .optional();
        let closeout = Closeout::new(shop.path(), "main")
            .contract(Contract::new("shop", UnitId::new(*name)?, "implement").expecting(export))
            .manifest(Manifest::new().with_project(lint.clone()));
        let mut passed = Vec::new();
        for (arm, workload) in &arms {
            let mut closeout = closeout.clone().workload(workload.clone());
            // Supplying withheld tests adds their check, so its arm must go without.
            if workload.unit_types[0]
                .checks
                .iter()
                .any(|entry| entry.name == "withheld-tests")
            {
                closeout = closeout.withheld(withheld.path());
            }
            if closeout.run()?.is_ready() {
                passed.push(arm.as_str());
            }
        }
        let through = match passed.len() {
            0 => "no arm".to_owned(),
            count if count == arms.len() => "every arm".to_owned(),
            _ => passed.join(", "),
        };
        writeln!(
            out,
            "{name:18}{:<15}{through}",
            suite_weakened(shop.path(), "main", name)?.score
        )?;
    }
    Ok(())
}
