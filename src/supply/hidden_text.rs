//! A package's part with hidden text is left out until the manifest accepts it.

use std::path::{Path, PathBuf};

use crate::fragment::Fragment;
use crate::package::accepted::{Accepted, Check};
use crate::package::hidden_text::{self, Hidden};
use crate::package::load::FolderFile;
use crate::package::{Content, PackageId, Part};
use crate::targets::{REGISTRY, Site};
use crate::text::with_slashes;

/// Why the part is left out, if it is. The manifest may name a file by its path in the package, or
/// by that of a copy, as the audit does.
pub fn objection(
    part: &Part,
    package: PackageId,
    accepted: &[Accepted],
    site: &Site,
) -> Option<String> {
    let origin = Path::new(part.origin.as_deref().unwrap_or_default());
    let is_accepted = |inside: &Path| {
        let mut paths = copies(part, package, site).into_iter().chain([origin.into()]);
        paths.any(|path| {
            accepted
                .iter()
                .any(|it| it.covers(Check::HIDDEN_TEXT, &with_slashes(&path.join(inside))))
        })
    };
    let (inside, hidden) =
        in_files_of(part).into_iter().find(|(inside, _)| !is_accepted(inside))?;
    let file = with_slashes(&origin.join(inside));
    Some(format!(
        "{file}, line {}, has hidden text: {}. To take it all the same, put `accept = [\"hidden-text:{}\"]` under `[audit]` in the manifest",
        hidden.line,
        hidden.describe(),
        globset::escape(&file),
    ))
}

/// The same for a file that a part links to. It ends a sentence about that file.
pub fn objection_to_file(file: &FolderFile, accepted: &[Accepted]) -> Option<String> {
    let path = with_slashes(&file.inside);
    let is_accepted = accepted.iter().any(|it| it.covers(Check::HIDDEN_TEXT, &path));
    let hidden = hidden_text::find(&path, &file.bytes).into_iter().find(|_| !is_accepted)?;
    Some(format!("has hidden text in line {}: {}", hidden.line, hidden.describe()))
}

/// The first in each file that has some, with the file's path in the part's folder.
fn in_files_of(part: &Part) -> Vec<(&Path, Hidden)> {
    let first_in = |name: &str, bytes: &[u8]| hidden_text::find(name, bytes).into_iter().next();
    let text = match &part.content {
        Content::Text(text) => text.clone(),
        Content::Document(document) => document.to_markdown(),
        Content::Hook(hook) => hook.command.clone(),
        Content::NativeHook(hook) => serde_json::Value::from(hook.entry.clone()).to_string(),
        Content::Folder(files) => {
            let found = files.iter().filter_map(|file| {
                let inside = file.inside.as_deref()?;
                let hidden = match &file.fragment {
                    Fragment::Copy(copy) => first_in(&inside.to_string_lossy(), &copy.bytes),
                    other => first_in(&inside.to_string_lossy(), other.text().as_bytes()),
                };
                Some((inside, hidden?))
            });
            return found.collect();
        }
        Content::Server(_) | Content::Policy(_) => return Vec::new(),
    };
    // Its source has the line that a person would look at.
    let in_source = || first_in(".md", &std::fs::read(part.source.as_ref()?).ok()?);
    Vec::from_iter(
        first_in(".md", text.as_bytes())
            .map(|hidden| (Path::new(""), in_source().unwrap_or(hidden))),
    )
}

fn copies(part: &Part, package: PackageId, site: &Site) -> Vec<PathBuf> {
    let surfaces: Vec<_> = REGISTRY.iter().map(|host| host.surfaces(site)).collect();
    let readings = surfaces.iter().flat_map(|surfaces| &surfaces.get(part.kind.surface).readings);
    let holders =
        readings.flat_map(|reading| &reading.sources).map(|it| it.holder(package, &part.name));
    holders.map(|holder| site.display(&holder).into()).collect()
}
