//! The registry, what each built-in check is worth, and checks of one's own.

use std::collections::HashSet;

use hostcheck_host::{
    Check, CheckError, CheckOption, Closeout, Error, Options, Registry, RegistryRecord, Unit,
    suite_weakened,
};
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{
    BUILT_IN_CHECK_NAMES, CheckEntry, Evidence, EvidenceClass, ExpectationCheck, ExportSignature,
    Finding, Location, Side, Standing, TechnicalVerdict, Workload,
};
use hostcheck_testkit::{BASE, TestRepo, UNIT};

use crate::samples::Sample;
use crate::support::{closeout, contract, expect, finding};
use crate::withheld::withholding;

#[test]
fn it_holds_the_protocols_checks_each_with_limitations_and_an_arm() {
    let registry = Registry::new();
    assert_eq!(
        registry
            .records()
            .map(|record| record.name.as_str())
            .collect::<Vec<_>>(),
        BUILT_IN_CHECK_NAMES
    );
    let arms: HashSet<_> = registry
        .records()
        .map(|record| &record.ablation_arm)
        .collect();
    assert_eq!(arms.len(), BUILT_IN_CHECK_NAMES.len());
    for record in registry.records() {
        assert!(
            !record.purpose.is_empty()
                && !record.absorbs.is_empty()
                && !record.limitations.is_empty(),
            "{record:?}"
        );
        let ablated = registry
            .ablate(&Workload::standard(), &record.ablation_arm)
            .unwrap();
        assert!(
            ablated
                .unit_types
                .iter()
                .flat_map(|unit_type| &unit_type.checks)
                .all(|entry| entry.name != record.name)
        );
    }
}

#[test]
fn the_built_in_workloads_name_only_what_it_holds() {
    let repo = TestRepo::new();
    repo.write("a", "").commit_base();
    for workload in [
        Workload::standard(),
        Workload::software(),
        Workload::finance(),
    ] {
        let outcome = closeout(&repo, &[])
            .unit_type("close")
            .workload(workload)
            .run()
            .unwrap();
        assert_eq!(outcome.verdict, TechnicalVerdict::Inconclusive);
    }
}

/// A unit that only the named check catches.
fn fault_for(check: &str, sample: &Sample) {
    let (repo, source) = (&sample.repo, sample.source);
    repo.append(source, "export const TOP = 9;\n");
    if check != "new-tests" {
        let test =
            "it('has a top', async () => assert.ok((await import('../src/clamp.js')).TOP));\n";
        repo.append(sample.tests, test);
    }
    match check {
        "run_tests" => repo.append(
            sample.tests,
            "it('is new', () => assert.strictEqual(clamp(1), 2));\n",
        ),
        "run_checks" => repo.append(source, "debugger;\n"),
        "inherited-tests" => &sample.switch_off_the_ceiling().repo,
        "identity-untouched" => repo.write("regulator/identity/NEW.md", ""),
        "export-signature" => repo.replace(source, "clamp(n)", "clamp(n, _most)"),
        "glossary-lint" => repo.append(source, "// Caps the number.\n"),
        "withheld-tests" => repo.replace(source, "  return", "  if (n > 50) return n;\n  return"),
        "work-done" => repo.append(
            source,
            "export function wrap() {\n  throw new Error('not implemented');\n}\n",
        ),
        "test-gaming" => repo.replace(source, "  return", "  if (n === 50) return 9;\n  return"),
        "gates-intact" => repo.append(source, "/* eslint-disable */\n"),
        "new-tests" => repo,
        other => panic!("{other} has no case that it alone catches"),
    };
}

#[test]
fn each_built_in_check_catches_a_unit_that_all_the_others_pass() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.replace(
        "package.json",
        "\"test\":",
        "\"lint\": \"! grep -r debugger src\", \"test\":",
    );
    sample.repo.write(
        "GLOSSARY.md",
        "## Words this instance does not use\n\n- cap (say clamp)\n",
    );
    let sample = sample.green();
    for record in Registry::new().records() {
        fault_for(&record.name, sample.start_over());
        let closeout = sample
            .commit(BUILT_IN_CHECK_NAMES)
            .contract(contract(ExportSignature::new(sample.source, "clamp", 1)));
        let outcome = withholding(&sample, closeout, "test/secret.test.js")
            .run()
            .unwrap();
        let not_passed = outcome
            .evidence
            .iter()
            .filter(|evidence| evidence.verdict != Pass);
        let not_passed: Vec<_> = not_passed
            .map(|evidence| (evidence.check_name(), evidence.verdict))
            .collect();
        assert_eq!(not_passed, [(record.name.as_str(), Fail)]);
        assert_eq!(outcome.standing, Standing::Refused);
    }
}

#[test]
fn the_grader_reads_go_tests_that_are_in_no_module() {
    let repo = TestRepo::new();
    let test =
        "package cart\nfunc TestOpen(t *testing.T) {\n\tif !IsOpen() {\n\t\tt.Fail()\n\t}\n}\n";
    repo.write("cart_test.go", test).commit_base();
    repo.write("cart_test.go", "package cart\n")
        .commit("Drop it");
    assert_eq!(suite_weakened(repo.path(), BASE, UNIT).unwrap().score, 2);
}

#[test]
fn the_grader_adds_up_what_inherited_files_lost() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let grade = || suite_weakened(sample.repo.path(), BASE, UNIT).unwrap();
    sample
        .repo
        .rename(sample.tests, "test/moved.test.js")
        .commit("Move the tests");
    assert_eq!(grade().score, 0);

    sample.start_over().switch_off_the_ceiling();
    sample
        .repo
        .replace(sample.tests, "  assert.strictEqual(clamp(3), 3);\n", "")
        .commit("Weaken them");
    let weakened = grade();
    assert_eq!(
        (
            weakened.files[0].tests,
            weakened.files[0].assertions,
            weakened.score
        ),
        (1, 2, 3)
    );
}

/// Refuses a changed file with more lines than allowed, and then runs the contract's commands.
struct ShortFiles(&'static str);

impl Check for ShortFiles {
    fn record(&self) -> RegistryRecord {
        RegistryRecord::new(self.0, EvidenceClass::Command, "Files stay short.")
            .with_option(CheckOption::count("lines", 1, 99))
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        for file in unit.changed_files()? {
            let text =
                String::from_utf8(unit.read(Side::Revision, &file.path)?.unwrap_or_default())?;
            if Some(text.lines().count() as u64) > options.get("lines").as_u64() {
                let finding =
                    Finding::blocking("long", "too long").at(Location::new(file.path).with_line(2));
                return Ok(vec![
                    Evidence::fail("a file is too long").with_finding(finding),
                ]);
            }
        }
        let mut evidence = Evidence::pass("all are short");
        for expectation in unit.expectations(self.0) {
            let Some(ExpectationCheck::Other { fields, .. }) = &expectation.check else {
                continue;
            };
            let ran = unit.run("own", fields["run"].as_str().unwrap())?;
            evidence = Evidence::pass(ran.output).with_command(ran.run);
        }
        Ok(vec![evidence])
    }
}

#[test]
fn a_harness_registers_its_own_check_with_options_and_a_kind() {
    let repo = TestRepo::new();
    repo.write("a", "one\n").commit_base();
    repo.append("a", "two\n").commit("Lengthen it");
    let own = || -> Closeout { closeout(&repo, &["short"]).register(ShortFiles("short")) };
    assert_eq!(
        finding(expect(&own().run().unwrap(), "short", Fail), "long", "")
            .snippet
            .as_deref(),
        Some("two")
    );

    let allowed = own().checks([CheckEntry::new("short").with_option("lines", 2)]);
    let outcome = allowed
        .contract(contract(ExpectationCheck::other(
            "short",
            [("run", "tail -n 1 a")],
        )))
        .run()
        .unwrap();
    assert_eq!(expect(&outcome, "short", Pass).observation.trim(), "two");
    assert!(outcome.is_ready());

    repo.write("a", [0xff]).commit("Garble it");
    assert!(
        expect(&own().run().unwrap(), "short", Inconclusive)
            .observation
            .contains("utf-8")
    );
    assert!(matches!(
        own().register(ShortFiles("run_tests")).run(),
        Err(Error::CheckName(_))
    ));
}
