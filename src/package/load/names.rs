//! The name that a path gives its part, which is known before the part is read.

use std::path::Path;

use super::document::stem;
use super::instructions::rule_name;
use super::loader::Loader;
use crate::package::{Kind, PackageId, PartId, kinds};

/// What hosts call their folders of commands.
const COMMAND_FOLDERS: [&str; 2] = ["commands", "command"];

/// The parts that the file or folder may be. A file of instructions may turn out to be a rule.
pub fn ids_of(
    loader: &Loader,
    package: PackageId,
    kind: &'static Kind,
    path: &Path,
) -> Vec<PartId> {
    let id = |kind, name: String| PartId { package, kind, name };
    if *kind == kinds::INSTRUCTIONS {
        vec![id(kind, loader.origin(path)), id(&kinds::RULE, rule_name(loader, path))]
    } else if *kind == kinds::COMMAND {
        vec![id(kind, command_name(loader, path))]
    } else if *kind == kinds::SKILL {
        vec![id(kind, path.file_name().unwrap_or_default().to_string_lossy().into())]
    } else {
        vec![id(kind, stem(path))]
    }
}

/// `db:reset` for `commands/db/reset.md`. The folders count from the nearest one that is called as
/// hosts call theirs, or that was searched for commands at any depth.
pub fn command_name(loader: &Loader, path: &Path) -> String {
    let is_the_top = |folder: &&Path| {
        let is_named_so = COMMAND_FOLDERS.iter().any(|name| folder.ends_with(name));
        (is_named_so && !loader.root.starts_with(folder))
            || loader.command_folders.iter().any(|searched| searched == folder)
    };
    let top = path.ancestors().skip(1).find(is_the_top);
    let folders = top.and_then(|top| path.parent()?.strip_prefix(top).ok());
    let folders = folders.into_iter().flatten().map(|name| name.to_string_lossy().into_owned());
    folders.chain([stem(path)]).collect::<Vec<_>>().join(":")
}
