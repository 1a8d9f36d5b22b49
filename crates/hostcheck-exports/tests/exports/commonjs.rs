use crate::{assert_each, assert_exports};

#[test]
fn the_last_assignment_decides() {
    assert_each(
        "a.cjs",
        "f",
        &[
            ("1", "exports.f = function (a) {};"),
            ("2", "module.exports['f'] = (a, b) => a;"),
            ("1", "module.exports = { f, g }; function f(a) {}"),
            ("1", "const api = module.exports = {}; api.f = a => a;"),
            (
                "1",
                "exports = module.exports = main; exports.f = a => a; function main() {}",
            ),
            (
                "2",
                "module.exports = Object.freeze({ f: a => a, ...{ f(a, b) {} } });",
            ),
            ("1", "Object.assign(exports, { f: a => a });"),
            (
                "1",
                "function f(a) {} if (typeof module !== 'undefined' && module.exports) { module.exports = { f }; }",
            ),
            (
                "1",
                "exports.f = a => a; if (require.main === module) { console.log(exports.f(1)); }",
            ),
            ("absent", "exports.f = a => a; module.exports = {};"),
            ("absent", "module.exports = {}; exports.f = a => a;"),
            ("absent", "exports = { f: a => a };"),
            ("data", "module.exports = 3;"),
            ("absent", "module.exports = function f(a) {};"),
            ("absent", "function g(exports) { exports.f = a => a; }"),
        ],
    );
}

#[test]
fn code_that_may_change_the_exports_leaves_them_undecided() {
    assert_each(
        "a.cjs",
        "f",
        &[
            ("undecided", "if (x) exports.f = a => a;"),
            (
                "undecided",
                "function later() { module.exports.f = other; } exports.f = a => a;",
            ),
            (
                "undecided",
                "exports.f = a => a; for (const key of keys) exports[key] = wrap(key);",
            ),
            ("undecided", "exports.f = a => a; wrapAll(module.exports);"),
            ("undecided", "exports.f = a => a; delete exports.f;"),
            (
                "undecided",
                "module.exports = { f: a => a, ...require('elsewhere') };",
            ),
            (
                "undecided",
                "(function (root, make) { module.exports = make(); })(this, () => ({ f() {} }));",
            ),
            (
                "undecided",
                "(function (e) { e.f = a => a; })(typeof exports === 'undefined' ? this.x = {} : exports);",
            ),
        ],
    );
}

#[test]
fn the_default_export_is_the_whole_module_unless_it_was_compiled() {
    assert_each(
        "a.js",
        "default",
        &[
            ("1", "module.exports = function (a) {};"),
            (
                "2",
                "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = (a, b) => a;",
            ),
            ("data", "exports.g = a => a;"),
        ],
    );
}

#[test]
fn compiled_es_modules_are_followed() {
    assert_exports(
        &[
            ("index.js", "exports.a = exports.d = void 0; __exportStar(require('./star'), exports);
              var b_1 = __importDefault(require('./bundled'));
              Object.defineProperty(exports, 'b', { enumerable: true, get: function () { return b_1.b; } });
              function a(x) {} exports.a = a; exports.d = b_1.default;"),
            ("star/package.json", r#"{ "main": "main" }"#),
            ("star/main.js", "module.exports = require('../leaf'); module.exports.added = (a, b, c) => a;"),
            ("leaf.js", "exports.leaf = (a, b) => a; exports.a = 1;"),
            ("bundled.js", "var all = {}; __export(all, { b: () => b, default: () => d }); module.exports = __toCommonJS(all);
              var b = (x, y) => x, d = () => 0; 0 && (module.exports = { b });"),
        ],
        &[("a", "1"), ("b", "2"), ("d", "0"), ("leaf", "2"), ("added", "3"), ("other", "absent")],
    );
}

#[test]
fn a_package_of_es_modules_has_no_module_object() {
    let files = [
        ("src/a.js", "exports.f = a => a;"),
        ("package.json", r#"{ "type": "module" }"#),
    ];
    assert_exports(&files, &[("f", "absent")]);
}
