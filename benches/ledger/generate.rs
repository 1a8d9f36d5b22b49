//! A made-up ledger: ten records an entity in scattered order, about 295 bytes a line.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub const PIN: &str = "planning@1.4.0";

pub struct Sample {
    pub entity: String,
    pub hash: String,
    pub method: String,
    pub identity: String,
    pub conformance: bool,
    pub finding: Option<String>,
}

fn scramble(number: u64) -> u64 {
    let mixed = (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) ^ mixed >> 32
}

pub fn entity(number: u64) -> String {
    format!("specs--requirement-{number:06}")
}

/// The entity's current hash, which three in four of its records have.
pub fn hash(number: u64) -> String {
    format!("{:016x}", scramble(!number >> 1))
}

pub fn sample(number: u64, records: u64) -> Sample {
    let dice = scramble(number);
    let owner = (dice >> 24) % (records / 10).max(1);
    let quoted = if dice >> 12 & 7 == 0 {
        "\"acceptance\""
    } else {
        "acceptance"
    };
    Sample {
        entity: entity(owner),
        hash: if dice & 3 == 0 {
            format!("{dice:016x}")
        } else {
            hash(owner)
        },
        method: format!("compared with the {quoted} notes of round {}", number % 977),
        identity: format!("reviewer-{}", dice >> 8 & 15),
        conformance: dice >> 2 & 3 == 0,
        finding: (dice >> 4 & 7 == 0).then(|| {
            format!(
                "Step {} relies on a limit that is stated nowhere.",
                number % 9
            )
        }),
    }
}

/// Writes the samples as memstead would, without links.
pub fn write_unlinked(path: &Path, records: u64) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    for number in 0..records {
        let Sample {
            entity,
            hash,
            method,
            identity,
            conformance,
            finding,
        } = sample(number, records);
        let verdict = if finding.is_some() { "failed" } else { "ok" };
        let ts = 1_800_000_000 + number;
        write!(
            out,
            r#"{{"ts":{ts},"entity":"{entity}","verdict":"{verdict}","method":{method:?}"#
        )?;
        write!(
            out,
            r#","entity_hash":"{hash}","actor":"agent","client":"review-harness@2.11.0""#
        )?;
        write!(out, r#","role":"checker","identity":"{identity}""#)?;
        if conformance {
            write!(out, r#","kind":"conformance","schema_ref":"{PIN}""#)?;
        }
        if let Some(message) = finding {
            write!(
                out,
                r#","finding":{{"code":"unstated-limit","message":"{message}"}}"#
            )?;
        }
        out.write_all(b"}\n")?;
    }
    out.into_inner()?.sync_all()
}
