//! A package's servers, with paths that lead to its files in every clone.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use crate::edit::Draft;
use crate::fragment::Format;
use crate::package::load::Vetting;
use crate::package::manifest::Manifest;
use crate::package::server::{Endpoint, Field, Server};
use crate::package::source::inner_path;
use crate::package::template::Template;
use crate::package::{Content, PackageId, whole_copy_path};
use crate::targets::plugin_formats::DATA_VARIABLES;
use crate::targets::{Site, read_snippet};

pub struct Rooting<'a> {
    pub site: &'a Site<'a>,
    pub package: PackageId,
    /// The package's folder, as it is read.
    pub folder: &'a Path,
}

impl Rooting<'_> {
    /// The servers of a plugin's JSON, and sentences on what was left out.
    pub fn read(&self, json: &Value) -> (Vec<(String, Server)>, Vec<String>) {
        let mut json = json.clone();
        json.as_object_mut().map(|members| members.shift_remove("$schema"));
        match read_snippet(json.to_string().as_bytes(), self.site) {
            Ok(snippet) => (snippet.servers, snippet.notes),
            Err(cause) => (Vec::new(), vec![format!("Its servers are left out: {cause}.")]),
        }
    }

    /// The error is why the server is left out. `vetting` learns whether it needs the whole package.
    pub fn root(
        &self,
        name: &str,
        mut server: Server,
        is_agent_plugin: bool,
        vetting: &mut Vetting,
    ) -> Result<Server, String> {
        let base = self.site.by_location("${userHome}", "${workspaceFolder}");
        let root = format!("{base}/{}", whole_copy_path(self.package));
        let data =
            format!("${{userHome}}/{}/{}", crate::launcher::DATA_FOLDER, self.package.name());
        if let (true, Endpoint::Stdio(program)) = (is_agent_plugin, &mut server.endpoint) {
            program.cwd.get_or_insert(Template::reference("PLUGIN_ROOT"));
            program.env.extend(
                ["PLUGIN_ROOT", "PLUGIN_DATA"].map(|name| (name.into(), Template::reference(name))),
            );
        }
        let mut has_data = false;
        for (field, _, template) in server.endpoint.strings_mut() {
            let mut text = template.to_string();
            if matches!(field, Field::Command | Field::Args | Field::Cwd)
                && self.is_own_path(&text, field)
            {
                text = format!("${{PLUGIN_ROOT}}/{}", text.trim_start_matches("./"));
            }
            let text = vetting.with_root(&text, &root);
            let rooted = DATA_VARIABLES
                .iter()
                .fold(text.clone(), |text, variable| text.replace(variable, &data));
            has_data |= rooted != text;
            *template = Template::parse(&rooted)?;
        }
        // The launcher makes the folder that this variable names.
        if let (true, Endpoint::Stdio(program)) = (has_data, &mut server.endpoint) {
            program.env.insert("PLUGIN_DATA".into(), Template::parse(&data)?);
            program.always_launched = true;
        }
        checked(name, &server, self.folder)
    }

    /// A word without a slash may as well be a program on `PATH`, or a subcommand.
    pub fn is_own_path(&self, text: &str, field: Field) -> bool {
        let path =
            inner_path(text).filter(|path| !path.is_empty()).map(|path| self.folder.join(path));
        match field {
            Field::Cwd => path.is_some_and(|path| path.is_dir()),
            Field::Command => text.contains('/') && path.is_some_and(|path| path.is_file()),
            _ => text.contains(['/', '.']) && path.is_some_and(|path| path.is_file()),
        }
    }
}

/// A package's server is held to the rules of a project's manifest, such as that it has no secret.
fn checked(name: &str, server: &Server, root: &Path) -> Result<Server, String> {
    let mut draft = Draft::default();
    draft
        .insert(&Format::Toml.entry(&["servers", name], server.to_table()), &mut Vec::new())
        .map_err(|error| error.cause)?;
    let manifest = Manifest::parse_of_package(root, Rc::clone(draft.bytes()), root);
    match manifest.map_err(|refusal| refusal.cause)?.parts.pop().map(|part| part.content) {
        Some(Content::Server(server)) => Ok(server),
        _ => Err("it is no server".into()),
    }
}

/// What the server runs or contacts, for a person to read.
pub fn shown(server: &Server) -> String {
    let mut endpoint = server.endpoint.clone();
    let (mut settings, mut words, mut details) = (Vec::new(), Vec::new(), Vec::new());
    for (field, key, text) in endpoint.strings_mut() {
        match field {
            Field::Command | Field::Args | Field::Url => words.push(text.to_string()),
            // A variable such as `NODE_OPTIONS` decides what runs as much as an argument does.
            Field::Env if *text != Template::reference(key) => {
                settings.push(format!("{key}={text}"))
            }
            Field::Env => {}
            Field::Cwd | Field::EnvFile => details.push(format!(", `{} = {text}`", field.name())),
            Field::Headers | Field::OAuth => details.push(format!(", `{key}: {text}`")),
        }
    }
    if !server.host_keys.is_empty() {
        details.push(format!(", `host = {}`", serde_json::json!(server.host_keys)));
    }
    let line = format!("`{}`{}", [settings, words].concat().join(" "), details.concat());
    let is_users = |name: &String| !name.ends_with("PLUGIN_ROOT") && !name.ends_with("PLUGIN_DATA");
    let variables = server.endpoint.variables().into_keys().filter(is_users);
    let variables = Vec::from_iter(variables).join(", ");
    if variables.is_empty() { line } else { format!("{line} with your {variables}") }
}
