// What the host asks of this run. It is kept in a file, because tools such as turbo drop variables.
'use strict';

const fs = require('fs');

/**
 * @typedef {object} Settings
 * @property {string} flag The part of NODE_OPTIONS that loads the preload.
 * @property {string[]} hooks The hook of each runner that Node runs.
 * @property {string} reports The folder for reports.
 * @property {string} disarmed The file for the names of assertions that cannot fail.
 * @property {string[] | null} onlyFiles The files whose tests are wanted, unless all are.
 * @property {boolean} waivesCoverageFloor Whether a missed coverage threshold must not fail the run.
 */

/** @type {Settings} */
module.exports = JSON.parse(fs.readFileSync(`${__dirname}/settings.json`, 'utf8'));
