//! The analyzer behind `export-signature`, for use on plain text or any tree of files.
//!
//! ```
//! # #[cfg(feature = "python")] {
//! use hostcheck::exports::{Export, Exports};
//!
//! let found = Exports::find_in("slug.py", "def slug(text, separator='-'): ...", "slug");
//!
//! assert!(matches!(found, Ok(Export::Function { arity: 1, optional: 1, .. })));
//! # }
//! ```

pub use hostcheck_exports::{
    Export, ExportError, Exports, Folder, MemoryTree, PathKind, Place, SourceTree,
};
