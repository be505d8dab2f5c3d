//! Reads the parts that a manifest names. `loader` decides which files may be read, and each kind
//! of part has a file of its own here.

mod behaviour;
mod document;
mod folder;
mod glob;
pub mod inline_commands;
mod instructions;
mod limits;
mod loaded;
mod loader;
mod mentions;
mod names;
mod setup;
mod skill;
mod text;
mod vetting;
mod workflow;

pub use behaviour::acts_alike;
pub use document::{
    command, is_document, is_toml, living_links, parse as parse_document, stem, subagent,
};
pub use folder::{FolderFile, copy_record, files_of_package, is_litter};
pub use glob::{expand, is_glob, paths_of};
pub use instructions::{declared_scope, governed_folder, instructions};
pub use loaded::Loaded;
pub use loader::{Barred, Fetched, Loader, refuse_if_open_to_users};
pub use names::{command_name, ids_of};
pub use setup::Setup;
pub use skill::{is_skill, skill};
pub use vetting::{Findings, Resolved, Resolver, Role, ServerFile, Vetting};
pub use workflow::workflow;
