//! The files of a folder that is copied whole: a Skill's, or a plugin's.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::loader::{Barred, Loader};
use super::skill::is_same_name;
use crate::edit::with_line_feeds;
use crate::fragment::{FileCopy, Fragment};
use crate::git::Rules;
use crate::meaning::{Language, Record};
use crate::refusal::{Refusal, Result};
use crate::regular_file;
use crate::sha256::Sha256;
use crate::text::with_slashes;

const PLUGIN_LIMITS: Limits =
    Limits { files: 20_000, bytes: 256 << 20, subject: "a plugin that is copied whole" };

/// What tools and file managers leave in a folder by themselves.
const LITTER: [&str; 8] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".ipynb_checkpoints",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
];
const LITTER_ENDINGS: [&str; 4] = [".pyc", ".pyo", ".swp", "~"];

pub struct Limits {
    pub files: usize,
    pub bytes: u64,
    pub subject: &'static str,
}

pub struct FolderFile {
    pub inside: PathBuf,
    pub real: PathBuf,
    pub bytes: Vec<u8>,
}

pub fn is_litter(name: &str) -> bool {
    LITTER.contains(&name)
        || name.starts_with("._")
        || LITTER_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// In a package, these would hide or change its copies in the team's repository.
fn is_a_rule_of_gits(name: &str) -> bool {
    [".git", ".gitignore", ".gitattributes", ".gitmodules"].iter().any(|it| is_same_name(it, name))
}

pub const IN_LFS: &str = "is kept in Git LFS, which lwc does not fetch";

/// Git LFS commits such a note in the place of a large file.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.len() < 1024 && bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// All of a package that `takes`. A link that leads out of the package is among the warnings.
pub fn files_of_package(
    loader: &mut Loader,
    takes: &dyn Fn(&str) -> bool,
) -> Result<Vec<FolderFile>> {
    let (files, strays) = read(loader, loader.root, &PLUGIN_LIMITS, takes)?;
    loader.warnings.extend(strays);
    Ok(files)
}

/// The files, sorted and with links followed, and a refusal for each link that leads outside.
/// `takes` is given each path from the folder, with `/`. That of a folder also ends in one.
pub fn read(
    loader: &mut Loader,
    folder: &Path,
    limits: &Limits,
    takes: &dyn Fn(&str) -> bool,
) -> Result<(Vec<FolderFile>, Vec<Refusal>)> {
    let too_much = |limit: String| {
        Refusal::with_fix(
            folder,
            format!("more than the limit of {limit} for {}", limits.subject),
            "Move some out",
        )
    };
    let (mut files, mut strays) = (Vec::new(), Vec::new());
    let (mut seen, mut bytes_left) = (0, limits.bytes);
    let mut pending = vec![(PathBuf::new(), folder.to_path_buf())];
    while let Some((parent, real_parent)) = pending.pop() {
        let unreadable = |error| Refusal::io(&real_parent, &error);
        for entry in real_parent.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let Ok(name) = entry.file_name().into_string() else {
                return Err(Refusal::with_fix(
                    &entry.path(),
                    "its name is not Unicode",
                    "Rename it",
                ));
            };
            seen += 1;
            if seen > limits.files {
                return Err(too_much(format!("{} files and folders", limits.files)));
            }
            let is_packages = loader.vetting.is_some();
            if is_litter(&name) || (is_packages && is_a_rule_of_gits(&name)) {
                continue;
            }
            let path = with_slashes(&parent.join(&name));
            let is_taken =
                |is_folder| takes(&format!("{path}{}", if is_folder { "/" } else { "" }));
            if !is_taken(entry.file_type().is_ok_and(|kind| kind.is_dir())) {
                continue;
            }
            match loader.admit_entry(&entry) {
                // Only now is it known whether a link is one to a folder.
                Ok(admitted) if admitted.is_folder => {
                    pending.extend(is_taken(true).then(|| (parent.join(name), admitted.real)))
                }
                Ok(admitted) => {
                    let bytes = regular_file::read(&admitted.real, bytes_left).map_err(
                        |error| match error.kind() {
                            ErrorKind::FileTooLarge => {
                                too_much(format!("{} MiB", limits.bytes >> 20))
                            }
                            _ => Refusal::io(&admitted.real, &error),
                        },
                    )?;
                    bytes_left -= bytes.len() as u64;
                    if is_packages && is_lfs_pointer(&bytes) {
                        loader.warnings.push(left_out(&entry.path(), IN_LFS));
                        continue;
                    }
                    let bytes = as_checked_out(loader, &admitted.real, bytes);
                    files.push(FolderFile {
                        inside: parent.join(name),
                        real: admitted.real,
                        bytes,
                    });
                }
                Err(Barred::Outside(cause)) => strays.push(Refusal::with_fix(
                    &entry.path(),
                    format!("it {cause}"),
                    "Remove the link",
                )),
                Err(Barred::Private(cause)) => loader.warnings.push(left_out(&entry.path(), cause)),
            }
        }
    }
    for path in loader.fetched.iter().flat_map(|fetched| &fetched.absent) {
        if path.strip_prefix(folder).is_ok_and(|inside| takes(&with_slashes(inside))) {
            let cause = "is a submodule or has a name that some system cannot hold";
            loader.warnings.push(left_out(path, cause));
        }
    }
    files.sort_by(|a, b| a.inside.cmp(&b.inside));
    Ok((files, strays))
}

fn left_out(file: &Path, cause: &str) -> Refusal {
    Refusal::with_fix(file, format!("left out of the copy, as it {cause}"), "Move it")
}

/// Windows misreads a batch file with bare line feeds, so its author has git write it with CRLF.
fn as_checked_out(loader: &Loader, file: &Path, bytes: Vec<u8>) -> Vec<u8> {
    let is_batch = |end: &OsStr| end.eq_ignore_ascii_case("bat") || end.eq_ignore_ascii_case("cmd");
    if loader.fetched.is_none() || !file.extension().is_some_and(is_batch) {
        return bytes;
    }
    let mut folders = file.ancestors().skip(1).take_while(|it| it.starts_with(loader.bounds));
    let has_crlf = |folder| Rules::for_crlf_in(folder).verdict_on(file, folder, false, false);
    match folders.find_map(has_crlf) {
        Some(true) => with_line_feeds(&bytes)
            .split(|byte| *byte == b'\n')
            .collect::<Vec<_>>()
            .join(&b"\r\n"[..]),
        _ => bytes,
    }
}

impl FolderFile {
    pub fn into_record(self, loader: &Loader) -> Rc<Record> {
        let (sha256, executable) = (Sha256::of(&self.bytes), loader.is_executable(&self.real));
        copy_record(self.inside, FileCopy { sha256, executable, bytes: Rc::new(self.bytes) })
    }
}

pub fn copy_record(inside: PathBuf, copy: FileCopy) -> Rc<Record> {
    let copy = Fragment::Copy(copy);
    let language = Language::of(&copy, &inside, false);
    Rc::new(Record::of(copy, language).inside(Some(inside)))
}
