use hostcheck_protocol::*;
use serde_json::Value;

use crate::support::{CONTRACT, MANIFEST, POLICY, REPORT, WORKLOAD};

#[test]
fn a_contract_reads_as_the_one_built_in_code() {
    let suite = InheritedTests::new()
        .exempting(["test/price.js"])
        .requiring_tests(["rounds up"]);
    let mut built = Contract::new("rounding", "fix#12".parse().unwrap(), "implement")
        .with_version(2)
        .expecting(Expectation::checked("suite", suite))
        .expecting(Expectation::checked(
            "api",
            ExportSignature::new("src/price.js", "round", 1),
        ))
        .expecting(
            Expectation::checked("size", ExpectationCheck::other("bundle", [("kib", 40)]))
                .optional(),
        )
        .expecting(
            Expectation::new("tone", EvidenceClass::Semantic)
                .with_description("Reads well, café included"),
        );
    built.workload = Some(Workload::new("shop").reference());
    assert_eq!(Contract::from_json(CONTRACT).unwrap(), built);
    assert_eq!(
        Contract::from_json(serde_json::to_vec(&built).unwrap()).unwrap(),
        built
    );
}

#[test]
fn the_other_documents_read_as_those_built_in_code() {
    let checks = [
        "run_tests".into(),
        CheckEntry::new("inherited-tests").with_option("reruns", 2),
    ];
    let implement = UnitType::new("implement")
        .with_checks(checks)
        .requiring_contract();
    assert_eq!(
        Workload::from_json(WORKLOAD).unwrap(),
        Workload::new("shop").with_unit_type(implement)
    );

    let project = ProjectOverride::new(".")
        .with_test("make test")
        .with_check("lint", "make lint");
    let manifest = Manifest::new()
        .with_protected_paths(["docs"])
        .with_env(["TZ"])
        .with_project(project);
    assert_eq!(Manifest::from_json(MANIFEST).unwrap(), manifest);

    let report = Report::new("Done.")
        .citing(EvidenceClass::Test, "npm test")
        .with_deviation("scope", "Touched the docs");
    assert_eq!(Report::from_json(REPORT).unwrap(), report);

    let mut policy = RecoveryPolicy::new("strict")
        .with_rule(
            "no-report",
            [RecoveryAction::Retry, RecoveryAction::Clarify],
        )
        .with_fallback([RecoveryAction::Abort]);
    policy.version = 4;
    assert_eq!(RecoveryPolicy::from_json(POLICY).unwrap(), policy);
}

#[test]
fn however_an_editor_saved_it_a_document_reads_the_same() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let marked = format!("\u{feff}{CONTRACT}");
    let sorted = serde_json::from_str::<Value>(CONTRACT).unwrap().to_string();
    let saved = [
        marked.clone().into_bytes(),
        CONTRACT.replace('\n', "\r\n").into_bytes(),
        CONTRACT
            .replacen('{', r#"{"$schema": "contract.json","#, 1)
            .into_bytes(),
        sorted.into_bytes(),
        CONTRACT
            .replace(": 2,", ": 2.0,")
            .replace("\"arity\": 1", "\"arity\": 1.0, \"optional\": null")
            .into_bytes(),
        CONTRACT
            .replace("\"mustPass\"", "\"exemptTests\": null, \"mustPass\"")
            .into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(CONTRACT, u16::to_le_bytes),
    ];
    for bytes in saved {
        assert_eq!(
            Contract::from_json(bytes).unwrap(),
            Contract::from_json(CONTRACT).unwrap()
        );
    }
}

#[test]
fn a_path_has_one_spelling() {
    for typed in [
        "docs/api",
        "./docs/api/",
        "/docs/api",
        r"docs\api\",
        " docs//./api ",
    ] {
        assert_eq!(RepoPath::from(typed), "docs/api", "{typed}");
    }
    assert_eq!(RepoPath::from("./").as_prefix(), "");
}

#[test]
fn a_branch_name_is_a_unit_id_and_a_way_out_of_a_folder_is_not() {
    for id in ["feature/x", "fix#12", "größe", "v1..2", "a b"] {
        assert_eq!(UnitId::new(id).unwrap(), id);
    }
    for id in [
        "../x",
        "a/../b",
        "/etc",
        "a//b",
        "a/",
        ".",
        r"..\x",
        "",
        " ",
        "a\n",
        "\u{1b}[2J",
        &"x".repeat(256),
    ] {
        assert!(UnitId::new(id).is_err(), "{id:?}");
    }
}

#[test]
fn standard_reruns_a_failure_and_lets_only_known_diagnostics_be() {
    let standard = Workload::standard();
    let json = serde_json::to_vec(&standard).unwrap();
    assert_eq!(Workload::from_json(json).unwrap(), standard);
    let rerun = |name| CheckEntry::new(name).with_option("reruns", 1);
    assert_eq!(
        standard.unit_type("implement").unwrap().checks[..3],
        [
            rerun("run_checks").with_option("preexisting", "allow"),
            rerun("run_tests"),
            rerun("inherited-tests")
        ]
    );
}

#[test]
fn the_built_in_workloads_name_known_checks_and_need_no_contract() {
    for workload in [Workload::software(), Workload::finance()] {
        assert_eq!(
            Workload::from_json(serde_json::to_vec(&workload).unwrap()).unwrap(),
            workload
        );
        for unit_type in &workload.unit_types {
            assert!(!unit_type.requires_contract);
            assert!(
                unit_type
                    .checks
                    .iter()
                    .all(|check| HOST_CHECK_NAMES.contains(&check.name.as_str()))
            );
        }
    }
    let (software, finance) = (Workload::software(), Workload::finance());
    let implement = &software.unit_type("implement").unwrap().checks;
    assert_eq!(implement.len(), 6);
    assert_eq!(
        implement[5],
        CheckEntry::new("glossary-lint").with_option("commitMessages", "advisory")
    );
    assert_eq!(
        finance.unit_type("ingest").unwrap().checks[4],
        CheckEntry::new("glossary-lint")
    );
    assert_eq!(
        finance.unit_type("reconcile").unwrap().checks,
        ["run_tests", "inherited-tests", "identity-untouched"].map(CheckEntry::new)
    );
}

#[test]
fn the_nearest_word_is_offered_only_when_it_is_near() {
    let near = |word| nearest(word, HOST_CHECK_NAMES);
    assert_eq!(near("inherited-test"), Some("inherited-tests"));
    assert_eq!(near("RunTests"), Some("run_tests"));
    assert_eq!(near("glossary"), Some("glossary-lint"));
    assert_eq!(near("coverage"), None);
}
