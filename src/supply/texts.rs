//! Makes a package's text ready for vetting: in the common form, and with its references resolved.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::layout::{Found, Layout};
use super::references::References;
use crate::package::load::{self, Resolved, Resolver, Role};
use crate::package::{kinds, links};
use crate::refusal::{Refusal, Result};
use crate::targets::plugin_formats::{MARKED_ENDINGS, WrittenFor};
use crate::targets::{self, Site, Translation};

/// For one part.
pub struct Texts {
    pub references: Rc<References>,
    /// `None` where the part is in the common form.
    pub form: Option<&'static dyn Translation>,
}

/// The form of the host that the part was written for.
pub fn form_of(found: &Found, layout: &Layout, site: &Site) -> Option<&'static dyn Translation> {
    let name = found.path.file_name()?.to_str()?;
    let host = match layout.written_for() {
        WrittenFor::All => None,
        WrittenFor::Host(id) => Some(id),
        WrittenFor::AsMarked => {
            MARKED_ENDINGS.iter().find(|(end, _)| name.ends_with(end)).map(|(_, id)| *id)
        }
    };
    let kind = if *found.kind == kinds::INSTRUCTIONS { &kinds::RULE } else { found.kind };
    let surfaces = targets::find(host.filter(|_| *kind != kinds::SKILL)?)?.surfaces(site);
    let sources = surfaces.get(kind.surface).readings.iter().flat_map(|reading| &reading.sources);
    let mut forms =
        sources.filter(|source| !source.is_for_skills()).filter_map(|it| it.translation());
    forms.find(|form| form.suffix().ends_with(".toml") == name.ends_with(".toml"))
}

impl Resolver for Texts {
    fn resolve(&self, file: &Path, text: &str, role: Role) -> Result<Resolved> {
        let skipped = |cause: String| Refusal::with_fix(file, cause, "Leave it out");
        let mut resolved = Resolved { text: text.into(), losses: Vec::new() };
        if let Some(form) = self.form {
            let own = load::parse_document(file, text)?;
            if role != Role::Instructions {
                let mut read = form.read(&own).map_err(skipped)?;
                if let Some(name) = own.fields.get("name").filter(|_| role == Role::Subagent) {
                    read.common.set("name", name.clone());
                }
                resolved = Resolved { text: read.common.to_markdown(), losses: read.losses };
            } else if load::declared_scope(file, text, &own)?.is_none() {
                form.read(&own).map_err(skipped)?;
            }
        } else if load::is_toml(file) {
            // Only Markdown is looked through, and TOML has the same keys in another spelling.
            return Err(skipped("a package's part must be Markdown".into()));
        }
        let text = self.with_mentions_as_links(file, &resolved.text, role);
        resolved.text = self.references.in_text(&text).map_err(skipped)?;
        Ok(resolved)
    }

    fn with_names<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.references.names.in_text(text)
    }
}

impl Texts {
    /// A host would follow the `@` lines of the file that it is led to, so a package's own file is
    /// linked to and not imported. In a command or a subagent, `@path` means the project's file.
    fn with_mentions_as_links(&self, file: &Path, text: &str, role: Role) -> String {
        let folder = file.parent().map(PathBuf::from).unwrap_or_default();
        let mut changed = text.to_string();
        for range in links::mentions(text).into_iter().rev() {
            let path = &text[range.start + 1..range.end];
            let target = links::target(&folder, path);
            let counts = match role {
                Role::Instructions => true,
                Role::Skill => !target.starts_with(&folder),
                _ => false,
            };
            if counts && target.starts_with(&self.references.folder) && target.is_file() {
                let order = if links::is_alone(text, &range) { links::ORDER_TO_READ } else { "" };
                let name = target.file_name().unwrap_or_default().to_string_lossy();
                changed.replace_range(range, &format!("{order}[{name}]({path})"));
            }
        }
        changed
    }
}
