// Loaded into every Node process of a test command. It waits for the process to turn out to be
// a test runner, and until then only sees to it that the processes it starts load this too.
'use strict';

if (require('worker_threads').isMainThread) {
  const environment = require('./environment.cjs');
  const settings = require('./settings.cjs');
  const watcher = require('./watcher.cjs');
  const runner = environment.enclosingRunner();
  if (!environment.isNested()) {
    environment.keep();
    watcher.onEmitter((emitter, kind) => kind === 'ChildProcess' && environment.keepFor(emitter));
    require('./tools.cjs').watch(watcher);
    for (const hook of settings.hooks) require(`./${hook}`).watch(watcher);
  } else {
    environment.leave();
    if (runner && runner.pid === process.ppid) require(runner.hook).watchChild(watcher, runner.report);
  }
}
