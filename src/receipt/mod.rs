//! What lwc remembers between runs: receipts, snapshots and the journal. Every later release must
//! open what this one writes; `docs/safety.md` describes the format.

mod earlier_versions;
mod journal;
mod receipts;
mod records;
mod spelling;
mod store;
mod stored_path;

pub use journal::{Intent, Journal};
pub use receipts::Receipts;
pub use records::{Claim, FileReceipt, Install, InstallId, Original, Provenance};
pub use store::{FORMAT_VERSION, LoadError, StateFile, Store};
pub use stored_path::StoredPath;
