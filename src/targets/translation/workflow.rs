//! Workflows. Only one host has them, so a script is written as it is.

use super::{Inexpressible, Read, Translation, Written};
use crate::package::document::Document;

pub struct Script;

pub static SCRIPT: Script = Script;

impl Translation for Script {
    fn suffix(&self) -> &'static str {
        ".js"
    }

    fn write(&self, _name: &str, common: &Document) -> Result<Written, Inexpressible> {
        Ok(Written { text: common.body.clone(), ..Written::default() })
    }

    fn read(&self, own: &Document) -> Result<Read, String> {
        Ok(Read::lossless(own))
    }
}
