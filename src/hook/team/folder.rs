//! Finds the folder that an entry belongs to, which is where its command runs.
//!
//! The entry does not name it, as its bytes are the same in every clone. A host that is started
//! in `web/` may run the root's entries too, so the nearest manifest need not be the entry's own.

use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::environment::Environment;
use crate::fragment::{Location, SurfaceKind};
use crate::package::builtin::LWC;
use crate::package::hook::HookLine;
use crate::scope;
use crate::targets::{self, HookDialect};

/// One folder, unless several have the very same guard. Then nothing tells whose entry is calling,
/// so it runs in each, the nearest first.
pub fn folders_of(
    line: &HookLine,
    dialect: &HookDialect,
    session: &Path,
    environment: &Environment,
) -> Result<Vec<PathBuf>, String> {
    let named = dialect.root_variable.and_then(|name| environment.absolute_path(name));
    // The model may have moved the session into another project, so its folder is the last resort.
    let starts = || named.iter().map(PathBuf::as_path).chain([&*environment.working_dir, session]);
    let nearest = starts().find_map(|start| scope::project_of(line.location, environment, start));
    if !line.location.is_project() {
        let session = Some(session).filter(|folder| folder.is_dir());
        let outside_projects = session.unwrap_or(&environment.working_dir);
        return Ok(vec![nearest.unwrap_or(outside_projects).into()]);
    }
    let nearest = nearest.ok_or("no project was found; start the host in the project")?;
    let mut projects = scope::projects_in_repository(environment, nearest);
    if line.location == Location::Personal {
        projects.truncate(1);
    } else if projects.len() > 1 {
        projects.retain(|folder| has_entry(folder, line, environment));
    }
    // A host that names its project runs the entries of that folder alone.
    if !line.hook.is_guard() || projects.first().copied() == named.as_deref() {
        projects.truncate(1);
    }
    if projects.is_empty() {
        projects.push(nearest);
    }
    // A host may name its project with a slash at the end.
    let own = |folder| {
        Ok(scope::project_above(environment, folder, line.levels_up)?.components().collect())
    };
    projects.into_iter().map(own).collect()
}

fn has_entry(folder: &Path, line: &HookLine, environment: &Environment) -> bool {
    let engine = Engine::in_project(environment, LWC, Some(folder));
    let (Some(target), Ok(site)) = (targets::find(&line.agent), engine.site(Location::Local))
    else {
        return false;
    };
    let surfaces = target.surfaces(&site);
    surfaces.get(SurfaceKind::Hooks).hooks.as_ref().is_some_and(|it| it.has_entry(&site, line))
}
