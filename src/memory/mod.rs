//! Memory pages: plain Markdown under `.lwc/wiki`, in the project and in the home folder, and the
//! records that a project already keeps elsewhere. Knows nothing of queries or of the terminal.
//!
//! A `Wiki` finds, reads and writes the pages of one scope. A `Catalog` of them says where a link
//! leads, and a `Checker` what has rotted.

mod adopted;
mod catalog;
mod check;
mod conflicts;
pub mod front_matter;
mod links;
mod listing;
mod location;
pub mod markdown;
mod name;
mod page;
pub mod readiness;
mod status;
mod summary;
mod wiki;
mod write;

pub use catalog::Catalog;
pub use check::{Checker, Destination, Flaw, FlawKind};
pub use links::{Link, Style};
pub use listing::PageFile;
pub use status::PageStatus;
pub use summary::{Reliability, Summary};
pub use wiki::{FOLDER as WIKI_FOLDER, MAX_PAGE_BYTES, Scope, Wiki};
pub use write::{Writer, Written};
