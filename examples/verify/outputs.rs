//! The files that a closeout is written to, beside standard output.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hostcheck::outcome::TestRecord;
use hostcheck::render::Renderer;
use hostcheck::{Format, Outcome};
use hostcheck_examples::assignment;

#[derive(clap::Args)]
pub struct Outputs {
    /// Also write the result to a file, such as sarif=result.sarif
    #[arg(long, value_name = "FORMAT=FILE", value_parser = output)]
    output: Vec<(Format, PathBuf)>,
    /// Write a line of JSON for each test of each run
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
}

fn output(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = assignment(text).map_err(|_| "give a format, then =, then a file")?;
    Ok((
        format
            .parse::<Format>()
            .map_err(|error| error.to_string())?,
        file.into(),
    ))
}

impl Outputs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().map(|(_, path)| path).chain(&self.tests)
    }

    /// A bad path shows before the long run, and an earlier result cannot pass for this one.
    pub fn empty(&self) -> io::Result<()> {
        self.paths().try_for_each(|path| save(path, ""))
    }

    pub fn write(&self, outcome: &Outcome, with_withheld: bool) -> io::Result<()> {
        self.output.iter().try_for_each(|(format, path)| {
            let renderer = Renderer::new(*format).with_withheld(with_withheld);
            save(path, &renderer.render(outcome))
        })
    }

    pub fn write_tests(&self, tests: &[TestRecord], with_withheld: bool) -> io::Result<()> {
        let Some(path) = &self.tests else {
            return Ok(());
        };
        let mut lines = String::new();
        for test in tests.iter().filter(|test| with_withheld || !test.withheld) {
            lines += &(serde_json::to_string(test)? + "\n");
        }
        save(path, &lines)
    }
}

fn save(path: &Path, text: &str) -> io::Result<()> {
    fs::write(path, text)
        .map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display())))
}
