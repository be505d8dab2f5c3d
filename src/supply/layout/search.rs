//! The search of a package's folder for the parts of one kind.

use std::path::{Path, PathBuf};

use crate::package::load::{Barred, Loader, is_skill};
use crate::package::{Kind, kinds};
use crate::refusal::Refusal;

/// Categories may stand between `skills/` and a Skill.
const MAX_DEPTH: usize = 6;
/// Links can lead a search through the same folders again and again.
const MAX_VISITS: usize = 100_000;

/// The parts at `start` or below it, the shallower first. A Skill hides any that lie inside it, and
/// is a Skill also among commands.
pub fn parts_below(
    loader: &mut Loader,
    kind: &'static Kind,
    start: PathBuf,
    skipped: &mut Vec<Refusal>,
) -> Vec<(&'static Kind, PathBuf)> {
    if *kind == kinds::COMMAND {
        loader.command_folders.push(start.clone());
    }
    for path in loader.fetched.iter().flat_map(|fetched| fetched.submodules_in(&start)) {
        // One that lies in a Skill is named with that Skill.
        if !path.ancestors().take_while(|it| it.starts_with(&start)).any(is_skill) {
            let cause =
                "it is a submodule, which lwc does not fetch. Add its repository as a package";
            skipped.push(Refusal::with_fix(path, cause, "Add it"));
        }
    }
    let (mut found, mut level, mut visits) = (Vec::new(), vec![start], 0);
    for _ in 0..=MAX_DEPTH {
        let mut next = Vec::new();
        for path in level {
            let admitted = match loader.admit(&path) {
                Ok(admitted) => admitted,
                Err(Barred::Private(_)) => continue,
                Err(barred) => {
                    let cause = format!("it {}", barred.cause());
                    skipped.push(Refusal::with_fix(&path, cause, "Remove it"));
                    continue;
                }
            };
            if !admitted.is_folder {
                found.extend(is_document(kind, &path).then_some((kind, path)));
            } else if is_skill(&admitted.real) {
                found.push((&kinds::SKILL, path));
            } else if !path.ends_with("node_modules") {
                let entries = admitted.real.read_dir().into_iter().flatten().flatten();
                next.extend(entries.map(|entry| entry.path()));
            }
        }
        visits += next.len();
        if visits > MAX_VISITS {
            let cause = format!("the search for {} ended after {MAX_VISITS} files", kind.nouns[1]);
            skipped.push(Refusal::with_fix(loader.root, cause, "Name a folder of it"));
            break;
        }
        next.sort();
        level = next;
    }
    found
}

fn is_document(kind: &Kind, file: &Path) -> bool {
    let is_readme = file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    let fits = match file.extension().and_then(|end| end.to_str()) {
        Some("md") => ![&kinds::SKILL, &kinds::WORKFLOW].contains(&kind),
        Some("js") => *kind == kinds::WORKFLOW,
        Some("mdc") => *kind == kinds::INSTRUCTIONS,
        Some("toml") => *kind == kinds::COMMAND,
        _ => false,
    };
    fits && !is_readme
}
