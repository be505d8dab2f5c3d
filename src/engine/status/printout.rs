//! A target's fragments as text, for people who keep their files by other means.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::edit::Draft;
use crate::engine::context::Engine;
use crate::engine::plan::{PlacedFragment, Reach, Tie};
use crate::engine::request::{Action, Request, Selected};
use crate::fragment::{Skip, SurfaceKind};
use crate::package::builtin::Builtin;
use crate::package::literal_secrets;
use crate::refusal::{Refusal, Result};

pub struct Printout {
    pub path: PathBuf,
    pub surfaces: BTreeSet<SurfaceKind>,
    /// What an install would write if the file did not exist.
    pub text: String,
    /// The file is ours alone; otherwise the text is to be merged into it.
    pub is_whole_file: bool,
}

impl Engine<'_> {
    /// For an install, each target as if it were alone; for a sync, as the manifest has them all.
    pub fn printouts(
        &self,
        selection: &[Selected],
        request: &Request,
    ) -> Vec<Result<Vec<Printout>>> {
        let command = request.command.as_deref().unwrap_or(self.lwc.command);
        let engine = Engine::new(self.environment, Builtin { command, ..self.lwc });
        engine.setups.replace(self.setups.borrow().clone());
        // Another program may keep these files, so no receipt has a say.
        let mut plan = engine.new_plan(Default::default());
        let mut sites = BTreeMap::new();
        for scope in BTreeSet::from_iter(selection.iter().map(|(_, scope)| *scope)) {
            let survey = engine.take_survey(&mut plan, scope).map(|survey| {
                let is_manifests = request.action == Action::Sync && survey.setup().is_some();
                let listed = is_manifests
                    .then(|| survey.lay_out(&plan, &survey.asked(), Reach::All, Tie::KeepCurrent));
                (survey, listed)
            });
            sites.insert(scope, survey);
        }
        let of = |(target, scope): &Selected| {
            let (survey, listed) = sites[scope].as_ref().map_err(Clone::clone)?;
            let host = survey.host(target.id());
            match listed {
                Some(layout) => print(&Vec::from_iter(layout.of(host).cloned()), &Skip::new()),
                None => print(&survey.alone(&plan, host), &request.skip),
            }
        };
        selection.iter().map(of).collect()
    }
}

fn print(fragments: &[PlacedFragment], skip: &Skip) -> Result<Vec<Printout>> {
    let mut files: Vec<(&PlacedFragment, BTreeSet<SurfaceKind>, Draft)> = Vec::new();
    for placed in fragments.iter().filter(|placed| !skip.contains(&placed.surface)) {
        let index =
            files.iter().position(|(first, ..)| first.path == placed.path).unwrap_or_else(|| {
                files.push((placed, BTreeSet::new(), Draft::default()));
                files.len() - 1
            });
        let (_, surfaces, draft) = &mut files[index];
        if placed.fragment().is_whole_file() || draft.find(placed.fragment()) == Ok(None) {
            draft
                .insert(&literal_secrets::blank(placed.fragment()), &mut Vec::new())
                .map_err(|error| Refusal::edit(&placed.path, error))?;
        }
        surfaces.insert(placed.surface);
    }
    let printout = |(first, surfaces, draft): (&PlacedFragment, _, Draft)| {
        let copy_of = |source: &PathBuf| format!("(not text: a copy of {})\n", source.display());
        let text = str::from_utf8(draft.bytes())
            .ok()
            .filter(|text| !text.contains('\0'))
            .map(String::from);
        let text = text.or(first.sources().first().map(copy_of)).unwrap_or_default();
        Printout {
            path: first.path.to_path_buf(),
            surfaces,
            text,
            is_whole_file: first.fragment().is_whole_file(),
        }
    };
    Ok(files.into_iter().map(printout).collect())
}
