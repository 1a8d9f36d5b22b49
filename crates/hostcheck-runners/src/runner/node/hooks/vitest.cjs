// vitest. The reporter is added on its command line.
'use strict';

const { relative } = require('path');
const environment = require('./environment.cjs');
const { Report, byKeys, describe } = require('./report.cjs');
const settings = require('./settings.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' };
const CANARY = `${__dirname}/canary-setup.cjs`;

let report;

exports.watch = ({ script }) => {
  if (!/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(script)) return;
  const words = process.argv.slice(2).filter((word) => !/^(-w|--watch(=true)?)$/.test(word));
  if (/^(bench|list|init)$/.test(words[0]) || words.some((word) => /^(-v|-h|--version|--help)$/.test(word))) return;
  if (/^(watch|dev)$/.test(words[0])) words[0] = 'run';
  if (settings.onlyFiles) words.splice(Number(words[0] === 'run'), 0, ...settings.onlyFiles.map((file) => relative('.', file)));
  const added = [`--reporter=${__dirname}/vitest-reporter.mjs`];
  if (!words.some((word) => word.startsWith('--reporter'))) added.unshift('--reporter=default');
  if (!words.includes('--run')) added.push('--run');
  words.splice(words.includes('--') ? words.indexOf('--') : words.length, 0, ...added);
  process.argv.splice(2, Infinity, ...words);
  environment.leave();
  report = Report.start('vitest');
  // Vite evaluates the reporter's module itself, and so would load a second copy of this one.
  process[Symbol.for('hostcheck.vitest')] = Reporter;
};

const failureOf = (task) => ((task.result && task.result.errors) || []).map(describe).join('\n');

function reportTask(task, file, groups) {
  if (task.tasks) {
    if (failureOf(task)) report.error(file, failureOf(task));
    const inner = task.filepath ? [] : [...groups, task.name];
    return task.tasks.reduce((count, child) => count + reportTask(child, file, inner), 0);
  }
  const status = STATUSES[task.result ? task.result.state : task.mode];
  if (!status) {
    report.unfinished(`it never finished "${task.name}" in ${file}`);
    return 0;
  }
  const failure = status === 'failed' ? failureOf(task) : undefined;
  const line = task.location && task.location.line;
  // vitest replaces the errors of such a test with one of its own.
  const passedUnexpectedly = task.fails && status === 'failed' && failure.includes('Expect test to fail');
  report.test({ file, groups, name: task.name, status, knownBug: task.fails, passedUnexpectedly, failure, line, durationMs: task.result && task.result.duration });
  return 1;
}

class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...(vitest.projects || [])]) {
      config.bail = 0;
      if (settings.waivesCoverageFloor && config.coverage) delete config.coverage.thresholds;
      const runsInNode = /^(forks|threads)$/.test(config.pool) && !(config.browser && config.browser.enabled);
      if (runsInNode && !config.setupFiles.includes(CANARY)) config.setupFiles.unshift(CANARY);
      if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = 'none';
    }
  }

  onTestRunEnd(_, errors) {
    this.onFinished(undefined, errors);
  }

  // Versions before 3 call only this, and version 3 calls both.
  onFinished(_, errors = []) {
    if (this.ended) return;
    this.ended = true;
    const files = this.vitest.state.getFiles().sort(byKeys((file) => [file.filepath, file.projectName]));
    let total = 0;
    for (const file of files) {
      total += reportTask(file, file.filepath, []);
      if (!STATUSES[file.result ? file.result.state : file.mode]) report.unfinished(`it never finished ${file.filepath}`);
    }
    for (const error of errors) report.error(error && error.VITEST_TEST_PATH, describe(error));
    report.end(total);
  }
}
