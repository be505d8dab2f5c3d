//! The package's own folder in a project, `.lwc/packages/NAME`. It has all of the package where a part
//! names the plugin's root, and otherwise only the files that parts link to.

use std::path::Path;
use std::rc::Rc;

use super::hidden_text;
use super::layout::read_json;
use super::references::{bring_along, is_copied};
use crate::meaning::Record;
use crate::package::load::{self, FolderFile, Loader, Role};
use crate::package::manifest::Dependency;
use crate::package::{PackageId, Part, links, whole_copy_path};
use crate::refusal::{Refusal, Result};
use crate::targets::plugin_formats::NODE_LOCKS;

/// `copy` is where the folder will be. The links of `parts` are led there.
/// A model may be sent to any of its Markdown files, so one with hidden text stays behind.
pub fn whole(
    loader: &mut Loader,
    parts: &mut [Part],
    copy: &Path,
    dependency: &Dependency,
) -> Result<Vec<Rc<Record>>> {
    bring_along(loader, parts, copy, &mut |_, _| Ok(()));
    let mut files = load::files_of_package(loader, &is_copied)?;
    files.retain(|file| {
        let objection = links::is_markdown(&file.inside)
            .then(|| hidden_text::objection_to_file(file, &dependency.accepted));
        let Some(cause) = objection.flatten() else { return true };
        let cause = format!("left out of the copy, as it {cause}");
        loader.warnings.push(Refusal::with_fix(&file.real, cause, "Accept it under `[audit]`"));
        false
    });
    if let Some(vetting) = &loader.vetting {
        files.iter_mut().for_each(|file| vetting.resolve_names(file));
    }
    Ok(files.into_iter().map(|file| file.into_record(loader)).collect())
}

/// A link is no way around `allow`: a Skill that was left out does not come as a linked file.
pub fn linked(
    loader: &mut Loader,
    parts: &mut [Part],
    copy: &Path,
    dependency: &Dependency,
) -> Vec<Rc<Record>> {
    let mut vet = |loader: &mut Loader, file: &mut FolderFile| {
        if let Some(cause) = hidden_text::objection_to_file(file, &dependency.accepted) {
            return Err(cause);
        }
        let Some(vetting) = &mut loader.vetting else { return Ok(()) };
        vetting.resolve_names(file);
        if !links::is_markdown(&file.inside) {
            return Ok(());
        }
        let vetted = vetting.vet_file(file, Role::Linked);
        let runs = std::mem::take(&mut vetting.findings).runs;
        vetted.map_err(|refusal| format!("cannot be vetted: {}", refusal.cause))?;
        match runs.iter().find(|(needed, _)| !dependency.allow.contains(needed)) {
            Some((needed, _)) => Err(format!("needs `--allow {}`", needed.name())),
            None => Ok(()),
        }
    };
    let files = bring_along(loader, parts, copy, &mut vet);
    files.into_iter().map(|file| file.into_record(loader)).collect()
}

/// A sentence for a plugin whose own host would run npm or Bun in its folder.
pub fn uninstalled_node_packages(loader: &mut Loader, package: PackageId) -> Option<String> {
    let lock = NODE_LOCKS.iter().find(|name| loader.root.join(name).exists())?;
    let needed = read_json(loader, "package.json").ok()?["dependencies"].as_object()?.len();
    (needed > 0).then(|| {
        format!(
            "Its own host installs the Node.js packages of its `{lock}`, and lwc does not. If its scripts need them, install them in {}.",
            whole_copy_path(package)
        )
    })
}
