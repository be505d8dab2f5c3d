//! Writes a plan, all or nothing, and ends a commit that was interrupted.

mod disk;
mod recover;
mod write;
mod writer;

#[cfg(test)]
pub use disk::DiskCall;
pub use disk::{Disk, RealDisk};
pub use recover::Recovery;
pub use write::Failure;
pub use writer::{Writer, hold_off_writers, load};
