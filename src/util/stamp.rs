//! Tells from a file's metadata alone whether it has changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Unlike the time of modification, no program can set this back.
    changed: Duration,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok();
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().try_into().unwrap_or(0);
            (Duration::new(seconds, metadata.ctime_nsec() as u32), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified.map(since_epoch).unwrap_or_default(), 0);
        Self { size: metadata.len(), modified, changed, inode }
    }

    /// Whether the file system's clock has ticked since the change. Some tick every two seconds.
    pub fn has_settled(&self, now: SystemTime) -> bool {
        let tick = if self.changed.subsec_nanos().is_multiple_of(10_000_000) { 2100 } else { 50 };
        since_epoch(now).saturating_sub(self.changed) > Duration::from_millis(tick)
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
