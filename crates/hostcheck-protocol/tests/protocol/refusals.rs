use hostcheck_protocol::*;
use hostcheck_testkit::Scratch;

use crate::support::{CONTRACT, MANIFEST, POLICY, REPORT, WORKLOAD};

/// Each row is text to replace, its replacement, the error's place and words of its message.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(
    document: &str,
    read: impl Fn(String) -> Result<T, DocumentError>,
    rows: &[(&str, &str, &str, &str)],
) {
    for (old, new, place, words) in rows {
        assert!(document.contains(old), "{old}");
        let error = read(document.replacen(old, new, 1)).expect_err(new);
        assert_eq!(error.place(), *place, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_mistyped_key_names_its_file_place_and_the_nearest_word() {
    let scratch = Scratch::new();
    let path = scratch.join("manifest.json");
    std::fs::write(&path, "{\n  \"version\": 1,\n  \"protectedPath\": []\n}").unwrap();
    assert_eq!(
        Manifest::load(&path).unwrap_err().to_string(),
        format!(
            "manifest {path}, line 3, column 17, at protectedPath: unknown key `protectedPath`; did you mean `protectedPaths`?"
        )
    );
    let missing = Manifest::load(scratch.join("absent.json")).unwrap_err();
    assert!(matches!(missing.problem(), DocumentProblem::Unreadable(_)));
    assert_eq!(
        missing.file(),
        Some(scratch.join("absent.json").as_std_path())
    );
}

#[test]
fn a_wrong_contract_is_refused() {
    let (suite, api) = ("expectedEvidence[0].check", "expectedEvidence[1].check");
    assert_refused(
        CONTRACT,
        Contract::from_json,
        &[
            ("\"exempt\"", "\"exmept\"", suite, "did you mean `exempt`?"),
            (
                "\"arity\": 1",
                "\"arity\": \"one\"",
                api,
                "`arity`: invalid type",
            ),
            (
                "\"arity\": 1",
                "\"arity\": 1.5",
                api,
                "expected a whole number",
            ),
            (", \"arity\": 1", "", api, "missing key `arity`"),
            (
                "\"semantic\"",
                "\"Semantic\"",
                "expectedEvidence[3].class",
                "did you mean `semantic`?",
            ),
            (
                "\"id\": \"api\"",
                "\"id\": \"suite\"",
                "expectedEvidence[1].id",
                "`suite` is there twice",
            ),
            (
                "\"id\": \"api\"",
                "\"id\": \"report:1\"",
                "expectedEvidence[1].id",
                "kept for a report",
            ),
            ("\"mustPass\"", "\"exempt\"", "", "`exempt` is there twice"),
            ("fix#12", "../x", "unitId", "cannot be a unit id"),
            (
                "src/price.js",
                "../price.js",
                "expectedEvidence[1].check.module",
                "out of the repository",
            ),
            (
                "\"bundle\", \"kib\": 40",
                "\"file\", \"paths\": []",
                "expectedEvidence[2].check.paths",
                "names no file",
            ),
            (
                "\"bundle\", \"kib\": 40",
                "\"identity-untouched\", \"exempt\": [\"vendor/\"]",
                "expectedEvidence[2].check.exempt[0]",
                "flake.nix",
            ),
            (
                "\"version\": 2",
                "\"version\": -1",
                "version",
                "expected a whole number",
            ),
            (
                "\"kind\": \"task\",",
                "// a note",
                "",
                "JSON has no comments",
            ),
            ("\"kind\"", "“kind”", "", "straight double quotes"),
        ],
    );
}

#[test]
fn a_wrong_workload_is_refused() {
    assert_refused(
        WORKLOAD,
        Workload::from_json,
        &[
            (
                "\"options\"",
                "\"option\"",
                "unitTypes[0].checks[1].option",
                "did you mean `options`?",
            ),
            (
                "\"run_tests\"",
                "\"inherited-tests\"",
                "unitTypes[0].checks[1]",
                "twice",
            ),
            (
                "\"run_tests\"",
                "7",
                "unitTypes[0].checks[0]",
                "a check's name",
            ),
        ],
    );
    let error = Workload::software().unit_type("implment").unwrap_err();
    assert!(
        error.to_string().ends_with("did you mean `implement`?"),
        "{error}"
    );
}

#[test]
fn a_manifest_that_would_protect_or_run_nothing_is_refused() {
    assert_refused(
        MANIFEST,
        Manifest::from_json,
        &[
            ("docs/", "docs/**", "protectedPaths[0]", "is a glob"),
            ("docs/", "", "protectedPaths[0]", "blank"),
            ("docs/", r"C:\\repo\\docs", "protectedPaths[0]", "drive"),
            ("make test", " ", "projects[0].test", "blank"),
            ("TZ", "TZ=UTC", "env[0]", "name alone"),
        ],
    );
}

#[test]
fn a_wrong_policy_is_refused() {
    assert_refused(
        POLICY,
        RecoveryPolicy::from_json,
        &[
            (
                "\"retry\"",
                "\"retyr\"",
                "rules[0].actions[0]",
                "did you mean `retry`?",
            ),
            (
                "no-report",
                "check_failure",
                "rules[0].cause",
                "did you mean `check-failure`?",
            ),
            ("\"abort\"", "", "fallback", "names no action"),
        ],
    );
}

#[test]
fn a_report_cannot_steer_the_terminal_through_its_error() {
    assert_refused(
        REPORT,
        Report::from_json,
        &[(
            "summary",
            r"\u001b[2J",
            "\u{1b}[2J",
            r"unknown key `\u{1b}[2J`",
        )],
    );
}

#[test]
fn what_is_no_document_is_refused_with_the_cause() {
    let refusal = |bytes: &[u8]| Report::from_json(bytes).unwrap_err().to_string();
    assert!(refusal(b" \n").contains("it is empty"));
    assert!(refusal(b"[]").contains("one JSON object"));
    assert!(refusal(b"{} {}").contains("trailing characters"));
    assert!(refusal(b"{\"summary\": \"a").contains("cut short"));
    assert!(refusal(b"{\n\"summary\": \"caf\xe9\"}").contains("line 2 is not UTF-8"));
}

#[test]
fn size_and_depth_have_limits() {
    let nested = |depth| {
        format!(
            "{{\"attempt\": {}{}}}",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert!(Report::from_json(nested(MAX_DOCUMENT_DEPTH - 1)).is_ok());
    for depth in [MAX_DOCUMENT_DEPTH, 100_000] {
        assert!(matches!(
            Report::from_json(nested(depth)).unwrap_err().problem(),
            DocumentProblem::TooDeep
        ));
    }
    let scratch = Scratch::new();
    let path = scratch.join("report.json");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    assert!(matches!(
        Report::load(&path).unwrap_err().problem(),
        DocumentProblem::TooLarge
    ));
}
