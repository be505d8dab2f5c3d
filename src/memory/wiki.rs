//! Where the pages of one scope are, and which links on the way to them may be followed.
//!
//! A repository is untrusted input, so a project's wiki never reaches outside the project.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::name;
use crate::common::{AgentFiles, DeniedFiles};
use crate::environment::Environment;
use crate::platform;
use crate::regular_file;
use crate::scope::nearest_project;

pub const MAX_PAGE_BYTES: u64 = 4 << 20;
pub const FOLDER: &str = ".lwc/wiki";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    Global,
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Scope::Project => "project",
            Scope::Global => "global",
        })
    }
}

/// The pages of one scope. The folder need not exist.
#[derive(Clone, Debug)]
pub struct Wiki {
    pub scope: Scope,
    /// The project's root or the home folder.
    base: PathBuf,
    pub(super) agent_files: &'static AgentFiles,
    /// The pages that a listing leaves out.
    pub(super) denied: DeniedFiles,
}

impl Wiki {
    pub fn project(root: &Path, agent_files: &'static AgentFiles) -> Self {
        let denied = DeniedFiles::default();
        Self { scope: Scope::Project, base: root.to_path_buf(), agent_files, denied }
    }

    pub fn global(home: &Path, agent_files: &'static AgentFiles) -> Self {
        let denied = DeniedFiles::default();
        Self { scope: Scope::Global, base: home.to_path_buf(), agent_files, denied }
    }

    pub fn without(self, denied: DeniedFiles) -> Self {
        Self { denied, ..self }
    }

    pub fn of(
        environment: &Environment,
        agent_files: &'static AgentFiles,
        scope: Scope,
    ) -> anyhow::Result<Self> {
        match scope {
            Scope::Project => nearest_project(environment, &environment.working_dir)
                .map(|root| Self::project(root, agent_files))
                .context(
                    "this folder is not in a project\n  Change to one, or add `--scope global`.",
                ),
            Scope::Global => environment
                .home
                .as_deref()
                .map(|home| Self::global(home, agent_files))
                .with_context(|| {
                    let variable = environment.home_variable();
                    format!(
                        "global memory needs a home folder\n  Set {variable} to its absolute path."
                    )
                }),
        }
    }

    /// The project's wiki, then the user's, as far as the environment has them.
    pub fn all(environment: &Environment, agent_files: &'static AgentFiles) -> Vec<Self> {
        let scopes = [Scope::Project, Scope::Global];
        scopes
            .into_iter()
            .filter_map(|scope| Self::of(environment, agent_files, scope).ok())
            .collect()
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    /// A path from the base, as people write it.
    pub fn shown(&self, location: &str) -> String {
        match self.scope {
            Scope::Project => location.into(),
            Scope::Global => format!("~/{location}"),
        }
    }

    /// Where the page of this name is or would be in the wiki's own folder, as people write it.
    pub(super) fn shown_path(&self, name: &str) -> String {
        self.shown(&location_of(name))
    }

    /// Whether anything in the wiki's own folder, even a broken link, has the page's name.
    pub(super) fn holds(&self, name: &str) -> bool {
        name::checked(name).is_ok_and(|name| self.path_of(name).symlink_metadata().is_ok())
    }

    pub(super) fn bytes(&self, name: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let shown = self.shown_path(name);
        let Some(real) = self.follow_page(&self.path_of(name), &shown)? else { return Ok(None) };
        match regular_file::read(&real, MAX_PAGE_BYTES) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                bail!("{shown} is over the limit of 4 MiB for a page\n  Split it, or remove it.")
            }
            Err(error) => bail!("cannot read {shown}: {error}\n  Mend or remove it."),
        }
    }

    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        self.base.join(location_of(name))
    }

    /// The real path, if anything is there. Only the user's own links may lead anywhere.
    pub(super) fn follow(&self, path: &Path, shown: &str) -> anyhow::Result<Option<PathBuf>> {
        let real = match platform::canonicalize(path) {
            Ok(real) => real,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => bail!("cannot reach {shown}: {error}\n  Mend or remove it."),
        };
        if self.scope == Scope::Project {
            let inside = real.strip_prefix(platform::canonicalize(&self.base)?);
            if !inside.is_ok_and(|inside| inside.iter().all(|part| part != ".git")) {
                bail!(
                    "{shown} leads out of the project's files through a link, which lwc never \
                     follows\n  Replace the link with a real file or folder."
                );
            }
        }
        Ok(Some(real))
    }

    /// The same for a page, which must not be a way to read `.env` or to write a script.
    pub(super) fn follow_page(&self, path: &Path, shown: &str) -> anyhow::Result<Option<PathBuf>> {
        let real = self.follow(path, shown)?;
        let is_markdown = |real: &PathBuf| real.extension().is_some_and(|end| end == "md");
        if self.scope == Scope::Project && !real.as_ref().is_none_or(is_markdown) {
            bail!("{shown} is a link to a file that is not Markdown\n  Remove the link.");
        }
        Ok(real)
    }
}

/// The path from the base of a page in the wiki's own folder.
pub fn location_of(name: &str) -> String {
    format!("{FOLDER}/{name}.md")
}
