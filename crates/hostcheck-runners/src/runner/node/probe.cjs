// Imports a module and says what one of its exports is. Arguments: the module's path, the name.
(async (file, name) => {
  const { realpathSync, writeSync } = await import("node:fs");
  const { createRequire } = await import("node:module");
  const { pathToFileURL } = await import("node:url");
  const [exit, toJson, sourceOf] = [process.exit.bind(process), JSON.stringify, Function.prototype.toString];

  const path = realpathSync(file);
  let value = await import(pathToFileURL(path));
  const commonjs = createRequire(path).cache[path];
  if (commonjs) {
    const whole = commonjs.exports;
    value = name.split(".")[0] === "default" && !whole?.__esModule ? { default: whole } : whole;
  }
  // What every object and function inherits is no export.
  const has = (owner, key) => owner != null && key in Object(owner) && (Object.hasOwn(owner, key) || !(key in Function.prototype));
  let isAbsent = false;
  for (const [depth, key] of name.split(".").entries()) {
    const owner = depth > 0 && !has(value, key) ? value?.prototype : value;
    isAbsent ||= !has(owner, key);
    value = owner?.[key];
  }
  let answer = { is: isAbsent ? "absent" : "other", what: typeof value };
  if (!isAbsent && typeof value === "function") {
    answer = { is: "function", arity: value.length, source: sourceOf.call(value).slice(0, 4000) };
  }
  writeSync(1, `\nhostcheck-export ${toJson(answer)}\n`);
  exit(0);
})(...process.argv.slice(1));
