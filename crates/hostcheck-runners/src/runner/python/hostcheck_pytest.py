"""The pytest plugin. Under xdist it sits in the controller, which hears of every test."""

import os
import sys
import traceback

import hostcheck_report

# The run goes on after a failure, so that it hides no other result.
GO_ON = ["--maxfail=0", "--continue-on-collection-errors"]
STAGE = os.environ.get("HOSTCHECK_STAGE", "")


def attach(config_module):
    """Hands the plugin to each session directly, so that no child process needs to find it."""
    prepare = getattr(config_module, "_prepareconfig", None)
    if prepare is None:
        return

    def prepare_with_plugin(args=None, plugins=None, *more, **named):
        report = hostcheck_report.claim("pytest")
        if report is None:
            return prepare(args, plugins, *more, **named)
        if args is None:
            args = sys.argv[1:]
        if isinstance(args, list) and "--" not in args:
            # xdist's workers read the command line afresh.
            args = args + GO_ON
        try:
            config = prepare(args, plugins, *more, **named)
        except Exception as error:
            cause = getattr(error, "cause", None) or error.__cause__ or error
            words = "".join(traceback.format_exception_only(type(cause), cause))
            path = getattr(error, "path", None)
            report.error(None, "%s: %s" % (path, words) if path else words)
            report.end()
            raise
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Plugin(report, config), "hostcheck")
        return config

    config_module._prepareconfig = prepare_with_plugin


class Outcome:
    """What the phases and subtests of one test come to."""

    def __init__(self):
        self.status, self.line, self.message = None, None, None
        self.facts = {}


class Plugin:
    def __init__(self, report, config):
        self.report = report
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.running = {}
        self.reported = 0
        self.collected = set()
        self.problem = None
        # pytest escapes text outside ASCII in a parameter, and the host looks for the plain path.
        self.stage = STAGE
        self.escaped_stage = self.stage.encode("unicode_escape").decode("ascii")

    def pytest_sessionstart(self, session):
        coverage = session.config.pluginmanager.getplugin("_cov")
        if coverage is not None and hostcheck_report.WAIVES_COVERAGE_FLOOR:
            coverage.options.cov_fail_under = 0

    def file(self, nodeid):
        return os.path.join(self.root, nodeid.partition("::")[0])

    def pytest_collection_modifyitems(self, items):
        wanted = hostcheck_report.ONLY_FILES
        if wanted:
            items[:] = [item for item in items if os.path.normpath(self.file(item.nodeid)) in wanted]

    def pytest_collectreport(self, report):
        if report.passed or report.nodeid in self.collected:
            return
        self.collected.add(report.nodeid)
        if report.failed:
            self.report.error(self.file(report.nodeid), str(report.longrepr))
        else:
            self.report.test(self.file(report.nodeid), [], "<module>", "skipped", kind="script")

    def pytest_runtest_logreport(self, report):
        key = (report.nodeid, id(getattr(report, "node", None)))
        outcome = self.running.setdefault(key, Outcome())
        is_subtest = hasattr(report, "context")
        line = report.location[1]
        if outcome.line is None and line is not None and line >= 0:
            outcome.line = line + 1
        outcome.facts["kind"] = _kind(report)
        if report.when == "call" and not is_subtest:
            outcome.facts["durationMs"] = getattr(report, "duration", 0) * 1000
        if report.outcome not in ("passed", "failed", "skipped"):
            # A plugin is about to try the test again, and only the last try counts.
            self.running[key] = Outcome()
        elif outcome.status == "failed":
            pass
        elif report.failed:
            outcome.status, outcome.message = "failed", _words(report)
            if _passed_unexpectedly(report):
                outcome.facts.update(mode="knownBug", passedUnexpectedly=True)
            crash = getattr(report.longrepr, "reprcrash", None)
            if crash is not None and os.path.abspath(crash.path) == self.file(report.nodeid):
                outcome.line = crash.lineno
        elif is_subtest:
            pass
        elif not report.passed or hasattr(report, "wasxfail"):
            # A test that is expected to fail proves nothing, whichever way it goes.
            outcome.status = "skipped"
            if hasattr(report, "wasxfail"):
                outcome.facts["mode"] = "knownBug"
        elif report.when == "call":
            outcome.status = "passed"
        # A worker's crash is reported in no phase, and is the last word on its test.
        if report.when not in ("setup", "call") and not is_subtest:
            self.finish(key)

    def finish(self, key):
        outcome = self.running.pop(key)
        if outcome.status is None:
            return
        path, bracket, parameters = key[0].partition("::")[2].partition("[")
        *groups, name = path.split("::")
        self.reported += 1
        name += bracket + parameters.replace(self.escaped_stage, self.stage)
        result = outcome.status, outcome.line, outcome.message
        self.report.test(self.file(key[0]), groups, name, *result, **outcome.facts)

    def pytest_keyboard_interrupt(self, excinfo):
        self.problem = "pytest was interrupted: %s" % excinfo.exconly()

    def pytest_internalerror(self, excrepr):
        self.problem = "pytest broke down: %s" % excrepr

    def pytest_sessionfinish(self, session):
        for key in [key for key, outcome in self.running.items() if outcome.status == "failed"]:
            self.finish(key)
        wanted = session.testscollected
        if self.problem is None and self.reported < wanted and not session.config.option.collectonly:
            self.problem = "pytest ran %d of the %d tests that it collected" % (self.reported, wanted)

    def pytest_unconfigure(self):
        self.report.end(self.problem)


def _kind(report):
    """Doctests and linters' plugins make items of source files, which are no test files for that."""
    path, line, title = report.location
    if title.startswith(("[doctest] ", "line=")):
        return "doctest"
    return "script" if path.endswith(".py") and (line is None or line < 0) else "declared"


def _passed_unexpectedly(report):
    """A test can fail in any words, so the mark has to be there too."""
    if "__unittest_expecting_failure__" in report.keywords:
        return report.when == "call" and "Unexpected success" in str(report.longrepr)
    is_pytests_own = isinstance(report.longrepr, str)
    return "xfail" in report.keywords and is_pytests_own and report.longrepr.startswith("[XPASS")


def _words(report):
    """The exception first, since a long traceback is cut in the middle."""
    crash = getattr(report.longrepr, "reprcrash", None)
    text = _own_frames(report.longrepr) or str(report.longrepr)
    return text if crash is None else "%s\n\n%s" % (crash.message, text)


def _own_frames(failure):
    """The traceback without the frames of Python and of packages, where it has any of those."""
    frames = getattr(getattr(failure, "reprtraceback", None), "reprentries", ())

    def is_own(frame):
        path = getattr(getattr(frame, "reprfileloc", None), "path", "")
        return not path.startswith("<") and os.path.abspath(path).startswith(STAGE)

    own = [str(frame) for frame in frames if is_own(frame)]
    return "\n".join(own) if len(own) < len(frames) else None
