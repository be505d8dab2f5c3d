//! Small helpers that know nothing of agents or of search. `lib.rs` gives each a short path, such as
//! `crate::text`.

pub mod interned;
pub mod nearest;
pub mod parallel;
pub mod regular_file;
pub mod sent_json;
pub mod sha256;
pub mod source_files;
pub mod stamp;
pub mod text;
