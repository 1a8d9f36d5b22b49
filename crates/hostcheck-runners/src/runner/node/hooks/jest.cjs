// jest. The reporter joins the resolved configuration, so the project's own reporters stay.
'use strict';

const environment = require('./environment.cjs');
const { Report, byKeys, describe } = require('./report.cjs');

const STATUSES = { passed: 'passed', failed: 'failed' };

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
        this.report.test({
          file,
          groups: test.ancestorTitles,
          name: test.title,
          status,
          inverted: test.failing,
          failure: status === 'failed' ? test.failureMessages.join('\n') : undefined,
          line: (test.location && test.location.line) || undefined,
        });
      }
    }
  }
}

function adjusted({ globalConfig, configs, ...rest }) {
  const reporters = [...(globalConfig.reporters || [['default', {}]]), [__filename, {}]];
  const once = { bail: 0, ci: true, updateSnapshot: 'none', watch: false, watchAll: false, watchman: false };
  return {
    ...rest,
    globalConfig: Object.freeze({ ...globalConfig, ...once, reporters }),
    configs: configs.map((config) => Object.freeze({ ...config, cacheDirectory: `${__dirname}/jest-cache` })),
  };
}

/** The module `jest-config`, as jest itself is to see it. */
Reporter.withReporter = (jestConfig) => ({
  ...jestConfig,
  __esModule: true,
  readConfigs(argv, ...rest) {
    if (argv.showConfig || argv.listTests || argv.clearCache) return jestConfig.readConfigs(argv, ...rest);
    environment.leave();
    current = Report.start('jest');
    const read = jestConfig.readConfigs(argv, ...rest);
    return typeof read.then === 'function' ? read.then(adjusted) : adjusted(read);
  },
});

module.exports = Reporter;
