// mocha. Listening to its runner leaves the one reporter that it allows to the project.
'use strict';

const environment = require('./environment.cjs');
const { Report, byKeys, callers, describe } = require('./report.cjs');
const { onlyFiles } = require('./settings.cjs');

let awaitingRunner;
let canary;
let running = false;
let everStarted = false;

function start() {
  environment.leave();
  everStarted = true;
  canary = require('./canary.cjs');
  return Report.start('mocha');
}

/** The command line has started, and has yet to load any of the project's files. */
const commandStarted = () => {
  const runsNothing = /^(-V|-h|--version|--help|--list-\w+|init)$/;
  if (!everStarted && !process.argv.some((word) => runsNothing.test(word))) awaitingRunner = start();
  if (!awaitingRunner) return;
  // On finding no files, mocha exits straight from the module that collects them.
  awaitingRunner.beforeExit = () => {
    if (awaitingRunner && /\/lib\/cli\/collect-files\.\w+$/.test(callers().find((file) => !file.startsWith('node:')))) awaitingRunner.end(0);
  };
};

/** A program has begun to put a suite together. */
const suiteMade = () => {
  if (!everStarted) awaitingRunner = start();
};

function neverBail(suite) {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}

function keepOnlyWantedFiles(runner) {
  const isWanted = ({ file }) => !file || onlyFiles.includes(file);
  const { suite } = runner;
  [suite.suites, suite.tests] = [suite.suites.filter(isWanted), suite.tests.filter(isWanted)];
  // This counts the tests again.
  runner.grep(runner._grep, runner._invert);
}

// Before mocha 4, a test cannot say this itself.
const titlesOf = (suite) => (!suite || suite.root ? [] : [...titlesOf(suite.parent), suite.title]);

function follow(runner, report) {
  const dry = Boolean(runner._opts && runner._opts.dryRun);
  // A test can fail after it has passed, so results are held until the end.
  const results = new Map();
  let failures = 0;
  const note = (status) => (test, error) => {
    const failure = status === 'failed' ? describe(error) : undefined;
    const file = test.file || (test.parent && test.parent.file) || undefined;
    if (failure) failures++;
    if (failure && test.type !== 'test') return report.error(file, `${test.title}: ${failure}`);
    const key = test.id || test.__mocha_id__ || test;
    const groups = test.titlePath ? test.titlePath().slice(0, -1) : titlesOf(test.parent);
    if (!(results.get(key) || {}).failure) results.set(key, { file, groups, name: test.title, status, failure, durationMs: test.duration });
  };
  const flush = () => {
    [...results.values()].sort(byKeys((result) => [result.file])).forEach((result) => report.test(result));
    results.clear();
  };
  report.beforeExit = flush;
  runner.on('pass', note(dry ? 'skipped' : 'passed'));
  runner.on('fail', note('failed'));
  runner.on('pending', note('skipped'));
  runner.once('end', () => {
    const total = results.size;
    canary.run();
    flush();
    if (runner._abort) report.unfinished('it abandoned the run');
    // A hook that fails takes its tests with it, and is reported in their place.
    report.end(failures ? total : runner.total || total);
    running = false;
  });
}

const runnerMade = (runner) => {
  const { run } = runner;
  runner.run = function (done, settings, ...rest) {
    if (!running) {
      running = true;
      if (onlyFiles) keepOnlyWantedFiles(this);
      follow(this, awaitingRunner || start());
      awaitingRunner = undefined;
      if (this.suite.bail()) neverBail(this.suite);
      if (settings && settings.options) settings.options.bail = false;
    }
    return run.call(this, done, settings, ...rest);
  };
};

exports.watch = (watcher) => {
  watcher.onRequire((exports, request, user) => {
    if (/^\.\/run-helpers(\.c?js)?$/.test(request) && /\/lib\/cli\/run\.c?js$/.test(user.filename) && exports.runMocha) commandStarted();
    // An old version's runner never calls the emitter's constructor, so it cannot be seen when it is made.
    const isRunner = request === './runner' && /\/mocha\/lib\/mocha\.js$/.test(user.filename);
    if (isRunner && /^function/.test(exports) && (everStarted || !environment.isNested())) runnerMade(exports.prototype);
  });
  watcher.onEmitter((emitter, kind) => {
    // Another runner's test may use mocha as a library.
    if (!everStarted && environment.isNested()) return;
    if (kind === 'Suite' && 'beforeAll' in emitter && 'addTest' in emitter) suiteMade();
    else if ('hookUp' in emitter && 'runSuite' in emitter) runnerMade(emitter);
  });
};
