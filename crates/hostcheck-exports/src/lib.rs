//! Export resolution over a tree of source files.
