//! Kinds whose parts are entries of a host's config: servers, hooks and policies. A host has a place for each
//! such kind, and the place spells a part's entries. The engine lays all of them out in one way.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use super::dialect::Inexpressible;
use super::reading::Placement;
use super::servers::Kinship;
use super::site::Site;
use super::surface::Surface;
use crate::package::{PackageId, Part};

pub trait KeyedPlace {
    /// The file that takes the entries, or the folder that takes a file for each.
    fn path(&self) -> &Path;

    /// A folder in which it writes whole files.
    fn folder(&self) -> Option<&Path> {
        None
    }

    fn spell(&self, wanted: &Wanted) -> Result<Spelling, Inexpressible>;
}

/// A part that a host is to get. How it is spelled can depend on other hosts, which are given here
/// by their surfaces for the part's kind.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub site: &'a Site<'a>,
    pub package: PackageId,
    pub part: &'a Part,
    /// Those that get the part from the very same file, this host among them.
    pub sharers: &'a [&'a Surface],
    /// All that get the part.
    pub receivers: &'a [&'a Surface],
    /// Every host that lwc knows.
    pub everyone: &'a [&'a Surface],
}

#[derive(Default)]
pub struct Spelling {
    /// What carries the part.
    pub entries: Vec<Placement>,
    /// For an entry of the user's that stands in the slot of the first.
    pub recogniser: Option<Recogniser>,
    /// What the file needs beside any entry, such as its `version`.
    pub supports: Vec<Placement>,
    /// The host has the part already, by an entry of the user's. That is all there is in `entries`.
    pub is_there: bool,
    /// What the host does not get of the part. Each phrase follows "without".
    pub losses: Vec<String>,
}

/// Says how an entry is related to the part, and gives those of its keys that the part speaks of.
/// `None` for an entry that is something else.
pub type Recogniser = Rc<dyn Fn(&Value) -> Option<(Kinship, Value)>>;

impl Surface {
    pub fn keyed_place(&self) -> Option<&dyn KeyedPlace> {
        let servers = self.servers.as_ref().map(|place| place as &dyn KeyedPlace);
        let hooks = self.hooks.as_ref().map(|place| place as &dyn KeyedPlace);
        servers.or(hooks).or(self.policy.as_ref().map(|place| place as &dyn KeyedPlace))
    }
}
