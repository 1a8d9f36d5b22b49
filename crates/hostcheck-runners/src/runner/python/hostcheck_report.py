"""One file of JSON lines for each start of pytest or unittest that is not inside a test."""

import os
import sys
import time

NESTED = "HOSTCHECK_NESTED"
MAX_TEXT = 8000

_folder = os.environ.get("HOSTCHECK_PYTHON_REPORTS")
_finder = None
_current = None


class Report:
    def __init__(self, runner):
        from json import dumps

        # Tests may replace these, or the whole file system.
        self._dumps, self._write, self._close, self._getpid = dumps, os.write, os.close, os.getpid
        self.runner, self.claimed, self.tests = runner, False, 0
        self._pid = os.getpid()
        name = "%020d-%d.%s" % (time.time() * 1e6, self._pid, runner)
        self._file = os.open(os.path.join(_folder, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        os.environ[NESTED] = "1"

    def _emit(self, **event):
        if self._getpid() != self._pid:
            return
        line = (self._dumps(_printable(event)) + "\n").encode("ascii")
        while line:
            line = line[self._write(self._file, line) :]

    def test(self, file, groups, name, status, line=None, message=None):
        self.tests += 1
        message = message and _explained(message)
        self._emit(
            event="test", file=file, groups=groups, name=name, status=status, line=line, message=message
        )

    def error(self, scope, message):
        self._emit(event="error", scope=scope, message=_explained(message))

    def end(self, problem=None):
        global _current
        if _current is self:
            self._emit(event="end", tests=self.tests, problem=problem)
            self._close(self._file)
            os.environ.pop(NESTED, None)
            _current = None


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
        whole = getattr(sys, "orig_argv", arguments)
        program = whole[-len(arguments)].rpartition("-m")[2]
    if {"--version", "-V", "--help", "-h"}.intersection(arguments):
        return None
    return {"pytest": "pytest", "py.test": "pytest", "unittest": "unittest"}.get(program)


def _pytest_is_missing():
    if _current is not None and _current.runner == "pytest" and not _current.claimed:
        _current.error(None, "pytest is not installed for %s" % sys.executable)
        _current.end()


def install(finder):
    global _finder, _current
    _finder = finder
    hooks = {
        "_pytest.config": lambda module: __import__("hostcheck_pytest").attach(module),
        "unittest": lambda module: __import__("hostcheck_unittest").attach(module),
    }
    finder.after_import.update(hooks)
    finder.when_missing["pytest"] = _pytest_is_missing
    for name, hook in hooks.items():
        if name in sys.modules:
            hook(sys.modules[name])
    # Begun now, a report shows a process that exits before the runner has loaded.
    runner = _started_as()
    if runner is not None:
        _current = Report(runner)
