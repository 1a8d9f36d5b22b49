//! The base's inline tests, put back into the unit's source.

mod bad_input;
mod in_place;
mod moved;
mod names;
mod support;
