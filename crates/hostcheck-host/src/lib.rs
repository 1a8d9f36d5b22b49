//! The host checks, their registry and the closeout.
