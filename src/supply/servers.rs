//! A package's servers, with paths that lead to its files in every clone.

use std::path::Path;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::layout::{Layout, Settings};
use super::references::{References, Rooted, map_strings};
use crate::edit::Draft;
use crate::fragment::Format;
use crate::package::Content;
use crate::package::manifest::Manifest;
use crate::package::server::{Endpoint, Field, Server};
use crate::package::source::inner_path;
use crate::package::template::{Segment, Template, WORKSPACE_FOLDER, is_variable_name};
use crate::targets::plugin_formats::{
    DATA_VARIABLES, HOOKS_PLUGIN_VARIABLES, HOOKS_PROJECT_VARIABLE, OPTION_PREFIX,
};
use crate::targets::{Site, read_snippet};

const ROOT: &str = HOOKS_PLUGIN_VARIABLES[1];
const DATA: &str = DATA_VARIABLES[1];

/// The servers of a plugin's JSON as it has them, and sentences on what was left out. A package that
/// is described for several hosts has each server several times, and the first counts.
pub fn read(layout: &Layout, site: &Site, folder: &Path) -> (Vec<(String, Server)>, Vec<String>) {
    let (mut all, mut notes) = (Vec::<(String, Server)>::new(), Vec::new());
    for settings in &layout.servers {
        let servers = match settings.is_portable {
            true => read_portable(settings, folder, &mut notes),
            false => read_common(settings, site, &mut notes),
        };
        for (name, mut server) in servers {
            if let Endpoint::Stdio(program) = &mut server.endpoint {
                let passed = layout.passed_variables.iter().filter(|it| is_variable_name(it));
                for name in passed {
                    program.env.entry(name.clone()).or_insert(Template::reference(name));
                }
                let is_here = |cwd: &Template| {
                    cwd.as_literal().and_then(inner_path).is_some_and(|it| it.is_empty())
                };
                let has_own_folder = layout.format.is_some_and(|it| it.has_own_working_folder);
                if (has_own_folder || settings.is_portable)
                    && program.cwd.as_ref().is_some_and(is_here)
                {
                    program.cwd = Some(Template::reference(ROOT));
                }
            }
            if !settings.is_portable || !all.iter().any(|(known, _)| *known == name) {
                all.push((name, server));
            }
        }
    }
    (all, notes)
}

fn read_common(settings: &Settings, site: &Site, notes: &mut Vec<String>) -> Vec<(String, Server)> {
    let mut json = References::with_common_placeholders(&settings.json);
    json.as_object_mut().map(|members| members.shift_remove("$schema"));
    match read_snippet(json.to_string().as_bytes(), site) {
        Ok(snippet) => {
            notes.extend(snippet.notes);
            snippet.servers
        }
        Err(cause) => {
            notes.push(format!("Its servers are left out: {cause}."));
            Vec::new()
        }
    }
}

/// Agent Plugins fill in two placeholders, and take every other `${` for text.
fn read_portable(
    settings: &Settings,
    folder: &Path,
    notes: &mut Vec<String>,
) -> Vec<(String, Server)> {
    let escaped = map_strings(&settings.json["mcpServers"], &|text| {
        let unescape = |text: String, name: &str| {
            text.replace(&format!("$${{{name}}}"), &format!("${{{name}}}"))
        };
        [ROOT, DATA].into_iter().fold(text.replace("${", "$${"), unescape)
    });
    let mut servers = Vec::new();
    for (name, entry) in escaped.as_object().into_iter().flatten() {
        let mut table: Map<_, _> = entry.as_object().cloned().unwrap_or_default();
        if table.shift_remove("type").is_some_and(|kind| kind == "sse") {
            table.insert("transport".into(), "sse".into());
        }
        match checked(name, table.into(), folder) {
            Ok(mut server) => {
                if let Endpoint::Stdio(program) = &mut server.endpoint {
                    program.cwd.get_or_insert(Template::reference(ROOT));
                    program.env.extend([ROOT, DATA].map(|it| (it.into(), Template::reference(it))));
                }
                servers.push((name.clone(), server));
            }
            Err(cause) => notes.push(format!("`{name}` is left out, as {cause}.")),
        }
    }
    servers
}

/// `layout` tells a plugin's server from one in a manifest. The error is why it is left out.
pub fn rooted(
    name: &str,
    mut server: Server,
    layout: &Layout,
    references: &References,
) -> Result<Rooted, String> {
    fill_in(&mut server, |name| match name.strip_prefix(OPTION_PREFIX) {
        Some(key) => references.options.of_variable(key).map(Some),
        None => Ok((name == HOOKS_PROJECT_VARIABLE).then(|| Template::reference(WORKSPACE_FOLDER))),
    })?;
    let shown = shown(&server);
    for (field, _, template) in server.endpoint.strings_mut() {
        if let Some(path) = own_path(template, field, &references.folder) {
            *template = Template::reference(ROOT).with_literal("/").with_literal(&path);
        }
    }
    let variables = server.endpoint.variables();
    let has = |names: [&str; 2]| names.iter().any(|name| variables.contains_key(*name));
    let (needs_root, has_data) = (has(HOOKS_PLUGIN_VARIABLES), has(DATA_VARIABLES));
    if let Endpoint::Stdio(program) = &mut server.endpoint {
        let mut export = |name: &str, value: &str| {
            program.env.entry(name.into()).or_insert(Template::reference(value));
        };
        // A plugin's own program may read these as well as get them in its arguments.
        let is_plugins_program = needs_root && layout.format.is_some();
        if is_plugins_program {
            export(HOOKS_PLUGIN_VARIABLES[0], ROOT);
            export(DATA_VARIABLES[0], DATA);
            export(HOOKS_PROJECT_VARIABLE, WORKSPACE_FOLDER);
        }
        // The launcher makes the folder that this variable names.
        if is_plugins_program || has_data {
            export(DATA, DATA);
            program.always_launched = true;
        }
    }
    fill_in(&mut server, |name| Ok(references.folder_in_server(name)))?;
    let server = checked(name, server.to_table(), &references.folder)?;
    Ok(Rooted { content: Content::Server(server), shown, needs_root })
}

/// Replaces each reference for whose name `value_of` has something.
fn fill_in(
    server: &mut Server,
    value_of: impl Fn(&str) -> Result<Option<Template>, String>,
) -> Result<(), String> {
    for (_, _, template) in server.endpoint.strings_mut() {
        let mut filled = Template::default();
        for segment in template.segments() {
            let value = match segment {
                Segment::Reference { name, .. } => value_of(name)?,
                Segment::Literal(_) => None,
            };
            let segments = value.as_ref().map_or(std::slice::from_ref(segment), Template::segments);
            filled = segments.iter().fold(filled, Template::with_segment);
        }
        *template = filled;
    }
    Ok(())
}

/// A word without a slash may as well be a program on `PATH`, or a subcommand.
fn own_path(template: &Template, field: Field, folder: &Path) -> Option<String> {
    let text = template.as_literal()?;
    let path = inner_path(text).filter(|path| !path.is_empty())?;
    let is_own = match field {
        Field::Cwd => folder.join(&path).is_dir(),
        Field::Command => text.contains('/') && folder.join(&path).is_file(),
        Field::Args => text.contains(['/', '.']) && folder.join(&path).is_file(),
        _ => false,
    };
    is_own.then_some(path)
}

/// A package's server is held to the rules of a project's manifest, such as that it has no secret.
fn checked(name: &str, table: Value, root: &Path) -> Result<Server, String> {
    let mut draft = Draft::default();
    draft
        .insert(&Format::Toml.entry(&["servers", name], table), &mut Vec::new())
        .map_err(|error| error.cause)?;
    let manifest = Manifest::parse_of_package(root, Rc::clone(draft.bytes()), root);
    match manifest.map_err(|refusal| refusal.cause)?.parts.pop().map(|part| part.content) {
        Some(Content::Server(server)) => Ok(server),
        _ => Err("it is no server".into()),
    }
}

/// What the server runs or contacts, for a person to read.
fn shown(server: &Server) -> String {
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
