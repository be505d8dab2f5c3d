//! A project as every clone has it. What a team commits may not depend on one person's files, so
//! adapters and the layout do not see the files that git ignores.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::files::Plan;
use crate::fragment::{Format, Fragment, Location};
use crate::package::PackageId;
use crate::targets::{Files, without_blocks};

pub struct SharedView<'p>(pub &'p Plan);

impl SharedView<'_> {
    /// lwc must see an ignored file that it writes for the team.
    fn is_personal(&self, path: &Path) -> bool {
        let Self(plan) = self;
        let is_personal = |real: PathBuf| match plan.receipts.files.contains_key(real.as_path()) {
            true => {
                plan.receipts.is_claimed_at(&real, Location::Personal)
                    && !plan.receipts.is_claimed_at(&real, Location::Local)
                    && plan.is_in_project(&real)
            }
            false => plan.is_ignored(path),
        };
        plan.exists(path) && plan.links.real_path(path).is_ok_and(is_personal)
    }
}

impl Files for SharedView<'_> {
    fn exists(&self, path: &Path) -> bool {
        self.0.exists(path) && !self.is_personal(path)
    }

    fn read(&self, path: &Path) -> Option<Rc<Vec<u8>>> {
        self.0.read(path).filter(|_| !self.is_personal(path))
    }

    fn setting(&self, path: &Path, format: Format, keys: &[String]) -> Value {
        if self.is_personal(path) { Value::Null } else { self.0.setting(path, format, keys) }
    }

    fn is_written_by_lwc(&self, path: &Path, fragment: &Fragment) -> bool {
        self.0.is_written_by_lwc(path, fragment)
    }
}

/// The packages that a layout is about. It may move their text, while any other keeps a file there.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// lwc's own, on which `install` and `refresh` act.
    BuiltIn,
    All,
}

impl Reach {
    pub fn covers(self, package: PackageId) -> bool {
        self == Reach::All || package == PackageId::LWC
    }
}

/// Whether every clone would have the file without the blocks and files that are within reach.
pub fn is_users_file(plan: &Plan, file: &Path, reach: Reach) -> bool {
    let view = SharedView(plan);
    let Some(bytes) = view.read(file) else { return view.exists(file) };
    let receipt =
        plan.links.real_path(file).ok().and_then(|real| plan.receipts.files.get(real.as_path()));
    if receipt.is_some_and(|receipt| !receipt.created) {
        return true;
    }
    let mut claims = receipt.into_iter().flat_map(|receipt| &receipt.claims);
    if claims.any(|claim| claim.fragment().is_whole_file()) {
        return false;
    }
    let text = crate::text::decode(&bytes).text;
    let rest = without_blocks(&text, |package| reach.covers(package));
    rest == text || !rest.trim().is_empty()
}
