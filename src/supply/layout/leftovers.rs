//! What a package has and lwc does not carry, so that nothing of it goes missing without a word.

use std::path::Path;

use serde_json::Value;

use super::description::Description;
use super::{Layout, Listed};
use crate::package::load::is_glob;
use crate::targets::plugin_formats::{
    AGENT_PLUGIN, AGENT_PLUGIN_SERVERS, MARKETPLACE_FILES, UNCARRIED, UNDESCRIBED, Uncarried,
};
use crate::text::with_slashes;

/// Whole sentences. `main` is the description that the layout goes by, and `all` are the package's.
pub fn of(
    layout: &Layout,
    root: &Path,
    main: &Description,
    all: &[Description],
    listed: Option<Listed>,
) -> Vec<String> {
    let described = [&main.json, listed.map_or(&Value::Null, |listed| listed.entry)];
    let mut sentences = Vec::new();
    let mut say = |lead: &str, items: Vec<String>, end: &str| {
        if !items.is_empty() {
            sentences.push(format!("{lead}: {}.{end}", items.join(", ")));
        }
    };
    let things = UNCARRIED.iter().filter_map(|thing| found(thing, root, described));
    say("Not carried, as only the plugin's own host can load them", things.collect(), "");
    let needed = described.into_iter().flat_map(needed_packages).collect();
    say("It depends on packages that are not added with it", needed, " Add each yourself.");
    let others = all.iter().filter(|other| other.file != main.file && !other.is_in(&AGENT_PLUGIN));
    let others = others.map(|other| with_slashes(other.file.strip_prefix(root).unwrap_or(root)));
    let unread = others.chain(unread_places(layout, root, all)).map(|path| format!("`{path}`"));
    let lead = match main.file.strip_prefix(root).ok().filter(|_| !main.json.is_null()) {
        Some(file) => format!("Not read, as lwc goes by `{}`", with_slashes(file)),
        None => "Not read".into(),
    };
    say(&lead, unread.collect(), "");
    if listed.is_none() && main.is_in(&UNDESCRIBED) {
        let lists = MARKETPLACE_FILES.iter().filter(|file| root.join(file).exists());
        let lists = lists.map(|file| format!("`{file}`")).collect();
        say("It is also a marketplace", lists, " Take one of its plugins with `--plugin NAME`.");
    }
    sentences
}

/// The thing with the place where it was found, such as "themes (`themes/`)".
fn found(thing: &Uncarried, root: &Path, described: [&Value; 2]) -> Option<String> {
    let is_given = |pointer: &&&str| {
        let mut values = described.iter().filter_map(|json| json.pointer(pointer));
        values.any(|value| !value.is_null() && value.as_array().is_none_or(|all| !all.is_empty()))
    };
    let key = thing.keys.iter().find(is_given).map(|pointer| pointer[1..].replace('/', "."));
    let path = thing.paths.iter().find(|path| root.join(path).exists());
    Some(format!("{} (`{}`)", thing.what, key.or(path.map(|path| shown(root, path)))?))
}

/// A plugin lists the plugins that it needs, and an apm package has them under `apm`.
fn needed_packages(description: &Value) -> Vec<String> {
    let dependencies = &description["dependencies"];
    let listed = dependencies.as_array().or(dependencies["apm"].as_array());
    let name = |item: &Value| {
        let name = [item, &item["name"], &item["git"]].into_iter().find_map(Value::as_str)?;
        Some(format!("`{name}`"))
    };
    listed.into_iter().flatten().filter_map(name).collect()
}

/// The usual places of parts, in any format that the package may be in, from which none was taken.
fn unread_places(layout: &Layout, root: &Path, all: &[Description]) -> Vec<String> {
    let formats = all.iter().map(|description| description.format).chain([&UNDESCRIBED]);
    let usual = formats.flat_map(|format| format.places).flat_map(|place| place.usual);
    let mut paths: Vec<_> = usual.chain(&[AGENT_PLUGIN_SERVERS, "hooks"]).copied().collect();
    paths.retain(|path| {
        let place = root.join(path);
        !is_glob(path) && place.exists() && !layout.takes_from(&place)
    });
    paths.sort_unstable();
    paths.dedup_by(|inner, outer| Path::new(inner).starts_with(outer));
    paths.into_iter().map(|path| shown(root, path)).collect()
}

fn shown(root: &Path, path: &str) -> String {
    if root.join(path).is_dir() { format!("{path}/") } else { path.into() }
}
