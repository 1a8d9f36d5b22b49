// Loaded into every Node process of a test command. It waits for the process to turn out to be
// a test runner, and until then only sees to it that the processes it starts load this too.
'use strict';

const EventEmitter = require('events');
const fs = require('fs');
const Module = require('module');
const environment = require('./environment.cjs');

/** Calls `seen` with each new event emitter, which is how runners show themselves. */
function watchEmitters(seen) {
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args);
    seen(this, this.constructor && this.constructor.name);
    return result;
  };
}

function watchModules() {
  const load = Module.prototype.require;
  Module.prototype.require = function (request) {
    const exports = load.apply(this, arguments);
    const from = (this && this.filename) || '';
    if (request === 'jest-config' && /\/(@jest\/core|jest-cli)\//.test(from)) {
      return require('./jest.cjs').withReporter(exports);
    }
    if (/^\.\/run-helpers(\.c?js)?$/.test(request) && /\/lib\/cli\/run\.c?js$/.test(from)) {
      if (exports.runMocha) require('./mocha.cjs').commandStarted();
    }
    return exports;
  };
}

function mainScript() {
  try {
    return process.argv[1] ? fs.realpathSync(process.argv[1]) : '';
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
    require('./report.cjs').Report.start('node-test').write('exit', { status: Number(status) || 0 });
  });
}

/** Without isolation, `node --test` makes its stream before it loads this, so its first event tells. */
function watchForUnisolatedRun() {
  const options = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`;
  if (!process.execArgv.includes('--test') || !/test-isolation[= ]none/.test(options)) return;
  const streams = require('stream').Readable.prototype;
  streams.emit = function (...args) {
    if (this.constructor.name === 'TestsStream') {
      delete streams.emit;
      require('./node-test.cjs').streamMade(this);
    }
    return EventEmitter.prototype.emit.apply(this, args);
  };
}

function readIfFile(path) {
  try {
    return fs.readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function watchForRunners() {
  const script = mainScript();
  environment.keep();
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(script)) {
    require('./vitest.cjs').addReporter();
    return;
  }
  watchModules();
  watchForEarlyExit(script);
  watchForUnisolatedRun();
  watchEmitters((emitter, kind) => {
    if (kind === 'TestsStream') require('./node-test.cjs').streamMade(emitter);
    else if (kind === 'ChildProcess') environment.keepFor(emitter);
    else if (kind === 'Suite' && 'beforeAll' in emitter && 'addTest' in emitter) {
      require('./mocha.cjs').suiteMade();
    } else if ('hookUp' in emitter && 'runSuite' in emitter) {
      require('./mocha.cjs').runnerMade(emitter);
    }
  });
}

if (require('worker_threads').isMainThread) {
  const runner = environment.enclosingRunner();
  if (!environment.isNested()) {
    watchForRunners();
  } else {
    environment.leave();
    if (runner && runner.pid === process.ppid && process.env.NODE_TEST_CONTEXT) {
      const streamMade = require('./node-test.cjs').testFileStarted(runner.report);
      watchEmitters((emitter, kind) => kind === 'TestsStream' && streamMade(emitter));
    }
  }
}
