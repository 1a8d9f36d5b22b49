//! Check records and the states derived from them.
