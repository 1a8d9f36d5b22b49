//! The examples, run as the programs that they are.

mod accept;
mod approve;
mod harness;
mod ledger;
mod showcases;
mod verify;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// Builds an example and returns its path. `cargo test` does not always build them as programs.
fn build_example(name: &str) -> PathBuf {
    let output = Command::new(env!("CARGO"))
        .args([
            "build",
            "--workspace",
            "--message-format=json",
            "--example",
            name,
        ])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let built = messages
        .flatten()
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from));
    built.last().unwrap()
}
