use crate::{assert_each, assert_exports};

#[test]
fn arity_counts_declared_parameters() {
    assert_each(
        "lib.rs",
        "f",
        &[
            (
                "2",
                "#[inline] pub async unsafe fn f<A, B>(#[allow(unused)] m: Map<A, B>, (a, b): (u8, u8),) {}",
            ),
            ("1", "extern \"C\" { pub fn f(a: i32, ...); }"),
            ("2", "pub const f: fn(u8, u8) -> u8 = g;"),
            (
                "1",
                "#[cfg(unix)] pub fn f(a: u8) {} #[cfg(not(unix))] pub fn f(b: u8) {}",
            ),
            ("private", "fn f() {}"),
            ("private", "pub(crate) fn f() {}"),
            ("private", "mod m { pub fn f() {} } use m::f;"),
            (
                "absent",
                "pub mod m { pub fn f() {} } use std::io::prelude::*;",
            ),
            ("absent", "#[cfg(test)] pub fn f() {}"),
            ("data", "pub const f: u8 = 1;"),
            ("data", "pub struct f;"),
            ("undecided", "#[cfg(feature = \"x\")] pub fn f() {}"),
            ("undecided", "make_functions!();"),
            ("undecided", "pub use elsewhere::f;"),
            ("undecided", "pub struct A; impl A { pub fn f(&self) {} }"),
            ("2", "fn broken( {\npub fn f(a: u8, b: u8) {}\n"),
        ],
    );
}

#[test]
fn a_method_is_named_through_its_type_and_its_receiver_is_not_counted() {
    let source = "pub struct A<T>(T); impl<T> A<T> { pub fn new(t: T) {} pub fn run(&mut self, a: u8) {}
        pub fn boxed(self: Box<Self>) {} fn hide(&self) {} } pub trait B { fn go(&self, a: u8, b: u8); }";
    assert_exports(
        &[("lib.rs", source)],
        &[
            ("A::new", "1"),
            ("A.run", "1"),
            ("A::boxed", "0"),
            ("A::hide", "private"),
            ("B::go", "2"),
        ],
    );
}

#[test]
fn use_declarations_are_followed_through_modules_and_path_dependencies() {
    assert_exports(
        &[
            ("app/src/lib.rs", "mod slug; pub mod deep; #[path = \"../odd.rs\"] mod odd; mod inline { pub mod leaf; }
              pub use slug::slug; pub use self::deep::{inner::{self, up as renamed}, *}; pub use crate::odd::odd;
              pub use inline::leaf::leaf; pub use text_kit::kit; pub use deep::cycle;"),
            ("app/src/slug.rs", "pub fn slug(a: u8) {}"),
            ("app/src/deep.rs", "pub mod inner; pub fn starred() {} pub(crate) fn internal() {} pub use crate::cycle;"),
            ("app/src/deep/inner/mod.rs", "pub use super::super::slug::slug as up;"),
            ("app/src/inline/leaf.rs", "pub fn leaf(a: u8, b: u8) {}"),
            ("app/odd.rs", "pub fn odd(a: u8, b: u8, c: u8) {}"),
            ("app/Cargo.toml", "[dependencies]\ntext-kit.workspace = true"),
            ("Cargo.toml", "[workspace.dependencies]\ntext-kit = { path = \"kit\" }"),
            ("kit/src/lib.rs", "pub fn kit(a: u8) {}"),
        ],
        &[
            ("slug", "1"), ("renamed", "1"), ("inner::up", "1"), ("starred", "0"), ("odd", "3"), ("leaf", "2"), ("kit", "1"),
            ("internal", "absent"), ("cycle", "absent"), ("slug::slug", "private"),
        ],
    );
}
