//! What the installer knows of a project's files, as the one value that search is handed.

use std::path::Path;

use crate::common::AgentFiles;
use crate::package::builtin::LWC;
use crate::package::{lock, manifest};
use crate::{hook, targets};

pub static AGENT_FILES: AgentFiles = AgentFiles {
    is_a_hosts,
    own_text,
    is_instructions: targets::is_instruction_file,
    copies: lock::copies,
    denied: hook::policy::denied_files,
};

fn is_a_hosts(path: &Path, name: &str) -> bool {
    let is_of_lwcs_skill = name.rsplit('/').nth(1) == Some(LWC.skill_name);
    targets::is_config_file(path) || path.ends_with(manifest::PATH) || is_of_lwcs_skill
}

fn own_text(name: &str, text: String) -> Option<String> {
    if targets::lists_servers(name, &text) {
        None
    } else if name.ends_with(".md") {
        // Empty lines take the place of lwc's instructions, so that the others keep their numbers.
        Some(text.replace(LWC.instructions, &"\n".repeat(LWC.instructions.matches('\n').count())))
    } else {
        Some(text)
    }
}
