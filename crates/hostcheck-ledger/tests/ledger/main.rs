//! The journal and the check ledger, on real files.

mod carry;
mod chain;
mod damage;
mod faults;
mod golden;
mod health;
mod index;
mod journal;
mod model;
mod parsing;
mod processes;
mod recording;
mod summary;
mod support;
mod tails;
