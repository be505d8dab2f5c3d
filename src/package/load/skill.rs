//! A Skill's folder. What hosts load is carried, with a warning where it bends the Agent Skills
//! specification.

use std::collections::HashSet;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::document::links_among;
use super::folder::{self, FolderFile, Limits};
use super::loader::Loader;
use super::text::{decode, invisible_character};
use super::vetting::{Role, ServerFile};
use crate::package::front_matter::FrontMatter;
use crate::package::links::{self, Link, Sort};
use crate::package::{Content, Part, check_name, kinds};
use crate::refusal::{Refusal, Result};
use crate::text::with_slashes;

const MAIN_FILE: &str = "SKILL.md";
const LIMITS: Limits = Limits { files: 2000, bytes: 64 << 20, subject: "a Skill" };
const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;

pub fn is_skill(folder: &Path) -> bool {
    folder.join(MAIN_FILE).is_file()
}

/// The Skill has its folder's name, whatever its text says.
pub fn skill(loader: &mut Loader, folder: &Path) -> Result<Part> {
    let name = match &loader.vetting {
        Some(vetting) if folder == loader.root => vetting.root_name.clone(),
        _ => folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    if let Err(cause) = check_name(&name) {
        return Err(Refusal::with_fix(folder, format!("its name {cause}"), "Rename it"));
    }
    let source = loader.real(folder)?;
    if !is_skill(&source) {
        return Err(Refusal::with_fix(
            folder,
            "it is not a folder with a SKILL.md",
            "Name a Skill's folder",
        ));
    }
    let left_out = loader.vetting.as_ref().map_or(&[][..], |vetting| vetting.left_out);
    // A Skill that is the package's whole folder does not bring a second copy of the other Skills.
    let others = loader.vetting.as_ref().filter(|_| folder == loader.root);
    let others = others.map(|vetting| vetting.other_skills.clone()).unwrap_or_default();
    let (mut files, strays) = folder::read(loader, &source, &LIMITS, &|path| {
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
        !left_out.iter().any(|it| is_same_name(it, name))
            && !folder_above(path, MAIN_FILE).is_some_and(|it| others.contains(&source.join(it)))
    })?;
    if let Some(stray) = strays.into_iter().next() {
        return Err(stray);
    } else if !files.iter().any(|file| file.inside == Path::new(MAIN_FILE)) {
        return Err(Refusal::with_fix(
            folder,
            "its SKILL.md is ignored by git, or missing",
            "Commit one",
        ));
    }
    for file in &files {
        let text = str::from_utf8(&file.bytes).ok();
        loader.warnings.extend(text.and_then(|text| invisible_character(&file.real, text)));
    }
    if loader.vetting.is_some() {
        vet_files(loader, &mut files)?;
    }
    if let Some(main) = files.iter().find(|file| file.inside == Path::new(MAIN_FILE)) {
        let new_name = loader.vetting.as_ref().and_then(|vetting| vetting.new_name.as_ref());
        let text = decode(&main.real, &main.bytes)?;
        loader.warnings.extend(bend(new_name.unwrap_or(&name), &main.real, &text));
    }
    let links = outward_links(loader, &source, &files);
    let files = files.into_iter().map(|file| file.into_record(loader)).collect();
    Ok(Part {
        links,
        ..loader.part(&kinds::SKILL, &name, [folder, &source], Content::Folder(files))
    })
}

/// The links of its Markdown files that lead to something which its copy will not have.
fn outward_links(loader: &mut Loader, folder: &Path, files: &[FolderFile]) -> Vec<Link> {
    let copied: HashSet<_> = files.iter().flat_map(|file| file.inside.ancestors()).collect();
    let is_teams = loader.vetting.is_none();
    let leaves = |target: &Path| match target.strip_prefix(folder) {
        Ok(inside) => !copied.contains(inside),
        // A team's Skills lie side by side in every host's folder too.
        Err(_) => {
            let beside = target.ancestors().find(|it| it.parent() == folder.parent());
            !(is_teams && beside.is_some_and(is_skill))
        }
    };
    let mut outward = Vec::new();
    for file in files.iter().filter(|file| links::is_markdown(&file.inside)) {
        let Ok(text) = str::from_utf8(&file.bytes) else { continue };
        let found = links_among(loader, &folder.join(&file.inside), text, Sort::Paths, &leaves);
        outward.extend(found.into_iter().map(|link| Link { file: file.inside.clone(), ..link }));
    }
    outward
}

/// Vets each file that a host loads by itself. Some hosts also load a Skill that lies inside another.
fn vet_files(loader: &mut Loader, files: &mut [FolderFile]) -> Result<()> {
    let is_instruction_file = loader.is_instruction_file;
    let Some(vetting) = &mut loader.vetting else { return Ok(()) };
    let paths: Vec<_> = files.iter().map(|file| folded_name(&with_slashes(&file.inside))).collect();
    let main_name = folded_name(MAIN_FILE);
    let skill_folders: HashSet<_> =
        paths.iter().filter_map(|path| folder_above(path, &main_name)).collect();
    for (file, path) in files.iter_mut().zip(&paths) {
        vetting.resolve_names(file);
        let is_beside_a_skill = |known: &&ServerFile| {
            folder_above(path, known.path).is_some_and(|folder| skill_folders.contains(folder))
        };
        if let Some(known) = vetting.server_files.iter().find(is_beside_a_skill) {
            vetting.vet_server_file(known, file)?;
            continue;
        }
        let role = if file.inside == Path::new(MAIN_FILE) {
            Role::Skill
        } else if folder_above(path, &main_name).is_some() {
            Role::InnerSkill
        } else if is_instruction_file(path.rsplit('/').next().unwrap_or(path)) {
            Role::InnerInstructions
        } else {
            continue;
        };
        vetting.vet_file(file, role)?;
    }
    Ok(())
}

/// `a/` for the path `a/b/c` and the end `b/c`.
fn folder_above<'p>(path: &'p str, end: &str) -> Option<&'p str> {
    path.strip_suffix(end).filter(|folder| folder.is_empty() || folder.ends_with('/'))
}

pub fn is_same_name(one: &str, other: &str) -> bool {
    folded_name(one) == folded_name(other)
}

/// On macOS and Windows, names that differ only in case are one name.
fn folded_name(name: &str) -> String {
    name.nfkc().collect::<String>().to_uppercase().to_lowercase()
}

/// The first way in which a SKILL.md departs from the specification. Some hosts skip such a Skill.
fn bend(folder_name: &str, file: &Path, text: &str) -> Option<Refusal> {
    let front = FrontMatter::read(text);
    let (name, description) = (front.text("name"), front.text("description"));
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    let is_plain = |name: &str| name.chars().count() <= MAX_NAME && name.split('-').all(is_word);
    let (line, cause) = if let Some(flaw) = &front.flaw {
        let line = flaw.position.map_or(1, |(line, _)| line);
        (line, "its front matter is not YAML; put the value in quotes".to_string())
    } else if !front.is_at_the_top() {
        (1, "it has no front matter with a `name` and a `description`".into())
    } else if !(1..=MAX_DESCRIPTION).contains(&description.chars().count()) {
        (
            front.line_of("description"),
            format!("its `description` is not text of 1 to {MAX_DESCRIPTION} characters"),
        )
    } else if name.nfkc().ne(folder_name.nfkc()) {
        (front.line_of("name"), format!("its `name` is not that of its folder, `{folder_name}`"))
    } else if !is_plain(&name.nfkc().collect::<String>()) {
        (
            front.line_of("name"),
            format!(
                "its `name` is not 1 to {MAX_NAME} small letters and digits, with single hyphens between them"
            ),
        )
    } else {
        return None;
    };
    let cause = format!("{cause}. It is copied as it is, and a strict host may skip it");
    Some(Refusal::with_fix(file, cause, "Change it").at_line(line))
}
