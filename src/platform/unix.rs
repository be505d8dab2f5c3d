use std::ffi::OsString;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{
    DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown, lchown,
};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitCode, ExitStatus};

use process_wrap::std::{CommandWrapper, ProcessGroup, ProcessSession};
use rustix::fs::{Access, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::iterator::Signals;
use xattr::FileExt;

/// Opening a FIFO or a terminal then neither waits nor takes it over.
pub fn never_block(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed())
}

pub fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o600)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path).map(|()| give_to_folders_owner(path))
}

/// For what has just been created. Under `sudo` it would belong to root, and the user whose folder
/// it is in could no longer change it. Some volumes have no owners, so a failure is no fault.
pub fn give_to_folders_owner(path: &Path) {
    if rustix::process::geteuid().is_root()
        && let Some(Ok(folder)) = path.parent().map(Path::metadata)
        && folder.uid() != 0
    {
        let _ = lchown(path, Some(folder.uid()), Some(folder.gid()));
    }
}

/// Gives each of two files the other's name, in one step.
pub(super) fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    rename_with(one, other, true)
}

/// Fails if `to` exists.
pub(super) fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    rename_with(from, to, false)
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn rename_with(from: &Path, to: &Path, exchanges: bool) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let flags = if exchanges { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
    Ok(renameat_with(CWD, from, CWD, to, flags)?)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn rename_with(_from: &Path, _to: &Path, _exchanges: bool) -> io::Result<()> {
    Err(Errno::NOSYS.into())
}

pub fn has_other_names(_path: &Path, metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}

/// Whether this user may write it. Root may write anything, but respects the same marks.
pub fn is_writable(path: &Path, metadata: &Metadata) -> bool {
    !metadata.permissions().readonly() && rustix::fs::access(path, Access::WRITE_OK).is_ok()
}

/// Gives `file` the owner, mode and extended attributes (such as an access list) of `model`.
pub fn copy_access(model: &Path, file: &File) -> io::Result<()> {
    let (wanted, current) = (model.metadata()?, file.metadata()?);
    if (wanted.uid(), wanted.gid()) != (current.uid(), current.gid()) {
        fchown(file, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    for name in xattr::list(model).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(model, &name) {
            // Some attributes are the system's alone to set.
            let _ = file.set_xattr(&name, &value);
        }
    }
    file.set_permissions(Permissions::from_mode(wanted.mode() & 0o7777))
}

pub(super) fn open_to_sync(path: &Path) -> io::Result<Option<File>> {
    File::open(path).map(Some)
}

pub(super) fn plain_sync(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

/// Whether the file system does not offer the call at all. They differ in how they say so.
pub(super) fn is_not_offered(error: &io::Error) -> bool {
    let answers = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::NOTTY, Errno::INVAL];
    Errno::from_io_error(error).is_some_and(|code| answers.contains(&code))
}

/// The units in which this system spells a path.
pub fn path_units(path: &Path) -> Vec<u16> {
    path.as_os_str().as_encoded_bytes().iter().copied().map(u16::from).collect()
}

pub fn path_from_units(units: &[u16]) -> OsString {
    OsString::from_vec(units.iter().map(|unit| *unit as u8).collect())
}

/// Keeps a program and all that it starts together, so that they can be ended as one.
pub fn process_tree() -> impl CommandWrapper {
    ProcessGroup::leader()
}

/// The same, and none of them can reach the terminal to ask for a password.
pub fn process_tree_without_terminal() -> impl CommandWrapper {
    ProcessSession
}

pub const HAS_RUN_BITS: bool = true;

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| has_run_bit(&metadata))
}

pub fn has_run_bit(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

/// For all who may read it, as git does.
pub fn set_executable(file: &Path, executable: bool) -> io::Result<()> {
    let mode = file.metadata()?.mode() & 0o666;
    let run_bits = if executable { (mode & 0o444) >> 2 } else { 0 };
    std::fs::set_permissions(file, Permissions::from_mode(mode | run_bits))
}

/// Runs the program in place of this process, so it has the same streams, signals and exit code.
pub fn become_program(mut command: Command) -> io::Result<ExitCode> {
    Err(command.exec())
}

/// Starts a program that gets each signal by which a host would end or steer this process.
pub fn spawn_passing_signals(mut command: Command) -> io::Result<Child> {
    let passed = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];
    let mut signals = Signals::new(passed.map(Signal::as_raw))?;
    let child = command.spawn()?;
    let id = Pid::from_child(&child);
    std::thread::spawn(move || {
        for signal in signals.forever().filter_map(Signal::from_named_raw) {
            // Fails only when the program has ended.
            let _ = kill_process(id, signal);
        }
    });
    Ok(child)
}

/// Ends this process by the signal that ended a program, or else gives that program's exit code.
pub fn end_as(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}

pub fn is_administrator() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether anyone but root can change this one file or folder. A link's own mode means nothing.
pub(super) fn is_open_to_users(metadata: &Metadata) -> bool {
    metadata.uid() != 0 || (!metadata.is_symlink() && metadata.mode() & 0o022 != 0)
}

/// From now on, all may read what this process creates and only its owner may write it. Hosts skip a
/// system file that others can write, and users' hosts cannot read one that is private.
pub fn create_files_for_all() {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
}
