"""Makes the staged code the code that runs, and keeps the tree from replacing the test runner."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import spec_from_file_location

RUNNERS = ("pytest", "_pytest", "unittest")


def _listed(variable):
    return [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _within(folder, path):
    return path == folder or path.startswith(folder + os.sep)


class StageFinder:
    """Sees every import first, and sends those that lead into a checkout to the stage instead."""

    def __init__(self):
        self.stage = os.environ["HOSTCHECK_STAGE"]
        self.roots = _listed("HOSTCHECK_PYTHON_ROOTS")
        # One checkout may lie inside another.
        self.checkouts = sorted(_listed("HOSTCHECK_CHECKOUTS"), key=len, reverse=True)
        trees = self.checkouts + [self.stage]
        homes = [sys.prefix, os.path.realpath(sys.prefix), os.path.dirname(os.__file__)]
        self.homes = [home for home in homes if not any(_within(home, tree) for tree in trees)]
        self.after_import = {}
        self.when_missing = {}
        self.before_runner = lambda: None
        # The modules that were asked for and that only a checkout has, with their files.
        self.uncommitted = {}

    def is_installed(self, path):
        folders = path.split(os.sep)
        return (
            "site-packages" in folders
            or "dist-packages" in folders
            or any(_within(home, path) for home in self.homes)
        )

    def is_staged(self, path):
        path = os.path.abspath(path)
        return _within(self.stage, path) and not self.is_installed(path)

    def twin(self, path):
        """The stage's place for a path of a checkout, or None for any other path."""
        if self.is_installed(path):
            return None
        path = os.path.realpath(path)
        if self.is_installed(path) or _within(self.stage, path):
            return None
        for checkout in self.checkouts:
            if _within(checkout, path):
                return self.stage + path[len(checkout) :]
        return None

    def order_path(self):
        """Puts the stage before installed packages. A checkout stays, last, for its metadata."""
        linked = [entry for entry in sys.path if entry and self.twin(entry)]
        others = [entry for entry in sys.path if entry not in linked]
        first = []
        for entry in self.roots + [self.twin(entry) for entry in linked]:
            if entry not in first and os.path.isdir(entry):
                first.append(entry)
        packages = ("site-packages", "dist-packages")
        at = next((n for n, entry in enumerate(others) if entry.endswith(packages)), len(others))
        sys.path[:] = others[:at] + first + others[at:] + linked

    def find_spec(self, name, path=None, target=None):
        spec = self.find_runner(name) if name in RUNNERS else None
        if spec is None:
            spec = self.find_as_usual(name, path, target)
        if spec is None:
            self.note_if_uncommitted(name, path)
        elif spec.has_location and not self.is_installed(spec.origin):
            spec = self.restage(name, path, spec)
        if name in self.after_import and spec is not None and spec.loader is not None:
            self.call_after(spec.loader, self.after_import[name])
        return spec

    def on_import(self, name, action):
        self.after_import[name] = action
        if name in sys.modules:
            action(sys.modules[name])

    def find_runner(self, name):
        self.before_runner()
        # pytest's own tree is tested by the pytest in it.
        own = name != "unittest" and PathFinder.find_spec("_pytest", self.roots)
        if own and own.has_location:
            return None
        outside = [e for e in sys.path if isinstance(e, str) and not self.is_staged(e)]
        spec = PathFinder.find_spec(name, outside)
        if spec is None:
            spec = self.find_as_usual(name, None, None)
            if spec is None or not spec.has_location or self.is_staged(spec.origin):
                self.when_missing.get(name, lambda: None)()
                if spec is not None:
                    raise ModuleNotFoundError("No module named %r" % name, name=name)
        return spec

    def find_as_usual(self, name, path, target):
        finders = list(sys.meta_path)
        for finder in finders[finders.index(self) + 1 :] if self in finders else ():
            spec = getattr(finder, "find_spec", lambda *_: None)(name, path, target)
            if spec is not None:
                return spec
        return None

    def restage(self, name, path, spec):
        if _within(self.stage, spec.origin):
            return spec
        twin = self.twin(spec.origin)
        if twin is not None and os.path.isfile(twin):
            return spec_from_file_location(name, twin)
        # An editable install of some other copy of the project, or of a module that has moved.
        if path is None and spec.origin not in self.on_plain_path(name):
            staged = PathFinder.find_spec(name, self.roots)
            if staged is not None and staged.has_location:
                return staged
        if twin is None:
            return spec
        self.uncommitted[name] = twin
        raise ModuleNotFoundError("No module named %r" % name, name=name)

    @staticmethod
    def on_plain_path(name):
        spec = PathFinder.find_spec(name)
        return () if spec is None else (spec.origin,)

    def note_if_uncommitted(self, name, path):
        for folder in filter(self.is_staged, path or ()):
            inside = os.path.abspath(folder)[len(self.stage) :]
            spec = PathFinder.find_spec(name, [checkout + inside for checkout in self.checkouts])
            if spec is not None and spec.has_location:
                self.uncommitted[name] = self.twin(spec.origin) or spec.origin

    @staticmethod
    def call_after(loader, action):
        execute = loader.exec_module

        def exec_module(module):
            execute(module)
            action(module)

        loader.exec_module = exec_module


def install():
    finder = StageFinder()
    finder.order_path()
    sys.meta_path.insert(0, finder)
    return finder
