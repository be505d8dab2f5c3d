//! Which files in a host's places are parts. Import and the audit both go by this.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Window, name_of};
use crate::git::Repository;
use crate::package::load::{self, Loader};
use crate::targets::{Site, is_instruction_file};

pub const SKILL_FILE: &str = "SKILL.md";
/// Hosts look no deeper into a folder of parts.
const MAX_DEPTH: usize = 12;

/// The files in a folder and below it, sorted, without a package manager's or git's.
pub fn files_below(window: &Window, folder: &Path) -> Vec<PathBuf> {
    let (mut pending, mut files, mut seen) =
        (vec![(folder.to_path_buf(), 0)], Vec::new(), HashSet::new());
    while let Some((folder, depth)) = pending.pop() {
        // Links can lead to one folder by any number of ways.
        if !window.real(&folder).is_some_and(|real| seen.insert(real)) {
            continue;
        }
        for path in window.list(&folder) {
            let name = name_of(&path);
            if load::is_litter(&name) || ["node_modules", ".git"].contains(&name.as_str()) {
                continue;
            } else if !window.is_folder(&path) {
                files.push(path);
            } else if depth < MAX_DEPTH {
                pending.push((path, depth + 1));
            } else {
                window.give_up(
                    &path,
                    1,
                    format!("lies deeper than the limit of {MAX_DEPTH} folders"),
                );
            }
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files
}

pub fn is_hidden_in(folder: &Path, file: &Path) -> bool {
    file.strip_prefix(folder)
        .into_iter()
        .flatten()
        .any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The folders directly in `folder` that are Skills.
pub fn skills_in(window: &Window, folder: &Path) -> Vec<PathBuf> {
    let mut folders = window.list(folder);
    folders.retain(|folder| window.real(&folder.join(SKILL_FILE)).is_some());
    folders
}

/// The files of instructions in a project's folders, such as `api/AGENTS.md`. The error ends a
/// sentence that begins with the search.
pub fn instructions_in_folders(site: &Site) -> Result<Vec<PathBuf>, String> {
    if !site.is_project() {
        return Ok(Vec::new());
    }
    let repository = Repository::around(site.root, site.environment).map(Rc::new);
    let mut loader =
        Loader::new(site.location, site.root, site.environment, repository, is_instruction_file);
    let mut files = load::expand(&mut loader, "*/**/*.md")?;
    files.retain(|file| {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != site.root);
        is_instruction_file(&name_of(file)) && !folders.any(load::is_skill)
    });
    Ok(files)
}
