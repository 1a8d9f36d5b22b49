// Loaded by jest and vitest before each test file, inside its sandbox.
'use strict';

const scope = /** @type {any} */ (globalThis);
const runner = scope.__vitest_index__ ?? scope;

try {
  const canary = require('./canary.cjs');
  runner.afterAll(() => canary.run(runner.expect));
} catch {
  // The project has mocked the file system, or turned the globals off. Its tests still run.
}
