//! SWE-bench's test ids, and the commands that run only their files.

use hostcheck_project::benchmark::{command_for, files_of, ids_of};
use hostcheck_project::{Ecosystem, Project};
use hostcheck_syntax::suite::TestName;

use crate::support::Files;

#[test]
fn an_id_may_be_cut_at_a_space_or_have_its_path_shortened() {
    for (name, id, fits) in [
        ("test_a[no such]", "t.py::test_a[no", true),
        ("test_a[/tmp/x/y.py]", "t.py::test_a[/y.py]", true),
        ("test_a[[1]-b c]", "t.py::test_a[[1]", true),
        ("test_a[none]", "t.py::test_a[no", false),
        ("test_ab", "test_a", false),
    ] {
        let (file, name) = ("t.py".to_owned(), name.to_owned());
        let ids = ids_of(
            &TestName {
                file,
                groups: Vec::new(),
                name,
            },
            0,
            None,
        );
        assert_eq!(ids.iter().any(|it| it == id), fits, "{id}");
    }
}

#[test]
fn an_id_names_its_file_or_else_those_of_the_tasks_patch() {
    let paths = [
        "tests/cart/tests.py",
        "tests/old_cart/tests.py",
        "tests/test_b.py",
        "tests/test_c.py",
    ];
    let files = Files::new(&paths.map(|path| (path, ""))).listed();
    let patched = [paths[3].to_owned()];
    for (id, file) in [
        ("tests/test_b.py::test_x[a::b]", paths[2]),
        ("test_x (cart.tests.Cart)", paths[0]),
        ("test_x (cart.tests.Cart.test_x)", paths[0]),
        ("Adds up (see tax.Rates)", paths[3]),
        ("test_x", paths[3]),
    ] {
        assert_eq!(files_of(&files, &[id], &patched), [file], "{id}");
    }
}

#[test]
fn the_files_are_spelled_for_the_runner() {
    for (line, is_given, wanted) in [
        (
            "python3 -m pytest tests",
            false,
            Some("python3 -m pytest 'tests/a b/t.py'"),
        ),
        (
            "python3 -m unittest discover",
            false,
            Some("python3 -m unittest 'tests/a b/t.py'"),
        ),
        (
            "cd tests && A=1 python3 runtests.py",
            false,
            Some("cd tests && A=1 python3 runtests.py 'a b.t'"),
        ),
        (
            "./tests/runtests.py --parallel 1",
            true,
            Some("./tests/runtests.py --parallel 1 'a b.t'"),
        ),
        (
            "python3 manage.py test",
            false,
            Some("python3 manage.py test 'tests.a b.t'"),
        ),
        ("pytest -rA ", true, Some("pytest -rA 'tests/a b/t.py'")),
        (
            "python -m pytest",
            true,
            Some("python -m pytest 'tests/a b/t.py'"),
        ),
        ("pytest tests/other.py", true, None),
        ("pytest | tee log", true, None),
        ("make test", true, None),
    ] {
        let mut project = Project::new("", Ecosystem::Python);
        (project.test, project.given_test) = (Some(line.to_owned()), is_given);
        let command = command_for(&project, &["tests/a b/t.py"], &["t.py::x"]);
        assert_eq!(command.as_deref(), wanted, "{line}");
    }
    let command = command_for(
        &Project::new("", Ecosystem::Python),
        &["t.py"],
        &["test_a", "test_b"],
    );
    assert_eq!(
        command.unwrap(),
        "python3 -m pytest t.py -k 'test_a or test_b'"
    );
}
