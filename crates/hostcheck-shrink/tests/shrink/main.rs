//! What is lost, and what is only moved.

mod claims;
mod errors;
mod examples;
mod follow;
mod generated;
mod go;
mod history;
mod javascript;
mod limits;
mod merged;
mod python;
mod quotes;
mod rates;
mod redundant;
mod renaming;
mod resolving;
mod rewrites;
mod rust;
mod spellings;
mod support;
mod tables;
mod weakening;
