//! What a test suite lost between two revisions.
