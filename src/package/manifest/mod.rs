//! `.lwc/agents.toml`: the hosts, and the parts that each should have. Parsing it reads no other
//! file. Each table is a struct for serde, so a new key is a new field there, and an entry in
//! `docs/agents.schema.json`.

mod de;
mod dependency;
mod hook;
mod policy;
mod read;
mod server;

pub use dependency::{Allowance, Dependency, check_package_name};
pub use read::{Listed, Manifest, PATH};
