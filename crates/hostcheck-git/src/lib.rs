//! Revisions, changes and exact exports, read from git objects alone.
