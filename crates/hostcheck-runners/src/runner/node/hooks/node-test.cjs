// node:test. Each process that runs tests reports them itself, as they end, whatever reporters the
// project chose. Under `node --test` the parent adds what only it can see, and its own count.
'use strict';

const { realpathSync } = require('fs');
const { resolve } = require('path');
const environment = require('./environment.cjs');
const { Report, asPath, describe } = require('./report.cjs');

let started = false;

function entryFile() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return process.argv[1];
  }
}

function callers() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: 50, prepareStackTrace: (_, sites) => sites });
  const { stack } = new Error();
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  const files = Array.isArray(stack) ? stack.map((site) => asPath(site.getFileName())) : [];
  return files.filter((file) => file && !file.startsWith(__dirname));
}

const isSet = (flag) => flag !== undefined && flag !== false;
const isSuite = (data) => Boolean(data.details) && data.details.type === 'suite';
const errorOf = (data) => (data.details && data.details.error) || {};
const failureOf = (data) => describe(errorOf(data).cause || errorOf(data));

function onResults(stream, each) {
  const names = [];
  stream.on('test:start', (data) => {
    names[data.nesting] = data.name;
  });
  for (const [event, status] of [['test:pass', 'passed'], ['test:fail', 'failed']]) {
    stream.on(event, (data) => each(data, status, Array.from(names.slice(0, data.nesting))));
  }
}

function record(report, file, data, status, groups) {
  const counts = !isSet(data.skip) && !isSet(data.todo);
  const failure = counts && status === 'failed' ? failureOf(data) : undefined;
  if (!isSuite(data)) {
    const line = asPath(data.file) === file ? data.line : undefined;
    const inverted = isSet(data.expectFailure);
    report.test({ file, groups, name: data.name, status: counts ? status : 'skipped', inverted, failure, line });
  } else if (failure && errorOf(data).failureType !== 'subtestsFailed') {
    report.error(file, `${data.name}: ${failure}`);
  }
}

/** Follows the one file that this process runs. `ended` is called unless it stops early. */
function followFile(report, file, ended) {
  const state = { streams: 0, waiting: 0, failed: false, whole: false, drained: false, crash: undefined };
  const { exit } = process;
  let exitedItself = false;
  process.exit = function (...args) {
    const files = callers().filter((caller) => !caller.startsWith('node:'));
    const own = (caller) => caller === file || caller.includes('/node_modules/');
    exitedItself = files.length > 0 && files.every(own);
    return exit.apply(this, args);
  };
  process.on('beforeExit', () => (state.drained = true));
  process.on('uncaughtExceptionMonitor', (error) => (state.crash = describe(error)));
  process.prependListener('exit', (status) => {
    const done = state.streams ? state.whole : state.drained;
    const crashed = Boolean(status) && state.crash !== undefined && !state.failed;
    if (crashed) report.error(file, state.crash);
    if (done || crashed || (exitedItself && state.waiting <= 0)) ended(state, status, crashed);
  });
  return (stream) => {
    if (state.streams++ > 0) return;
    stream.on('test:enqueue', () => state.waiting++);
    stream.on('test:plan', (data) => (state.whole = state.whole || data.nesting === 0));
    onResults(stream, (data, status, groups) => {
      state.waiting--;
      state.failed = state.failed || (status === 'failed' && !isSet(data.todo));
      record(report, file, data, status, groups);
    });
  };
}

/** In a child of `node --test`. Gives the function to call with its stream of events. */
exports.testFileStarted = (path) => {
  const [report, file] = [new Report(path), entryFile()];
  report.write('open', { file });
  return followFile(report, file, (state, status, crashed) => {
    // A script that never uses node:test is one test, judged by its exit status.
    if (!state.streams && !crashed) report.write('script', { file });
    report.write('close', { file });
  });
};

function followRun(stream, report) {
  const printed = new Map();
  const files = new Set();
  let total = 0;
  environment.enclose(report.path);
  environment.onSpawn = ({ args = [], envPairs = [], cwd }) => {
    if (envPairs.includes('NODE_TEST_CONTEXT=child-v8')) files.add(resolve(cwd || '', args[args.length - 1]));
  };
  stream.on('test:stderr', ({ file, message }) => {
    printed.set(resolve(file), ((printed.get(resolve(file)) || '') + message).slice(-2000));
  });
  onResults(stream, (data, status, groups) => {
    const file = resolve(String(data.name));
    if (files.size === 0 && data.nesting === 0 && file === asPath(data.file)) {
      if (status === 'failed') report.error(file, failureOf(data));
    } else if (files.size === 0) {
      record(report, asPath(data.file), data, status, groups);
    } else if (data.nesting === 0 && files.has(file)) {
      const message = status === 'failed' ? printed.get(file) || failureOf(data) : undefined;
      report.write('file', { file, message });
    } else if (!isSuite(data)) {
      total++;
    }
  });
  stream.on('test:plan', (data) => data.nesting === 0 && report.end(total));
}

/** In a process that is not inside a runner, and has just begun to use node:test. */
exports.streamMade = (stream) => {
  if (started) return;
  started = true;
  const report = Report.start('node-test');
  if (process.execArgv.includes('--test') || callers().includes('node:internal/test_runner/runner')) {
    followRun(stream, report);
  } else {
    environment.leave();
    followFile(report, entryFile(), () => report.end(0))(stream);
  }
};
