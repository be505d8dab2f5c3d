//! Which files hold a host's servers, hooks or permissions, as the adapters declare them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use serde_json::Value;

use super::hooks::Hooks;
use super::hosts::REGISTRY;
use super::site::{Files, Site};
use crate::environment::{Environment, Os};
use crate::fragment::{Format, Fragment, Location, SurfaceKind};
use crate::package::builtin::LWC;
use crate::scope::Scope;

const FORMATS: [&str; 5] = ["json", "jsonc", "toml", "yaml", "yml"];
const BACKUP_ENDINGS: [&str; 5] = [".bak", ".backup", ".old", ".orig", "~"];

/// Each as its folder, from a project's root or from a home, and its name up to the format. A
/// repository of dotfiles has those of a home.
static DECLARED: LazyLock<BTreeSet<(PathBuf, String)>> = LazyLock::new(|| {
    let root = Path::new("/nowhere");
    let environment = Environment::new(Os::Linux, root.into(), [("HOME", root)]);
    let files = NoFiles::default();
    let mut paths = Vec::new();
    for location in Location::BOTH {
        let site = Site {
            environment: &environment,
            lwc: LWC,
            scope: Scope::new(location, root),
            home: root,
            files: &files,
            sees_project_only: location.is_committed(),
        };
        for surfaces in REGISTRY.iter().map(|target| target.surfaces(&site)) {
            if let Some(servers) = surfaces.servers() {
                paths.extend(servers.also_loads.iter().chain([&servers.path]).cloned());
            }
            paths.extend(
                surfaces.get(SurfaceKind::Hooks).hooks.iter().flat_map(Hooks::files).cloned(),
            );
            for kind in [SurfaceKind::Mcp, SurfaceKind::Lifecycle, SurfaceKind::Permissions] {
                paths
                    .extend(surfaces.get(kind).placements.iter().map(|placed| placed.path.clone()));
            }
        }
    }
    paths.extend(files.sought.take());
    let split =
        |path: &PathBuf| Some((path.parent()?.strip_prefix(root).ok()?.into(), stem(path)?.into()));
    paths.iter().filter_map(split).collect()
});

/// Whether some host keeps servers, hooks or permissions in a file like this one, in whichever
/// folder. `settings.local.json` goes with `settings.json`. Where lwc adds a file of its own name
/// to a folder, the host reads every file there.
pub fn is_config_file(path: &Path) -> bool {
    let (Some(own_stem), Some(own_folder)) = (stem(path), path.parent()) else { return false };
    DECLARED.iter().any(|(folder, stem)| {
        let takes_any_name = stem == LWC.name && folder.file_name().is_some();
        (stem == own_stem || takes_any_name) && own_folder.ends_with(folder)
    })
}

/// Whether the file is a host's that lwc has no adapter for, or a copy of a host's in another place.
/// `name` is its path in the project.
pub fn lists_servers(name: &str, text: &str) -> bool {
    let is_a_hosts = |own: &str| {
        name.split('/').any(|step| step.starts_with('.'))
            || DECLARED.iter().any(|(_, stem)| stem == own)
    };
    stem(Path::new(name)).is_some_and(is_a_hosts) && text.contains("\"mcpServers\":")
}

/// Nothing for a file that is in no format of settings. A backup counts as its original.
fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let name = BACKUP_ENDINGS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let (stem, format) = name.rsplit_once('.')?;
    FORMATS.contains(&format).then(|| stem.trim_end_matches(".local"))
}

/// An empty machine. An adapter that chooses among a host's files asks for each of them.
#[derive(Default)]
struct NoFiles {
    sought: RefCell<Vec<PathBuf>>,
}

impl Files for NoFiles {
    fn exists(&self, path: &Path) -> bool {
        self.sought.borrow_mut().push(path.into());
        false
    }

    fn read(&self, _: &Path) -> Option<Rc<Vec<u8>>> {
        None
    }

    fn setting(&self, path: &Path, _: Format, keys: &[String]) -> Value {
        let is_for_hooks = keys.first().is_some_and(|key| key == "hooks");
        self.sought.borrow_mut().extend(is_for_hooks.then(|| path.into()));
        Value::Null
    }

    fn is_written_by_lwc(&self, _: &Path, _: &Fragment) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_of_servers_and_hooks_are_known_in_any_folder_and_no_others() {
        let held = ".mcp.json .cursor/mcp.json .cursor/hooks.json app/.vscode/mcp.json opencode.jsonc \
            .claude/settings.json .claude/settings.local.json .codex/config.toml .gemini/settings.json \
            .github/hooks/audit.json .zed/settings.json dotfiles/.claude.json .factory/settings.json \
            .claude/settings.json.bak";
        for path in held.split_whitespace() {
            assert!(is_config_file(&Path::new("/p").join(path)), "{path} in {DECLARED:?}");
        }
        let others = "package.json settings.json config.toml config.yaml .cargo/config.toml \
            .github/workflows/ci.yml .claude/agents/qa.md .claude/hooks/lint.sh";
        for path in others.split_whitespace() {
            assert!(!is_config_file(&Path::new("/p").join(path)), "{path} in {DECLARED:?}");
        }
    }
}
