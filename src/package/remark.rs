//! Something that a team should know of a package, such as what was left out of it and why.

use serde::{Serialize, Serializer};

#[derive(Clone, PartialEq)]
pub struct Remark {
    pub sentence: String,
    pub sort: RemarkSort,
}

/// How a short report may shorten a remark.
#[derive(Clone, PartialEq)]
pub enum RemarkSort {
    /// It says what the package may run or grant, which is always shown in full.
    Allowed,
    /// It shares one sentence with all that have this cause: the cause, the parts, and the fix.
    OfParts {
        cause: String,
        parts: Vec<String>,
        fix: String,
    },
    Other,
}

impl Serialize for Remark {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.sentence)
    }
}
