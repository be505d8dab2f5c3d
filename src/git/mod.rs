//! lwc's one view of git: which files a repository tracks, which it ignores, and what its commit
//! holds. The index and the config are asked of the user's `git` program. Without that program,
//! nothing counts as tracked and the ignore files alone decide. `fetch` gets a package's commit.

mod fetch;
mod index;
mod program;
mod proof;
mod repositories;
mod repository;
mod rules;
#[cfg(test)]
mod tests;
mod transfer;

pub use fetch::{Fetch, Listing, is_commit_id};
pub use index::{Index, Mode};
pub use program::Git;
pub use proof::{Proof, is_content_of};
pub use repositories::Repositories;
pub use repository::Repository;
pub use rules::Rules;
