use std::ffi::OsString;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::ptr::null;

use process_wrap::std::{CommandWrapper, JobObject};
use windows_sys::Win32::Storage::FileSystem::{
    MoveFileExW, REPLACEFILE_IGNORE_MERGE_ERRORS, ReplaceFileW,
};

pub fn never_block(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

/// New files and folders inherit the access list of the user's profile, which is private.
pub fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir(path)
}

/// An elevated process creates files that inherit their folder's access list, like any other.
pub fn give_to_folders_owner(_path: &Path) {}

/// `ReplaceFileW` gives the new file the old one's access list, and parks the old one.
pub(super) fn exchange(staged: &Path, file: &Path) -> io::Result<()> {
    let parked = super::parked(staged);
    let (replaced, replacement, backup) = (wide(file)?, wide(staged)?, wide(&parked)?);
    let flags = REPLACEFILE_IGNORE_MERGE_ERRORS;
    // SAFETY: the three names end in a NUL and outlive the call. The last two arguments are reserved.
    checked(unsafe {
        ReplaceFileW(
            replaced.as_ptr(),
            replacement.as_ptr(),
            backup.as_ptr(),
            flags,
            null(),
            null(),
        )
    })?;
    super::rename(&parked, staged)
}

/// Fails if `to` exists.
pub(super) fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to) = (wide(from)?, wide(to)?);
    // SAFETY: both names end in a NUL and outlive the call.
    checked(unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) })
}

/// The folder's real path has the prefix that lifts the limit on a path's length.
fn wide(path: &Path) -> io::Result<Vec<u16>> {
    let folder = path.parent().unwrap_or(path).canonicalize()?;
    Ok(folder
        .join(path.file_name().unwrap_or_default())
        .as_os_str()
        .encode_wide()
        .chain([0])
        .collect())
}

fn checked(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn has_other_names(path: &Path, _metadata: &Metadata) -> bool {
    let information = File::open(path).and_then(winapi_util::file::information);
    information.is_ok_and(|information| information.number_of_links() > 1)
}

/// On a folder, the read-only attribute does not mean what it says.
pub fn is_writable(_path: &Path, metadata: &Metadata) -> bool {
    metadata.is_dir() || !metadata.permissions().readonly()
}

/// The access list of `model` is carried over when the two are exchanged.
pub fn copy_access(_model: &Path, _file: &File) -> io::Result<()> {
    Ok(())
}

/// A folder cannot be synced here; the file system journals its names itself.
pub(super) fn open_to_sync(path: &Path) -> io::Result<Option<File>> {
    (!path.is_dir()).then(|| OpenOptions::new().write(true).open(path)).transpose()
}

pub(super) fn plain_sync(file: &File) -> io::Result<()> {
    file.sync_data()
}

/// `ERROR_INVALID_FUNCTION` or `ERROR_NOT_SUPPORTED`, as some shares answer.
pub(super) fn is_not_offered(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(1 | 50))
}

pub fn path_units(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().collect()
}

pub fn path_from_units(units: &[u16]) -> OsString {
    OsString::from_wide(units)
}

/// A host from npm is a `.cmd` shim: ending that alone would leave the host running.
pub fn process_tree() -> impl CommandWrapper {
    JobObject
}

pub fn process_tree_without_terminal() -> impl CommandWrapper {
    JobObject
}

pub const HAS_RUN_BITS: bool = false;

pub fn is_executable(_file: &Path) -> bool {
    false
}

pub fn has_run_bit(_metadata: &Metadata) -> bool {
    false
}

pub fn set_executable(_file: &Path, _executable: bool) -> io::Result<()> {
    Ok(())
}

/// Windows cannot replace a process, so this one lends the program its streams and waits.
pub fn become_program(command: Command) -> io::Result<ExitCode> {
    spawn_passing_signals(command)?.wait().map(end_as)
}

/// The console sends Ctrl-C to the program as well, so this process only has to outlive it.
pub fn spawn_passing_signals(mut command: Command) -> io::Result<Child> {
    ctrlc::set_handler(|| {}).map_err(io::Error::other)?;
    command.spawn()
}

/// Ends this process with a program's exit code, which here has more than eight bits.
pub fn end_as(status: ExitStatus) -> ExitCode {
    std::process::exit(status.code().unwrap_or(1))
}

/// lwc reads no access lists, so on Windows it changes a machine's set-up only below `--destdir`.
pub fn is_administrator() -> bool {
    false
}

pub(super) fn is_open_to_users(_metadata: &std::fs::Metadata) -> bool {
    true
}

/// A new file takes the access list of its folder.
pub fn create_files_for_all() {}
