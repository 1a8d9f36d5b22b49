"""Loads the hooks so that coverage tools do not measure them.

A module that has no `__file__`, and whose code is named `<like this>`, is to them no source file.
"""

import importlib.machinery
import importlib.util
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(globals()["sitecustomize"]))


def load(name: str) -> None:
    """Makes one of the hooks ready for `import`."""
    if name not in sys.modules:
        with open(os.path.join(FOLDER, name + ".py"), "rb") as file:
            code = compile(file.read(), f"<{name}>", "exec")
        module = sys.modules[name] = type(sys)(name)
        exec(code, vars(module))  # noqa: S102


def run_the_environments_own_module() -> None:
    elsewhere = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    own = importlib.machinery.PathFinder.find_spec("sitecustomize", elsewhere)
    if own is not None and own.loader is not None:
        own.loader.exec_module(importlib.util.module_from_spec(own))


def install() -> None:
    load("hostcheck_imports")
    finder = sys.modules["hostcheck_imports"].install()
    if "HOSTCHECK_REPORTS" in os.environ and "HOSTCHECK_NESTED" not in os.environ:
        load("hostcheck_canary")
        load("hostcheck_children")
        load("hostcheck_report")
        sys.modules["hostcheck_children"].install(finder, FOLDER)
        sys.modules["hostcheck_report"].install(finder, load)


# Where hostcheck checks itself, two folders of hooks are on the path, and the first counts.
if "hostcheck_start" not in sys.modules:
    sys.modules["hostcheck_start"] = type(sys)("hostcheck_start")
    try:
        run_the_environments_own_module()
    finally:
        if "HOSTCHECK_STAGE" in os.environ:
            install()
