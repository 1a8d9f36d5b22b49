// ava. Its command line follows every worker's events, whichever reporter prints them.
'use strict';

const { pathToFileURL } = require('url');
const environment = require('./environment.cjs');
const { Report, describe } = require('./report.cjs');

/** @typedef {Parameters<Report['test']>[0]} Result */
/** @typedef {{tests: Map<string, Result>, hasError: boolean}} TestFile */

/** The error that ava itself makes for a `test.failing` whose body passed. It has no other mark. */
const UNEXPECTED_PASS = 'Test was expected to fail, but succeeded';
const PENDING = 'pending';

/** @param {any} error An error as ava's workers send it. */
function failureOf(error) {
  const details = error.formattedDetails ?? error.values ?? [];
  const parts = details.map((/** @type {any} */ detail) => `${detail.label}\n${detail.formatted}`);
  const thrown = error.message || error.stack ? describe(error) : error.formattedError;
  return [...parts, thrown].filter(Boolean).join('\n') || 'it failed';
}

class Run {
  /** @param {Report} report */
  constructor(report) {
    this.report = report;
    /** @type {Map<string, TestFile>} */
    this.files = new Map();
  }

  /** @param {any} event */
  take(event) {
    const { type, testFile: file, title } = event;
    const state = this.files.get(file) ?? { tests: new Map(), hasError: false };
    this.files.set(file, state);
    const test = state.tests.get(title);
    if (type === 'selected-test') {
      const status = event.skip || event.todo ? 'skipped' : PENDING;
      state.tests.set(title, { file, groups: [], name: title, status, knownBug: event.knownFailing });
    } else if (type === 'test-passed' && test) {
      test.status = 'passed';
    } else if (type === 'test-failed' && test) {
      const passedUnexpectedly = test.knownBug && String(event.err.message).startsWith(UNEXPECTED_PASS);
      Object.assign(test, { status: 'failed', failure: failureOf(event.err), passedUnexpectedly });
    } else if (type === 'timeout') {
      this.timeOut(event.period);
    } else if (type === 'process-exit' || type === 'interrupt') {
      state.hasError = true;
      this.report.unfinished(file ? `the process of ${file} exited before its tests ended` : 'it was interrupted');
    } else if (event.err || (type === 'worker-failed' && !state.hasError)) {
      state.hasError = true;
      const failure = event.err ? failureOf(event.err) : `its worker ended with ${event.signal ?? event.nonZeroExitCode}`;
      this.report.error(file, title ? `${title}: ${failure}` : failure);
    } else if (type === 'missing-ava-import') {
      state.hasError = true;
      this.report.error(file, 'it does not import ava');
    }
  }

  /** @param {number} period */
  timeOut(period) {
    const failure = `ava timed out after ${period} ms without a result`;
    const pending = this.results().filter((test) => test.status === PENDING);
    for (const test of pending) Object.assign(test, { status: 'failed', failure });
    if (pending.length === 0) this.report.error(undefined, failure);
  }

  results() {
    return [...this.files.values()].flatMap((state) => [...state.tests.values()]);
  }

  /** A hook that fails takes its tests with it, and is reported in their place. */
  end() {
    let total = 0;
    for (const test of this.results()) {
      if (test.status !== PENDING) this.report.test(test);
      if (test.status !== PENDING || !this.files.get(test.file ?? '')?.hasError) total++;
    }
    this.report.end(total);
  }
}

/**
 * @param {any} Api The class through which the command line runs the test files.
 * @param {Run} results
 */
function follow(Api, results) {
  const { run } = Api.prototype;
  Api.prototype.run = async function (/** @type {unknown[]} */ ...args) {
    Object.assign(this.options, { failFast: false, updateSnapshots: false });
    this.on('run', (/** @type {any} */ { status }) => {
      // Its listeners are called later, perhaps after the run has ended.
      const { emitStateChange } = status;
      status.emitStateChange = (/** @type {unknown} */ event) => {
        results.take(event);
        return emitStateChange.call(status, event);
      };
    });
    const status = await run.apply(this, args);
    results.end();
    return status;
  };
}

/** @param {typeof import('./watcher.cjs')} watcher */
exports.watch = ({ script, onRequire }) => {
  const [, folder] = /^(.*\/ava)\/(?:entrypoints\/)?cli\.m?js$/.exec(script) ?? [];
  if (!folder || process.argv.some((word) => /^(--version|--help|reset-cache)$/.test(word))) return;
  environment.leave();
  const report = Report.start('ava');
  // Before ava 4 the class is CommonJS, and cannot be loaded until the command line has set up its colours.
  if (script === `${folder}/cli.js`) {
    onRequire((Api, request, user) => {
      if (request === './api' && user.filename === `${folder}/lib/cli.js`) follow(Api, new Run(report));
    });
    return;
  }
  // The command line imports the same module, and reads its configuration before it uses it.
  process.nextTick(() =>
    import(pathToFileURL(`${folder}/lib/api.js`).href)
      .then((api) => follow(api.default, new Run(report)))
      .catch((error) => report.unfinished(`this version of ava cannot be followed: ${describe(error)}`)),
  );
};
