mod built;
mod dependencies;
mod results;

use crate::support::Files;

const MANIFEST: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

fn package(library: &str) -> Files {
    Files::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)])
}
