//! What differs between operating systems. `unix.rs` and `windows.rs` offer the same functions; the
//! rules built on them are in the other files, where every system can test them.

mod paths;
mod renaming;
mod syncing;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use paths::{canonicalize, without_dots, without_verbatim_prefix};
pub use renaming::{parked, rename, rename_to_new, swap};
pub use syncing::{sync, sync_file};
pub use system::*;

/// The folder, and those above it that are missing.
pub fn create_private_folders(folder: &std::path::Path) -> std::io::Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    // Another process may be making the same folders.
    let create = |folder: &std::path::Path| {
        create_private_folder(folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
    };
    missing.into_iter().rev().try_for_each(create)
}

/// The first file or folder on the way to `path` that anyone but the administrator can change, with
/// every link followed. What does not exist yet is as safe as its folder.
pub fn open_to_users(path: &std::path::Path) -> Option<std::path::PathBuf> {
    path.ancestors().find_map(|step| {
        let metadata = step.symlink_metadata().ok()?;
        // A loop of links leads nowhere, and so cannot be trusted either.
        if system::is_open_to_users(&metadata) || (metadata.is_symlink() && !step.exists()) {
            return Some(step.into());
        }
        open_to_users(&step.parent()?.join(step.read_link().ok()?))
    })
}
