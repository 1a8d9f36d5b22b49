// Prints what Node and TypeScript's scanner say of each installed package, one JSON value a line.
// Usage: node node.cjs NODE_MODULES PACKAGE...
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { types } = require("node:util");

const [root, ...packages] = process.argv.slice(2);
const ts = require(path.join(root, "typescript"));
const lines = [];

// These hold the same code again, for other loaders or other languages.
const SKIPPED = /\/(node_modules|locale|fp|umd|bundles|esm5?|tests|examples)\/|\.(d\.[cm]?ts|min\.js)$|\/cdn\.js$/;

function filesUnder(folder) {
  return fs
    .readdirSync(path.join(root, folder), { recursive: true })
    .map((name) => `${folder}/${name}`)
    .filter((file) => /\.[cm]?[jt]sx?$/.test(file) && !SKIPPED.test(file))
    .filter((file) => fs.statSync(path.join(root, file)).isFile())
    .sort();
}

/** The comments among the trivia before each token, as spans of UTF-8 bytes. */
function commentsOf(source) {
  const spans = [];
  const scanner = ts.createScanner(ts.ScriptTarget.Latest, false);
  let [offset, bytes] = [0, 0];
  const toBytes = (to) => {
    bytes += Buffer.byteLength(source.text.slice(offset, to));
    offset = to;
    return bytes;
  };
  const visit = (node) => {
    if (ts.isJSDoc(node) || node.kind === ts.SyntaxKind.JsxText) return;
    if (!ts.isToken(node)) return node.getChildren(source).forEach(visit);
    scanner.setText(source.text, node.pos, node.end - node.pos);
    for (let kind; (kind = scanner.scan()) <= ts.SyntaxKind.LastTriviaToken && kind > ts.SyntaxKind.EndOfFileToken; ) {
      if (kind <= ts.SyntaxKind.MultiLineCommentTrivia) {
        spans.push([toBytes(scanner.getTokenStart()), toBytes(scanner.getTokenEnd())]);
      }
    }
  };
  visit(source);
  return spans;
}

/** Adds the text of each function or class that the top level declares, assigns or exports as it is. */
function addPlainFunctions(source, texts) {
  const visit = (node) => {
    if (ts.isFunctionLike(node) || ts.isClassLike(node)) {
      texts.add(node.getText(source).replace(/^export\s+(default\s+)?/, ""));
    } else if (!ts.isCallExpression(node) && !ts.isConditionalExpression(node) && !ts.isBlock(node)) {
      ts.forEachChild(node, visit);
    }
  };
  visit(source);
}

async function exportsOf(file, isEsModule) {
  const absolute = path.join(root, file);
  if (isEsModule) return Object.entries(await import(pathToFileURL(absolute)));
  const loaded = require(absolute);
  const named = Object.entries(Object(loaded));
  const isNamespace = loaded?.__esModule || types.isModuleNamespaceObject(loaded);
  return isNamespace ? named : [...named.filter(([name]) => name !== "default"), ["default", loaded]];
}

async function main() {
  for (const name of packages) {
    const plain = new Set();
    const modules = [];
    for (const file of filesUnder(name)) {
      const text = fs.readFileSync(path.join(root, file), "utf8").replace(/^\uFEFF/, "");
      const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
      lines.push({ package: name, file, comments: commentsOf(source) });
      addPlainFunctions(source, plain);
      if (file.endsWith("js") && !text.startsWith("#!")) modules.push([file, ts.isExternalModule(source)]);
    }
    for (const [file, isEsModule] of modules) {
      // A module that Node cannot load has no answer to compare.
      for (const [key, value] of await exportsOf(file, isEsModule).catch(() => [])) {
        const arity = typeof value === "function" ? value.length : null;
        const isPlain = arity !== null && plain.has(Function.prototype.toString.call(value));
        lines.push({ package: name, file, export: key, arity, plain: isPlain });
      }
    }
  }
  console.log(lines.map((line) => JSON.stringify(line)).join("\n"));
}

main();
