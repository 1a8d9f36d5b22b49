"""The pytest plugin. Under xdist it sits in the controller, which hears of every test."""

import os
import sys
import traceback

import hostcheck_report

# The run goes on after a failure, so that it hides no other result.
GO_ON = ["--maxfail=0", "--continue-on-collection-errors"]
UNEXPECTED_PASS = ("[XPASS(strict)]", "Unexpected success")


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


class Plugin:
    def __init__(self, report, config):
        self.report = report
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.running = {}
        self.reported = 0
        self.collected = set()
        self.problem = None

    def file(self, nodeid):
        return os.path.join(self.root, nodeid.partition("::")[0])

    def pytest_collectreport(self, report):
        if report.passed or report.nodeid in self.collected:
            return
        self.collected.add(report.nodeid)
        if report.failed:
            self.report.error(self.file(report.nodeid), str(report.longrepr))
        else:
            self.report.test(self.file(report.nodeid), [], "<module>", "skipped")

    def pytest_runtest_logreport(self, report):
        key = (report.nodeid, id(getattr(report, "node", None)))
        outcome = self.running.setdefault(key, Outcome())
        is_subtest = hasattr(report, "context")
        if outcome.line is None and report.location[1] is not None:
            outcome.line = report.location[1] + 1
        if report.outcome == "rerun":
            outcome.status = None
        elif outcome.status == "failed":
            pass
        elif report.failed and not str(report.longrepr).startswith(UNEXPECTED_PASS):
            outcome.status, outcome.message = "failed", _words(report)
            crash = getattr(report.longrepr, "reprcrash", None)
            if crash is not None and os.path.abspath(crash.path) == self.file(report.nodeid):
                outcome.line = crash.lineno
        elif is_subtest:
            pass
        elif not report.passed or hasattr(report, "wasxfail"):
            # A test that is expected to fail proves nothing, whichever way it goes.
            outcome.status = "skipped"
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
        name += bracket + parameters
        self.report.test(self.file(key[0]), groups, name, outcome.status, outcome.line, outcome.message)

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


def _words(report):
    """The exception first, since a long traceback is cut in the middle."""
    crash = getattr(report.longrepr, "reprcrash", None)
    text = str(report.longrepr)
    return text if crash is None else "%s\n\n%s" % (crash.message, text)
