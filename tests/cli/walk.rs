//! A seeded random walk over a team's life. Whatever has happened in git, a sync gives what a fresh
//! sync would, and an uninstall gives back the user's files. `LWC_WALKS=200` takes more seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::{Deserialize, Serialize};

use crate::package_kit::{Author, hooks_json};
use crate::sandbox::{Node, Sandbox, Tree};
use crate::team_kit::{LOCK, MANIFEST};

const STEPS: usize = 40;
const HOSTS: [&str; 8] =
    ["claude", "codex", "cursor", "gemini", "opencode", "copilot-cli", "kiro", "pi"];
const PACKAGES: [&str; 2] = ["skills", "plugin"];
const FOLDERS_MANIFEST: &str = "project/web/.lwc/agents.toml";
const PERSONAL_MANIFEST: &str = "project/.lwc/agents.local.toml";
const USERS_FILES: [(&str, &str); 5] = [
    ("project/AGENTS.md", "# Rules\n"),
    ("project/CLAUDE.md", "# Mine\r\n\r\nBe brief."),
    ("project/.mcp.json", "{\n\t\"mcpServers\": {}\n}\n"),
    ("project/.codex/config.toml", "# mine\nmodel = 'x'\n"),
    ("project/.claude/settings.json", "{\"permissions\": {\"allow\": []}}\n"),
];

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    hosts: BTreeSet<String>,
    gitignore: bool,
    folders: Vec<String>,
    skills: BTreeSet<String>,
    instructions: BTreeSet<String>,
    servers: BTreeMap<String, BTreeMap<String, String>>,
    packages: BTreeMap<String, Package>,
}

#[derive(Serialize, Deserialize)]
struct Package {
    git: String,
    allow: Vec<String>,
}

struct Walk {
    random: u64,
    authors: [Author; 2],
    at_work: Sandbox,
    /// A second checkout, with a home of its own.
    other: Sandbox,
    users_files: Vec<(&'static str, &'static str)>,
    /// Whether the project has a folder, and its people have parts of their own.
    has_places: bool,
}

fn toggle(set: &mut BTreeSet<String>, item: &str) {
    if !set.remove(item) {
        set.insert(item.into());
    }
}

impl Walk {
    fn new(seed: u64, has_places: bool) -> Self {
        let mut walk = Self {
            random: seed,
            authors: [Author::of_skills("skills", &["one"]), Author::of_plugin("plugin", &[])],
            at_work: Sandbox::with_git(),
            other: Sandbox::new(),
            users_files: Vec::new(),
            has_places,
        };
        walk.users_files = USERS_FILES.into_iter().filter(|_| walk.below(2) == 0).collect();
        walk.users_files.iter().for_each(|(path, text)| walk.at_work.write(path, text));
        let mut manifest =
            Manifest { hosts: [walk.one_of(&HOSTS).into()].into(), ..Manifest::default() };
        if has_places {
            manifest.folders.push("web".into());
            walk.at_work.write(FOLDERS_MANIFEST, "");
        }
        walk.at_work.write(MANIFEST, basic_toml::to_string(&manifest).unwrap());
        walk.other = walk.at_work.clone_with("");
        walk.connect(&walk.at_work);
        walk.connect(&walk.other);
        walk
    }

    fn connect(&self, machine: &Sandbox) {
        self.authors.iter().for_each(|author| author.known_to(machine));
    }

    fn below(&mut self, end: usize) -> usize {
        self.random =
            self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % end
    }

    fn one_of(&mut self, items: &[&'static str]) -> &'static str {
        items[self.below(items.len())]
    }

    fn step(&mut self) {
        let branch = self.one_of(&["main", "one", "two"]);
        let choice = self.one_of(&[
            "edit", "edit", "edit", "sync", "sync", "install", "switch", "merge", "reset", "pull",
            "update", "clone",
        ]);
        eprintln!("{choice} ({branch})");
        match choice {
            "edit" if self.has_places && self.below(2) == 0 => self.edit_a_place(),
            "edit" => self.edit(),
            "sync" => self.sync(),
            "update" => self.update(),
            "clone" => self.check_in_a_clone(),
            "install" => {
                // Unlike `sync`, `install` refuses a file that has personal parts.
                self.drop_personal_parts();
                let line = format!(
                    "{} {}",
                    self.one_of(&["install", "uninstall", "refresh"]),
                    self.one_of(&HOSTS)
                );
                self.at_work.local(&line);
            }
            "switch" => {
                self.at_work.commit();
                self.at_work.try_git(&format!("branch {branch}"));
                self.at_work.git(&format!("checkout -q {branch}"));
            }
            "merge" => self.join(&format!("merge --no-edit {branch}")),
            "reset" => {
                self.at_work.git("reset -q --hard");
                self.sync();
            }
            _ => {
                self.at_work.commit();
                std::mem::swap(&mut self.at_work, &mut self.other);
                self.join(&format!(
                    "pull --no-rebase --no-edit {} HEAD",
                    self.other.working_dir.display()
                ));
            }
        }
    }

    fn edit(&mut self) {
        let mut manifest: Manifest = basic_toml::from_str(&self.at_work.read(MANIFEST)).unwrap();
        let (name, version) = (self.one_of(&["a", "b"]), format!("v{}", self.below(99)));
        match self.below(9) {
            0 => toggle(&mut manifest.hosts, self.one_of(&HOSTS)),
            1 => drop(manifest.servers.insert(name.into(), [("command".into(), version)].into())),
            2 => drop(manifest.servers.remove(name)),
            3 => {
                self.at_work.write(format!("project/tools/{name}.md"), version);
                toggle(&mut manifest.instructions, &format!("tools/{name}.md"));
            }
            4 => {
                self.at_work.write_skill(&format!("project/tools/{name}"), &version);
                toggle(&mut manifest.skills, &format!("tools/{name}"));
            }
            5 => manifest.gitignore = !manifest.gitignore,
            6 | 7 => {
                let name = self.one_of(&PACKAGES);
                if manifest.packages.remove(name).is_none() {
                    let git = format!("https://github.com/acme/{name}");
                    let allow = Vec::from_iter((name == "plugin").then(|| "hooks".into()));
                    manifest.packages.insert(name.into(), Package { git, allow });
                }
            }
            _ => {
                let file =
                    format!("project/tools/{name}/{}", self.one_of(&["notes.md", "bin/run"]));
                if fs::remove_file(self.at_work.path(&file)).is_err() {
                    self.at_work.write(file, version);
                }
            }
        }
        self.at_work.write(MANIFEST, basic_toml::to_string(&manifest).unwrap());
    }

    fn edit_a_place(&mut self) {
        let (name, host) = (self.one_of(&["a", "c"]), self.one_of(&HOSTS));
        self.at_work.write_skill(&format!("project/tools/{name}"), "v0");
        let server = format!("[servers.{name}]\ncommand = 'v{}'\n", self.below(99));
        if self.below(2) == 0 {
            self.at_work.write(FOLDERS_MANIFEST, format!("skills = ['../tools/{name}']\n{server}"));
        } else {
            let own = format!("hosts = ['{host}']\nskills = ['tools/{name}']\n{server}");
            self.sync();
            self.at_work.commit();
            self.at_work.write(PERSONAL_MANIFEST, own);
            self.at_work.local("sync --check");
            self.at_work.run("agent sync --location personal").ok();
            assert_eq!(self.at_work.git("status --porcelain"), "");
        }
    }

    /// What is left must be the team's, as if this person had never had parts of their own.
    fn drop_personal_parts(&self) {
        if self.at_work.has(PERSONAL_MANIFEST) {
            self.at_work.run("agent uninstall all --location personal --yes").ok();
            fs::remove_file(self.at_work.path(PERSONAL_MANIFEST)).unwrap();
        }
    }

    /// Both authors publish, and the team takes what is new.
    fn update(&mut self) {
        let (name, version) = (self.one_of(&["one", "two"]), format!("v{}", self.below(99)));
        let [skills, plugin] = &self.authors;
        skills.remove("skills");
        skills.write_skill(name, &version);
        skills.publish();
        let hooks = hooks_json("PreToolUse", "${CLAUDE_PLUGIN_ROOT}/guard.sh");
        plugin.release(&[("hooks/hooks.json", &hooks), ("guard.sh", &format!("#!{version}\n"))]);
        self.at_work.local("update --yes");
    }

    /// Committed copies pass with no cache and no network. Ignored ones come back by their pins.
    fn check_in_a_clone(&self) {
        self.sync();
        let clone = self.at_work.clone_with("");
        if clone.has("project/.gitignore") {
            self.connect(&clone);
            clone.local("sync --locked");
        }
        clone.local("sync --check");
        assert_eq!(clone.git("status --porcelain"), "");
        assert_eq!(clone.project(), self.at_work.project());
    }

    /// A conflict in the lock alone is left to lwc. Any other calls the merge off.
    fn join(&self, line: &str) {
        self.at_work.commit();
        self.at_work.try_git(line);
        if ["", ".lwc/agents.lock\n"]
            .contains(&&*self.at_work.git("diff --name-only --diff-filter=U"))
        {
            self.at_work.commit();
        } else {
            self.at_work.git("merge --abort");
        }
    }

    /// The project as it would be if lwc had never run.
    fn untouched(&self) -> Sandbox {
        let fresh = Sandbox::with_git();
        self.users_files.iter().for_each(|(path, text)| fresh.write(path, text));
        let sources =
            self.at_work.project().into_keys().filter(|path| path.starts_with("project/tools"));
        sources
            .chain([MANIFEST.into()])
            .chain(self.has_places.then(|| FOLDERS_MANIFEST.into()))
            .for_each(|path| fresh.write(&path, self.at_work.read(&path)));
        fresh
    }

    fn sync(&self) {
        self.at_work.local("sync --yes");
        self.drop_personal_parts();
        let fresh = self.untouched();
        self.connect(&fresh);
        if self.at_work.has(LOCK) {
            let lock = self.at_work.read(LOCK);
            let is_kept = |line: &&str| {
                ["version ", "revision ", "package "].iter().any(|it| line.starts_with(it))
            };
            let pins = Vec::from_iter(lock.lines().filter(is_kept)).join("\n");
            fresh.write(LOCK, pins);
        }
        fresh.local("sync");
        self.at_work.local("sync --check");
        assert_eq!(in_any_order(&self.at_work), in_any_order(&fresh));
        assert_eq!(
            self.at_work.has(LOCK).then(|| self.at_work.read(LOCK)),
            fresh.has(LOCK).then(|| fresh.read(LOCK))
        );
    }
}

/// Entries and blocks stand in the order in which they came, so each file's bytes are sorted.
fn in_any_order(sandbox: &Sandbox) -> Tree {
    let sorted = |path: std::path::PathBuf| {
        let mut letters: Vec<_> =
            sandbox.read(&path).chars().filter(|c| !c.is_whitespace()).collect();
        letters.sort();
        (path, Node::File(letters.into_iter().collect()))
    };
    // Which copies git ignores depends on which had been committed before.
    let paths = sandbox.project().into_keys().filter(|path| !path.ends_with(".gitignore"));
    paths.map(sorted).collect()
}

#[test]
fn whatever_happened_in_git_a_sync_is_as_a_fresh_one_and_uninstall_is_exact() {
    walk_seeds(false);
}

#[test]
fn the_same_holds_with_a_folder_and_personal_manifests() {
    walk_seeds(true);
}

fn walk_seeds(has_places: bool) {
    let count = std::env::var("LWC_WALKS").map_or(4, |count| count.parse().unwrap());
    for seed in 0..count {
        eprintln!("seed {seed}");
        let mut walk = Walk::new(seed, has_places);
        (0..STEPS).for_each(|_| walk.step());
        walk.drop_personal_parts();
        walk.at_work.local("uninstall all --yes");
        let mut left = walk.at_work.project();
        // The pins stay with a manifest that has packages.
        if walk.at_work.read(MANIFEST).contains("git =") {
            left.remove(std::path::Path::new(LOCK));
        }
        assert_eq!(left, walk.untouched().project());
    }
}
