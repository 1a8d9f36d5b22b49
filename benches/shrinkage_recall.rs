//! Deletes, disarms and weakens a sample of each repository's assertions, one at a time, and counts
//! how many of those mutants are reported as a loss.

use std::collections::BTreeMap;

use hostcheck_benches::repository::{Outcome, git, kind_by_name};
use hostcheck_shrink::{CodeKind, SuiteFile, compare_suites};
use hostcheck_syntax::{Language, is_well_formed};
use hostcheck_testkit::mutation::{Assertion, Dice, Mutation, assertions};

const USAGE: &str = "usage: shrinkage-recall ASSERTIONS-PER-REPOSITORY SEED REPOSITORY...";

struct Source {
    path: String,
    text: String,
    kind: CodeKind,
}

/// How many mutants were reported, and how many were made, under each heading.
type Tally = BTreeMap<String, (usize, usize)>;

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [count, seed, repositories @ ..] = arguments.as_slice() else {
        return Err(USAGE.into());
    };
    let (count, seed): (usize, u64) = (count.parse()?, seed.parse()?);
    let (mut tally, mut sampled) = (Tally::new(), 0);
    for repository in repositories {
        let (sources, mut dice) = (sources(repository)?, Dice(seed));
        let mut left: Vec<_> = sources.iter().flat_map(Source::assertions).collect();
        for _ in 0..count {
            let Some((source, assertion)) = dice.draw(&mut left) else {
                break;
            };
            let mutants =
                Mutation::FAMILIES.map(|family| source.mutant(&assertion, family, &mut dice));
            sampled += usize::from(mutants.iter().any(Option::is_some));
            for (mutation, mutant) in mutants.into_iter().flatten() {
                let reported = source.loses_by(&mutant);
                if !reported {
                    let start = assertion.text().lines().next().unwrap_or("");
                    println!(
                        "missed {mutation:?} {}:{} {start}",
                        source.path,
                        assertion.line()
                    );
                }
                for heading in [
                    format!("by {mutation:?}"),
                    format!("in {repository}"),
                    "in all".into(),
                ] {
                    let (found, made) = tally.entry(heading).or_default();
                    (*found, *made) = (*found + usize::from(reported), *made + 1);
                }
            }
        }
    }
    for (heading, (found, made)) in tally {
        let rate = 100.0 * found as f64 / made as f64;
        println!("{found} of {made} reported ({rate:.1}%) {heading}");
    }
    println!("{sampled} assertions mutated");
    Ok(())
}

/// The files at `HEAD` that can hold tests.
fn sources(repository: &str) -> Outcome<Vec<Source>> {
    let paths = git(repository, &["ls-tree", "-rz", "--name-only", "HEAD"])?;
    let mut sources = Vec::new();
    for path in String::from_utf8_lossy(&paths).split('\0') {
        if let Some(kind) =
            kind_by_name(path).filter(|&kind| kind == CodeKind::Test || path.ends_with(".rs"))
        {
            let bytes = git(repository, &["cat-file", "blob", &format!("HEAD:{path}")])?;
            let (path, text) = (
                path.to_owned(),
                String::from_utf8_lossy(&bytes).into_owned(),
            );
            sources.push(Source { path, text, kind });
        }
    }
    Ok(sources)
}

impl Source {
    /// In production code, only the assertions from its module of tests on.
    fn assertions(&self) -> Vec<(&Self, Assertion<'_>)> {
        let opens_tests = |line: &str| line.starts_with("mod test") && line.ends_with('{');
        let first_line = match self.kind {
            CodeKind::Test => 0,
            CodeKind::Production => self
                .text
                .lines()
                .position(opens_tests)
                .unwrap_or(usize::MAX),
        };
        let found = assertions(&self.path, &self.text).into_iter();
        found
            .filter(|assertion| assertion.line() > first_line)
            .map(|assertion| (self, assertion))
            .collect()
    }

    /// The file after one of the mutations, drawn from those that apply and leave it well formed.
    fn mutant(
        &self,
        assertion: &Assertion<'_>,
        family: &[Mutation],
        dice: &mut Dice,
    ) -> Option<(Mutation, String)> {
        let (language, mut left) = (Language::of_path(&self.path)?, family.to_vec());
        std::iter::from_fn(|| dice.draw(&mut left))
            .filter_map(|mutation| Some((mutation, assertion.mutated(mutation)?)))
            .find(|(_, mutant)| matches!(is_well_formed(language, mutant.as_bytes()), Ok(true)))
    }

    fn loses_by(&self, mutant: &str) -> bool {
        let [before, after] =
            [&self.text, mutant].map(|text| [SuiteFile::new(&self.path, text, self.kind)]);
        !compare_suites(&before, &after).losses().is_empty()
    }
}
