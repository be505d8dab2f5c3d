//! The JSON that a server's README offers for pasting, in whichever host's form it is.

use std::rc::Rc;

use serde_json::{Value, json};

use super::Servers;
use crate::edit;
use crate::fragment::Format;
use crate::package::server::Server;
use crate::targets::dialect::{DecodedEntry, Entry};
use crate::targets::{REGISTRY, Site};

/// Claude Code's key for a command that prints a server's headers, such as its login.
const HEADERS_FROM_A_COMMAND: &str = "headersHelper";

#[derive(Default)]
pub struct Snippet {
    /// They may hold secrets as text; `literal_secrets::replace` takes those out.
    pub servers: Vec<(String, Server)>,
    /// What could not be carried, in whole sentences that quote no value.
    pub notes: Vec<String>,
}

/// Reads servers by name, with or without the keys that a host keeps them under, and with or
/// without the outer braces. The error is a cause that quotes no value.
pub fn read_snippet(bytes: &[u8], site: &Site) -> Result<Snippet, String> {
    let text = crate::text::decode(bytes).text;
    let text = match text.trim_start().starts_with('"') {
        true => format!("{{{text}\n}}"),
        false => text.into_owned(),
    };
    let document = edit::parse(Rc::new(text.into_bytes()), Format::Jsonc);
    let document = document.map_err(|error| {
        let refusal = crate::refusal::Refusal::edit("the snippet".as_ref(), error);
        refusal.describe(site.environment)
    })?;
    // Every host has a place for servers in the home folder.
    let forms =
        REGISTRY.iter().filter_map(|host| host.surfaces(&site.at_home()).servers().cloned());
    let forms: Vec<_> = forms
        .filter(|form| matches!(form.format, Format::Json | Format::Jsonc))
        .map(|form| Servers { location: site.location, ..form })
        .collect();
    let mut entries =
        document.get(&[]).and_then(Value::as_object).ok_or("the snippet is not a JSON object")?;
    while let Some(inner) = unwrapped(entries, &forms) {
        entries = inner;
    }
    if is_a_server(&entries.clone().into(), &forms) {
        return Err("the snippet does not name its server: write `{\"NAME\": {…}}`".into());
    }
    let mut snippet = Snippet::default();
    for (name, entry) in entries {
        match best_reading(entry, &forms) {
            Err(cause) => snippet.notes.push(format!("`{name}` is left out, as {cause}.")),
            Ok(DecodedEntry { server, rest, inputs, .. }) => {
                let lost = rest.keys().map(|key| format!("`{name}`: `{key}` is not carried."));
                let to_set =
                    inputs.iter().map(|it| format!("`{name}`: set {it} where the hosts run."));
                snippet.notes.extend(lost.chain(to_set));
                snippet.servers.push((name.clone(), server));
            }
        }
    }
    Ok(snippet)
}

fn unwrapped<'e>(map: &'e Entry, forms: &[Servers]) -> Option<&'e Entry> {
    let wrappers = forms.iter().flat_map(|form| &form.keys).filter_map(|key| map.get(key));
    wrappers.filter(|inner| !is_a_server(inner, forms)).find_map(Value::as_object)
}

fn is_a_server(entry: &Value, forms: &[Servers]) -> bool {
    forms.iter().any(|form| form.read(entry).is_ok())
}

/// The reading that leaves the fewest keys unexplained. One that leaves out arguments, variables or
/// headers would be another server, and does not count.
fn best_reading(entry: &Value, forms: &[Servers]) -> Result<DecodedEntry, String> {
    let is_essential = |key: &str| {
        let is_given = ![Value::Null, json!([]), json!({})].contains(&entry[key]);
        let is_known = forms.iter().any(|form| essential_keys(form).any(|known| known == key));
        is_given && (is_known || key == HEADERS_FROM_A_COMMAND)
    };
    let whole = |form: &Servers| {
        let reading = form.read(entry)?;
        match reading.rest.keys().find(|key| is_essential(key)) {
            Some(key) => Err(format!("it needs its `{key}`, which lwc cannot carry")),
            // A host that expands nothing would take another's placeholder for text.
            None if reading.server.to_table().to_string().contains("$${") => {
                Err("it has a placeholder that lwc cannot carry".into())
            }
            None => Ok(reading),
        }
    };
    let best = forms.iter().filter_map(|form| whole(form).ok());
    let best = best.min_by_key(|it| (it.rest.len(), !it.is_sse_by_guess));
    // Of the causes, the best is that of the form which has the most of the entry's keys.
    let fit = |form: &&Servers| {
        let known = essential_keys(form).filter(|key| entry.get(key).is_some()).count();
        (known, !form.dialect.spellings.is_empty())
    };
    best.map_or_else(|| whole(forms.iter().rev().max_by_key(fit).ok_or("it is no server")?), Ok)
}

fn essential_keys(form: &Servers) -> impl Iterator<Item = &'static str> {
    let own = form.dialect;
    let optional =
        [own.args, own.env_file, own.passed_variables, own.bearer_variable, own.header_variables];
    [own.command, own.env, own.headers].into_iter().chain(optional.into_iter().flatten())
}
