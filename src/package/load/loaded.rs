//! What came of loading a scope's manifest.

use std::rc::Rc;

use super::Setup;
use crate::package::Package;
use crate::refusal::{Refusal, Result};

/// A manifest is loaded once for each command, and every plan shares the result.
#[derive(Clone)]
pub enum Loaded {
    NoManifest,
    /// The manifest cannot be read, or does not parse.
    Refused(Refusal),
    Setup(Rc<Setup>),
}

impl From<Result<Option<Setup>>> for Loaded {
    fn from(result: Result<Option<Setup>>) -> Self {
        match result {
            Ok(None) => Self::NoManifest,
            Ok(Some(setup)) => Self::Setup(Rc::new(setup)),
            Err(refusal) => Self::Refused(refusal),
        }
    }
}

impl Loaded {
    /// `None` also where the manifest was refused.
    pub fn setup(&self) -> Option<&Setup> {
        self.unless_refused().ok()?
    }

    pub fn unless_refused(&self) -> Result<Option<&Setup>> {
        match self {
            Self::NoManifest => Ok(None),
            Self::Refused(refusal) => Err(refusal.clone()),
            Self::Setup(setup) => Ok(Some(setup)),
        }
    }

    /// Why the manifest, or a source that it names, cannot be read.
    pub fn failure(&self) -> Option<&Refusal> {
        match self {
            Self::NoManifest => None,
            Self::Refused(refusal) => Some(refusal),
            Self::Setup(setup) => setup.failure.as_ref(),
        }
    }

    /// The manifest's packages, without lwc's own.
    pub fn packages(&self) -> &[Package] {
        self.setup().map_or(&[], |setup| &setup.packages)
    }
}
