//! What gets installed, as plain data. `manifest` parses what a team asks for, `load` reads the
//! parts that it names, and `lock` records them for every clone. Adapters say where each part goes.

pub mod accepted;
mod allowed;
pub mod builtin;
pub mod compiled_policy;
pub mod document;
pub mod front_matter;
pub mod hidden_text;
pub mod history;
pub mod hook;
pub mod host_keys;
mod id;
pub mod kinds;
pub mod links;
pub mod literal_secrets;
pub mod load;
pub mod lock;
pub mod manifest;
mod parts;
mod remark;
pub mod resemblance;
mod selector;
pub mod server;
pub mod source;
pub mod template;
pub mod tool_limit;

pub use allowed::Allowed;
pub use id::{PackageId, check_name};
pub use kinds::Kind;
pub use parts::{Content, Package, Part, WHOLE_COPIES, folder_digest, whole_copy_path};
pub use remark::{Remark, RemarkSort};
pub use selector::{PartId, Selector, flat_name};
