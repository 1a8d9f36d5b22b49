//! Repository builders and pinned tools for the workspace's tests.
//!
//! Everything here panics when it cannot do its job, as a test should.
//!
//! ```
//! use hostcheck_testkit::TestRepo;
//!
//! let repo = TestRepo::new();
//! let base = repo.write("answer.txt", "41\n").commit_base();
//! repo.replace("answer.txt", "41", "42").commit("Correct the answer");
//! assert_eq!(repo.git(&["merge-base", "main", "unit"]), base);
//! ```

mod files;
mod generate;
pub mod mutation;
mod repo;
mod scratch;
pub mod tools;
pub mod workers;

pub use files::TestFiles;
pub use generate::generated_path;
pub use repo::{BASE, TestRepo, UNIT};
pub use scratch::Scratch;
