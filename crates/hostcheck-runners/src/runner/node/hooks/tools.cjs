// Tools that start a runner and report no test themselves: c8, nyc and turbo.
'use strict';

const settings = require('./settings.cjs');

/** @typedef {typeof import('./watcher.cjs')} Watcher */

/**
 * Every command of c8 and nyc that checks coverage does so through one function.
 * @param {Watcher} watcher
 */
function waiveCoverageFloor(watcher) {
  watcher.onRequire((loaded, _, user) => {
    if (user.filename.includes('/c8/') && loaded?.checkCoverages) loaded.checkCoverages = async () => {};
    if (user.filename.includes('/nyc/') && loaded?.prototype?.checkCoverage) loaded.prototype.checkCoverage = async () => {};
  });
}

/** turbo's flags outrank the variables that the host sets, and it stops other tasks when one fails. */
function adjustTurbo() {
  const words = process.argv.slice(2);
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const own = words.slice(0, end);
  if (!own.some((word) => word === 'run' || word.startsWith('test'))) return;
  const kept = own.filter((word, at) => !/^--(env-mode|cache)(=|$)/.test(word) && !/^--(env-mode|cache)$/.test(own[at - 1]));
  if (!kept.some((word) => word.startsWith('--continue'))) kept.push('--continue');
  process.argv.splice(2, end, ...kept);
}

/** @param {Watcher} watcher */
exports.watch = (watcher) => {
  if (settings.waivesCoverageFloor) waiveCoverageFloor(watcher);
  if (watcher.script.endsWith('/turbo/bin/turbo')) adjustTurbo();
};
