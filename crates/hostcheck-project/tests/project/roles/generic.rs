use hostcheck_project::FileRole::{Config, Source, Support, Test};
use hostcheck_project::{Override, Purpose};

use crate::support::{Base, Files, testing_with};

#[test]
fn what_a_command_reaches_through_make_is_configuration() {
    let base = Files::new(&[
        (
            "Makefile",
            "include rules.mk\nRUN := ci/run.sh\nall: app\ntest: data\n\t@sh $(RUN) src/a.c\nship:\n\t./ship.sh\n",
        ),
        (
            "rules.mk",
            "data:\r\n\tcd tools && python3 make_data.py > out.txt\r\n",
        ),
        (
            "ci/run.sh",
            ". \"$(dirname \"$0\")/env.sh\"\n# ./ship.sh\n./src/app.sh\n",
        ),
        ("ci/env.sh", ""),
        ("tools/make_data.py", ""),
        ("ship.sh", ""),
        ("src/app.sh", ""),
        ("src/a.c", ""),
    ]);
    let given = [testing_with("CC=cc make -j 2 test")];
    let roles = [
        ("Makefile", Config),
        ("GNUmakefile", Config),
        ("rules.mk", Config),
        ("ci/run.sh", Config),
        ("ci/env.sh", Config),
        ("tools/make_data.py", Config),
        ("ship.sh", Source),
        ("src/app.sh", Source),
        ("src/a.c", Source),
    ];
    base.assert_roles(&base, &given, Purpose::Tests, &roles);
    base.assert_roles(&base, &given, Purpose::Checks, &[("Makefile", Source)]);
}

#[test]
fn a_justfile_is_followed() {
    let base = Files::new(&[
        (
            "justfile",
            "dir := \"ci\"\ntest *args: setup\n    bash {{dir}}/t.sh\nsetup:\n    ./s\n",
        ),
        ("ci/t.sh", ""),
        ("s", ""),
    ]);
    let roles = [("justfile", Config), ("ci/t.sh", Config), ("s", Config)];
    base.assert_roles(&base, &[testing_with("just test")], Purpose::Tests, &roles);
}

#[test]
fn the_callers_paths_and_the_usual_folders_are_the_suite() {
    let base = Files::new(&[("app/main.c", "")]);
    let given = Override {
        root: "./app/".to_owned(),
        test_paths: ["checks/", "**/*.golden", "[id]"]
            .map(String::from)
            .to_vec(),
        ..testing_with("true")
    };
    let roles = [
        ("app/checks/a/b.c", Test),
        ("app/x/y.golden", Test),
        ("app/[id]/a.c", Test),
        ("app/tests/a.c", Test),
        ("app/tests/fixtures/a.c", Support),
        ("app/core/src/test/java/A.java", Test),
        ("app/checksum.c", Source),
        ("app/spec/api.yaml", Source),
        ("tests/a.c", Source),
    ];
    base.assert_roles(&base, &[given], Purpose::Tests, &roles);
}
