//! Which changed files a real run left uncompiled, and the binaries of Python and Node projects.

use hostcheck_project::unbuilt::unbuilt;
use hostcheck_project::{Override, discover};
use hostcheck_runners::SuiteRun;
use hostcheck_testkit::tools;

use crate::support::{Files, Host, testing_with};

/// Each file of the unit with changed code that `run` did not compile, as `path: cause`.
pub(crate) fn never_built(base: &Files, unit: &Files, run: &SuiteRun) -> Vec<String> {
    let (base, unit) = (base.listed(), unit.listed());
    let projects = discover(&unit, &[]).expect("projects");
    let paths: Vec<&str> = unit.paths().iter().map(String::as_str).collect();
    let found = unbuilt(&base, &unit, &paths, &[(&projects[0], &run.built)]).expect("an answer");
    let lines = found
        .iter()
        .map(|one| format!("{}: {}", one.path, one.cause));
    lines.collect()
}

#[test]
fn an_extension_is_built_only_where_a_command_made_a_binary_of_the_tree() {
    if tools::program("gcc").and(tools::python()).is_none() {
        return;
    }
    let compile = |output: &str| format!("gcc -shared -fPIC fast.c -o {output}");
    // As pip leaves a package in the throwaway environment, with and without a local origin.
    let install = |origin: &str| {
        format!(
            "cd \"$VIRTUAL_ENV\"/lib/*/site-packages && mkdir a.dist-info && touch fast.so && \
            echo fast.so,, >a.dist-info/RECORD && echo '{{\"url\":\"{origin}\"}}' >a.dist-info/direct_url.json"
        )
    };
    let cases = [
        ("setup.py", "true".to_owned(), false),
        ("setup.py", compile("fast.so"), true),
        ("setup.py", install("file:///shop"), true),
        ("setup.py", install("https://example.com/a.whl"), false),
        (
            "package.json",
            format!("mkdir build && {}", compile("build/fast.node")),
            true,
        ),
        (
            "package.json",
            format!("mkdir node_modules && {}", compile("node_modules/a.node")),
            false,
        ),
    ];
    for (manifest, prepare, is_built) in cases {
        let base = Files::new(&[
            (manifest, "{}"),
            ("fast.c", "int rate(void) { return 1; }"),
            ("committed.so", ""),
        ]);
        let unit = base.replacing("fast.c", "1", "2");
        let host = Host::new().overriding(Override {
            prepare: Some(prepare.clone()),
            ..testing_with("true")
        });
        let expected =
            Vec::from_iter((!is_built).then_some("fast.c: nothing built the native extension"));
        assert_eq!(
            never_built(&base, &unit, &host.run(&unit)),
            expected,
            "{prepare}"
        );
    }
}
