// The variables that carry the preload from process to process.
'use strict';

const { flag: FLAG } = require('./settings.cjs');

const PROGRAMS = `${__dirname}/bin`;
const RUNNER = 'HOSTCHECK_NODE_TEST';
/** Set for the tests of every runner, in any language, so that a runner they start stays silent. */
const NESTED = 'HOSTCHECK_NESTED';

let carrying = true;

const withFlag = (options) => (options.includes(FLAG) ? options : `${FLAG} ${options}`);
const withoutPrograms = (path) => path.split(':').filter((entry) => entry !== PROGRAMS).join(':');
const withPrograms = (path) => `${PROGRAMS}:${withoutPrograms(path)}`;

/** Keeps the stand-in for `node` on the PATH. */
exports.keep = () => {
  if (process.env.PATH) process.env.PATH = withPrograms(process.env.PATH);
};

/** Keeps it first for one child, since yarn puts a `node` of its own before it, and keeps the preload, which cross-env may drop. */
exports.keepFor = (child) => {
  const { spawn } = child;
  const value = function (options) {
    if (!exports.isNested() && options && Array.isArray(options.envPairs)) {
      const carried = (pair) => (pair.startsWith('PATH=') ? `PATH=${withPrograms(pair.slice(5))}` : pair);
      const given = options.envPairs.find((pair) => pair.startsWith('NODE_OPTIONS='));
      const others = options.envPairs.filter((pair) => pair !== given).map(carried);
      options.envPairs = [...others, `NODE_OPTIONS=${withFlag(given ? given.slice(13) : '')}`];
    }
    if (exports.onSpawn) exports.onSpawn(options);
    return spawn.call(this, options);
  };
  Object.defineProperty(child, 'spawn', { value, configurable: true, writable: true });
};

/** Gives tests the environment that they would have had, so that a runner they start is not counted. */
exports.leave = () => {
  const { env } = process;
  carrying = false;
  delete env[RUNNER];
  env[NESTED] = '1';
  if (env.PATH) env.PATH = withoutPrograms(env.PATH);
  const options = (env.NODE_OPTIONS || '').split(FLAG).join('').trim();
  if (options) env.NODE_OPTIONS = options;
  else delete env.NODE_OPTIONS;
};

/** Tells this process's children that they run inside a runner, which hook follows them, and where it reports. */
exports.enclose = (hook, report) => {
  process.env[RUNNER] = JSON.stringify({ pid: process.pid, hook, report });
  process.env[NESTED] = '1';
};

exports.enclosingRunner = () => process.env[RUNNER] && JSON.parse(process.env[RUNNER]);

/** Whether this process is a runner, or runs inside one. */
exports.isNested = () => !carrying || Boolean(process.env[NESTED]);
