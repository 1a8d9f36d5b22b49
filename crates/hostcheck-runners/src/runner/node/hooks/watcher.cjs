// The ways in which a hook can see what its process does. Nothing is patched until a hook asks.
'use strict';

const EventEmitter = require('events');
const { realpathSync } = require('fs');
const Module = require('module');
const environment = require('./environment.cjs');
const { callers } = require('./report.cjs');

function mainScript() {
  try {
    return process.argv[1] ? realpathSync(process.argv[1]) : '';
  } catch {
    return process.argv[1];
  }
}

/** The real path of the script that the process was started with; empty if there is none. */
exports.script = mainScript();

/** @type {((emitter: any, kind: string | undefined) => unknown)[]} */
const emitterListeners = [];

/**
 * Calls `seen` with each new event emitter and the name of its class.
 * @param {(typeof emitterListeners)[number]} seen
 */
exports.onEmitter = (seen) => {
  if (emitterListeners.push(seen) > 1) return;
  const emitters = /** @type {any} */ (EventEmitter);
  const { init } = emitters;
  emitters.init = function (/** @type {unknown[]} */ ...args) {
    const result = init.apply(this, args);
    for (const listener of emitterListeners) listener(this, this.constructor?.name);
    return result;
  };
};

/** @type {((exports: any, request: string, user: Module) => unknown)[]} */
const requireListeners = [];

/**
 * Calls `seen` after each `require`. What it returns, if anything, is given in the module's place.
 * @param {(typeof requireListeners)[number]} seen
 */
exports.onRequire = (seen) => {
  if (requireListeners.push(seen) > 1) return;
  const modules = /** @type {any} */ (Module.prototype);
  const load = modules.require;
  modules.require = function (/** @type {string} */ request) {
    let loaded = load.apply(this, arguments);
    if (!this?.filename) return loaded;
    for (const listener of requireListeners) loaded = listener(loaded, request, this) ?? loaded;
    return loaded;
  };
};

/**
 * Calls `seen` when a global is first assigned, unless another runner has begun in this process.
 * @param {string | symbol} key
 * @param {(value: any) => void} seen
 */
exports.onGlobal = (key, seen) => {
  Object.defineProperty(globalThis, key, {
    configurable: true,
    set(value) {
      Object.defineProperty(globalThis, key, { value, configurable: true, enumerable: true, writable: true });
      if (!environment.isNested()) seen(value);
    },
  });
};

/**
 * Calls `seen` as the process exits, before any other listener. `drained` says that it had nothing
 * left to do. `exitedItself` says that only the main script and installed packages were on the way
 * to `process.exit`. With neither, the code under test may have cut the tests short.
 * @param {(exit: {status: number, drained: boolean, exitedItself: boolean}) => void} seen
 */
exports.onExit = (seen) => {
  const { exit } = process;
  let [drained, exitedItself] = [false, false];
  process.exit = function (...args) {
    const files = callers().filter((file) => !file.startsWith('node:'));
    exitedItself = files.length > 0 && files.every((file) => file === exports.script || file.includes('/node_modules/'));
    return exit.apply(this, args);
  };
  process.on('beforeExit', () => (drained = true));
  process.prependListener('exit', (status) => seen({ status: Number(status) || 0, drained, exitedItself }));
};
