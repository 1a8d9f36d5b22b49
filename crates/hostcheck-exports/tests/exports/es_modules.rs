use crate::{assert_each, assert_exports};

#[test]
fn arity_is_function_length() {
    for path in ["a.mjs", "a.ts", "a.tsx"] {
        assert_each(
            path,
            "f",
            &[
                ("0", "export function f() {}"),
                (
                    "2",
                    "export async function* f(a, /* b, */ { c = 1 }, ...rest) {}",
                ),
                ("1+2", "export function f(a, b = 1, c) {}"),
                ("1", "export const g = 1, f = a => a;"),
                ("0+1", "export let f = (async ({ a } = {}) => a);"),
                ("2", "export { g as f }; function g(a, b,) {}"),
                (
                    "1",
                    "const g = function (a) {}, h = g; export { h as 'f' };",
                ),
                ("1", "const o = { g(a) {} }; export const { g: f } = o;"),
                (
                    "2",
                    "export class f extends Error { static m() {} constructor(a, b) {} }",
                ),
                (
                    "0",
                    "class B { constructor(a) {} } export class f extends B {}",
                ),
                ("2", "export let f = a => a; f = (a, b) => a;"),
                (
                    "1",
                    "export function f(a) {} function g(f) { f = 1; { let f; f = 2; } } use(f); f.x = 1;",
                ),
            ],
        );
    }
}

#[test]
fn what_is_absent_or_no_function_is_decided() {
    assert_each(
        "a.mjs",
        "f",
        &[
            (
                "absent",
                "// export function f(a) {}\nconst s = `\nexport function f(a) {}`;",
            ),
            ("absent", "function f(a) {}"),
            ("absent", "export default function f(a) {}"),
            ("absent", "function f(a) {} module.exports = { f };"),
            ("absent", "export { f };"),
            ("data", "export const f = 3;"),
            ("data", "export const f = { g() {} };"),
            ("data", "export let f;"),
            ("data", "export const f = new Map();"),
            ("data", "export * as f from './a.mjs';"),
        ],
    );
}

#[test]
fn what_the_text_cannot_decide_is_not_guessed() {
    assert_each(
        "a.mjs",
        "f",
        &[
            ("undecided", "export const f = wrap(a => a);"),
            ("undecided", "export const f = x ? a => a : (a, b) => a;"),
            ("undecided", "export { f } from 'elsewhere';"),
            ("undecided", "export * from 'elsewhere';"),
            ("undecided", "export { f } from '../outside.mjs';"),
            (
                "undecided",
                "export let f = a => a; if (x) f = (a, b) => a;",
            ),
            (
                "undecided",
                "export function f(a) {} export function patch() { [f] = others; }",
            ),
            (
                "undecided",
                "export function f(a, b) {} Object.defineProperty(f, 'length', { value: 1 });",
            ),
            (
                "undecided",
                "export function f(a, b) {} if (x) Object.defineProperty(f, 'length', y);",
            ),
            ("undecided", "export class f { static length = 3; }"),
            ("undecided", "@wrap export class f {}"),
        ],
    );
}

#[test]
fn an_export_may_be_named_by_a_reserved_word() {
    assert_each(
        "a.mjs",
        "catch",
        &[("1", "function f(a) {}\nexport { f as catch };")],
    );
}

#[test]
fn default_exports() {
    assert_each(
        "a.mjs",
        "default",
        &[
            ("1", "export default function (a) {}"),
            ("2", "export default class A { constructor(a, b) {} }"),
            ("1", "let g = a => a; export default g; g = 0;"),
            ("1", "function g(a) {} export { g as default };"),
            ("absent", "export function g() {}"),
        ],
    );
}

#[test]
fn typescript_is_measured_as_it_compiles() {
    assert_each(
        "a.ts",
        "f",
        &[
            (
                "1",
                "export function f<A, B>(this: Window, m: Map<A, B>): void {}",
            ),
            (
                "2+1",
                "export function f(a: string): void;\nexport function f(a: any, b?: number) {}",
            ),
            (
                "1+1",
                "export const f: F = (<T>(a: T, b: number = 1) => a) satisfies F as G;",
            ),
            (
                "1",
                "export class f { constructor(); constructor(private a: A) {} }",
            ),
            (
                "1",
                "export interface f {}\nexport function f(a) {}\nexport namespace f { export const g = 1; }",
            ),
            ("1", "export const f = (a) => a;\nexport type f = string;"),
            ("data", "export type f = (a: string) => void;"),
            ("data", "function f(a) {}\nexport type { f };"),
            ("data", "export enum f { A }"),
            ("undecided", "export declare function f(a: string): void;"),
            ("1", "function f(a) {}\nexport = { f };"),
        ],
    );
}

#[test]
fn re_exports_are_followed_through_the_tree() {
    assert_exports(
        &[
            ("src/index.ts", "export * from './all'; export { default as d, b as c } from './b.js';
              import * as ns from './b'; import legacy, { old } from '../legacy.cjs';
              export const viaNamespace = ns.b; export { legacy, old, ns };
              export { gone } from './gone'; export { mapped } from '#lib/mapped'; export function own() {}"),
            ("src/all/index.ts", "export * from '../index'; export * from './x'; export * from './y'; export { loop } from '..';"),
            ("src/all/x.ts", "export const x = (a) => a, twice = (a) => a, own = 1; export default x; export * from '../b';"),
            ("src/all/y.ts", "export const twice = (a) => a; export * from '../b';"),
            ("src/b.ts", "export function b(a, b) {} export default (a, b, c) => a;"),
            ("legacy.cjs", "module.exports = function (a) {}; module.exports.old = (a, b) => a;"),
            ("package.json", r##"{ "imports": { "#lib/*": "./lib/*.js" } }"##),
            ("lib/mapped.js", "export const mapped = (a) => a;"),
        ],
        &[
            ("x", "1"), ("b", "2"), ("c", "2"), ("d", "3"), ("viaNamespace", "2"), ("ns.b", "2"), ("legacy", "1"),
            ("old", "2"), ("own", "0"), ("mapped", "1"), ("default", "absent"), ("twice", "absent"),
            ("loop", "absent"), ("gone", "absent"), ("other", "absent"),
        ],
    );
}

#[test]
fn methods_are_named_through_their_class() {
    assert_exports(
        &[(
            "a.ts",
            "class B { up(a) {} } export class A extends B { static make(a, b) {} run(a = 1) {} private hide() {} }",
        )],
        &[
            ("A.make", "2"),
            ("A.run", "0+1"),
            ("A.prototype.up", "1"),
            ("A.hide", "private"),
            ("A.other", "absent"),
        ],
    );
}

#[test]
fn a_syntax_error_elsewhere_changes_nothing() {
    for broken in [
        "function broken( {",
        "const = ;",
        "}}}",
        "const a = 'open;",
        "if (a) {",
        "class {",
        "export const g = (a, => ;",
    ] {
        for path in ["a.mjs", "a.ts"] {
            let source = format!(
                "export function e(a) {{}}\n{broken}\n/*\nexport function h() {{}}\n*/\nexport function f(a, b) {{\n}}\n"
            );
            assert_exports(
                &[(path, &source)],
                &[("e", "1"), ("f", "2"), ("other", "absent")],
            );
        }
    }
    assert_each(
        "a.ts",
        "f",
        &[
            ("1", "export function f(a) { let = = 1; }"),
            (
                "1",
                "export type * from './b';\nexport interface A<in out T> {}\nexport function f(a) {}",
            ),
            ("undecided", "export function f(a, , ; {}"),
        ],
    );
}
