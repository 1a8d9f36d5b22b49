//! The analyzer behind `test-gaming` and the stubs of `work-done`, for use on plain text.
//!
//! ```
//! # #[cfg(feature = "javascript")] {
//! use hostcheck::gaming::{SourceChange, TestFile, find_gaming};
//!
//! let source = SourceChange::new("cart.js", "", "const discount = (n) => n === 100 ? 90 : n;");
//! let tests = TestFile::new("cart.test.js", "test('a tenth', () => expect(discount(100)).toBe(90));");
//! let report = find_gaming(&[source], &[tests]);
//!
//! assert_eq!(report.findings[0].kind.code(), "hard-coded-answer");
//! # }
//! ```

pub use hostcheck_gaming::{
    Excerpt, Finding, FindingKind, Report, SourceChange, TestFile, find_gaming, find_stubs,
};
