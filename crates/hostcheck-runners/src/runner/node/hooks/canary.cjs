// The canary: assertions that must fail, tried where the tests ran and after them. It is no test to
// any runner, so it shows in no count or report.
'use strict';

// Taken now, because tests replace these.
const { appendFileSync } = require('fs');
const assert = require('assert');
const settings = require('./settings.cjs');

/** @typedef {Record<string, (library: any) => unknown>} Falsehoods */

/** @type {Falsehoods} */
const OF_ASSERT = {
  // With a message, Node does not read the caller's source to write one.
  ok: (library) => library.ok(false, 'false'),
  equal: (library) => library.equal(1, 2),
  notEqual: (library) => library.notEqual(1, 1),
  strictEqual: (library) => library.strictEqual(1, 2),
  deepEqual: (library) => library.deepEqual([1], [2]),
  deepStrictEqual: (library) => library.deepStrictEqual([1], [2]),
  match: (library) => library.match('a', /b/),
  throws: (library) => library.throws(() => {}),
};

/** @type {Falsehoods} */
const OF_EXPECT = {
  toBe: (expect) => expect(1).toBe(2),
  toEqual: (expect) => expect([1]).toEqual([2]),
  toStrictEqual: (expect) => expect([1]).toStrictEqual([2]),
  toBeCloseTo: (expect) => expect(1).toBeCloseTo(2),
  toBeTruthy: (expect) => expect(false).toBeTruthy(),
  toContain: (expect) => expect([1]).toContain(2),
  toThrow: (expect) => expect(() => {}).toThrow(),
};

/** @type {Falsehoods} */
const OF_CHAI = {
  equal: (chai) => chai.expect(1).to.equal(2),
  eql: (chai) => chai.expect([1]).to.eql([2]),
  'assert.equal': (chai) => chai.assert.equal(1, 2),
};

/**
 * @param {string} owner
 * @param {unknown} library
 * @param {Falsehoods} falsehoods
 */
function tryEach(owner, library, falsehoods) {
  for (const [name, claim] of Object.entries(falsehoods)) {
    try {
      claim(library);
      appendFileSync(settings.disarmed, `${owner}.${name}\n`);
    } catch {
      // It failed, as it must.
    }
  }
}

/** @param {unknown} [expect] The runner's own, if it has one. */
exports.run = (expect) => {
  tryEach('assert', assert, OF_ASSERT);
  tryEach('assert.strict', assert.strict, OF_ASSERT);
  if (expect) {
    tryEach('expect()', expect, OF_EXPECT);
  } else {
    const chai = Object.keys(require.cache).find((file) => file.endsWith('/node_modules/chai/lib/chai.js'));
    if (chai) tryEach('chai', require.cache[chai]?.exports, OF_CHAI);
  }
};
