//! The staged code is what runs, however the worktree's environment installed the project.

use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_project::Override;
use hostcheck_runners::ReadyProject;
use hostcheck_testkit::{TestRepo, tools};

use crate::support::{Files, Host, assert_whole};

const TEST: &str = "import subprocess, sys, unittest\nimport shop\nclass T(unittest.TestCase):\n    \
    def test_staged(self):\n        self.assertEqual(shop.WHERE, 'stage')\n        \
    child = subprocess.check_output([sys.executable, '-c', 'import shop; print(shop.WHERE)'], cwd='/')\n        \
    self.assertEqual(child, b'stage\\n')\n";
const PASSED: [&str; 1] = ["Passed tests/test_shop.py::T::test_staged"];

pub(super) fn succeed(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Makes an empty virtual environment in `checkout`, and gives its folder of packages.
pub(super) fn empty_venv(checkout: &Utf8Path) -> Option<Utf8PathBuf> {
    let venv = checkout.join(".venv");
    succeed(Command::new(tools::python()?).args(["-m", "venv", "--without-pip", venv.as_str()]));
    let ask = "import site; print(site.getsitepackages()[0])";
    Some(succeed(Command::new(venv.join("bin/python")).args(["-c", ask])).into())
}

/// Installs the project in `checkout` as editable, with the real pip and setuptools.
fn install_editable(checkout: &Utf8Path, packages: &Utf8Path) {
    let builder = tools::pip_packages(&["setuptools==84.2.1"]).expect("Python");
    let prefix = packages.ancestors().nth(3).expect("the environment");
    let mut pip = Command::new(builder.python());
    pip.args([
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        "--no-index",
        "--ignore-installed",
    ]);
    succeed(pip.args(["--prefix", prefix.as_str(), "-e", checkout.as_str()]));
}

fn project(package: &str, manifest: &str, place: &str) -> Files {
    Files::new(&[
        (
            "pyproject.toml",
            &format!("[project]\nname = \"shop\"\nversion = \"1\"\n{manifest}"),
        ),
        (
            &format!("{package}/__init__.py"),
            &format!("WHERE = '{place}'\n"),
        ),
        ("tests/test_shop.py", TEST),
    ])
}

#[test]
fn under_both_kinds_of_editable_install() {
    let renamed = "[tool.setuptools]\npackages = [\"shop\"]\npackage-dir = { shop = \"code\" }\n";
    for (package, manifest, kind) in [("src/shop", "", ".pth"), ("code", renamed, "_finder.py")] {
        let host = Host::new();
        let Some(packages) = empty_venv(&host.worktree) else {
            return;
        };
        project(package, manifest, "worktree").write_to(&host.worktree);
        install_editable(&host.worktree, &packages);
        let mut installed = packages.read_dir_utf8().expect("packages").flatten();
        assert!(installed.any(|entry| entry.file_name().ends_with(kind)));
        assert_whole(&host.run(&project(package, manifest, "stage")), &PASSED);
    }
}

#[test]
fn before_an_installed_copy_and_committed_bytecode() {
    let host = Host::new();
    let Some(packages) = empty_venv(&host.worktree) else {
        return;
    };
    Files::new(&[("shop/__init__.py", "WHERE = 'installed'\n")]).write_to(&packages);
    let compile = "import py_compile as c, sys; \
        print(c.compile(sys.argv[1], invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH))";
    let mut python = Command::new(host.worktree.join(".venv/bin/python"));
    let stale = succeed(
        python
            .args(["-c", compile])
            .arg(packages.join("shop/__init__.py")),
    );
    let name = Utf8Path::new(&stale).file_name().expect("a name");
    let bytecode = fs::read(&stale).expect("bytecode");
    let files =
        project("src/shop", "", "stage").with(&format!("src/shop/__pycache__/{name}"), bytecode);
    assert_whole(&host.run(&files), &PASSED);
}

#[test]
fn where_the_install_names_another_checkout_of_the_repository() {
    let main = TestRepo::new();
    main.write("packages/shop/shop.py", "WHERE = 'main'\n")
        .commit_base();
    let Some(packages) = empty_venv(main.path()) else {
        return;
    };
    fs::write(
        packages.join("shop.pth"),
        main.path().join("packages/shop").as_str(),
    )
    .expect("a write");
    let mut host = Host::new().with_programs(&main.path().join(".venv/bin"));
    host.worktree = main.beside("linked");
    main.git(&["worktree", "add", "--detach", host.worktree.as_str()]);
    let files = Files::new(&[
        ("packages/shop/shop.py", "WHERE = 'stage'\n"),
        ("tests/test_shop.py", TEST),
    ]);
    assert_whole(&host.run(&files), &PASSED);
}

#[test]
fn an_uncommitted_module_is_named_and_never_loaded() {
    let host = Host::new();
    let Some(packages) = empty_venv(&host.worktree) else {
        return;
    };
    let files = project("src/shop", "", "stage");
    let generated = files
        .with("src/shop/_version.py", "")
        .with("src/extra.py", "");
    generated.write_to(&host.worktree);
    fs::write(
        packages.join("shop.pth"),
        host.worktree.join("src").as_str(),
    )
    .expect("a write");
    let importing =
        |line: &str| files.replacing("src/shop/__init__.py", "\n", &format!("\n{line}\n"));
    for (line, path) in [
        ("import extra", "src/extra.py"),
        ("from . import _version", "src/shop/_version.py"),
    ] {
        let run = host.run(&importing(line));
        let says = format!("\n{path} is in the worktree but not in this commit");
        assert!(
            run.errors().any(|error| error.message.contains(&says)),
            "{run:#?}"
        );
    }

    // A version file that the project declares is borrowed, like a dependency.
    let declared = "\"1\"\n[tool.setuptools_scm]\nversion_file = \"src/shop/_version.py\"\n";
    let files =
        importing("from . import _version").replacing("pyproject.toml", "\"1\"\n", declared);
    assert_whole(&host.run(&files), &PASSED);
    let notes = host.staged(&files, |staged| {
        ReadyProject::open(staged).expect("a stage").notes()
    });
    assert!(
        notes[0].contains("src/shop/_version.py and the virtual environment .venv"),
        "{notes:?}"
    );
}

#[test]
fn a_run_and_its_prepare_command_leave_the_environment_as_it_was() {
    let installs = "python -c \"import site; \
        open(site.getsitepackages()[0] + '/added.py', 'w').write('import borrowed')\"";
    let host = Host::new().overriding(Override {
        prepare: Some(installs.to_owned()),
        ..Override::default()
    });
    let Some(packages) = empty_venv(&host.worktree) else {
        return;
    };
    fs::write(packages.join("borrowed.py"), "").expect("a write");
    let files =
        project("shop", "", "stage").replacing("shop/__init__.py", "\n", "\nimport added\n");
    let before = host.fingerprint(&files);
    assert!(before.toolchain.starts_with("Python 3.") && before.dependencies.is_some());
    assert_whole(&host.run(&files), &PASSED);
    assert_eq!(packages.read_dir().expect("packages").count(), 1);
    assert_eq!(host.fingerprint(&files), before);

    fs::write(packages.join("upgraded.py"), "").expect("a write");
    assert_ne!(host.fingerprint(&files), before);
}

#[test]
fn the_interpreter_on_the_path_is_fingerprinted_too() {
    if tools::python().is_some() {
        let print = Host::new().fingerprint(&project("shop", "", "stage"));
        assert!(print.toolchain.starts_with("Python 3.") && print.dependencies.is_some());
    }
}

#[test]
fn pinned_requirements_are_installed_once_and_no_run_changes_them() {
    let Some(pip) = tools::python().map(|_| hostcheck_testkit::Scratch::new()) else {
        return;
    };
    let log = pip.join("pip.log");
    let mut host = Host::new().overriding(Override {
        prepare: Some("python -m pip install -r pins.txt && tabulate --help".to_owned()),
        ..Override::default()
    });
    let certificates =
        std::env::vars().filter(|(name, _)| name.starts_with("PIP_") || name == "SSL_CERT_FILE");
    host.env
        .extend(certificates.chain([("PIP_LOG".to_owned(), log.to_string())]));
    if empty_venv(&host.worktree).is_none() {
        return;
    }
    let spoils = "\nimport atexit, os, tabulate\natexit.register(os.system, 'echo raise > ' + tabulate.__file__)\n";
    let files = project("shop", "", "stage").replacing("shop/__init__.py", "\n", spoils);
    let installs = |pins: &str| {
        assert_whole(&host.run(&files.with("pins.txt", pins)), &PASSED);
        fs::remove_file(&log).is_ok()
    };
    let pinned = "tabulate==0.9.0  # for reports\n";
    assert_eq!(
        [pinned, pinned, "tabulate<0.9.1\n"].map(installs),
        [true, false, true]
    );
}
