// bun test. bun runs this in place of `bun test`, with the same arguments. It starts the real run
// with bun's JUnit reporter, and with this file as a preload, and then translates the results.
'use strict';

const { spawnSync } = require('child_process');
const fs = require('fs');
const { resolve } = require('path');
const environment = require('./environment.cjs');
const { Report } = require('./report.cjs');
const settings = require('./settings.cjs');

/** Set for the real run. It names the file in which the preload notes where `test.failing` is used. */
const NOTES = 'HOSTCHECK_BUN_NOTES';
/** Flags that stop the run early, never let it end, or rewrite snapshots. */
const DROPPED = /^(--bail(=.*)?|-u|--update-snapshots|--watch|--hot)$/;
/** The failure that bun itself makes for a `test.failing` whose body passed. */
const UNEXPECTED_PASS = 'test marked with .failing() did not throw';
/** @type {Record<string, string>} */
const ENTITIES = { amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' };

/** @param {string} path */
const readIfThere = (path) => (fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined);

/**
 * Takes a flag and its value out of `words`, and gives the value.
 * @param {string[]} words
 * @param {string} flag
 */
function takeFlag(words, flag) {
  const at = words.findIndex((word) => word === flag || word.startsWith(`${flag}=`));
  if (at < 0) return undefined;
  return words[at] === flag ? words.splice(at, 2)[1] : words.splice(at, 1)[0].slice(flag.length + 1);
}

/** @param {string} text */
const unescaped = (text) =>
  text.replace(/&(#\d+|\w+);/g, (whole, name) => (name[0] === '#' ? String.fromCodePoint(Number(name.slice(1))) : (ENTITIES[name] ?? whole)));

/**
 * The tags of bun's JUnit file. bun escapes every `<`, `>` and `"` in names and messages.
 * @param {string} xml
 */
function* tags(xml) {
  for (const [, closing, name, rest, text] of xml.matchAll(/<(\/?)(\w+)([^>]*)>([^<]*)/g)) {
    const pairs = [...rest.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, unescaped(value)]);
    if (!closing) yield { name, attributes: Object.fromEntries(pairs), text: rest.endsWith('/') ? '' : unescaped(text) };
    if (closing || rest.endsWith('/')) yield { name: `/${name}`, attributes: {}, text: '' };
  }
}

/**
 * Reports the tests of a JUnit file. Gives whether anything in it failed.
 * @param {Report} report
 * @param {string} xml
 * @param {string} folder The folder that bun ran in.
 * @param {Set<string>} knownBugs The `file:line` of each `test.failing`.
 */
function translate(report, xml, folder, knownBugs) {
  /** @type {string[]} The file, then the `describe` blocks. */
  const suites = [];
  /** @type {Parameters<Report['test']>[0]} */
  let test = { groups: [], name: '', status: '' };
  let [total, anyFailed] = [0, false];
  for (const { name, attributes, text } of tags(xml)) {
    if (name === 'testsuites') total = Number(attributes.tests);
    else if (name === '/testsuites') report.end(total);
    else if (name === 'testsuite') suites.push(attributes.name);
    else if (name === '/testsuite') suites.pop();
    else if (name === 'testcase') {
      const [file, line] = [resolve(folder, attributes.file ?? suites[0]), Number(attributes.line) || undefined];
      test = { file, groups: suites.slice(1), name: attributes.name, status: 'passed', line, knownBug: knownBugs.has(`${file}:${line}`) };
    } else if (name === 'skipped') test.status = 'skipped';
    else if (name === 'failure' || name === 'error') {
      anyFailed = true;
      Object.assign(test, { status: 'failed', failure: text || attributes.message || attributes.type });
      if (!text && attributes.message === UNEXPECTED_PASS) test.knownBug = test.passedUnexpectedly = true;
    } else if (name === '/testcase') {
      // bun lists a failing hook, or a file that does not load, as a test with no line.
      const isError = test.status === 'failed' && !test.line && /^\((unnamed|unhandled error)\)$/.test(test.name);
      if (isError) report.error(test.file, test.failure ?? test.name);
      else report.test(test);
      total -= Number(isError);
    }
  }
  return anyFailed;
}

/** @param {string[]} given The arguments of `bun`, with `test` among them. */
function runTests(given) {
  const report = Report.start('bun');
  const own = fs.mkdtempSync(`${__dirname}/bun-`);
  const words = given.filter((word, at) => !DROPPED.test(word) && !(given[at - 1] === '--bail' && /^\d+$/.test(word)));
  const wanted = takeFlag(words, '--reporter-outfile');
  const added = ['--reporter=junit', `--reporter-outfile=${own}/junit.xml`, `--preload=${__filename}`];
  if (takeFlag(words, '--reporter') === 'dots') added.push('--dots');
  if (!wanted) takeFlag(words, '--reporter-junit-suites');

  const folder = resolve(takeFlag([...words], '--cwd') ?? '');
  const configFile = resolve(folder, takeFlag([...words], '--config') ?? 'bunfig.toml');
  const config = /** @type {any} */ (globalThis).Bun.TOML.parse(readIfThere(configFile) ?? '');
  if (settings.waivesCoverageFloor && config.test?.coverageThreshold !== undefined) {
    delete config.test.coverageThreshold;
    fs.writeFileSync(`${own}/bunfig.json`, JSON.stringify(config));
    takeFlag(words, '--config');
    added.push(`--config=${own}/bunfig.json`);
  }
  words.splice(words.includes('--') ? words.indexOf('--') : words.length, 0, ...added);

  environment.leave();
  const { status } = spawnSync(process.execPath, words, { stdio: 'inherit', env: { ...process.env, [NOTES]: `${own}/notes` } });
  const [xml, notes] = [readIfThere(`${own}/junit.xml`), readIfThere(`${own}/notes`)];
  if (xml) {
    const copy = wanted ?? config.test?.reporter?.junit;
    if (copy) fs.writeFileSync(resolve(folder, copy), xml);
    const anyFailed = translate(report, xml, folder, new Set(notes?.split('\n')));
    // Older versions leave a file that does not load out of the JUnit file.
    if (status !== 0 && !anyFailed) report.write('error', {});
  } else if (status === 0 && notes === undefined && !config.test?.preload && !/ (-r|--preload|--require)\b/.test(given.join(' '))) {
    // No file was loaded, and no preload of the project's can have exited before this one.
    report.end(0);
  }
  process.exit(status ?? 1);
}

/**
 * The JUnit file does not say which tests are marked `failing`, so each use of that word is noted.
 * @param {string} notes
 */
function noteKnownBugs(notes) {
  const descriptor = fs.openSync(notes, 'a');
  const { writeSync } = fs;
  const { test } = module.require('bun:test');
  const { failing } = test;
  Object.defineProperty(test, 'failing', {
    configurable: true,
    get() {
      const [, place] = /(\/.*:\d+):\d+\)?$/.exec(String(new Error().stack).split('\n')[2]) ?? [];
      writeSync(descriptor, `${place}\n`);
      return failing;
    },
  });
}

const notes = process.env[NOTES];
if (notes) noteKnownBugs(notes);
else runTests(process.argv.slice(2));
