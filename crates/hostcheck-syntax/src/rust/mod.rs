//! What every reader of Rust shares: items, attributes, doctests, and the files of modules.

mod attribute;
mod doctest;
mod imports;
mod items;
pub mod modules;
mod read;

pub(crate) use attribute::Attribute;
pub use doctest::{Doctest, markdown_doctests};
pub(crate) use imports::{UseEnding, UsePath, use_paths};
pub use items::{ImportedName, Item, ItemKind, Items};
pub use read::read_items;
pub(crate) use read::{items_of, preamble};
