//! Keeps git from changing the line ends of a package's scripts.
//!
//! With `core.autocrlf`, git checks text files out with CRLF. A shell cannot start such a script,
//! and a guard that cannot start blocks every call.

use std::path::Path;
use std::rc::Rc;

use crate::fragment::{FileCopy, Fragment};
use crate::meaning::{Language, Record};
use crate::package::{Content, Package};
use crate::sha256::Sha256;

const FILE: &str = ".gitattributes";
const RULE: &str =
    "# Written by lwc, so that git keeps the line ends that scripts need.\n* -text\n";

/// Adds a `.gitattributes` to the copy of the whole package, and to each Skill that has a script.
pub fn protect_scripts(package: &mut Package) {
    let skills = package.parts.iter_mut().filter_map(|part| match &mut part.content {
        Content::Folder(files) if files.iter().any(|file| file.is_script()) => Some(files),
        _ => None,
    });
    for files in skills.chain([&mut package.whole]).filter(|files| !files.is_empty()) {
        let bytes = Rc::new(RULE.as_bytes().to_vec());
        let copy =
            Fragment::Copy(FileCopy { sha256: Sha256::of(&bytes), executable: false, bytes });
        let language = Language::of(&copy, Path::new(FILE), false);
        files.insert(0, Record::of(copy, language).inside(Some(FILE.into())).into());
    }
}
