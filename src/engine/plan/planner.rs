//! What a layout is made from, apart from the packages and the hosts.

use std::path::Path;

use super::files::Plan;
use super::shared_view::{Reach, SharedView};
use crate::targets::{Site, without_blocks};

/// What decides between two layouts that are equally good.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// The one that is there, so that no file moves without cause.
    KeepCurrent,
    /// The one that a first install would choose, so that the order of commands leaves no trace.
    AsIfFresh,
}

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub plan: &'a Plan,
    pub site: &'a Site<'a>,
    pub reach: Reach,
    pub tie: Tie,
    /// Whether to take the files that most hosts read over a host's own, as a project does.
    pub prefers_common: bool,
}

impl<'a> Planner<'a> {
    pub fn new(plan: &'a Plan, site: &'a Site<'a>) -> Self {
        let prefers_common = site.is_project();
        Self { plan, site, reach: Reach::BuiltIn, tie: Tie::AsIfFresh, prefers_common }
    }

    /// What a file of instructions says outside lwc's blocks.
    pub fn users_text(&self, file: &Path) -> String {
        let site = Site { files: &SharedView(self.plan), ..*self.site };
        without_blocks(&site.text(file), |_| true)
    }
}
