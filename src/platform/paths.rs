//! One spelling for each path. Windows gives real paths as `\\?\C:\…` or `\\?\UNC\server\…`, which
//! neither equal nor lie inside the paths that people and other programs write.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The real path, spelled as people write it whatever its length: the standard library adds the
/// prefix again where a call needs it.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let Some(text) = real.to_str().filter(|_| cfg!(windows)) else { return Ok(real) };
    let plain = PathBuf::from(&*without_verbatim_prefix(text));
    // Without the prefix, a name such as `NUL` or `notes.` means another file.
    let is_same_file = std::path::absolute(&plain).is_ok_and(|meant| meant == plain);
    Ok(if is_same_file { plain } else { real })
}

/// A Windows path as people write it. A volume without a drive letter has no other spelling.
pub fn without_verbatim_prefix(path: &str) -> Cow<'_, str> {
    let Some(rest) = path.strip_prefix(r"\\?\") else { return path.into() };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if rest.get(1..2) == Some(":") => rest.into(),
        None => path.into(),
    }
}

/// Resolves `..` without asking the disk.
pub fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
        path
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_lose_the_prefix_at_any_length() {
        let long = r"folder\".repeat(60);
        for (real, plain) in [
            (r"\\?\C:\work".to_string(), r"C:\work".to_string()),
            (r"\\?\UNC\server\share\work".into(), r"\\server\share\work".into()),
            (format!(r"\\?\C:\{long}"), format!(r"C:\{long}")),
            (format!(r"\\?\UNC\server\share\{long}"), format!(r"\\server\share\{long}")),
        ] {
            assert_eq!(without_verbatim_prefix(&real), plain);
            assert_eq!(without_verbatim_prefix(&plain), plain);
        }
        let volume = r"\\?\Volume{26a21bda}\work";
        assert_eq!(without_verbatim_prefix(volume), volume);
    }

    #[test]
    fn a_long_path_lies_inside_its_short_project() {
        let project = tempfile::tempdir().unwrap();
        let inside: PathBuf = std::iter::repeat_n("a-folder-with-a-long-name", 12).collect();
        std::fs::create_dir_all(project.path().join(&inside)).unwrap();
        let real = canonicalize(&project.path().join(&inside)).unwrap();
        assert_eq!(real, canonicalize(project.path()).unwrap().join(inside));
    }
}
