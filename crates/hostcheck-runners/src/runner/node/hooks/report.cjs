// One start of one runner, written as lines of JSON. Several processes may append to one report.
'use strict';

// Taken now, because tests replace these.
const { closeSync, existsSync, fstatSync, openSync, writeSync } = require('fs');
const { relative } = require('path');
const { fileURLToPath, pathToFileURL } = require('url');
const settings = require('./settings.cjs');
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
    const report = new Report(`${settings.reports}/${order}-${process.pid}.jsonl`);
    report.write('start', { version: 1, runner });
    report.startBytes = fstatSync(report.descriptor).size;
    process.on('exit', (status) => report.exiting(status));
    return report;
  }

  /** A runner that fails before it has reported anything has said why in its output. */
  exiting(status) {
    if (this.beforeExit) this.beforeExit();
    if (Number(status) && fstatSync(this.descriptor).size === this.startBytes) this.write('error', {});
  }

  write(kind, fields) {
    const bounded = (key, value) => (typeof value === 'string' ? wellFormed(key === 'message' ? value.slice(0, MAX_TEXT) : shortened(value)) : value);
    try {
      writeSync(this.descriptor, `${stringify({ event: kind, ...fields }, bounded)}\n`);
    } catch {
      // The report then lacks its end, which says all that can be said.
    }
  }

  /**
   * `failure` is the error's text with its stack; the line is the first that it names in `file`.
   * @param {{file?: string, groups: string[], name: string, status: string, kind?: string, knownBug?: boolean,
   *   passedUnexpectedly?: boolean, failure?: string, line?: number, durationMs?: number}} result
   */
  test({ file, groups, name, status, kind, knownBug, passedUnexpectedly, failure, line, durationMs }) {
    this.write('test', {
      file,
      groups: groups.map(String),
      name: String(name),
      status,
      kind,
      mode: knownBug ? 'knownBug' : undefined,
      passedUnexpectedly: passedUnexpectedly || undefined,
      line: (failure && file && lineIn(failure, file)) || line,
      durationMs: typeof durationMs === 'number' ? durationMs : undefined,
      message: failure ? withoutForeignFrames(failure) : undefined,
    });
  }

  error(scope, failure) {
    this.hasError = true;
    this.write('error', { scope, message: withoutForeignFrames(failure) });
  }

  /** Tells the other processes of this run a fact about a test file, outside the report. */
  note(file, fact) {
    try {
      closeSync(openSync(notePath(this, file, fact), 'w'));
    } catch {
      this.unfinished(`the process of ${file} could not leave a note`);
    }
  }

  hasNote(file, fact) {
    return existsSync(notePath(this, file, fact));
  }

  unfinished(reason) {
    this.write('unfinished', { reason });
  }

  /** `total` is the runner's own count of the tests that it reported. */
  end(total) {
    this.write('end', { total });
  }
}

const notePath = (report, file, fact) => `${__dirname}/${fact}-${require('crypto').createHash('sha256').update(report.path + file).digest('hex')}`;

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

function callers() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: 50, prepareStackTrace: (_, sites) => sites });
  const { stack } = new Error();
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  const files = Array.isArray(stack) ? stack.map((site) => asPath(site.getFileName())) : [];
  return files.filter((file) => file && !file.startsWith(__dirname));
}

/** Orders by file, then by project, so that a file run by two projects keeps its identities. */
const byKeys = (keys) => (a, b) => {
  const [left, right] = [keys(a).join('\0'), keys(b).join('\0')];
  return left < right ? -1 : Number(left > right);
};

module.exports = { Report, asPath, byKeys, callers, describe };
