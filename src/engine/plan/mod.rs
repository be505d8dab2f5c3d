//! Works out the files as they should be, without writing any.
//!
//! `survey` finds what is lwc's at a site, from the receipts, the lock and the files. A command
//! changes which hosts have which package (`duties`), `layout` says where their fragments belong,
//! `compare` holds that against the files, and `apply` edits the planned files until they agree.
//! `status` stops after `compare`.

mod apply;
mod command;
mod compare;
mod documents;
mod duties;
mod files;
mod from_lock;
mod guess;
mod hooks;
mod hosts;
mod ignored_copies;
mod judge;
mod layout;
mod links;
pub mod made_from;
mod pick;
mod placed;
mod readings;
mod rule_block;
mod shared_view;
mod survey;
mod table;
mod to_lock;
mod tracked;

pub use apply::{Halt, HostId};
pub use command::{Planned, carry_out};
pub use compare::{Comparison, Leftover, Members, Placing};
pub use documents::in_common_form;
pub use files::{Bytes, Change, Plan};
pub use from_lock::{has_trace_of_install, read_lock};
pub use guess::{Sighting, belongs_to_another};
pub use hosts::ResolvedHost;
pub use judge::{Standing, foreign, judge};
pub use layout::{Layout, Planner};
pub use placed::{PlacedFragment, part_path};
pub use shared_view::{Movable, SharedView, is_users_file};
pub use survey::Survey;
pub use table::Fate;
pub use tracked::Effect;
