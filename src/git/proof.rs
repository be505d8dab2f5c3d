//! Shows that a list of files is a commit's, with no `git` and no network.
//!
//! Git names every object by the hash of its content. A commit names its tree, and a tree names its
//! files and subtrees. So whoever keeps those objects can check, from the commit's id alone, that no
//! file was added, lost or changed.

use std::collections::HashMap;

use sha2::Digest;

use super::index::{Index, Mode};

/// The number of digits in an id of a repository that uses SHA-1. All others use SHA-256.
const SHA1_DIGITS: usize = 40;

/// The commit and its trees, one after another, each in the form in which git hashes it.
#[derive(Default)]
pub struct Proof(pub Vec<u8>);

impl Proof {
    /// `kind` is `commit` or `tree`.
    pub fn add(&mut self, kind: &str, content: &[u8]) {
        self.0.extend(header(kind, content).as_bytes());
        self.0.extend(content);
    }

    /// Whether `index` lists just what the commit has in `folder`. An empty folder means all of it.
    pub fn confirms(&self, commit: &str, folder: &str, index: &Index) -> bool {
        self.walk_beside(commit, folder.as_bytes(), index).is_some()
    }

    /// `None` at the first object that is missing, or the first file on which the two disagree.
    fn walk_beside(&self, commit: &str, folder: &[u8], index: &Index) -> Option<()> {
        let objects = self.objects_by_id(commit.len())?;
        let root = objects.get(commit)?.strip_prefix(b"tree ")?.get(..commit.len())?;
        let mut listed = index.objects();
        // Each open tree has its path and the entries that are still to be read, in git's order.
        let mut open = vec![(Vec::new(), *objects.get(str::from_utf8(root).ok()?)?)];
        while let Some((parent, rest)) = open.last_mut() {
            if rest.is_empty() {
                open.pop();
                continue;
            }
            let entry = TreeEntry::take_from(rest, commit.len() / 2)?;
            let path = [parent.as_slice(), entry.name].concat();
            match entry.mode {
                None if is_within(&path, folder) || is_within(folder, &path) => {
                    open.push(([path.as_slice(), b"/"].concat(), *objects.get(&entry.id)?))
                }
                Some(mode) if is_within(&path, folder) => {
                    let expected = (path.as_slice(), mode, entry.id.as_str());
                    listed.next().filter(|file| *file == expected)?;
                }
                _ => {}
            }
        }
        listed.next().is_none().then_some(())
    }

    fn objects_by_id(&self, digits: usize) -> Option<HashMap<String, &[u8]>> {
        let mut objects = HashMap::new();
        let mut rest = self.0.as_slice();
        while !rest.is_empty() {
            let (header, after) = split_at_byte(rest, 0)?;
            let (kind, size) = str::from_utf8(header).ok()?.split_once(' ')?;
            let (content, after) = after.split_at_checked(size.parse().ok()?)?;
            objects.insert(object_id(kind, content, digits), content);
            rest = after;
        }
        Some(objects)
    }
}

/// Whether git would give a file with this content that id.
pub fn is_content_of(id: &str, content: &[u8]) -> bool {
    object_id("blob", content, id.len()) == id
}

struct TreeEntry<'t> {
    name: &'t [u8],
    /// `None` for a subtree.
    mode: Option<Mode>,
    id: String,
}

impl<'t> TreeEntry<'t> {
    /// An entry is an octal mode, a space, a name, a NUL and the bytes of an id.
    fn take_from(tree: &mut &'t [u8], id_bytes: usize) -> Option<Self> {
        let (mode, rest) = split_at_byte(tree, b' ')?;
        let (name, rest) = split_at_byte(rest, 0)?;
        let (id, rest) = rest.split_at_checked(id_bytes)?;
        *tree = rest;
        let bits = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
        let mode = match bits & 0o170000 {
            0o040000 => None,
            0o100000 if bits & 0o100 != 0 => Some(Mode::Executable),
            0o100000 => Some(Mode::File),
            0o120000 => Some(Mode::Link),
            _ => Some(Mode::Submodule),
        };
        Some(Self { name, mode, id: crate::sha256::hex(id) })
    }
}

fn header(kind: &str, content: &[u8]) -> String {
    format!("{kind} {}\0", content.len())
}

fn object_id(kind: &str, content: &[u8], digits: usize) -> String {
    fn hash<H: Digest>(header: &str, content: &[u8]) -> String {
        crate::sha256::hex(&H::new().chain_update(header).chain_update(content).finalize())
    }
    let hash = if digits == SHA1_DIGITS { hash::<sha1::Sha1> } else { hash::<sha2::Sha256> };
    hash(&header(kind, content), content)
}

fn is_within(path: &[u8], folder: &[u8]) -> bool {
    folder.is_empty() || matches!(path.strip_prefix(folder), Some([] | [b'/', ..]))
}

fn split_at_byte(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(separator, bytes).map(|at| (&bytes[..at], &bytes[at + 1..]))
}
