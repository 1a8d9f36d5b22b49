//! Finds a module's export and counts its parameters, without running the module.
//!
//! ```
//! # #[cfg(feature = "javascript")] {
//! use hostcheck_exports::{Export, Exports, MemoryTree};
//!
//! let tree = MemoryTree::from_iter([
//!     ("index.mjs", "export { make as slug } from './make.mjs';"),
//!     ("make.mjs", "export const make = (text, separator = '-') => text;"),
//! ]);
//! let Ok(Export::Function { arity, optional, at, .. }) = Exports::new(&tree).find("index.mjs", "slug")
//! else {
//!     panic!("slug is a function");
//! };
//!
//! assert_eq!((arity, optional, at.path.as_str()), (1, 1, "make.mjs"));
//! # }
//! ```

mod answer;
mod classes;
mod exports;
mod locate;
mod members;
mod modules;
mod resolve;

pub use answer::{Export, ExportError, Place};
pub use exports::Exports;
pub use hostcheck_tree::{Folder, MemoryTree, PathKind, SourceTree};
