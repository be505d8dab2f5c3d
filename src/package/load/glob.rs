//! The paths that a glob in a manifest's list stands for.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;

use super::loader::Loader;
use crate::package::builtin::LWC;
use crate::package::kinds;
use crate::package::manifest::Listed;

/// No list is longer, and a `**` at the top of a large tree should end soon.
const MAX_VISITS: usize = 200_000;

/// The paths that a list's item stands for. `is_copy` knows the copies that lwc made, which no glob
/// takes for a source. The error ends a sentence that begins with the item.
pub fn paths_of(
    loader: &mut Loader,
    listed: &Listed,
    is_copy: &dyn Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, String> {
    let named = loader.absolute(&listed.pattern);
    let Some(listing) =
        listed.kind.listing.as_ref().filter(|_| is_glob(&listed.pattern) && !named.exists())
    else {
        return Ok(vec![named]);
    };
    if let Some((top, _)) = listed.pattern.split_once("/**/")
        && *listed.kind == kinds::COMMAND
    {
        let folders = expand(loader, top)?;
        loader.command_folders.extend(folders);
    }
    let mut paths = expand(loader, &listed.pattern)?;
    paths.retain(|path| {
        (listing.is_part)(path) && !is_copy(path) && !path.ends_with(LWC.skill_name)
    });
    Ok(paths)
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// Sorted. As in a shell, a wildcard matches no hidden name and `**` follows no link. What git
/// ignores is not looked at. The error ends a sentence that begins with the pattern.
pub fn expand(loader: &mut Loader, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let mut walk = Walk { loader, visits: 0 };
    let mut paths = BTreeSet::from([PathBuf::new()]);
    let from_home = walk.loader.absolute(pattern);
    let inside = from_home.strip_prefix(walk.loader.root);
    // The root's own name may hold a bracket.
    if inside.is_ok() {
        paths = BTreeSet::from([walk.loader.root.into()]);
    }
    let steps: Vec<_> = inside.unwrap_or(&from_home).components().collect();
    for (index, step) in steps.iter().enumerate() {
        let name = step.as_os_str().to_string_lossy();
        paths = if name == "**" {
            walk.descend(paths, index + 1 == steps.len())?
        } else if matches!(step, Component::Normal(_)) && is_glob(&name) {
            walk.matching(&paths, &name)?
        } else {
            paths.into_iter().map(|path| path.join(step)).collect()
        };
    }
    Ok(paths.into_iter().filter(|path| walk.loader.admit(path).is_ok()).collect())
}

struct Walk<'w, 'a> {
    loader: &'w mut Loader<'a>,
    visits: usize,
}

impl Walk<'_, '_> {
    fn matching(
        &mut self,
        folders: &BTreeSet<PathBuf>,
        name: &str,
    ) -> Result<BTreeSet<PathBuf>, String> {
        let glob = GlobBuilder::new(name).backslash_escape(true).build();
        let glob =
            glob.map_err(|error| format!("is not a glob: {}", error.kind()))?.compile_matcher();
        let mut matched = BTreeSet::new();
        for folder in folders {
            let entries = self.entries(folder, name.starts_with('.'))?;
            matched.extend(
                entries
                    .into_iter()
                    .filter(|path| path.file_name().is_some_and(|name| glob.is_match(name))),
            );
        }
        Ok(matched)
    }

    /// These folders and all below them; as a pattern's last step, the files as well.
    fn descend(
        &mut self,
        folders: BTreeSet<PathBuf>,
        with_files: bool,
    ) -> Result<BTreeSet<PathBuf>, String> {
        let (mut pending, mut all) = (Vec::from_iter(folders), BTreeSet::new());
        while let Some(folder) = pending.pop() {
            for path in self.entries(&folder, false)? {
                if path.is_dir() && !path.is_symlink() {
                    pending.push(path);
                } else if with_files {
                    all.insert(path);
                }
            }
            all.insert(folder);
        }
        Ok(all)
    }

    fn entries(&mut self, folder: &Path, with_hidden: bool) -> Result<Vec<PathBuf>, String> {
        let Some(entries) = self.loader.admit(folder).ok().and_then(|_| folder.read_dir().ok())
        else {
            return Ok(Vec::new());
        };
        let mut entries: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
        self.visits += entries.len();
        if self.visits > MAX_VISITS {
            return Err(format!("looks at more than the limit of {MAX_VISITS} files"));
        }
        entries.retain(|name| with_hidden || !name.as_encoded_bytes().starts_with(b"."));
        Ok(entries.into_iter().map(|name| folder.join(name)).collect())
    }
}
