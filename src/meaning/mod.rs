//! Two digests of a fragment, for two questions. Whether its source has changed is asked of its
//! bytes. Whether a person has edited our copy is asked of its meaning, which a formatter leaves
//! as it is. Locks hold both, so the way that they are taken is part of the lock's format.

mod added_keys;
mod commands;
mod javascript;
mod markdown;
mod record;
mod statement;
#[cfg(test)]
mod tests;

pub use added_keys::keys_added;
pub use commands::{adapted_commands, with_commands};
pub use record::{Fit, Language, Record, first_edition_digest, keys_of};
