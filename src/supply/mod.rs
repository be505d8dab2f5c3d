//! Brings the packages that a manifest asks for.
//!
//! `resolve` turns each into a commit and a folder: `pins` says which commit, and the `supplier` gets
//! it from the `cache` or with git. `layout` finds the parts in that folder, whatever its format.
//! `contents` reads those that the team has taken and allowed, and `references` rewrites what they
//! refer to.

mod cache;
mod cached;
mod contents;
mod hidden_text;
mod hooks;
mod layout;
mod limits;
mod line_ends;
mod marketplace;
mod nesting;
mod notes;
mod own_folder;
mod pins;
mod policy;
mod references;
mod resolve;
mod servers;
mod supplier;
mod texts;
mod versions;

pub use limits::{Limits, allows_server, real_words};
pub use marketplace::Entry;
pub use pins::{answers, with_renamed_tables};
pub use resolve::{ChangedFile, EarlierVersion, Supply};
pub use supplier::{Fetching, Supplier};
