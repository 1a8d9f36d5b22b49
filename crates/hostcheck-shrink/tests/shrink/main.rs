//! What is lost, what is only moved, and what is put back.

mod follow;
mod go;
mod graft;
mod graft_moves;
mod history;
mod javascript;
mod limits;
mod python;
mod rust;
mod support;
