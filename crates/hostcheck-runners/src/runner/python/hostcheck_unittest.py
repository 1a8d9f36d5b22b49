"""The unittest reporter. It listens to `TextTestRunner`, which Django's runner uses too."""

import os
import re
import sys

import hostcheck_report

FIXTURE = re.compile(r"(\w+) \((.*)\)$")
UNEXPECTED = "It is marked as an expected failure, and passed."


def attach(unittest):
    run = unittest.TextTestRunner.run

    def run_and_report(runner, suite):
        report = hostcheck_report.claim("unittest")
        if report is None:
            return run(runner, suite)
        listener = Listener(unittest, report, suite)
        make_result = runner._makeResult
        runner._makeResult = lambda: listener.listen(make_result())
        # The run goes on after a failure, so that it hides no other result.
        runner.failfast = False
        try:
            result = run(runner, suite)
        finally:
            runner._makeResult = make_result
        listener.end()
        return result

    def run_suite_and_report(suite, result, *more, **named):
        """For a runner with a `run` of its own, such as xmlrunner."""
        report = isinstance(result, unittest.TestResult) and hostcheck_report.claim("unittest")
        if not report:
            return run_suite(suite, result, *more, **named)
        listener = Listener(unittest, report, suite)
        result.failfast = False
        result = run_suite(suite, listener.listen(result), *more, **named)
        listener.end()
        return result

    run_suite = unittest.TestSuite.run
    unittest.TextTestRunner.run = run_and_report
    unittest.TestSuite.run = run_suite_and_report


def _module_file(name):
    """The file of a module, which may have failed to load."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file:
        return os.path.abspath(file)
    for folder in sys.path:
        for end in (".py", os.sep + "__init__.py"):
            file = os.path.abspath(os.path.join(folder, *name.split("."))) + end
            if os.path.isfile(file):
                return file
    return ""


class Test:
    """A test's identity and result. It does not hold the test, which unittest frees as it goes."""

    def __init__(self, case):
        kind = type(case)
        self.status, self.message, self.line, self.reported = None, None, None, False
        self.facts = {}
        self.owner = "%s.%s" % (kind.__module__, kind.__qualname__)
        self.file = _module_file(kind.__module__)
        self.groups, self.name = kind.__qualname__.split("."), case.id()
        # The loader stands a test in for a module that it could not load, or that skipped itself.
        self.is_module = kind.__module__ == "unittest.loader"
        if self.is_module:
            self.file, self.groups, self.name = _module_file(case._testMethodName), [], "<module>"
            self.facts["kind"] = "script"
        elif hasattr(case, "_dt_test"):
            self.file, self.groups = os.path.abspath(case._dt_test.filename or ""), []
            self.facts["kind"] = "doctest"
        elif self.name.startswith(self.owner + "."):
            self.name = self.name[len(self.owner) + 1 :]
            docstring = getattr(case, "_testMethodDoc", None)
            if isinstance(docstring, str) and docstring.strip():
                self.facts["description"] = docstring.strip().splitlines()[0].strip()


def _keep_only_wanted_files(unittest, suite):
    def is_wanted(item):
        if isinstance(item, unittest.TestCase):
            return Test(item).file in hostcheck_report.ONLY_FILES
        _keep_only_wanted_files(unittest, item)
        return True

    if isinstance(suite, unittest.BaseTestSuite):
        suite._tests = [item for item in suite._tests if is_wanted(item)]


class Listener:
    def __init__(self, unittest, report, suite):
        self.report, self.has_ended = report, False
        if hostcheck_report.ONLY_FILES:
            _keep_only_wanted_files(unittest, suite)
        # By id: under Django's parallel runner, results may name other objects than were planned.
        self.planned = {}
        pending = [suite]
        while pending:
            item = pending.pop()
            if isinstance(item, unittest.BaseTestSuite):
                pending.extend(reversed(list(item)))
            elif isinstance(item, unittest.TestCase):
                self.planned.setdefault(item.id(), []).append(Test(item))

    def listen(self, result):
        def hear(method, action):
            original = getattr(result, method, None)

            def call(case, *details):
                if not self.has_ended:
                    action(case, *details)
                return original(case, *details)

            if original is not None:
                setattr(result, method, call)

        def failed(case, error):
            self.settle(case, "failed", result._exc_info_to_string(error, case))

        hear("addSuccess", lambda case: self.settle(case, "passed"))
        hear("addError", failed)
        hear("addFailure", failed)
        hear("addSubTest", lambda case, _, error: error and failed(case, error))
        hear("addSkip", lambda case, *_: self.settle(case, "skipped"))
        hear("addExpectedFailure", lambda case, *_: self.settle(case, "skipped", mode="knownBug"))
        unexpected = {"mode": "knownBug", "passedUnexpectedly": True}
        hear("addUnexpectedSuccess", lambda case: self.settle(case, "failed", UNEXPECTED, **unexpected))
        hear("stopTest", self.stop)
        return result

    def stop(self, case):
        for test in self.planned.get(case.id(), ()):
            if not test.reported:
                return self.emit(test)

    def find(self, case):
        tests = self.planned.setdefault(case.id(), [])
        test = next((test for test in tests if not test.reported), None)
        if test is None:
            test = Test(case)
            tests.append(test)
        return test

    def settle(self, case, status, message=None, **facts):
        if type(case).__name__ == "_ErrorHolder":
            return self.settle_fixture(case.id(), status, message)
        is_subtest = type(case).__name__ == "_SubTest"
        test = self.find(case.test_case if is_subtest else case)
        if test.status != "failed":
            test.status, test.message = status, message
            test.facts.update(facts)
            lines = re.findall(r'File "%s", line (\d+)' % re.escape(test.file), message or "")
            test.line = int(lines[-1]) if lines else None

    def settle_fixture(self, description, status, message):
        """A class or module that could not be set up gives its result to each of its tests."""
        match = FIXTURE.match(description)
        phase, owner = match.groups() if match else ("", "")
        tests = [t for same in self.planned.values() for t in same if (t.owner + ".").startswith(owner + ".")]
        waiting = [test for test in tests if not test.reported]
        if phase.startswith("setUp") and waiting:
            for test in waiting:
                test.status, test.message = status, message
                self.emit(test)
        elif status == "failed":
            self.report.error(tests[0].file if tests else None, "%s\n%s" % (description, message))

    def emit(self, test):
        if test.status is None:
            return
        test.reported = True
        if test.is_module and test.status == "failed":
            self.report.error(test.file or None, test.message)
        else:
            self.report.test(test.file, test.groups, test.name, test.status, test.line, test.message, **test.facts)

    def end(self):
        self.has_ended = True
        waiting = [test for same in self.planned.values() for test in same if not test.reported]
        for test in waiting:
            self.emit(test)
        missing = [test.name for test in waiting if not test.reported]
        self.report.end(
            "unittest gave no result for %d tests, among them %s" % (len(missing), missing[0])
            if missing
            else None
        )
