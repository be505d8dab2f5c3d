//! What a test of the binary cannot arrange: a disk that fails, and another release's text.

mod faults;
mod upgrades;

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::PathBuf;

use super::commit::{Disk, DiskCall, RealDisk};
use super::{Action, Engine, Outcome, Request, Selected, State};
use crate::environment::{Environment, Os};
use crate::fragment::{Location, Skip};
use crate::package::builtin::{Builtin, LWC};
use crate::scope::Scope;
use crate::targets;

/// Content by path; a folder has none.
type Tree = BTreeMap<PathBuf, Option<String>>;

struct Home {
    _folder: tempfile::TempDir,
    path: PathBuf,
    environment: Environment,
    selection: Vec<Selected>,
}

/// The real disk without the wait for a sync, which a test that loses no power does not need.
struct QuickDisk;

impl Disk for QuickDisk {
    fn perform(&self, step: DiskCall) -> io::Result<()> {
        if matches!(step, DiskCall::Sync(_)) { Ok(()) } else { RealDisk.perform(step) }
    }
}

impl Home {
    /// Three hosts, four formats, some files in use and some to be made.
    fn lived_in() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = crate::platform::canonicalize(folder.path()).unwrap();
        let variables = [("HOME", root.join("home")), ("XDG_STATE_HOME", root.join("state"))];
        let home = Self {
            _folder: folder,
            path: root.join("home"),
            environment: Environment::new(Os::Linux, root.join("home"), variables),
            selection: ["claude", "codex", "hermes"]
                .map(|id| {
                    (targets::find(id).unwrap(), Scope::new(Location::Global, &root.join("home")))
                })
                .into(),
        };
        home.write(".claude.json", "{\n\t\"theme\": \"theirs\"\n}");
        home.write(".claude/CLAUDE.md", "# theirs\r\n");
        home.write(".codex/config.toml", "model = 'theirs' # mine\n");
        home.write(".hermes/config.yaml", "mcp_servers: {}\nmodel: theirs\n");
        home
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap()
    }

    /// Relative to the home folder.
    fn tree(&self) -> Tree {
        let (mut tree, mut folders) = (Tree::new(), vec![self.path.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                tree.insert(
                    path.strip_prefix(&self.path).unwrap().into(),
                    fs::read_to_string(&path).ok(),
                );
                folders.extend(path.is_dir().then_some(path));
            }
        }
        tree
    }

    fn run_on(&self, disk: &dyn Disk, lwc: Builtin, action: Action) -> Vec<Outcome> {
        let mut engine = Engine::new(&self.environment, lwc);
        engine.disk = disk;
        engine.run(&self.selection, &Request::new(action)).unwrap()
    }

    #[track_caller]
    fn run(&self, lwc: Builtin, action: Action) {
        for outcome in self.run_on(&QuickDisk, lwc, action) {
            assert_eq!(outcome.done.err(), None);
        }
    }

    fn states(&self) -> Vec<State> {
        let outcomes = Engine::new(&self.environment, LWC).survey(&self.selection, &Skip::new());
        outcomes.into_iter().map(|outcome| outcome.status.unwrap().state).collect()
    }
}

/// A release whose every fragment differs, and some of whose fragments stand elsewhere.
const EARLIER: Builtin = Builtin {
    server_args: &["serve", "--stdio"],
    tool: "lwc_search",
    skill_name: "lwc-basics",
    skill: "An earlier Skill.\n",
    instructions: "Earlier words.\n",
    revision: 1,
    ..LWC
};
