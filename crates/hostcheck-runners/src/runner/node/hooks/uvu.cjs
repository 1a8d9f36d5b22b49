// uvu. It has no reporters. Each suite that is to run is bound to its tests and put in a global
// queue, so the tests are wrapped as that happens.
'use strict';

const environment = require('./environment.cjs');
const { Report, callers, describe } = require('./report.cjs');

/** @typedef {(...args: unknown[]) => unknown} Handler */
/** @typedef {{name: string, handler: Handler}} Test */
/** @typedef {{tests: Test[], only: Test[], skips: number} & Record<'before' | 'after' | 'bEach' | 'aEach', Handler[]>} Suite */

/**
 * `handler`, with what it throws shown to `failed` on the way.
 * @param {Handler} handler
 * @param {(failure: string) => void} failed
 * @returns {Handler}
 */
function watched(handler, failed) {
  return async function (/** @type {unknown[]} */ ...args) {
    try {
      return await handler(...args);
    } catch (error) {
      failed([describe(error) || 'it failed', /** @type {any} */ (error)?.details].filter(Boolean).join('\n'));
      throw error;
    }
  };
}

/**
 * Wraps a suite's tests and hooks. Gives the function to call when it has run.
 * @param {Report} report
 * @param {Suite} suite
 * @param {string | undefined} file
 * @param {string[]} groups
 */
function follow(report, suite, file, groups) {
  const chosen = suite.only.length > 0 ? suite.only : suite.tests;
  /** @type {{failure?: string}[]} One for each test that has begun. */
  const results = [];
  const failTest = (/** @type {string} */ failure) => void (results[results.length - 1].failure ??= failure);
  const failSuite = (/** @type {string} */ failure) => report.error(file, failure);
  for (const test of chosen) test.handler = watched(test.handler, failTest);
  suite.bEach = [() => results.push({}), ...suite.bEach.map((hook) => watched(hook, failTest))];
  suite.aEach = suite.aEach.map((hook) => watched(hook, failTest));
  suite.before = suite.before.map((hook) => watched(hook, failSuite));
  suite.after = suite.after.map((hook) => watched(hook, failSuite));
  return () => {
    results.forEach(({ failure }, at) => report.test({ file, groups, name: chosen[at].name, status: failure ? 'failed' : 'passed', failure }));
    // uvu drops the rest of a suite, and still exits with 0, when a hook fails or a test throws no Error.
    if (results.length < chosen.length) report.unfinished(`it left out "${chosen[results.length].name}" in ${file}`);
    const leftOut = chosen === suite.tests ? [] : suite.tests.map((test) => test.name);
    // uvu counts the calls of `test.skip` and forgets their names.
    for (const name of [...leftOut, ...Array(suite.skips).fill('(skipped)')]) report.test({ file, groups, name, status: 'skipped' });
  };
}

/** @param {typeof import('./watcher.cjs')} watcher */
function start(watcher) {
  environment.leave();
  const report = Report.start('uvu');
  const canary = require('./canary.cjs');
  let [queued, ended] = [0, 0];
  const { bind } = Function.prototype;
  Function.prototype.bind = function (/** @type {any[]} */ ...args) {
    const bound = Reflect.apply(bind, this, args);
    const [, suite, name] = args;
    if (args.length !== 3 || args[0] !== 0 || !Array.isArray(suite?.bEach)) return bound;
    // The outermost of the project's files is the one that is being loaded, even where a helper calls `run`.
    const file = callers().findLast((path) => path.startsWith('/') && !path.includes('/node_modules/'));
    const finish = follow(report, suite, file, name ? [name] : []);
    queued++;
    return async () => {
      const outcome = await bound();
      finish();
      ended++;
      return outcome;
    };
  };
  watcher.onExit(({ status, drained, exitedItself }) => {
    canary.run();
    // The command line exits by itself, with a failure, when a file does not load.
    if (ended === queued && (drained || (exitedItself && (status === 0 || ended > 0)))) report.end(0);
  });
}

/** @param {typeof import('./watcher.cjs')} watcher */
exports.watch = (watcher) => {
  if (!watcher.script.endsWith('/uvu/bin.js')) {
    watcher.onGlobal('UVU_QUEUE', () => start(watcher));
  } else if (!process.argv.some((word) => /^(-v|-h|--version|--help)$/.test(word))) {
    process.argv = process.argv.filter((word) => !/^(-b|--bail(=.*)?)$/.test(word));
    start(watcher);
  }
};
