// node-tap 15 and later. Its root test parses the output of every file, whichever reporter prints it.
//
// A test is a `t.test`, or an assertion outside any. Assertions inside a test are not tests: their
// names are mostly the same, and they stop at the first error.
'use strict';

const { resolve } = require('path');
const environment = require('./environment.cjs');
const { Report, describe } = require('./report.cjs');
const settings = require('./settings.cjs');

/** @typedef {typeof import('./watcher.cjs')} Watcher */
/** @typedef {{point: any, inner?: Stream}} Entry One `ok` line, with the subtest that it closes. */
/** @typedef {{entries: Entry[], results?: any}} Stream */

const ROOT_TEST = Symbol.for('TAP private constructor');
const COMMAND_LINE = /\/(tap\/dist\/esm\/run\.mjs|@tapjs\/run\/dist\/esm\/index\.js)$/;

/**
 * Collects what one of tap's parsers reads.
 * @param {any} parser
 * @returns {Stream}
 */
function collect(parser) {
  /** @type {Stream} */
  const stream = { entries: [] };
  /** @type {Stream | undefined} */
  let inner;
  parser.on('child', (/** @type {unknown} */ child) => (inner = collect(child)));
  parser.on('assert', (/** @type {unknown} */ point) => {
    stream.entries.push({ point, inner });
    inner = undefined;
  });
  parser.on('complete', (/** @type {unknown} */ results) => (stream.results = results));
  return stream;
}

/** @param {Entry} entry */
const isSkipped = ({ point }) => Boolean(point.skip || point.todo);
/** @param {Entry} entry */
const hasFailed = (entry) => !entry.point.ok && !isSkipped(entry);

/** @param {Entry} entry */
function failureOf({ point: { name, diag } }) {
  const { diff, stack, exitCode, signal } = diag ?? {};
  const ending = (exitCode || signal) && `its process ended with ${exitCode || signal}`;
  return [name, diff, stack, ending].filter(Boolean).join('\n');
}

/**
 * @param {Report} report
 * @param {string} file
 * @param {string[]} groups
 * @param {Entry} entry
 */
function record(report, file, groups, entry) {
  const entries = isSkipped(entry) ? [] : (entry.inner?.entries ?? []);
  const subtests = entries.filter((one) => one.inner || isSkipped(one));
  const assertions = entries.filter((one) => !one.inner && !isSkipped(one));
  for (const subtest of subtests) record(report, file, [...groups, entry.point.name], subtest);
  const failures = assertions.filter(hasFailed);
  if (hasFailed(entry) && failures.length === 0 && !subtests.some(hasFailed)) failures.push(entry);
  // One that only holds other tests is their group.
  if (subtests.length > 0 && assertions.length === 0 && failures.length === 0) return;
  const status = failures.length > 0 ? 'failed' : isSkipped(entry) ? 'skipped' : 'passed';
  const at = failures[0]?.point.diag?.at;
  const line = at?.fileName && file.endsWith(at.fileName) ? at.lineNumber : undefined;
  report.test({ file, groups, name: entry.point.name || '(unnamed)', status, line, failure: failures.map(failureOf).join('\n') });
}

/**
 * @param {Report} report
 * @param {string} file
 * @param {Stream} stream
 */
function recordFile(report, file, { entries, results }) {
  // tap turns an error that no test caught into an assertion.
  for (const entry of entries) {
    if (!entry.inner && entry.point.diag?.tapCaught) report.error(file, failureOf(entry));
    else record(report, file, [], entry);
  }
  if (results?.bailout) report.unfinished(`${file} bailed out`);
  else if (!results || results.plan.end > results.count) report.unfinished(`${file} did not keep to its plan`);
}

/**
 * Follows the command line's root test, which has one subtest for each file.
 * @param {any} root
 * @param {Report} report
 */
function followRun(root, report) {
  const stream = collect(root.parser);
  /** @type {Map<string, string>} For each file's name, the folder at which it starts. */
  const folders = new Map();
  root.on('spawn', (/** @type {any} */ test) => folders.set(test.name, test.cwd));
  process.prependListener('exit', () => {
    for (const entry of stream.entries) {
      const file = resolve(folders.get(entry.point.name) ?? '', entry.point.name);
      const entries = entry.inner?.entries ?? [];
      if (entry.inner && entries.length > 0) recordFile(report, file, entry.inner);
      if (hasFailed(entry) && !entries.some(hasFailed) && !report.hasNote(file, 'explained')) report.error(file, failureOf(entry));
    }
    // The root test never ends where it finds no files.
    const foundNothing = folders.size === 0 && root.count === 0;
    if (stream.results?.bailout) report.unfinished('it bailed out');
    else if (foundNothing || stream.results?.count >= folders.size) report.end(0);
  });
}

/**
 * @param {Watcher} watcher
 * @param {Report} report
 * @param {string} file
 */
function followExit(watcher, report, file) {
  report.write('open', { file });
  // Until a file has begun to test, tap does not catch its errors.
  let crash = '';
  process.on('uncaughtExceptionMonitor', (error) => {
    if (!process.hasUncaughtExceptionCaptureCallback() && process.listenerCount('uncaughtException') === 0) crash = describe(error);
  });
  // tap takes a file that exits with 0 for one that has no more tests. It fails one that exits otherwise.
  watcher.onExit(({ status, drained, exitedItself }) => {
    if (crash) {
      report.error(file, crash);
      report.note(file, 'explained');
    }
    if (drained || exitedItself || status !== 0) report.write('close', { file });
  });
}

/**
 * Versions 15 and 16 take their root test from libtap. With `-` they only pass on what another
 * program printed.
 * @param {Watcher} watcher
 */
function watchOldCommandLine(watcher) {
  if (!watcher.script.endsWith('/tap/bin/run.js') || process.argv.includes('-')) return;
  watcher.onRequire((root, request, user) => {
    if (request !== 'libtap' || !user.filename.endsWith('/tap/lib/tap.js')) return;
    const report = Report.start('node-tap');
    environment.enclose(__filename, report.path);
    followRun(root, report);
  });
}

/**
 * In a process that the command line started.
 * @param {Watcher} watcher
 * @param {string} path
 */
exports.watchChild = (watcher, path) => {
  if (process.env.TAP_SNAPSHOT) process.env.TAP_SNAPSHOT = '0';
  followExit(watcher, new Report(path), watcher.script);
};

/** @param {Watcher} watcher */
exports.watch = (watcher) => {
  watchOldCommandLine(watcher);
  const isCommandLine = COMMAND_LINE.test(watcher.script);
  if (isCommandLine && settings.waivesCoverageFloor) {
    Object.assign(process.env, { TAP_ALLOW_INCOMPLETE_COVERAGE: '1', TAP_ALLOW_EMPTY_COVERAGE: '1' });
  }
  if (!isCommandLine && process.env.TAP_SNAPSHOT) process.env.TAP_SNAPSHOT = '0';
  watcher.onGlobal(ROOT_TEST, (root) => {
    // The commands that print coverage or stored results make a root test too.
    if (isCommandLine && (root.options.context !== Symbol.for('tap.isRunner') || process.argv.includes('replay'))) return;
    root.bail = root.options.bail = root.parser.bail = false;
    const report = Report.start('node-tap');
    if (isCommandLine) {
      process.env.TAP_SNAPSHOT = '0';
      environment.enclose(__filename, report.path);
      followRun(root, report);
    } else {
      environment.leave();
      followExit(watcher, report, watcher.script);
      const stream = collect(root.parser);
      root.on('complete', () => {
        recordFile(report, watcher.script, { ...stream, results: root.results });
        report.end(0);
      });
    }
  });
};
