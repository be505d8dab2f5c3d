//! One entry of the cache: the files of a commit, or of one folder of it.
//!
//! | in the entry | holds |
//! |---|---|
//! | `files/` | Each file. A link is a file that holds its target, so nothing leads anywhere. |
//! | `listing` | What git lists: each path, whether it is a link or can be run, and its object id. |
//! | `proof` | The commit and its trees, which tie the listing to the commit's id. |
//! | `reached-DIGEST` | A mark that a branch or tag at some address was seen to reach the commit. |
//!
//! Cleaners, full disks and other programs damage caches. So an entry is held against the commit's
//! id each time it is opened, and one that fails counts as missing.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::git::{Fetch, Index, Listing, Mode, Proof, is_content_of};
use crate::package::check_name;
use crate::package::load::Fetched;
use crate::refusal::{Refusal, Result};
use crate::sha256::Digest;
use crate::{parallel, platform, regular_file};

const MAX_FILES: usize = 50_000;
const MAX_BYTES: u64 = 512 << 20;
/// Files are unpacked in shares, side by side. Each share starts a git of its own.
const MAX_SHARES: usize = 4;
const MIN_SHARE: usize = 64;

pub struct Cached {
    pub fetched: Rc<Fetched>,
    /// Of each file's bytes, by its path in the commit.
    digests: BTreeMap<String, Digest>,
}

impl Cached {
    /// `None` if the entry is missing, or is not just what the commit has in `folder`.
    pub fn open(entry: &Path, commit: &str, folder: &str) -> Option<Self> {
        let entry = platform::canonicalize(entry).ok()?;
        let read = |file: PathBuf| regular_file::read(&file, MAX_BYTES).ok();
        let index = Index::parse(read(entry.join("listing"))?);
        let top = entry.join("files");
        let files = portable_files(&index);
        if !Proof(read(entry.join("proof"))?).confirms(commit, folder, &index)
            || count_files(&top)? != files.len()
        {
            return None;
        }
        let digests = parallel::map_in_batches(&files, 64, |(path, id)| {
            let content = read(top.join(path)).filter(|content| is_content_of(id, content))?;
            Some((path.to_string(), Digest::of(&content)))
        });
        let digests = digests.into_iter().collect::<Option<_>>()?;
        Some(Self::new(commit, top, index, digests))
    }

    fn new(commit: &str, top: PathBuf, index: Index, digests: BTreeMap<String, Digest>) -> Self {
        let paths = index.entries().map(|(path, _)| String::from_utf8_lossy(path));
        let absent = paths.filter(|path| !digests.contains_key(&**path));
        let absent = absent.map(|path| top.join(&*path)).collect();
        Self { fetched: Fetched { commit: commit.into(), top, index, absent }.into(), digests }
    }

    /// Writes the entry into the empty folder `staged`, which the caller then renames to `entry`.
    pub fn write(
        fetch: &Fetch,
        commit: &str,
        listing: Listing,
        staged: &Path,
        entry: &Path,
    ) -> Result<Self> {
        let too_much = |limit: String| {
            let cause = format!("{} has more than the limit of {limit} for a package", fetch.url);
            Refusal::general(cause, "Name a folder of it")
        };
        write_file(&staged.join("listing"), &listing.files)?;
        let index = Index::parse(listing.files);
        if index.entries().count() > MAX_FILES {
            return Err(too_much(format!("{MAX_FILES} files")));
        }
        let top = staged.join("files");
        platform::create_private_folders(&top).map_err(|error| Refusal::io(&top, &error))?;
        let total = AtomicU64::new(0);
        let read = |size, reader: &mut dyn Read| {
            if total.fetch_add(size, Ordering::Relaxed) + size > MAX_BYTES {
                return Err(too_much(format!("{} MiB", MAX_BYTES >> 20)));
            }
            let mut content = vec![0; size as usize];
            reader.read_exact(&mut content).map_err(|error| Refusal::io(staged, &error))?;
            Ok(content)
        };
        let write_share = |share: &[(&str, &str)]| -> Result<Vec<(String, Digest)>> {
            let ids: Vec<_> = share.iter().map(|(_, id)| *id).collect();
            let mut digests = Vec::new();
            fetch.read_objects(&ids, |_, size, reader| {
                let (content, (path, _)) = (read(size, reader)?, share[digests.len()]);
                digests.push((path.to_string(), Digest::of(&content)));
                write_file(&top.join(path), &content)
            })?;
            Ok(digests)
        };
        let files = portable_files(&index);
        let shares = files.chunks(files.len().div_ceil(MAX_SHARES).max(MIN_SHARE));
        let digests = parallel::map(shares, write_share).into_iter().collect::<Result<Vec<_>>>()?;
        let digests = digests.into_iter().flatten().collect();
        let mut proof = Proof::default();
        let containers: Vec<_> = listing.containers.iter().map(String::as_str).collect();
        fetch.read_objects(&containers, |kind, size, reader| {
            read(size, reader).map(|content| proof.add(kind, &content))
        })?;
        write_file(&staged.join("proof"), &proof.0)?;
        Ok(Self::new(commit, entry.join("files"), index, digests))
    }

    /// Each file in the folder with the digest of its bytes. An empty folder means all of them.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = (&str, Digest)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_there = self.digests.range(prefix.clone()..);
        from_there.map_while(move |(path, digest)| Some((path.strip_prefix(&prefix)?, *digest)))
    }

    /// Of the names and the bytes of all files in the folder. Locks hold it as `content`.
    pub fn digest_of(&self, folder: &str) -> Digest {
        let line = |(name, digest): (&str, Digest)| format!("{name}\0{}\n", digest.hex());
        Digest::of(self.files_in(folder).map(line).collect::<String>().as_bytes())
    }

    /// Of a file's bytes, or of a whole folder.
    pub fn digest_at(&self, path: &str) -> Digest {
        self.digests.get(path).copied().unwrap_or_else(|| self.digest_of(path))
    }

    pub fn is_reached_from(&self, url: &str) -> bool {
        self.mark_of(url).exists()
    }

    pub fn mark_as_reached_from(&self, url: &str) {
        // Without the mark, the server is only asked again.
        let _ = write_file(&self.mark_of(url), b"");
    }

    fn mark_of(&self, url: &str) -> PathBuf {
        self.fetched.top.with_file_name(format!("reached-{}", Digest::of(url.as_bytes()).hex()))
    }
}

/// The path and the object id of each file that the entry holds.
fn portable_files(index: &Index) -> Vec<(&str, &str)> {
    let mut names = PortableNames::default();
    let files = index.objects().filter(|(_, mode, _)| *mode != Mode::Submodule);
    files.filter_map(|(path, _, id)| Some((names.take(path)?, id))).collect()
}

/// `None` if the folder holds anything but plain files and folders.
fn count_files(folder: &Path) -> Option<usize> {
    let mut count = 0;
    let mut pending = vec![folder.to_path_buf()];
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir().ok()? {
            let entry = entry.ok()?;
            match entry.file_type().ok()? {
                kind if kind.is_dir() => pending.push(entry.path()),
                kind if kind.is_file() => count += 1,
                _ => return None,
            }
        }
    }
    Some(count)
}

fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        platform::create_private_folders(path.parent().unwrap_or(path))?;
        File::create_new(path)?.write_all(content)
    };
    write().map_err(|error| Refusal::io(path, &error))?;
    platform::give_to_folders_owner(path);
    Ok(())
}

/// Admits the paths that every system can hold side by side, so that all clones get the same files.
#[derive(Default)]
struct PortableNames {
    /// Each file and folder by its path in small letters, with its spelling and whether it is a file.
    taken: HashMap<String, (String, bool)>,
}

impl PortableNames {
    fn take<'p>(&mut self, path: &'p [u8]) -> Option<&'p str> {
        let path = str::from_utf8(path)
            .ok()
            .filter(|path| path.split('/').all(|name| check_name(name).is_ok()))?;
        for (end, _) in path.match_indices('/') {
            let folder = (path[..end].to_string(), false);
            if *self.taken.entry(folder.0.to_lowercase()).or_insert_with(|| folder.clone())
                != folder
            {
                return None;
            }
        }
        let is_new = !self.taken.contains_key(&path.to_lowercase());
        self.taken.entry(path.to_lowercase()).or_insert((path.into(), true));
        is_new.then_some(path)
    }
}

#[test]
fn no_name_of_a_tree_leaves_its_folder_or_meets_another_on_any_disk() {
    let mut names = PortableNames::default();
    let all = [
        "a/b",
        "../x",
        "a/../../x",
        ".git/config",
        "a\\..\\x",
        "C:x",
        "A/c",
        "a/B",
        "a/b/c",
        "a",
        "nul.txt",
        "a/c",
    ];
    let taken: Vec<_> = all.into_iter().filter_map(|path| names.take(path.as_bytes())).collect();
    assert_eq!(taken, ["a/b", "a/c"]);
}
