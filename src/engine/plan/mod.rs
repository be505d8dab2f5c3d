//! Works out the files as they should be, without writing any.
//!
//! `opening` finds what is lwc's at a site, from the receipts, the lock and the files. A command
//! changes which hosts have which package (`duties`), `arrange` says where their fragments belong,
//! `compare` holds that against the files, and `apply` and `release` edit the planned files until
//! they agree. `status` stops after `compare`.

mod apply;
mod arrange;
mod command;
mod compare;
mod copies;
mod documents;
mod duties;
mod files;
mod from_lock;
mod guess;
mod hosts;
mod ignored_copies;
mod judge;
mod keyed;
mod layout;
mod links;
mod machines_parts;
pub mod made_from;
mod migrate;
mod opening;
pub mod personal;
mod pick;
mod placed;
mod planner;
mod readings;
mod release;
mod rule_block;
mod shared_view;
mod survey;
mod table;
mod to_lock;
mod tracked;

pub use apply::{Halt, HostId};
pub use command::{Planned, carry_out};
pub use compare::{Comparison, Leftover, Placing};
pub use documents::in_common_form;
pub use files::{Bytes, Change, Plan};
pub use from_lock::{has_trace_of_install, read_lock};
pub use guess::{Sighting, belongs_to_another};
pub use hosts::ResolvedHost;
pub use judge::Standing;
pub use layout::Layout;
pub use machines_parts::MachinesParts;
pub use opening::take_survey;
pub use placed::{PlacedFragment, part_path};
pub use planner::Tie;
pub use shared_view::{Reach, SharedView, is_users_file};
pub use survey::Survey;
pub use table::{Fate, foreign};
pub use tracked::Effect;
