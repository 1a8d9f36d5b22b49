//! What the project's build makes comes from the staged source.

use hostcheck_testkit::tools;

use crate::support::{Files, Host, assert_whole};

const MODULE: &str = r#"#include <Python.h>
static PyObject *rate(PyObject *self, PyObject *none) { return PyLong_FromLong(10); }
static PyMethodDef methods[] = {{"rate", rate, METH_NOARGS, NULL}, {NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast", NULL, -1, methods};
PyMODINIT_FUNC PyInit__fast(void) { return PyModule_Create(&module); }
"#;
const PASSED: [&str; 1] = ["Passed tests/test_it.py::T::test_it"];
const FAILED: [&str; 1] = ["Failed tests/test_it.py::T::test_it"];

fn host() -> Option<Host> {
    let host = Host::new();
    tools::pip_packages(&["setuptools==84.2.1"])?.link_into(&host.worktree);
    Some(host)
}

fn project(setup: &str) -> Files {
    let test = "import shop, unittest\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(shop.rate(), 10)\n";
    Files::new(&[
        ("setup.py", setup),
        ("src/shop/__init__.py", "from ._fast import rate\n"),
        ("tests/test_it.py", test),
    ])
}

#[test]
fn an_extension_is_compiled_once_for_each_state_of_its_source() {
    let Some(host) = host() else { return };
    let log = host.worktree.join("builds.log");
    let setup = format!(
        "from setuptools import Extension, setup\nopen('{log}', 'a').write('.')\nopen('tests/test_it.py', 'w')\n\
         setup(name='shop', ext_modules=[Extension('shop._fast', ['src/shop/_fast.c'])])\n"
    );
    let files = project(&setup).with("src/shop/_fast.c", MODULE);
    let run = host.run(&files);
    assert_whole(&run, &PASSED);
    assert!(run.built.binaries.iter().any(|it| it.starts_with("_fast.")));

    assert_whole(
        &host.run(&files.replacing("src/shop/__init__.py", "\n", "  # A note.\n")),
        &PASSED,
    );
    assert_eq!(std::fs::read_to_string(&log).unwrap(), ".");

    assert_whole(
        &host.run(&files.replacing("src/shop/_fast.c", "(10)", "(11)")),
        &FAILED,
    );
}

#[test]
fn a_backend_of_the_projects_own_builds_anew_when_it_changes() {
    let Some(mut host) = host() else { return };
    host.env
        .extend(["PIP_NO_INDEX", "UV_OFFLINE"].map(|name| (name.to_owned(), "1".to_owned())));
    let setup = "from setuptools import Extension, setup\nsetup(name='shop', ext_modules=[Extension('shop._fast', ['src/shop/_fast.c'])])\n";
    let system =
        "[build-system]\nrequires = []\nbackend-path = ['tools']\nbuild-backend = 'maker.hooks'\n";
    let hooks = "import os\nfrom setuptools.build_meta import build_wheel\nos.environ['CFLAGS'] = '-DRATE=10'\n";
    let files = (project(setup).with("pyproject.toml", system))
        .with("src/shop/_fast.c", MODULE.replace("(10)", "(RATE)"))
        .with("tools/maker/__init__.py", "")
        .with("tools/maker/hooks.py", hooks);
    assert_whole(&host.run(&files), &PASSED);
    assert_whole(
        &host.run(&files.replacing("tools/maker/hooks.py", "=10", "=11")),
        &FAILED,
    );
}

#[test]
fn a_package_that_the_build_imports_builds_anew_when_it_changes() {
    let Some(mut host) = host() else { return };
    host.env
        .extend(["PIP_NO_INDEX", "UV_OFFLINE"].map(|name| (name.to_owned(), "1".to_owned())));
    let setup = "import sys\nsys.path.insert(0, '.')\nfrom maker import MACROS\nfrom setuptools import Extension, setup\n\
        setup(name='shop', packages=[], ext_modules=[Extension('shop._fast', ['src/shop/_fast.c'], define_macros=MACROS)])\n";
    let files = project(setup)
        .with("src/shop/_fast.c", MODULE.replace("(10)", "(RATE)"))
        .with(
            "maker/__init__.py",
            "from rates import RATE\nMACROS = [('RATE', RATE)]\n",
        )
        .with("rates/__init__.py", "from .usual import RATE\n")
        .with("rates/usual.py", "RATE = '10'\n");
    assert_whole(&host.run(&files), &PASSED);
    assert_whole(
        &host.run(&files.replacing("rates/usual.py", "10", "11")),
        &FAILED,
    );
}

#[test]
fn a_build_that_fails_explains_the_failed_import() {
    let Some(mut host) = host() else { return };
    host.env
        .extend(["PIP_NO_INDEX", "UV_OFFLINE"].map(|name| (name.to_owned(), "1".to_owned())));
    let setup = "from setuptools import Extension, setup\nsetup(name='shop', ext_modules=[Extension('shop._fast', ['src/shop/_fast.c'])])\n";
    let run = host.run(&project(setup).with("src/shop/_fast.c", "#error half written\n"));
    assert!(
        run.errors().any(|it| it.message.contains("half written")),
        "{run:#?}"
    );
    assert!(run.built.binaries.is_empty());
}

#[test]
fn a_module_that_the_build_writes_is_written_afresh() {
    let Some(host) = host() else { return };
    let setup = "from setuptools import setup\nfrom setuptools.command.build_py import build_py\n\
        class Build(build_py):\n    def run(self):\n        super().run()\n        \
        open(self.build_lib + '/shop/_fast.py', 'w').write('def rate(): return ' + open('rate').read())\n\
        setup(name='shop', cmdclass={'build_py': Build})\n";
    let files = project(setup).with("rate", "10");
    files
        .with("src/shop/_fast.py", "def rate(): return 10\n")
        .write_to(&host.worktree);
    assert_whole(&host.run(&files), &PASSED);
    assert_whole(&host.run(&files.with("rate", "11")), &FAILED);
}

#[test]
fn data_that_the_build_writes_is_written_afresh() {
    let Some(host) = host() else { return };
    let setup = "import os\nfrom setuptools import setup\nfrom setuptools.command.build_py import build_py\n\
        class Build(build_py):\n    def run(self):\n        super().run()\n        \
        os.makedirs(self.build_lib + '/shop/rates', exist_ok=True)\n        \
        open(self.build_lib + '/shop/rates/nz.out', 'w').write(open('src/shop/rates/nz.in').read())\n\
        setup(name='shop', cmdclass={'build_py': Build})\n";
    let reader = "import os\ndef rate(): return int(open(os.path.dirname(__file__) + '/rates/nz.out').read())\n";
    let files =
        (project(setup).with("src/shop/_fast.py", reader)).with("src/shop/rates/nz.in", "10");
    (files.with("src/shop/rates/nz.out", "10")).write_to(&host.worktree);
    assert_whole(&host.run(&files), &PASSED);
    assert_whole(
        &host.run(&files.with("src/shop/rates/nz.in", "11")),
        &FAILED,
    );
}
