// jest. The reporter joins the resolved configuration, so the project's own reporters stay.
'use strict';

const environment = require('./environment.cjs');
const { Report, byKeys, describe } = require('./report.cjs');
const settings = require('./settings.cjs');

const STATUSES = { passed: 'passed', failed: 'failed' };
/** The error that jest itself makes for a `test.failing` whose body passed. It has no other mark. */
const UNEXPECTED_PASS = /^Error: Failing test passed even though it was supposed to fail/;
const OURS = '/node_modules/hostcheck/';

let current;

class Reporter {
  constructor() {
    this.report = current;
    this.files = [];
    this.report.beforeExit = () => this.flush();
  }

  onTestResult(test, result) {
    const { displayName } = test.context.config;
    const project = (displayName && displayName.name) || '';
    const error = result.testExecError && (result.failureMessage || describe(result.testExecError));
    this.files.push({ file: result.testFilePath, project, tests: result.testResults, error });
  }

  onRunComplete(_, totals) {
    this.flush();
    if (totals.runExecError) this.report.error(undefined, describe(totals.runExecError));
    if (totals.wasInterrupted) this.report.unfinished('it was interrupted');
    this.report.end(totals.numTotalTests);
  }

  flush() {
    for (const { file, tests, error } of this.files.splice(0).sort(byKeys((f) => [f.file, f.project]))) {
      if (error) this.report.error(file, error);
      for (const test of tests) {
        const status = STATUSES[test.status] || 'skipped';
        const passedUnexpectedly = status === 'failed' && test.failing !== false && test.failureMessages.length === 1 && UNEXPECTED_PASS.test(test.failureMessages[0]);
        this.report.test({
          file,
          groups: test.ancestorTitles,
          name: test.title,
          status,
          knownBug: test.failing || passedUnexpectedly,
          passedUnexpectedly,
          failure: status === 'failed' ? test.failureMessages.join('\n') : undefined,
          line: (test.location && test.location.line) || undefined,
          durationMs: test.duration,
        });
      }
    }
  }
}

/** The canary goes where jest loads it as it is: no transform of the project's, no mock, no other runner. */
function withCanary({ setupFilesAfterEnv, transformIgnorePatterns = [], coveragePathIgnorePatterns = [], automock, runner = '' }) {
  if (!setupFilesAfterEnv || automock || !/(^|\/)jest-runner(\/|$)/.test(runner)) return {};
  return {
    setupFilesAfterEnv: [`${__dirname}/canary-setup.cjs`, ...setupFilesAfterEnv],
    transformIgnorePatterns: [...transformIgnorePatterns, OURS],
    coveragePathIgnorePatterns: [...coveragePathIgnorePatterns, OURS],
  };
}

function adjusted({ globalConfig, configs, ...rest }) {
  const reporters = [...(globalConfig.reporters || [['default', {}]]), [__filename, {}]];
  const once = { bail: 0, ci: true, updateSnapshot: 'none', watch: false, watchAll: false, watchman: false };
  if (settings.waivesCoverageFloor) once.coverageThreshold = undefined;
  return {
    ...rest,
    globalConfig: Object.freeze({ ...globalConfig, ...once, reporters }),
    configs: configs.map((config) => Object.freeze({ ...config, cacheDirectory: `${__dirname}/jest-cache`, ...withCanary(config) })),
  };
}

/** On finding no files, jest exits without making its reporters. */
function watchSearch(report, { SearchSource }) {
  if (!SearchSource) return;
  const { getTestPaths } = SearchSource.prototype;
  const counts = [];
  SearchSource.prototype.getTestPaths = async function (...args) {
    const found = await getTestPaths.apply(this, args);
    const { onlyFiles } = settings;
    if (onlyFiles) found.tests = found.tests.filter((test) => onlyFiles.includes(test.path));
    counts.push(found.tests.length);
    return found;
  };
  report.beforeExit = () => counts.length > 0 && counts.every((count) => count === 0) && report.end(0);
}

/** The module `jest-config`, as jest's module `user` is to see it. */
const withReporter = (jestConfig, user) => ({
  ...jestConfig,
  __esModule: true,
  readConfigs(argv, ...rest) {
    if (argv.showConfig || argv.listTests || argv.clearCache) return jestConfig.readConfigs(argv, ...rest);
    environment.leave();
    current = Report.start('jest');
    watchSearch(current, user.require('@jest/core'));
    const read = jestConfig.readConfigs(argv, ...rest);
    return typeof read.then === 'function' ? read.then(adjusted) : adjusted(read);
  },
});

Reporter.watch = (watcher) => {
  watcher.onRequire((exports, request, user) => {
    if (request === 'jest-config' && /\/(@jest\/core|jest-cli)\//.test(user.filename)) return withReporter(exports, user);
  });
};

module.exports = Reporter;
