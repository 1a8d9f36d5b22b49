use hostcheck_project::Override;
use hostcheck_runners::SuiteRun;

use crate::support::{Files, Host, assert_whole, outcomes, testing_with, unfinished};

const PASSING: &str = r#"<testsuite name="s"><testcase name="a"/></testsuite>"#;

fn run(line: &str, junit: &str, files: &Files) -> SuiteRun {
    let junit = Some(junit.to_owned());
    Host::new()
        .overriding(Override {
            junit,
            ..testing_with(line)
        })
        .run(files)
}

fn writing(xml: &str) -> SuiteRun {
    run(
        "cp given out.xml",
        "out.xml",
        &Files::default().with("given", xml),
    )
}

#[test]
fn cases_keep_their_suites_files_and_words() {
    let run = writing(
        "\u{feff}<?xml version=\"1.0\"?>\r\n<testsuites name='all' tests='4'><testsuite name='cart' file='t/a.rb'>
        <testcase classname='cart' name='a &amp; b'><system-out>failure</system-out></testcase>
        <testsuite name='inner'><testcase name='b' line='7'><failure message='no'>1 &lt; <![CDATA[<2>]]></failure></testcase></testsuite>
        <testcase classname='Other' name='c'><skipped/></testcase><testcase name='d' status='notrun'/>
        </testsuite></testsuites>",
    );
    let expected = [
        "Passed t/a.rb::cart::a & b",
        "Skipped t/a.rb::cart::d",
        "Skipped t/a.rb::cart::Other::c",
        "Failed t/a.rb::cart::inner::b",
    ];
    assert_whole(&run, &expected);
    let failed = &run.reports[0].tests[1];
    assert_eq!(failed.message.as_deref(), Some("no\n1 < <2>"));
    assert_eq!(failed.place, Some(("t/a.rb".to_owned(), 7)));
}

#[test]
fn a_folder_or_a_pattern_names_several_files() {
    let files = Files::new(&[("given", PASSING), ("out/stale.xml", PASSING)]);
    for junit in ["out", "out/*.xml", "**/T-*.xml"] {
        let run = run("cp given out/T-1.xml; cp given out/T-2.xml", junit, &files);
        assert_whole(&run, &["Passed s::a", "Passed s::a #2"]);
    }
}

#[test]
fn a_planted_file_a_link_and_a_pipe_do_not_count() {
    let files = Files::new(&[("out/r.xml", PASSING), ("old/r.xml", PASSING)]);
    for (line, reason) in [
        ("true", "the command did not write out/r.xml"),
        (
            "ln -s ../old/r.xml out/r.xml",
            "out/r.xml cannot be read: it is a link",
        ),
        (
            "rmdir out; ln -s old out",
            "the command did not write out/r.xml",
        ),
        (
            "mkfifo out/r.xml",
            "out/r.xml cannot be read: it is not a plain file",
        ),
        (
            "dd if=/dev/null of=out/r.xml bs=1048576 seek=2048",
            "out/r.xml cannot be read: it is larger than 256 MiB",
        ),
    ] {
        let run = run(line, "out/r.xml", &files);
        assert_eq!((unfinished(&run), outcomes(&run)), (vec![reason], vec![]));
    }
}

#[test]
fn a_report_that_is_cut_or_at_odds_with_itself_is_unfinished() {
    let deep = "<testsuite>".repeat(100_000);
    for (xml, cause) in [
        (&PASSING[..40], "it is empty or cut short"),
        ("", "it is empty or cut short"),
        ("<html/>", "it is not a JUnit report"),
        (
            "<testsuite tests='2'><testcase/></testsuite>",
            "a suite counts 2 tests and lists 1",
        ),
        (
            "<testsuite errors='1'><testcase/></testsuite>",
            "a suite counts failures and lists none",
        ),
        (&deep, "it is nested more than 64 deep"),
    ] {
        assert_eq!(
            unfinished(&writing(xml)),
            [format!("out.xml cannot be read: {cause}")]
        );
    }
}

#[test]
fn a_documents_own_entities_are_not_expanded() {
    let run =
        writing("<!DOCTYPE x [<!ENTITY a 'aaaa'>]><testsuite><testcase name='&a;'/></testsuite>");
    assert_whole(&run, &["Passed &a;"]);
}

#[test]
fn totals_may_count_assertions_or_tries() {
    for xml in [
        "<testsuite tests='2'><testcase name='a' status='run'/></testsuite>",
        "<testsuite tests='2' failures='1'><testcase name='a'><flakyFailure/></testcase></testsuite>",
    ] {
        assert_whole(&writing(xml), &["Passed a"]);
    }
}

#[test]
fn a_failure_is_a_try_only_where_a_pass_follows_and_the_command_passed() {
    let (failed, passed) = (
        "<testcase name='a'><failure/></testcase>",
        "<testcase name='a'/>",
    );
    let retried = format!("<testsuite>{failed}{passed}</testsuite>");
    assert_whole(&writing(&retried), &["Passed a"]);
    let failing = run(
        "cp given out.xml; false",
        "out.xml",
        &Files::default().with("given", &retried),
    );
    assert_whole(&failing, &["Failed a", "Passed a #2"]);
    assert_whole(
        &writing(&format!("<testsuite>{passed}{failed}</testsuite>")),
        &["Passed a", "Failed a #2"],
    );
}

#[test]
fn beside_another_report_it_counts_only_if_it_says_more() {
    let report = r#"{"event":"start","version":1,"runner":"own"}
{"event":"test","name":"adds","status":"passed"}
{"event":"end","total":1}
"#;
    for (cases, reports) in [
        (
            "<testcase name='cart adds'/><testcase name='cart adds'/>",
            1,
        ),
        ("<testcase name='adds'/><testcase name='other'/>", 2),
        ("<testcase name='adds'><failure/></testcase>", 2),
    ] {
        let files = Files::new(&[
            ("report", report),
            (
                "given",
                &format!("<testsuite tests='5'>{cases}</testsuite>"),
            ),
        ]);
        let run = run(
            r#"cp report "$HOSTCHECK_REPORTS"; cp given out.xml"#,
            "out.xml",
            &files,
        );
        assert_eq!(run.reports.len(), reports, "{cases}");
    }
}
