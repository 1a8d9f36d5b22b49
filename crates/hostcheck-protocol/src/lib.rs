//! The documents, evidence and verdict rules of a closeout.
