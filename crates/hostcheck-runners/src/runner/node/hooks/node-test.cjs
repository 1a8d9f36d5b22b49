// node:test. Each process that runs tests reports them itself, as they end, whatever reporters the
// project chose. Under `node --test` the parent adds what only it can see, and its own count.
'use strict';

const { readFileSync } = require('fs');
const { basename, resolve } = require('path');
const environment = require('./environment.cjs');
const { Report, asPath, callers, describe } = require('./report.cjs');
const settings = require('./settings.cjs');
const watcher = require('./watcher.cjs');

let started = false;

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
    const knownBug = isSet(data.expectFailure);
    const passedUnexpectedly = counts && errorOf(data).failureType === 'expectedFailure';
    report.test({ file, groups, name: data.name, status: counts ? status : 'skipped', knownBug: knownBug || passedUnexpectedly, passedUnexpectedly, failure, line, durationMs: data.details && data.details.duration_ms });
  } else if (failure && errorOf(data).failureType !== 'subtestsFailed') {
    report.error(file, `${data.name}: ${failure}`);
  }
}

/** Follows the one file that this process runs. `ended` is called unless it stops early. */
function followFile(report, file, ended) {
  const canary = require('./canary.cjs');
  const state = { streams: 0, waiting: 0, failed: false, whole: false, crash: undefined };
  process.on('uncaughtExceptionMonitor', (error) => (state.crash = describe(error)));
  watcher.onExit(({ status, drained, exitedItself }) => {
    canary.run();
    const done = state.streams ? state.whole : drained;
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

/** node:test also passes a file that exited early or defined no test. Only a script that ran to its end is a test. */
function recordFile(report, file, failure) {
  if (report.hasNote(file, 'script')) {
    report.test({ file, groups: [], name: basename(file), status: failure ? 'failed' : 'passed', kind: 'script', failure });
  } else if (failure && !report.hasNote(file, 'explained')) {
    report.error(file, failure);
  }
}

/** In a child of `node --test`. */
exports.watchChild = (_, path) => {
  if (!process.env.NODE_TEST_CONTEXT) return;
  if (settings.onlyFiles && !settings.onlyFiles.includes(watcher.script)) process.exit(0);
  const [report, file] = [new Report(path), watcher.script];
  report.write('open', { file });
  const streamMade = followFile(report, file, (state, status, crashed) => {
    // A script that never uses node:test is one test, judged by its exit status.
    if (!state.streams && !crashed) report.note(file, 'script');
    if (report.hasError) report.note(file, 'explained');
    report.write('close', { file });
  });
  watcher.onEmitter((emitter, kind) => kind === 'TestsStream' && streamMade(emitter));
};

function followRun(stream, report) {
  const printed = new Map();
  const files = new Set();
  let total = 0;
  environment.enclose(__filename, report.path);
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
      recordFile(report, file, status === 'failed' ? printed.get(file) || failureOf(data) : undefined);
    } else if (!isSuite(data)) {
      total++;
    }
  });
  stream.on('test:plan', (data) => data.nesting === 0 && report.end(total));
}

/** In a process that is not inside a runner, and has just begun to use node:test. */
const streamMade = (stream) => {
  if (started || environment.isNested()) return;
  started = true;
  const report = Report.start('node:test');
  if (process.execArgv.includes('--test') || callers().includes('node:internal/test_runner/runner')) {
    followRun(stream, report);
  } else {
    environment.leave();
    followFile(report, watcher.script, () => report.end(0))(stream);
  }
};

function readIfFile(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** node:test shows itself at its first test, so a process that is cut off sooner is told by its text. */
function watchForEarlyExit(script) {
  const isOwn = script && !script.includes('/node_modules/');
  const meansToTest = () => process.execArgv.includes('--test') || (isOwn && /['"]node:test['"]/.test(readIfFile(script)));
  let drained = false;
  process.once('beforeExit', () => (drained = true));
  process.once('exit', (status) => {
    if (drained || environment.isNested() || !meansToTest()) return;
    Report.start('node:test').exiting(status);
  });
}

/** Without isolation, `node --test` makes its stream before it loads this, so its first event tells. */
function watchForUnisolatedRun(options) {
  if (!process.execArgv.includes('--test') || !/test-isolation[= ]none/.test(options)) return;
  const streams = require('stream').Readable.prototype;
  streams.emit = function (...args) {
    if (this.constructor.name === 'TestsStream') {
      delete streams.emit;
      streamMade(this);
    }
    return require('events').prototype.emit.apply(this, args);
  };
}

/** The thresholds are read before any preload runs. They are kept in the settings that all tests share. */
function waiveCoverageFloor() {
  const hook = require('async_hooks').createHook({
    init(id, type, trigger, test) {
      if (type !== 'Test') return;
      hook.disable();
      // The test is still being constructed.
      process.nextTick(() => Object.assign(test.config || {}, { lineCoverage: 0, branchCoverage: 0, functionCoverage: 0 }));
    },
  });
  hook.enable();
}

exports.watch = () => {
  const options = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`;
  if (settings.waivesCoverageFloor && /--test|config-file/.test(options)) waiveCoverageFloor();
  watchForEarlyExit(watcher.script);
  watchForUnisolatedRun(options);
  watcher.onEmitter((emitter, kind) => kind === 'TestsStream' && streamMade(emitter));
};
