//! What a call's arguments tell by their names alone, on any host: which commands it runs, and
//! which files it names. This is all that lwc has to go by for a tool that no table has.

use serde_json::{Map, Value};

use super::patch;

/// Keys whose value is run, or typed into a shell. All keys here are written as `plain` gives them.
const COMMAND_KEYS: &str =
    "command commands cmd commandline shellcommand script code argv chars stdin";
/// How the keys end whose value is a file or a folder, or a list of them.
const PATH_ENDINGS: &str = "path paths file files filename filenames directory dir folder include";
/// Keys of a list of changes to files.
const EDIT_LISTS: &str = "edits replacements";
/// Keys that hold what is to be written.
const CONTENT_KEYS: &str = "content contents text filetext data patch diff";
/// How the names of tools begin that only look at a file.
const READING_VERBS: &str = "read view list get search find grep show open";
/// The whole names of further such tools.
const READING_TOOLS: &str = "lwcexplore directorytree gitstatus gitlog gitshow gitdiff gitblame";

/// The contract's names for all that an unknown tool may be. Where a path could be read or
/// changed, as by `move_file`, the tool counts as both.
pub fn likely_tools(own_name: &str, arguments: &Value) -> Vec<&'static str> {
    let keys = || arguments.as_object().into_iter().flatten().map(|(key, _)| plain(key));
    let has_patch = texts(arguments).any(patch::is_patch);
    let has_edits = keys().any(|key| is_one_of(EDIT_LISTS, &key));
    let mut tools = Vec::new();
    if !matches!(command(arguments), Ok(None)) {
        tools.push("Bash");
    }
    let entries = arguments.as_object().into_iter().flatten();
    let names_a_path = entries.into_iter().any(|(key, value)| {
        is_path_key(key) && (value.is_string() || value.as_array().is_some_and(|it| !it.is_empty()))
    });
    // A tool that runs a command names the folder to run it in, and changes that no more than `Bash`.
    let only_runs = !tools.is_empty() && !keys().any(|key| key.ends_with("path"));
    if has_patch || has_edits || (names_a_path && keys().any(|key| key.starts_with("old"))) {
        tools.push("Edit");
    } else if names_a_path && keys().any(|key| is_one_of(CONTENT_KEYS, &key)) {
        tools.push("Write");
    } else if names_a_path && !only_runs {
        tools.push("Read");
        let name = plain(own_name);
        let only_reads = READING_VERBS.split(' ').any(|verb| name.starts_with(verb))
            || is_one_of(READING_TOOLS, &name);
        if !only_reads {
            tools.push("Write");
        }
    }
    if arguments["url"].is_string() {
        tools.push("WebFetch");
    }
    tools
}

/// A command that is in the call, and that lwc cannot give as a line of text.
pub struct Unreadable;

/// Every command in the arguments, at any depth, one on each line.
pub fn command(arguments: &Value) -> Result<Option<String>, Unreadable> {
    let mut lines = Vec::new();
    collect_commands(arguments, &mut lines)?;
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn collect_commands(value: &Value, lines: &mut Vec<String>) -> Result<(), Unreadable> {
    for item in value.as_array().into_iter().flatten() {
        collect_commands(item, lines)?;
    }
    let mut args = value["args"].as_array().map(Vec::as_slice);
    for (key, inner) in value.as_object().into_iter().flatten() {
        let key = plain(key);
        match inner {
            _ if !is_one_of(COMMAND_KEYS, &key) => collect_commands(inner, lines)?,
            Value::String(line) => lines.push(match args.take() {
                Some(words) => format!("{line} {}", quoted(words)?),
                None => line.clone(),
            }),
            Value::Array(items) if key == "commands" => {
                lines.extend(items.iter().filter_map(Value::as_str).map(String::from));
                collect_commands(inner, lines)?;
            }
            Value::Array(words) => lines.push(quoted(words)?),
            Value::Object(_) => lines.push(command(inner)?.ok_or(Unreadable)?),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    Ok(())
}

fn quoted(words: &[Value]) -> Result<String, Unreadable> {
    let words: Option<Vec<_>> = words.iter().map(Value::as_str).collect();
    shlex::try_join(words.ok_or(Unreadable)?).map_err(|_| Unreadable)
}

/// Whether some of the input is encoded, so that a guard would not find its words.
pub fn is_encoded(arguments: &Map<String, Value>) -> bool {
    arguments.iter().any(|(key, value)| plain(key).ends_with("base64") && value.is_string())
}

pub fn is_path_key(key: &str) -> bool {
    let key = plain(key);
    key != "profile" && PATH_ENDINGS.split(' ').any(|ending| key.ends_with(ending))
}

/// Keys that narrow a search to some files.
pub fn is_glob_key(key: &str) -> bool {
    is_one_of("glob globpattern includepattern fileglob", &plain(key))
}

pub fn is_edit_list(key: &str) -> bool {
    is_one_of(EDIT_LISTS, key)
}

/// The texts that may be a patch: each argument, or the one text that stands for them all.
pub fn texts(arguments: &Value) -> impl Iterator<Item = &str> {
    let values = arguments.as_object().into_iter().flat_map(Map::values);
    values.chain([arguments]).filter_map(Value::as_str)
}

/// `filepath` for `file_path`, `filePath` and `FilePath`.
fn plain(key: &str) -> String {
    key.replace(['_', '-'], "").to_ascii_lowercase()
}

fn is_one_of(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|known| known == key)
}
