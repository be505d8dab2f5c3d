//! Links from a part to other files of its package. A link to a Skill that is installed leads to that
//! Skill's copy. Any other file is brought along to the package's own folder, with all that it links
//! to in turn. What cannot be brought along is named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::package::load::{self, FolderFile, Loader};
use crate::package::{Content, Part, links};
use crate::refusal::Refusal;
use crate::targets::is_instruction_file;
use crate::targets::plugin_formats::PLUGIN_MARKERS;
use crate::text::with_slashes;

/// A script seldom runs without the files beside it.
const SCRIPT_ENDINGS: [&str; 9] = ["sh", "py", "js", "mjs", "cjs", "ts", "rb", "ps1", "pl"];

/// Hosts load instructions and their own folders wherever those lie in a project, so the package's
/// folder has none. `path` is from the package's root, with `/`, and ends in one for a folder.
pub fn is_copied(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let is_a_hosts =
        |name: &str| name.starts_with('.') && name != ".apm" && !PLUGIN_MARKERS.contains(&name);
    !folders.split('/').any(is_a_hosts) && !is_instruction_file(file)
}

/// Points each link of `parts` at the place where its file will be, and returns the files that must
/// be put in `copy` for that. `vet` may change a file, or say why it cannot be brought along. A link
/// that stays dead is among the loader's warnings.
pub fn bring_along(
    loader: &mut Loader,
    parts: &mut [Part],
    copy: &Path,
    vet: &mut dyn FnMut(&mut Loader, &mut FolderFile) -> Result<(), String>,
) -> Vec<FolderFile> {
    let skills = installed_skills(loader, parts);
    let mut luggage = Luggage {
        loader,
        vet,
        files: BTreeMap::new(),
        outcomes: BTreeMap::new(),
        unread: Vec::new(),
    };
    for part in parts {
        let is_a_skill = matches!(part.content, Content::Folder(_));
        let origin = luggage.loader.root.join(part.origin.as_deref().unwrap_or_default());
        part.links.retain_mut(|link| {
            if let Some(beside) = skills.get(&link.target).filter(|_| is_a_skill) {
                link.target.clone_from(beside);
            } else if part.source.is_none() {
                let from = origin.join(&link.file).components().collect::<PathBuf>();
                let Some(inside) = luggage.follow(&from, &link.destination, &link.target) else {
                    return false;
                };
                link.target = copy.join(inside);
            }
            true
        });
    }
    while let Some((file, text)) = luggage.unread.pop() {
        for link in load::living_links(luggage.loader, &file, &text, links::Sort::Paths) {
            luggage.follow(&file, &link.destination, &link.target);
        }
    }
    luggage.files.into_values().collect()
}

/// By its path in the package, each file and folder of an installed Skill, as a path from the folder
/// that holds the Skills. It is empty where no Skill links out.
fn installed_skills(loader: &mut Loader, parts: &[Part]) -> BTreeMap<PathBuf, PathBuf> {
    let mut places = BTreeMap::new();
    if parts.iter().all(|part| part.links.is_empty()) {
        return places;
    }
    // A Skill that lies inside another comes later, and has the better claim to its files.
    let mut skills: Vec<_> = parts.iter().collect();
    skills.sort_by_key(|part| part.origin.as_ref().map(String::len));
    for part in skills {
        let (Content::Folder(files), Some(origin)) = (&part.content, &part.origin) else {
            continue;
        };
        let Ok(folder) = loader.real(&loader.root.join(origin)) else { continue };
        let paths: BTreeSet<_> = files
            .iter()
            .filter_map(|file| file.inside.as_deref())
            .flat_map(Path::ancestors)
            .collect();
        places.extend(
            paths.into_iter().map(|path| (folder.join(path), Path::new(&part.name).join(path))),
        );
    }
    places
}

struct Luggage<'l, 'a> {
    loader: &'l mut Loader<'a>,
    vet: &'l mut dyn FnMut(&mut Loader, &mut FolderFile) -> Result<(), String>,
    /// By their paths from the package's root.
    files: BTreeMap<PathBuf, FolderFile>,
    /// For each target that has been tried. The error ends a sentence about it.
    outcomes: BTreeMap<PathBuf, Result<(), String>>,
    /// The Markdown files that have been brought along, and whose links have not been followed.
    unread: Vec<(PathBuf, String)>,
}

impl Luggage<'_, '_> {
    /// The target's path from the package's root, if it is brought along.
    fn follow(&mut self, from: &Path, destination: &str, target: &Path) -> Option<PathBuf> {
        let inside = target.strip_prefix(self.loader.root).map(PathBuf::from);
        if !self.outcomes.contains_key(target) {
            let outcome = match &inside {
                Ok(inside) => self.bring(inside),
                Err(_) => Err("lies outside the package".into()),
            };
            self.outcomes.insert(target.into(), outcome);
        }
        if let Err(cause) = &self.outcomes[target] {
            let cause = format!("its link to {destination} is dead in the copy, as that {cause}");
            self.loader.warnings.push(Refusal::with_fix(from, cause, "Read it in the package"));
            return None;
        }
        inside.ok()
    }

    fn bring(&mut self, inside: &Path) -> Result<(), String> {
        let is_folder = self.loader.root.join(inside).is_dir();
        if inside.as_os_str().is_empty() {
            return Err("is the whole package".into());
        } else if !is_copied(&(with_slashes(inside) + if is_folder { "/" } else { "" })) {
            return Err("is a host's own file, which lwc does not copy".into());
        }
        let is_a_script =
            inside.extension().is_some_and(|end| SCRIPT_ENDINGS.iter().any(|it| end == *it));
        let folder = inside.parent().filter(|folder| is_a_script && !folder.as_os_str().is_empty());
        let wanted = folder.unwrap_or(inside);
        let takes = |path: &str| {
            let is_on_the_way = wanted.starts_with(path) || Path::new(path).starts_with(wanted);
            is_on_the_way && is_copied(path) && !self.files.contains_key(Path::new(path))
        };
        let files = load::files_of_package(self.loader, &takes)
            .map_err(|it| format!("cannot be read: {}", it.cause))?;
        for mut file in files {
            match (self.vet)(self.loader, &mut file) {
                Ok(()) => {}
                Err(cause) if file.inside == inside => return Err(cause),
                Err(cause) => {
                    let cause = format!("left out of the copy, as it {cause}");
                    self.loader.warnings.push(Refusal::with_fix(&file.real, cause, "Allow it"));
                    continue;
                }
            }
            if links::is_markdown(&file.inside) {
                let text = String::from_utf8_lossy(&file.bytes).into_owned();
                self.unread.push((self.loader.root.join(&file.inside), text));
            }
            self.files.insert(file.inside.clone(), file);
        }
        let mut below = self.files.range(inside.to_path_buf()..);
        match below.next().is_some_and(|(path, _)| path.starts_with(inside)) {
            true => Ok(()),
            false => Err("is not copied".into()),
        }
    }
}
