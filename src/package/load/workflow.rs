//! A plugin's workflow. Its host runs it only when it is called, so it is copied as a Skill's script is.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::loader::Loader;
use crate::package::document::Document;
use crate::package::{Content, Part, kinds};
use crate::refusal::{Refusal, Result};

/// A host knows a workflow by the first `name` of the `meta` that its script exports.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"export\s+const\s+meta\s*=\s*\{[^{}]*?\bname["']?\s*:\s*["'`]([\w.-]+)["'`]"#)
        .expect("the pattern is valid")
});

pub fn workflow(loader: &mut Loader, path: &Path) -> Result<Part> {
    let source = loader.real(path)?;
    let mut script = loader.text(&source)?;
    if let Some(vetting) = &loader.vetting {
        script = vetting.resolver.with_names(&script).into_owned();
    }
    let Some(range) = NAME.captures(&script).and_then(|found| Some(found.get(1)?.range())) else {
        return Err(Refusal::with_fix(path, "it exports no `meta` with a plain `name`", "Add one"));
    };
    let name = script[range.clone()].to_string();
    if let Some(new_name) = loader.vetting.as_ref().and_then(|it| it.new_name.as_ref()) {
        // The name stands between quotes in a script, where no other character may end them.
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        script.replace_range(range, &new_name.replace(|c| !is_plain(c), "-"));
    }
    let content = Content::Document(Document::new(Default::default(), &script));
    Ok(loader.part(&kinds::WORKFLOW, &name, [path, &source], content))
}
