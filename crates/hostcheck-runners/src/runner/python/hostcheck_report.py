"""One file of JSON lines for each start of pytest or unittest that is not inside a test."""

import os
import sys
import time

import hostcheck_canary
import hostcheck_children

NESTED = "HOSTCHECK_NESTED"
MAX_TEXT = 8000

WAIVES_COVERAGE_FLOOR = "HOSTCHECK_WAIVE_COVERAGE_FLOOR" in os.environ
# The files whose tests are wanted; empty where all are.
ONLY_FILES = set(os.environ.get("HOSTCHECK_ONLY_FILES", "").splitlines())

_folder = os.environ.get("HOSTCHECK_REPORTS")
_finder = None
_current = None


class Report:
    def __init__(self, runner):
        from json import dumps

        hostcheck_children.stop()
        # Tests may replace these, or the whole file system.
        self._dumps, self._write, self._close, self._getpid = dumps, os.write, os.close, os.getpid
        self.runner, self.claimed, self.tests = runner, False, 0
        self._pid = os.getpid()
        name = "%020d-%d.%s" % (time.time() * 1e6, self._pid, runner)
        self._file = os.open(os.path.join(_folder, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        os.environ[NESTED] = "1"
        self._emit(event="start", version=1, runner=runner)

    def _emit(self, **event):
        if self._getpid() != self._pid:
            return
        line = (self._dumps(_printable(event)) + "\n").encode("ascii")
        while line:
            line = line[self._write(self._file, line) :]

    def test(self, file, groups, name, status, line=None, message=None, **facts):
        self.tests += 1
        message = message and _explained(message)
        facts.update(file=_path(file), groups=groups, name=name, status=status)
        self._emit(event="test", line=line, message=message, **facts)

    def error(self, scope, message):
        self._emit(event="error", scope=_path(scope), message=_explained(message))

    def end(self, problem=None):
        global _current
        if _current is self:
            if self.tests:
                hostcheck_canary.run()
            if problem is not None:
                self._emit(event="unfinished", reason=problem)
            self._emit(event="end", total=self.tests)
            self._close(self._file)
            os.environ.pop(NESTED, None)
            _current = None


def _path(path):
    """The path as the disk spells it, whatever the locale."""
    return os.fsencode(path).decode("utf-8", "backslashreplace") if path else None


def _printable(value):
    """JSON's lone surrogates are no text to other readers, and a line's length is limited."""
    if isinstance(value, str):
        if len(value) > MAX_TEXT:
            from zlib import crc32

            mark = crc32(value.encode("utf-8", "backslashreplace"))
            value = "%s[...%x...]%s" % (value[: MAX_TEXT // 2], mark, value[-MAX_TEXT // 2 :])
        return value.encode("utf-8", "backslashreplace").decode("utf-8")
    if isinstance(value, list):
        return [_printable(item) for item in value]
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    return value


def _explained(message):
    for name, path in sorted(_finder.uncommitted.items()):
        if "'%s'" % name in message or "'%s'" % name.rpartition(".")[2] in message:
            message += (
                "\n%s is in the worktree but not in this commit."
                " If a build makes it, give the project a `prepare` command." % path
            )
    return message


def claim(runner):
    """The report for a run that is starting; None where it starts inside another."""
    global _current
    if _current is None:
        _current = Report(runner)
    if _current.claimed or _current.runner != runner:
        return None
    _current.claimed = True
    return _current


def _started_as():
    """The runner that this process was started as, if it was and it is to run tests."""
    arguments = getattr(sys, "argv", [""])
    program = os.path.basename(arguments[0])
    if program == "-m":
        # Before Python 3.10, only runpy's own frame knows which module it is looking for.
        frame = sys._getframe()
        while frame.f_back is not None:
            frame = frame.f_back
        program = frame.f_locals.get("mod_name")
    if {"--version", "-V", "--help", "-h"}.intersection(arguments):
        return None
    return {"pytest": "pytest", "py.test": "pytest", "unittest": "unittest"}.get(program)


def _pytest_is_missing():
    if _current is not None and _current.runner == "pytest" and not _current.claimed:
        _current.error(None, "pytest is not installed for %s" % sys.executable)
        _current.end()


def _begin():
    """Begun before the runner loads, a report shows a process that exits while it does."""
    global _current
    runner = _started_as()
    if runner is not None:
        _finder.before_runner = lambda: None
        _current = _current or Report(runner)


def _waive_coverage_floor(command_line):
    command_line.should_fail_under = lambda *_: False


def install(finder, load):
    global _finder
    _finder = finder

    def attach(hook, module):
        load(hook)
        sys.modules[hook].attach(module)

    finder.on_import("_pytest.config", lambda module: attach("hostcheck_pytest", module))
    finder.on_import("unittest", lambda module: attach("hostcheck_unittest", module))
    if WAIVES_COVERAGE_FLOOR:
        finder.on_import("coverage.cmdline", _waive_coverage_floor)
    finder.when_missing["pytest"] = _pytest_is_missing
    finder.before_runner = _begin
    _begin()
