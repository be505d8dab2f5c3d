//! The projects that the receipts know of.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::context::Engine;
use super::plan::has_trace_of_install;
use crate::fragment::Location;
use crate::refusal::Result;
use crate::scope;

#[derive(Default)]
pub struct Projects {
    pub installed: Vec<PathBuf>,
    /// Another project stands at the path.
    pub replaced: Vec<PathBuf>,
    /// Deleted, renamed or not mounted.
    pub missing: Vec<PathBuf>,
}

impl Engine<'_> {
    pub fn projects(&self) -> Projects {
        let plan = self.read_only_plan().unwrap_or_default();
        let ids = plan.receipts.installs.iter().map(|install| &install.id);
        let roots: BTreeSet<_> =
            ids.filter(|id| id.location == Location::Local).map(|id| id.root).collect();
        let mut projects = Projects::default();
        for root in roots {
            let list = if has_trace_of_install(&plan, root) {
                &mut projects.installed
            } else if scope::is_marked(root) {
                &mut projects.replaced
            } else {
                &mut projects.missing
            };
            list.push(root.into());
        }
        projects
    }

    /// Drops their receipts and snapshots, and touches nothing at their paths.
    pub fn forget_projects(&self, roots: &[PathBuf]) -> Result<()> {
        self.transact(false, |plan| {
            roots.iter().for_each(|root| plan.receipts.forget_project(root))
        })
        .map(drop)
    }
}
