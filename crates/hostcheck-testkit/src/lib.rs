//! Repository builders and pinned tools for the workspace's tests.
