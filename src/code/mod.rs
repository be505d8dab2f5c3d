//! A project's files and the symbols in them. Knows nothing of queries or ranking.
//!
//! Parsing is the slow step, so it is rationed: `line_heuristics` guesses from one line what it
//! defines, and `fold` cuts a file down to the parts that are worth giving to the parser.

mod declared_type;
mod filter;
mod fold;
mod language;
mod languages;
mod lexer;
pub mod line_heuristics;
mod lines;
mod node_name;
mod notebook;
mod outline;
mod passages;
mod recovery;
mod role;
mod scripts;
mod shebang;
mod source;
mod symbol;
mod type_header;
mod walk;

pub use declared_type::declared_type;
pub use filter::{FileText, Skipped, read, read_if};
pub use language::Language;
pub use lines::Lines;
pub use outline::Outlines;
pub use passages::{Block, Passages};
pub use role::Role;
pub use source::SourceFile;
pub use symbol::{Call, Outline, Symbol, SymbolKind};
pub use type_header::{TypeHeader, ancestors};
pub use walk::{MAX_DEPTH, Unentered, Walk, is_private_folder, slashed};
