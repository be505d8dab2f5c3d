//! Does all the writing for every adapter, in stages: `plan` works out the files as they should be,
//! `commit` writes them, and `status` says how they stand. A refused target leaves no trace in the
//! plan, and the others go on.

mod commit;
mod context;
mod editing;
mod folders;
mod import;
mod inherit;
mod loading;
mod locked;
mod machine;
mod plan;
mod projects;
mod reconcile;
mod request;
mod run;
mod status;
#[cfg(test)]
mod tests;
mod transaction;

pub use context::Engine;
pub use editing::ManifestDraft;
pub use import::Imported;
pub use loading::ListedParts;
pub use plan::Change;
pub use request::{Action, Note, Request, Selected, Thing, Verb};
pub use run::{Done, Outcome};
pub use status::{
    Extent, Loss, PartStatus, Printout, State, Status, guards_lost_in_subfolders, obstacles,
};
