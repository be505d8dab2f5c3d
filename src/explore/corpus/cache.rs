//! Reads every file of a project or wiki, and keeps the documents for the next call. Each call
//! looks at every file's size and times again, so what is kept is never stale.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockWriteGuard};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::gaps::Gaps;
use crate::code::{Skipped, slashed};
use crate::explore::deadline::Deadline;
use crate::explore::workspace::Project;
use crate::git::Repositories;
use crate::parallel;
use crate::stamp::Stamp;

/// What the documents of all projects may take together. A scan reads no more files past it.
const MAX_BYTES: usize = 1536 << 20;
/// A project that nobody has asked about for this long is forgotten.
const MAX_IDLE: Duration = Duration::from_secs(30 * 60);

pub struct Scan {
    /// By name, skipped files among them.
    pub documents: Vec<Arc<Document>>,
    pub gaps: Gaps,
    pub out_of_room: bool,
}

struct Cached {
    document: Arc<Document>,
    /// Nothing when the file was so new that another edit could leave the same stamp.
    stamp: Option<Stamp>,
}

/// The documents of one project or wiki. Each is kept as soon as it is read, so a call that runs
/// out of time, or one that runs beside it, loses no work.
#[derive(Default)]
struct CachedTree(RwLock<FxHashMap<OsString, Cached>>);

impl CachedTree {
    fn write(&self) -> RwLockWriteGuard<'_, FxHashMap<OsString, Cached>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Cache {
    /// Each with the time of its last use.
    trees: Mutex<FxHashMap<PathBuf, (Arc<CachedTree>, Instant)>>,
    bytes: AtomicUsize,
    max_bytes: usize,
    pub repositories: Repositories,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            trees: Mutex::default(),
            bytes: 0.into(),
            max_bytes: MAX_BYTES,
            repositories: Repositories::default(),
        }
    }
}

/// A scan in progress.
struct Scanner<'a> {
    cache: &'a Cache,
    tree: Arc<CachedTree>,
    /// The scan visits all that the tree has in this folder.
    folder: &'a Path,
    started: SystemTime,
    has_made_room: std::sync::Once,
    out_of_room: AtomicBool,
}

impl Scanner<'_> {
    fn document(
        &self,
        path: PathBuf,
        metadata: &Metadata,
        read: impl FnOnce(PathBuf) -> Document,
    ) -> Option<Arc<Document>> {
        let stamp = Stamp::of(metadata);
        let kept = self.tree.0.read().unwrap_or_else(PoisonError::into_inner);
        let old = kept.get(path.as_os_str());
        if let Some(old) = old.filter(|old| old.stamp == Some(stamp)) {
            return Some(Arc::clone(&old.document));
        }
        let is_new = old.is_none();
        drop(kept);
        if is_new && !self.has_room() {
            self.out_of_room.store(true, Relaxed);
            return None;
        }
        let document = Arc::new(read(path));
        let lasts =
            stamp.has_settled(self.started) && document.skipped != Some(Skipped::Unreadable);
        let cached = Cached { document: Arc::clone(&document), stamp: lasts.then_some(stamp) };
        self.cache.bytes.fetch_add(document.bytes(), Relaxed);
        let old = self.tree.write().insert(document.path.clone().into(), cached);
        self.cache.bytes.fetch_sub(old.map_or(0, |old| old.document.bytes()), Relaxed);
        Some(document)
    }

    /// When the cache is full, all that this scan does not need goes first.
    fn has_room(&self) -> bool {
        let has_room = || self.cache.bytes.load(Relaxed) < self.cache.max_bytes;
        if !has_room() {
            self.has_made_room.call_once(|| {
                for (tree, _) in self.cache.trees().values() {
                    let is_ours = Arc::ptr_eq(tree, &self.tree);
                    self.cache.retain(tree, |kept| is_ours && kept.path.starts_with(self.folder));
                }
            });
        }
        has_room()
    }

    /// A scan that has seen its whole folder forgets the files that have gone from it.
    fn finish(self, mut documents: Vec<Arc<Document>>, gaps: Gaps, deadline: &Deadline) -> Scan {
        documents.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if !deadline.was_reached() && self.tree.write().len() != documents.len() {
            let seen: FxHashSet<_> = documents.iter().map(|seen| seen.path.as_os_str()).collect();
            self.cache.retain(&self.tree, |kept| {
                seen.contains(kept.path.as_os_str()) || !kept.path.starts_with(self.folder)
            });
        }
        Scan { documents, gaps, out_of_room: self.out_of_room.into_inner() }
    }
}

impl Cache {
    /// A file that repeats another is read only if the query has its whole path. So every place that
    /// `uses` lists can be asked for, and no copy crowds out its source.
    pub fn files(&self, project: &Project, query: &str, deadline: &Deadline) -> Scan {
        let scanner = self.start(project.root.clone(), &project.folder);
        let stop = || deadline.stop();
        let walk = project.walk(&self.repositories, &stop);
        let is_a_repeat = project.repeats();
        let query = query.replace('\\', "/");
        let is_asked_for = |path: &Path| {
            path.strip_prefix(&project.root).is_ok_and(|name| query.contains(&slashed(name)))
        };
        let (documents, unentered) = walk.files_and_unentered(&|path, entry| {
            if is_a_repeat(&path) && !is_asked_for(&path) {
                return None;
            }
            let read = |path| Document::of_file(path, project);
            scanner.document(path, &entry.metadata().ok()?, read)
        });
        let mut gaps = Gaps::default();
        gaps.add_folders(unentered, &project.root);
        scanner.finish(documents, gaps, deadline)
    }

    /// The documents of files that the caller has listed. `key` names the list between calls.
    pub fn listed<F: Sync>(
        &self,
        key: PathBuf,
        files: &[F],
        deadline: &Deadline,
        path_of: impl Fn(&F) -> PathBuf + Sync,
        read: impl Fn(PathBuf, &F) -> Document + Sync,
    ) -> Scan {
        let scanner = self.start(key, Path::new(""));
        let documents = parallel::flat_map(files, |file| {
            if deadline.stop() {
                return None;
            }
            let path = path_of(file);
            let metadata = path.metadata().ok()?;
            scanner.document(path, &metadata, |path| read(path, file))
        });
        scanner.finish(documents, Gaps::default(), deadline)
    }

    fn start<'a>(&'a self, key: PathBuf, folder: &'a Path) -> Scanner<'a> {
        let mut trees = self.trees();
        let tree = trees.remove(&key).map(|(tree, _)| tree).unwrap_or_default();
        for (_, (idle, _)) in trees.extract_if(|_, (_, used)| used.elapsed() > MAX_IDLE) {
            self.retain(&idle, |_| false);
        }
        trees.insert(key, (Arc::clone(&tree), Instant::now()));
        Scanner {
            cache: self,
            tree,
            folder,
            started: SystemTime::now(),
            has_made_room: std::sync::Once::new(),
            out_of_room: false.into(),
        }
    }

    fn retain(&self, tree: &CachedTree, keep: impl Fn(&Document) -> bool) {
        let mut documents = tree.write();
        let gone = documents.extract_if(|_, cached| !keep(&cached.document));
        self.bytes.fetch_sub(gone.map(|(_, cached)| cached.document.bytes()).sum(), Relaxed);
    }

    fn trees(&self) -> MutexGuard<'_, FxHashMap<PathBuf, (Arc<CachedTree>, Instant)>> {
        self.trees.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::common::NO_AGENT_FILES;
    use crate::environment::{Environment, Os};
    use crate::explore::{Cancel, Workspace};

    fn scan_within(cache: &Cache, root: &Path, folder: &str, time: Duration) -> Scan {
        let environment = Environment::new(Os::Linux, root.into(), [("", ""); 0]);
        let workspace = Workspace::new(&environment, &NO_AGENT_FILES, Some(root), &[]).unwrap();
        let projects = workspace.projects(Some(Path::new(folder))).unwrap();
        cache.files(&projects[0], "", &Deadline::new(&Cancel::default(), time))
    }

    fn scan(cache: &Cache, root: &Path) -> Vec<Arc<Document>> {
        scan_within(cache, root, ".", Duration::from_secs(600)).documents
    }

    fn settle(path: &Path) {
        while !Stamp::of(&path.metadata().unwrap()).has_settled(SystemTime::now()) {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    #[test]
    fn a_document_is_kept_until_its_file_changes_even_with_the_same_size_and_time() {
        let (folder, cache) = (tempfile::tempdir().unwrap(), Cache::default());
        let path = folder.path().join("a.py");
        fs::write(&path, "old_name").unwrap();
        settle(&path);
        assert!(Arc::ptr_eq(&scan(&cache, folder.path())[0], &scan(&cache, folder.path())[0]));

        let modified = path.metadata().unwrap().modified().unwrap();
        fs::write(&path, "new_name").unwrap();
        if cfg!(unix) {
            fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        }
        assert!(scan(&cache, folder.path())[0].words.mentions("new_name"));
        fs::remove_file(&path).unwrap();
        assert!(scan(&cache, folder.path()).is_empty());
        assert_eq!(cache.bytes.load(Relaxed), 0);
    }

    #[test]
    fn a_scan_that_runs_out_of_time_forgets_nothing() {
        let (folder, cache) = (tempfile::tempdir().unwrap(), Cache::default());
        fs::write(folder.path().join("a.py"), "x").unwrap();
        settle(&folder.path().join("a.py"));
        let first = scan(&cache, folder.path());
        assert!(scan_within(&cache, folder.path(), ".", Duration::ZERO).documents.is_empty());
        assert!(Arc::ptr_eq(&first[0], &scan(&cache, folder.path())[0]));
    }

    #[test]
    fn a_full_cache_says_so_and_makes_room_for_a_folder_that_fits() {
        let cache = Cache { max_bytes: 50_000, ..Cache::default() };
        for _ in 0..2 {
            let root = tempfile::tempdir().unwrap();
            for (folder, files) in [("large", 1_000), ("small", 20)] {
                let folder = root.path().join(folder);
                fs::create_dir(&folder).unwrap();
                (0..files).for_each(|n| fs::write(folder.join(format!("{n}.py")), "x").unwrap());
            }
            let scan = |folder| scan_within(&cache, root.path(), folder, Duration::from_secs(600));
            let large = scan("large");
            assert!(large.out_of_room && (20..500).contains(&large.documents.len()));
            let small = scan("small");
            assert_eq!((small.out_of_room, small.documents.len()), (false, 20));
        }
    }
}
