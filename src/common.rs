//! All that the two wings, search and the installer, know of each other. Neither imports the other:
//! `cli` builds one [`AgentFiles`] from the installer's knowledge and hands it to search.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::environment::Environment;
use crate::sha256::Sha256;

/// The names of lwc's MCP server and of its one tool.
pub const SERVER: &str = "lwc";
pub const TOOL: &str = "lwc_explore";
/// The first word of the note that a session starts with.
pub const READINESS_MARKER: &str = "LWC_READINESS";

/// Which files belong to the agents' set-up, and not to the project that is searched. A `name` is a
/// file's path in its project, with forward slashes.
#[derive(Debug)]
pub struct AgentFiles {
    /// Whether it is lwc's own, or holds a host's servers, hooks or permissions: people put their
    /// keys there.
    pub is_a_hosts: fn(path: &Path, name: &str) -> bool,
    /// The text without what lwc has installed in it, or `None` if the text shows a host's file.
    pub own_text: fn(name: &str, text: String) -> Option<String>,
    /// Whether hosts load a file of this name as instructions.
    pub is_instructions: fn(file_name: &str) -> bool,
    /// The files and folders in a project that are lwc's copies of a part.
    pub copies: fn(root: &Path) -> Vec<String>,
    /// The files that a policy keeps from an agent which works in these folders. The error says why
    /// the policy cannot be read.
    pub denied: fn(&Environment, folders: &[&Path]) -> Result<DeniedFiles, String>,
}

type FileTest = dyn Fn(&Path) -> bool + Send + Sync;

type PolicyOfProject = dyn Fn(&Path) -> DeniedFiles + Send + Sync;

/// The default is none.
#[derive(Clone, Default)]
pub struct DeniedFiles {
    is_denied: Option<Arc<FileTest>>,
    /// For a project that a search comes upon below the one that it started in.
    of_project: Option<Arc<PolicyOfProject>>,
}

impl DeniedFiles {
    pub fn new(is_denied: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        Self { is_denied: Some(Arc::new(is_denied)), of_project: None }
    }

    pub fn and_below(self, of_project: impl Fn(&Path) -> Self + Send + Sync + 'static) -> Self {
        Self { of_project: Some(Arc::new(of_project)), ..self }
    }

    /// These, and those that the project in this folder denies.
    pub fn within(&self, project: &Path) -> Self {
        let own = self.of_project.as_ref().map(|of_project| of_project(project));
        let Some(own) = own.filter(|own| !own.is_empty()) else { return self.clone() };
        let outer = self.clone();
        let both = Self::new(move |file| outer.has(file) || own.has(file));
        Self { of_project: self.of_project.clone(), ..both }
    }

    pub fn is_empty(&self) -> bool {
        self.is_denied.is_none()
    }

    /// `file` is a real path.
    pub fn has(&self, file: &Path) -> bool {
        self.is_denied.as_ref().is_some_and(|is_denied| is_denied(file))
    }
}

impl std::fmt::Debug for DeniedFiles {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("DeniedFiles")
    }
}

#[cfg(test)]
pub static NO_AGENT_FILES: AgentFiles = AgentFiles {
    is_a_hosts: |_, _| false,
    own_text: |_, text| Some(text),
    is_instructions: |_| false,
    copies: |_| Vec::new(),
    denied: |_, _| Ok(DeniedFiles::default()),
};

/// Where the state folder keeps these bytes of a host's file or of a page.
pub fn backup_path(state: &Path, file: &Path, bytes: &[u8]) -> PathBuf {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    state.join("backups").join(format!("{}-{name}", &Sha256::of(bytes).hex()[..12]))
}
