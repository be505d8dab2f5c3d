//! Reads the policies that `sync` has compiled for a scope.

use std::io::ErrorKind;

use super::PackageId;
use crate::environment::Environment;
use crate::policy::{Policy, compiled};
use crate::scope::Scope;
use crate::{regular_file, sent_json};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Each with the name of its package, and none where there is no file. The error ends a sentence
/// that begins with the file.
pub fn read(scope: Scope) -> Result<Vec<(String, Policy)>, String> {
    match regular_file::read(&scope.policy(), MAX_FILE_BYTES) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        Err(error) => Err(format!("cannot be read ({error})")),
        Ok(bytes) => sent_json::parse(&bytes)
            .map_err(|error| format!("is damaged ({error})"))
            .and_then(compiled::read),
    }
}

/// Where the policy of this package comes from, for a person or a model.
pub fn origin(environment: &Environment, scope: Scope, package: &str) -> String {
    let manifest = environment.display(&scope.manifest());
    match PackageId::named(package).is_a_manifests_own() {
        true => manifest,
        false => format!("the package `{package}` in {manifest}"),
    }
}
