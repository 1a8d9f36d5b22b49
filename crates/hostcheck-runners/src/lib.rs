//! Project discovery and per-test results from test runners.
