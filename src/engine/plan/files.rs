//! A plan: the files and receipts as they would be. Adapters read through it, a preview shows it,
//! and a commit writes it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::links::{Links, Occupant, refuse_link_as_text};
use super::machines_parts::MachinesParts;
use crate::edit::{Draft, EditError, Found, Held, MAX_FILE_BYTES, assumed_containers};
use crate::fragment::{Format, Fragment};
use crate::git::Repository;
use crate::package::lock;
use crate::receipt::{Claim, Original, Receipts, StoredPath};
use crate::refusal::{Refusal, Remedy, Result};
use crate::sha256::Sha256;
use crate::targets::{Files, Site};
use crate::{platform, regular_file};

pub type Bytes = Rc<Vec<u8>>;

#[derive(Clone, Default)]
pub struct Plan {
    pub receipts: Receipts,
    pub links: Rc<Links>,
    /// The project's, and the project's root.
    pub repository: Option<Rc<Repository>>,
    pub project: Option<PathBuf>,
    pub machines_parts: Rc<MachinesParts>,
    /// By real path. Each is read and parsed when it is first asked about.
    files: RefCell<FxHashMap<OsString, OpenFile>>,
    edit_count: usize,
    /// Snapshots that are not on disk yet.
    pub snapshots: BTreeMap<Sha256, Bytes>,
    pub backups: BTreeMap<PathBuf, Bytes>,
    /// Links to files that the plan deletes.
    pub dead_links: Vec<StoredPath>,
}

#[derive(Clone)]
struct OpenFile {
    on_disk: Option<Bytes>,
    draft: Option<Draft>,
    /// Set where the run bit is to change.
    executable: Option<bool>,
    is_edited: bool,
}

/// A file's content before and after; `None` is no file.
#[derive(Clone)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<Bytes>,
    pub after: Option<Bytes>,
    /// Set where the run bit changes.
    pub executable: Option<bool>,
}

impl OpenFile {
    fn change(&self, path: &Path, before: Option<Bytes>) -> Change {
        let after = self.draft.as_ref().map(|draft| draft.bytes().clone());
        Change {
            path: path.into(),
            executable: self.executable.filter(|_| after.is_some()),
            before,
            after,
        }
    }
}

impl Plan {
    pub fn new(
        receipts: Receipts,
        project: Option<PathBuf>,
        repository: Option<Rc<Repository>>,
    ) -> Self {
        Self { receipts: receipts.sorted(), project, repository, ..Self::default() }
    }

    pub fn bytes(&self, file: &Path) -> Result<Option<Bytes>> {
        self.with_file(file, |open| open.draft.as_ref().map(|draft| draft.bytes().clone()))
    }

    pub fn find(&self, file: &Path, fragment: &Fragment) -> Result<Option<Found>> {
        self.with_file(file, |open| {
            let Some(draft) = &mut open.draft else { return Ok(None) };
            if !fragment.is_whole_file() {
                refuse_link_as_text(file, draft.bytes())?;
            }
            draft.find(fragment).map_err(|error| Refusal::edit(file, error))
        })?
    }

    /// Whether the file has exactly these bytes. One that does is not kept in memory a second time.
    pub fn holds(&self, file: &Path, bytes: &Bytes) -> Result<bool> {
        self.with_file(file, |open| {
            let is_equal = open.draft.as_ref().is_some_and(|draft| draft.bytes() == bytes);
            if is_equal && !open.is_edited {
                open.on_disk = Some(bytes.clone());
                open.draft = Some(Draft::new(bytes.clone()));
            }
            is_equal
        })
    }

    /// True also where run bits mean nothing.
    pub fn has_run_bit(&self, file: &Path, executable: bool) -> bool {
        let planned = self.with_file(file, |open| open.executable).ok().flatten();
        let is_meaningless = || self.repository_of(file).is_some_and(|git| !git.keeps_run_bits());
        !platform::HAS_RUN_BITS
            || planned.unwrap_or_else(|| self.links.is_executable(file)) == executable
            || is_meaningless()
    }

    /// Whether git ignores the file, in a project that commits its lock. In any other project
    /// nothing is shared, and so no file is more personal than the rest.
    pub fn is_ignored(&self, file: &Path) -> bool {
        let (Some(git), Some(project)) = (self.repository_of(file), &self.project) else {
            return false;
        };
        git.ignores(file, file.is_dir()) && !git.ignores(&project.join(lock::PATH), false)
    }

    pub fn is_in_project(&self, file: &Path) -> bool {
        self.project.as_ref().is_some_and(|root| file.starts_with(root))
    }

    fn repository_of(&self, file: &Path) -> Option<&Repository> {
        self.repository.as_deref().filter(|_| self.is_in_project(file))
    }

    pub fn is_edited(&self, file: &Path) -> bool {
        self.edit_count > 0
            && self.files.borrow().get(file.as_os_str()).is_some_and(|open| open.is_edited)
    }

    /// Whether the plan deletes this file, or one in this folder.
    pub fn deletes_at(&self, path: &Path) -> bool {
        let is_deleted = |open: &OpenFile| open.is_edited && open.draft.is_none();
        self.files
            .borrow()
            .iter()
            .any(|(file, open)| is_deleted(open) && Path::new(file).starts_with(path))
    }

    pub fn differs_from_disk(&self, file: &Path) -> bool {
        self.files
            .borrow()
            .get(file.as_os_str())
            .is_some_and(|open| open.change(file, open.on_disk.clone()).is_real())
    }

    /// Edits a file, creating it if need be.
    pub fn edit<T>(
        &mut self,
        file: &Path,
        change: impl FnOnce(&mut Draft) -> std::result::Result<T, EditError>,
    ) -> Result<T> {
        self.with_edited(file, |open| change(open.draft.get_or_insert_default()))?
            .map_err(|error| Refusal::edit(file, error))
    }

    pub fn replace(&mut self, file: &Path, bytes: Option<Bytes>) -> Result<()> {
        self.with_edited(file, |open| open.draft = bytes.map(Draft::new))
    }

    pub fn set_executable(&mut self, file: &Path, executable: bool) -> Result<()> {
        let changes = platform::HAS_RUN_BITS && executable != self.links.is_executable(file);
        self.with_edited(file, |open| open.executable = changes.then_some(executable))
    }

    pub fn edit_count(&self) -> usize {
        self.edit_count
    }

    pub fn change_of(&self, file: &Path, before: Option<Bytes>) -> Result<Change> {
        self.with_file(file, |open| open.change(file, before))
    }

    /// How the planned files differ from those on disk.
    pub fn changes(&self) -> Vec<Change> {
        let files = self.files.borrow();
        let all = files
            .iter()
            .filter(|(_, open)| open.is_edited)
            .map(|(path, open)| open.change(Path::new(path), open.on_disk.clone()));
        let mut changes: Vec<_> = all.filter(Change::is_real).collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes
    }

    /// Remembers what an adopted slot holds, so that an uninstall can give it back.
    pub fn keep_original(&mut self, file: &Path, slot: &Fragment) -> Result<Original> {
        Ok(match self.find(file, slot)?.map(|found| found.held) {
            Some(Held::Value(value)) => Original::Value(value.into()),
            Some(Held::Bytes(_)) if slot.is_whole_file() => {
                let bytes = self.bytes(file)?.unwrap_or_default();
                let digest = Sha256::of(&bytes);
                self.snapshots.insert(digest, bytes);
                Original::File(digest)
            }
            Some(Held::Bytes(_)) | None => Original::Unknown,
        })
    }

    /// For a fragment that lwc did not write here. What holds only ours is taken to be made for it,
    /// except a file that a link at `path` points to.
    pub fn start_claim(&mut self, root: &Path, path: &Path, file: &Path, claim: Claim) {
        let is_link = path.as_os_str() != file.as_os_str() && path.is_symlink();
        let receipt = self.receipts.file_mut(file);
        if receipt.claims.is_empty() {
            receipt.created = !claim.is_adopted() && !is_link;
        }
        receipt.snapshot = None;
        for container in assumed_containers(claim.fragment()) {
            let is_new = receipt.containers.iter().all(|known| known.keys != container.keys);
            if is_new && (receipt.created || !container.keys.is_empty()) {
                receipt.containers.push(container);
            }
        }
        receipt.links.extend((claim.fragment().is_whole_file() && is_link).then(|| path.into()));
        receipt.claims.push(claim);
        for folder in path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(root) && *folder != root)
        {
            let Ok(real) = self.links.real_path(folder) else { continue };
            if self.receipts.folders.contains(real.as_path()) {
                break;
            } else if !folder.is_symlink() {
                self.receipts.folders.insert(StoredPath(real));
            }
        }
    }

    /// A dotfile manager moves a file and leaves a link; the receipt moves with the file.
    pub fn follow_links(&mut self, site: &Site, resolve: impl Fn(&Self, &Path) -> Result<PathBuf>) {
        let moved = |(path, _): (&Path, &Claim)| {
            let file =
                resolve(self, path).ok().filter(|file| file.as_os_str() != path.as_os_str())?;
            Some((path.to_path_buf(), file))
        };
        let moves: Vec<_> =
            self.receipts.claims_at(site.location, site.root).filter_map(moved).collect();
        moves.iter().for_each(|(path, file)| self.receipts.move_file(path, file));
    }

    fn with_edited<T>(&mut self, file: &Path, work: impl FnOnce(&mut OpenFile) -> T) -> Result<T> {
        self.edit_count += 1;
        self.with_file(file, |open| {
            open.is_edited = true;
            work(open)
        })
    }

    fn with_file<T>(&self, file: &Path, work: impl FnOnce(&mut OpenFile) -> T) -> Result<T> {
        let mut files = self.files.borrow_mut();
        if let Some(open) = files.get_mut(file.as_os_str()) {
            return Ok(work(open));
        }
        let on_disk = match self.links.occupant(file)? {
            Occupant::Nothing => None,
            Occupant::File { .. } => read(file)?.map(Rc::new),
            Occupant::Folder => {
                return Err(Refusal::with_fix(file, "a folder, not a file", "Move it away"));
            }
            Occupant::Other => {
                return Err(Refusal::with_fix(file, "not a regular file", "Move it away"));
            }
        };
        let draft = on_disk.clone().map(Draft::new);
        let open = OpenFile { draft, on_disk, executable: None, is_edited: false };
        Ok(work(files.entry(file.into()).or_insert(open)))
    }
}

impl Files for Plan {
    fn exists(&self, path: &Path) -> bool {
        let planned = self
            .links
            .real_path(path)
            .ok()
            .and_then(|real| Some(self.files.borrow().get(real.as_os_str())?.draft.is_some()));
        planned.unwrap_or_else(|| self.links.exists(path))
    }

    fn read(&self, path: &Path) -> Option<Bytes> {
        self.bytes(&self.links.real_path(path).ok()?).ok()?
    }

    fn setting(&self, path: &Path, format: Format, keys: &[String]) -> Value {
        let read = |open: &mut OpenFile| open.draft.as_mut().map(|draft| draft.value(format, keys));
        let value = self.links.real_path(path).and_then(|file| self.with_file(&file, read));
        value.ok().flatten().unwrap_or_default()
    }

    fn is_written_by_lwc(&self, path: &Path, fragment: &Fragment) -> bool {
        let claim =
            self.links.real_path(path).ok().and_then(|file| self.receipts.claim(&file, fragment));
        claim.is_some_and(|claim| !claim.is_adopted())
    }
}

fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    match regular_file::read(file, MAX_FILE_BYTES) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            let cause =
                format!("larger than the limit of {} MiB for a config file", MAX_FILE_BYTES >> 20);
            Err(Refusal::new(file, cause, Remedy::ByHand))
        }
        Err(error) => Err(Refusal::io(file, &error)),
    }
}

impl Change {
    pub fn is_real(&self) -> bool {
        self.before != self.after || self.executable.is_some()
    }

    /// Refuses a file that must not, or cannot, be replaced by a rename.
    pub fn check_writable(&self) -> Result<()> {
        let refuse = |cause: String| Err(Refusal::new(&self.path, cause, Remedy::ByHand));
        // Uninstall could not read it again.
        if self.after.as_ref().is_some_and(|after| after.len() as u64 > MAX_FILE_BYTES) {
            return refuse(format!(
                "it would grow past the limit of {} MiB for a config file",
                MAX_FILE_BYTES >> 20
            ));
        }
        if let Ok(metadata) = self.path.metadata() {
            if !platform::is_writable(&self.path, &metadata) {
                return refuse("the file is read-only".into());
            } else if platform::has_other_names(&self.path, &metadata) {
                return refuse("the file has hard links, which an atomic write would split".into());
            }
        }
        match self
            .path
            .ancestors()
            .skip(1)
            .find_map(|folder| Some((folder, folder.metadata().ok()?)))
        {
            Some((folder, metadata)) if !platform::is_writable(folder, &metadata) => {
                refuse(format!("the folder {} is read-only", folder.display()))
            }
            _ => Ok(()),
        }
    }
}
