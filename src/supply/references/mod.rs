//! The one step that resolves what a package's parts refer to. In its own host a plugin stays in one
//! folder under one name. lwc takes it apart, so each reference is rewritten to lead where it did.
//!
//! | reference | becomes | in |
//! |---|---|---|
//! | `plugin:name`, `mcp__plugin_PLUGIN_SERVER__tool` | the name that the part is installed under | `names` |
//! | `${user_config.key}` | the option's value | `options` |
//! | the plugin's root and its data folder | `.lwc/packages/NAME`, `~/.lwc/data/NAME` | here |
//! | a relative link, an `@file` | a link to the file, which is brought along | `links` |
//!
//! Texts are resolved before they are vetted, so that vetting sees what is written.

mod links;
mod names;
mod options;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

pub use self::links::{bring_along, is_copied};
pub use self::names::{Names, Use};
pub use self::options::Options;
use crate::fragment::Location;
use crate::launcher::DATA_FOLDER;
use crate::package::template::{Template, USER_HOME, WORKSPACE_FOLDER};
use crate::package::{Content, PackageId, whole_copy_path};
use crate::scope::Scope;
use crate::targets::plugin_formats::{
    DATA_VARIABLES, HOOKS_PLUGIN_VARIABLES, HOOKS_PROJECT_VARIABLE, PLACEHOLDERS,
};

/// Either folder's variable. Without braces, `$PLUGIN_ROOT` is as often a script's own.
static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let names = [HOOKS_PLUGIN_VARIABLES, DATA_VARIABLES].concat().join("|");
    let bare = format!("{}|{}", HOOKS_PLUGIN_VARIABLES[0], DATA_VARIABLES[0]);
    Regex::new(&format!(r"\$(?:\{{({names})\}}|({bare})\b)")).expect("the pattern is valid")
});

pub struct References {
    pub package: PackageId,
    /// The package's folder, as it is read.
    pub folder: PathBuf,
    /// The one whose root has the package's folder.
    pub scope: Scope,
    pub names: Names,
    pub options: Options,
}

/// A server or a hook as it is installed.
pub struct Rooted {
    pub content: Content,
    /// What it runs or contacts, for a person to read.
    pub shown: String,
    pub needs_root: bool,
}

impl References {
    /// For a text that a model reads. The error ends a sentence on why its part is left out.
    pub fn in_text(&self, text: &str) -> Result<String, String> {
        let text = self.names.in_text(text);
        let path = |found: &Captures| {
            let is_root = HOOKS_PLUGIN_VARIABLES.contains(&variable_in(found));
            let folder = if is_root { whole_copy_path(self.package) } else { self.data_path() };
            // A shell expands a tilde only at the start of a word, and never within quotes.
            let before = text[..found.get(0).map_or(0, |it| it.start())].chars().next_back();
            match before {
                _ if is_root && self.scope.location != Location::Global => {
                    self.scope.root_in_text() + &folder
                }
                Some('"' | '=') => format!("$HOME/{folder}"),
                _ => format!("~/{folder}"),
            }
        };
        self.options.in_text(&FOLDER.replace_all(&text, path))
    }

    /// For the JSON of hooks, in which the folders stay variables.
    pub fn in_settings(&self, json: &Value) -> Value {
        map_strings(json, &|text| self.names.in_text(&with_common_placeholders(text)).into_owned())
    }

    /// For the JSON of servers, in which every placeholder must be a variable in braces.
    pub fn with_common_placeholders(json: &Value) -> Value {
        map_strings(json, &|text| {
            let in_braces = |found: &Captures| format!("${{{}}}", variable_in(found));
            let text = with_common_placeholders(text);
            options::named_as_variables(&FOLDER.replace_all(&text, in_braces)).into_owned()
        })
    }

    /// What a server's reference to this variable stands for, if it is one of the two folders.
    pub fn folder_in_server(&self, variable: &str) -> Option<Template> {
        let (base, folder) = if HOOKS_PLUGIN_VARIABLES.contains(&variable) {
            let base = match self.scope.location {
                Location::Global => USER_HOME,
                Location::Local | Location::Personal => WORKSPACE_FOLDER,
                Location::Managed => return Some(Template::literal(&self.root_in_shell())),
            };
            (base, whole_copy_path(self.package))
        } else {
            DATA_VARIABLES.contains(&variable).then(|| (USER_HOME, self.data_path()))?
        };
        Some(Template::reference(base).with_literal("/").with_literal(&folder))
    }

    pub fn root_in_shell(&self) -> String {
        let base = match self.scope.location {
            Location::Global => "$HOME/".into(),
            Location::Local | Location::Personal => format!("${HOOKS_PROJECT_VARIABLE}/"),
            Location::Managed => self.scope.root_in_text(),
        };
        base + &whole_copy_path(self.package)
    }

    pub fn data_in_shell(&self) -> String {
        format!("$HOME/{}", self.data_path())
    }

    /// Whether a resolved text needs the copy of the whole package.
    pub fn is_root_in(&self, text: &str) -> bool {
        text.contains(&whole_copy_path(self.package))
    }

    fn data_path(&self) -> String {
        format!("{DATA_FOLDER}/{}", self.package.name())
    }
}

fn variable_in<'t>(found: &Captures<'t>) -> &'t str {
    found.get(1).or(found.get(2)).map_or("", |name| name.as_str())
}

fn with_common_placeholders(text: &str) -> Cow<'_, str> {
    PLACEHOLDERS.iter().fold(text.into(), |text, (own, common)| match text.contains(own) {
        true => text.replace(own, common).into(),
        false => text,
    })
}

/// The JSON with each of its strings changed, but not its keys.
pub fn map_strings(json: &Value, change: &dyn Fn(&str) -> String) -> Value {
    match json {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(map) => map.iter().map(|(key, it)| (key, map_strings(it, change))).collect(),
        other => other.clone(),
    }
}
