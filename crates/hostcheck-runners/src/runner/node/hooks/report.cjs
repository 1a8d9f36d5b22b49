// One start of one runner, written as lines of JSON. Several processes may append to one report.
'use strict';

// Taken now, because tests replace these.
const { openSync, writeSync } = require('fs');
const { relative } = require('path');
const { fileURLToPath, pathToFileURL } = require('url');
const { stringify } = JSON;
const now = process.hrtime.bigint;

const MAX_TEXT = 8000;
const START = process.cwd();

class Report {
  constructor(path) {
    this.path = path;
    this.descriptor = openSync(path, 'a');
  }

  static start(runner) {
    const order = String(now()).padStart(24, '0');
    const report = new Report(`${__dirname}/reports/${order}-${process.pid}.${runner}`);
    process.on('exit', (status) => {
      if (report.beforeExit) report.beforeExit();
      report.write('exit', { status: Number(status) || 0 });
    });
    return report;
  }

  write(kind, fields) {
    const bounded = (key, value) => (typeof value === 'string' ? wellFormed(key === 'message' ? value.slice(0, MAX_TEXT) : shortened(value)) : value);
    try {
      writeSync(this.descriptor, `${stringify({ [kind]: fields }, bounded)}\n`);
    } catch {
      // The report then lacks its end, which says all that can be said.
    }
  }

  /** `failure` is the error's text with its stack; the line is the first that it names in `file`. */
  test({ file, groups, name, status, inverted, failure, line }) {
    this.write('test', {
      file,
      groups: groups.map(String),
      name: String(name),
      status,
      inverted: Boolean(inverted),
      line: (failure && file && lineIn(failure, file)) || line,
      message: failure ? withoutForeignFrames(failure) : undefined,
    });
  }

  error(scope, failure) {
    this.write('error', { scope, message: withoutForeignFrames(failure) });
  }

  unfinished(reason) {
    this.write('unfinished', { reason });
  }

  /** `total` is the runner's own count of the tests that it reported. */
  end(total) {
    this.write('end', { total });
  }
}

const shortened = (text) => (text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)} (${text.length})` : text);

const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, '\uFFFD');

function lineIn(failure, file) {
  const nearby = relative(START, file);
  for (const name of [file, pathToFileURL(file).href, `(${nearby}`, `at ${nearby}`]) {
    const at = failure.indexOf(`${name}:`);
    const line = at < 0 ? 0 : parseInt(failure.slice(at + name.length + 1), 10);
    if (line > 0 && line < 2 ** 31) return line;
  }
  return undefined;
}

function withoutForeignFrames(text) {
  const foreign = (line) => /^\s+at /.test(line) && (/node:|\/node_modules\/|<anonymous>\)$/.test(line) || line.includes(__dirname));
  return text.split('\n').filter((line) => !foreign(line)).join('\n');
}

/** Whatever was thrown, as text. */
function describe(error) {
  try {
    if (error === null || typeof error !== 'object') return String(error);
    const message = String(error.message || '');
    const stack = String(error.stack || '');
    if (stack.includes(message)) return stack || require('util').inspect(error);
    return `${message}\n${stack}`;
  } catch {
    return 'an error that cannot be printed';
  }
}

const asPath = (file) => (file && file.startsWith('file:') ? fileURLToPath(file) : file);

/** Orders by file, then by project, so that a file run by two projects keeps its identities. */
const byKeys = (keys) => (a, b) => {
  const [left, right] = [keys(a).join('\0'), keys(b).join('\0')];
  return left < right ? -1 : Number(left > right);
};

module.exports = { Report, asPath, byKeys, describe };
