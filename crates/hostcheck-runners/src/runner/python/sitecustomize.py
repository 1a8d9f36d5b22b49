"""Starts hostcheck in each interpreter of a run, before the tree is on the import path."""

import os
import sys


def _start():
    here = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info < (3, 6):
        return
    import importlib.machinery
    import importlib.util

    # The environment's own module of this name still gets its turn.
    elsewhere = [entry for entry in sys.path if os.path.abspath(entry) != here]
    own = importlib.machinery.PathFinder.find_spec(__name__, elsewhere)
    try:
        if own is not None and own.origin != __file__ and own.loader is not None:
            own.loader.exec_module(importlib.util.module_from_spec(own))
    finally:
        if "HOSTCHECK_STAGE" in os.environ and "hostcheck_imports" not in sys.modules:
            import hostcheck_imports

            finder = hostcheck_imports.install()
            if "HOSTCHECK_PYTHON_REPORTS" in os.environ and "HOSTCHECK_NESTED" not in os.environ:
                import hostcheck_report

                hostcheck_report.install(finder)


_start()
