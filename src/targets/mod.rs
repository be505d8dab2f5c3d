//! One adapter a host, in `hosts/`, and beside them what adapters share. An adapter says what
//! belongs where; the engine does all the writing.

mod adapter;
mod bridge;
mod check;
mod config_files;
mod copilot;
mod dialect;
mod hook;
mod hooks;
mod hosts;
mod instruction_names;
mod instructions;
mod keyed;
mod layers;
mod listing;
mod loading;
mod opencode_family;
pub mod plugin_formats;
mod policy;
mod reading;
mod row;
mod server_switch;
mod servers;
mod site;
mod surface;
mod table;
#[cfg(test)]
mod tests;
mod tool_names;
mod translation;

pub use adapter::{AgentTarget, McpClient};
pub use check::{Inquiry, Obstacle, Service, Verdict};
pub use config_files::{is_config_file, lists_servers};
pub use dialect::{DecodedEntry, Dialect, Inexpressible, Switch};
pub use hook::HookCall;
pub use hooks::reply::{Outcome, Reply, cannot_change_the_call};
pub use hooks::{Action, GIT_BASH_VARIABLE, HookDialect, Hooks, Surroundings, ToolCall};
pub use hosts::{REGISTRY, SHARED_FOLDERS, client_named, find, position};
pub use instruction_names::is_instruction_file;
pub use instructions::{imported_paths, imports, without_blocks};
pub use keyed::{Recogniser, Spelling, Wanted};
pub use loading::{BROAD_RULES, Cap, Effect, ItemKind, Offer, Share};
pub use policy::Hold;
pub use reading::{Form, Placement, Reading, Source, Usage};
pub use server_switch::OutsideLimits;
pub use servers::read_snippet;
pub use servers::{Kinship, Likeness, Servers, compare};
pub use site::{Files, Site};
pub use surface::{Surface, SurfaceMode, Surfaces};
pub use translation::{Read, Translation, Written};
