//! One checkout of a repository. Each fact about it is read when it is first asked for.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::index::{Index, Mode};
use super::program::Git;
use super::rules::{Rules, name_from};
use crate::environment::Environment;
use crate::{parallel, regular_file, text};

pub struct Repository {
    top: PathBuf,
    environment: Environment,
    git: OnceLock<Option<Git>>,
    commit: OnceLock<Index>,
    /// How long git may take over one answer.
    patience: Duration,
    answers: Arc<Answers>,
    settings: OnceLock<Settings>,
    rules_by_folder: Mutex<HashMap<PathBuf, Arc<Rules>>>,
    converted_files: OnceLock<HashSet<Vec<u8>>>,
}

/// What git has said of the index and the config. Several views of one checkout can share it.
#[derive(Default)]
pub(super) struct Answers {
    /// `None` where git gave no answer.
    index: OnceLock<Option<Index>>,
    config: OnceLock<String>,
    /// Whether git has been given up on. It is then asked nothing more.
    is_stuck: AtomicBool,
}

impl Answers {
    pub fn has_failure(&self) -> bool {
        self.is_stuck.load(Relaxed) || self.index.get().is_some_and(Option::is_none)
    }
}

/// What this machine adds to the rules that a clone shares.
struct Settings {
    ignores_case: bool,
    keeps_run_bits: bool,
    /// The repository's `info/exclude`, then the file that `core.excludesFile` names.
    personal_rules: [Rules; 2],
}

impl Repository {
    /// The repository that `folder` lies in. In a submodule, that is the submodule.
    pub fn around(folder: &Path, environment: &Environment) -> Option<Self> {
        let top = folder.ancestors().find(|top| top.join(".git").exists())?;
        Some(Self::at(top, environment))
    }

    /// Takes `top` for a repository's top. Where it is none, nothing is tracked and the ignore files
    /// still count.
    pub fn at(top: &Path, environment: &Environment) -> Self {
        Self {
            top: top.into(),
            environment: environment.clone(),
            git: OnceLock::new(),
            patience: Duration::MAX,
            answers: Arc::default(),
            commit: OnceLock::new(),
            settings: OnceLock::new(),
            rules_by_folder: Mutex::default(),
            converted_files: OnceLock::new(),
        }
    }

    /// For a caller with a deadline: takes what is in `answers` as known, and gives up on git after
    /// `patience`.
    pub(super) fn sharing(self, answers: Arc<Answers>, patience: Duration) -> Self {
        Self { answers, patience, ..self }
    }

    pub(super) fn has_asked_for_index(&self) -> bool {
        self.answers.index.get().is_some()
    }

    /// The index, and the usual files of config. Any of them may be missing.
    pub(super) fn sources_of_answers(&self) -> Vec<PathBuf> {
        let own = self.own_folder();
        let mut files = vec![
            own.join("index"),
            own.join("config.worktree"),
            self.common_folder().join("config"),
        ];
        files.extend(self.environment.home.as_ref().map(|home| home.join(".gitconfig")));
        files.extend(self.personal_folder().map(|folder| folder.join("config")));
        files
    }

    pub fn lists_its_files(&self) -> bool {
        self.index().is_some()
    }

    /// Whether there is a `git` program and a `.git`, and yet no list of the tracked files.
    pub fn has_failed_to_list(&self) -> bool {
        self.index().is_none() && self.git().is_some()
    }

    /// Whether the rules are against a path whose folder they let in. `shared` has the rules of the
    /// `.gitignore` files above it, the nearest first, each with its folder. A walk keeps those, and
    /// so need not look them up for each file.
    pub fn rules_out<'a>(
        &self,
        path: &Path,
        is_folder: bool,
        mut shared: impl Iterator<Item = (&'a Path, &'a Rules)>,
    ) -> bool {
        let settings = self.settings();
        let verdict = |(folder, rules): (&Path, &Rules)| {
            rules.verdict_on(path, folder, is_folder, settings.ignores_case)
        };
        let mut personal = settings.personal_rules.iter().map(|rules| (&*self.top, rules));
        shared.find_map(verdict).or_else(|| personal.find_map(verdict)).unwrap_or(false)
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The file of ignore rules that hold for this clone alone. `None` where `.git` is no real
    /// repository, or a link would lead a write elsewhere.
    pub fn exclude_file(&self) -> Option<PathBuf> {
        let common = crate::platform::canonicalize(&self.common_folder()).ok()?;
        let file = common.join("info/exclude");
        let is_linked = file.ancestors().take(2).any(Path::is_symlink);
        (common.join("HEAD").is_file() && !is_linked).then_some(file)
    }

    /// What tells this checkout from the repository's other worktrees, also after it is moved.
    pub fn checkout_name(&self) -> String {
        self.own_folder().file_name().unwrap_or_default().to_string_lossy().escape_debug().collect()
    }

    /// Whether git itself answers here. If not, nothing is known to be tracked.
    pub fn is_readable(&self) -> bool {
        self.ask(&["rev-parse", "--git-dir"]).is_some()
    }

    /// `None` for a file that git does not track.
    pub fn mode(&self, file: &Path) -> Option<Mode> {
        self.index()?.mode(&self.name_of(file)?)
    }

    /// Whether git tracks the file, or any file in the folder.
    pub fn tracks(&self, path: &Path) -> bool {
        let (Some(index), Some(name)) = (self.index(), self.name_of(path)) else { return false };
        index.mode(&name).is_some() || index.has_files_in(&name)
    }

    /// The folders below the top in which git tracks a file at this path.
    pub fn folders_that_track(&self, path: &str) -> impl Iterator<Item = PathBuf> {
        let ending = format!("/{path}");
        let names = self.index().into_iter().flat_map(Index::entries);
        let folders = names.filter_map(move |(name, _)| name.strip_suffix(ending.as_bytes()));
        folders.map(|folder| self.top.join(&*String::from_utf8_lossy(folder)))
    }

    /// As in git, no rule ignores what is tracked. So a person's own rules can hide only files that
    /// no teammate has.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let is_inside = |step: &&Path| step.starts_with(&self.top) && *step != self.top;
        let mut way_up = path.ancestors().take_while(is_inside);
        way_up.any(|step| self.has_rule_against(step, is_folder || step != path))
            && !self.tracks(path)
    }

    /// Whether a `!` rule of a `.gitignore` wins over any rule of this clone's own against the path.
    pub fn is_let_in(&self, path: &Path, is_folder: bool) -> bool {
        self.shared_verdict(path, is_folder) == Some(false) && !self.ignores(path, is_folder)
    }

    /// Whether a `.gitignore` has a rule against the file, whatever this clone's own rules say.
    pub fn has_shared_rule_against(&self, file: &Path) -> bool {
        file.ancestors().any(|step| self.shared_verdict(step, step != file) == Some(true))
    }

    fn shared_verdict(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let mut folders = path.ancestors().skip(1).take_while(|up| up.starts_with(&self.top));
        let ignores_case = self.settings().ignores_case;
        folders.find_map(|up| self.rules_in(up).verdict_on(path, up, is_folder, ignores_case))
    }

    /// False where the file system has no run bits, or `core.fileMode` says that they mean nothing.
    pub fn keeps_run_bits(&self) -> bool {
        self.settings().keeps_run_bits
    }

    /// Whether git gave the file other line ends on checkout than it has in the repository.
    pub fn converted_line_ends_of(&self, file: &Path) -> bool {
        let converted = self.converted_files.get_or_init(|| {
            let listing = self.ask(&["ls-files", "-z", "--eol"]).unwrap_or_default();
            let is_converted = |record: &&[u8]| record.starts_with(b"i/lf    w/crlf");
            let name = |record: &[u8]| Some(record[memchr::memchr(b'\t', record)? + 1..].to_vec());
            listing.split(|byte| *byte == 0).filter(is_converted).filter_map(name).collect()
        });
        self.name_of(file).is_some_and(|name| converted.contains(&name))
    }

    /// Whether the checked-out commit has the file.
    pub fn has_committed(&self, file: &Path) -> bool {
        let listing = || self.ask(&["ls-tree", "-r", "-z", "HEAD"]).unwrap_or_default();
        let commit = self.commit.get_or_init(|| Index::parse(listing()));
        self.name_of(file).is_some_and(|name| commit.mode(&name).is_some())
    }

    /// The file as the checked-out commit has it.
    pub fn committed(&self, file: &Path) -> Option<Vec<u8>> {
        let name = String::from_utf8(self.name_of(file)?).ok()?;
        self.ask(&["cat-file", "blob", &format!("HEAD:{name}")])
    }

    /// By the nearest rule that speaks of the path itself, whatever holds for its folders.
    fn has_rule_against(&self, path: &Path, is_folder: bool) -> bool {
        let folders = path.ancestors().skip(1).take_while(|up| up.starts_with(&self.top));
        let shared: Vec<_> = folders.map(|folder| (folder, self.rules_in(folder))).collect();
        self.rules_out(path, is_folder, shared.iter().map(|(folder, rules)| (*folder, &**rules)))
    }

    fn rules_in(&self, folder: &Path) -> Arc<Rules> {
        let mut known = self.rules_by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = known.get(folder) {
            return rules.clone();
        }
        let rules = Rules::in_folder(folder, ".gitignore");
        known.entry(folder.into()).or_insert(rules.into()).clone()
    }

    fn index(&self) -> Option<&Index> {
        let ask = || {
            if !self.top.join(".git").exists() {
                return Some(Index::default());
            }
            // Whoever needs the index needs the settings next, and starting git is most of the cost.
            let listing = || self.ask(&["ls-files", "-z", "--stage"]);
            parallel::join(listing, || self.settings()).0.map(Index::parse)
        };
        self.answers.index.get_or_init(ask).as_ref()
    }

    fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| {
            let listing = self.answers.config.get_or_init(|| {
                let names = r"^core\.(ignorecase|filemode|excludesfile)$";
                let listing =
                    self.ask(&["config", "-z", "--get-regexp", names]).unwrap_or_default();
                String::from_utf8_lossy(&listing).into_owned()
            });
            // A name with no value is switched on, and the last of a name counts.
            let pairs =
                listing.split('\0').map(|pair| pair.split_once('\n').unwrap_or((pair, "on")));
            let config: HashMap<_, _> = pairs.collect();
            let switch = |name: &str| {
                let value = config.get(name)?.to_ascii_lowercase();
                Some(!["false", "no", "off", "0", ""].contains(&value.as_str()))
            };
            let excludes = self.excludes_file(config.get("core.excludesfile").copied());
            Settings {
                ignores_case: switch("core.ignorecase").unwrap_or(false),
                keeps_run_bits: crate::platform::HAS_RUN_BITS
                    && switch("core.filemode").unwrap_or(true),
                personal_rules: [
                    Rules::read(&self.common_folder().join("info/exclude")),
                    excludes.map(|file| Rules::read(&file)).unwrap_or_default(),
                ],
            }
        })
    }

    fn excludes_file(&self, configured: Option<&str>) -> Option<PathBuf> {
        let in_home = |path: &str| Some(self.environment.home.as_ref()?.join(path));
        match configured {
            Some(path) => path.strip_prefix("~/").map_or(Some(self.top.join(path)), in_home),
            None => Some(self.personal_folder()?.join("ignore")),
        }
    }

    /// Where git looks for a person's own config and rules.
    fn personal_folder(&self) -> Option<PathBuf> {
        let in_home = || Some(self.environment.home.as_ref()?.join(".config"));
        Some(self.environment.absolute_path("XDG_CONFIG_HOME").or_else(in_home)?.join("git"))
    }

    /// In a submodule or a linked worktree, `.git` is a file that says where the folder is.
    fn own_folder(&self) -> PathBuf {
        let link = text_of(&self.top.join(".git"));
        self.top.join(link.strip_prefix("gitdir:").map_or(".git", str::trim))
    }

    /// The folder that all worktrees of the repository share.
    fn common_folder(&self) -> PathBuf {
        let own = self.own_folder();
        own.join(text_of(&own.join("commondir")))
    }

    fn ask(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        if self.answers.is_stuck.load(Relaxed) {
            return None;
        }
        let start = Instant::now();
        let answer = self.git()?.ask(&self.top, arguments, self.patience);
        self.answers.is_stuck.fetch_or(start.elapsed() >= self.patience, Relaxed);
        answer
    }

    fn git(&self) -> Option<&Git> {
        self.git.get_or_init(|| Git::find(&self.environment)).as_ref()
    }

    fn name_of(&self, path: &Path) -> Option<Vec<u8>> {
        name_from(&self.top, path)
    }
}

/// The one line of a file that points to a folder. Empty if there is no such file.
fn text_of(file: &Path) -> String {
    let bytes = regular_file::read(file, 1 << 16).unwrap_or_default();
    text::decode(&bytes).text.trim().to_string()
}
