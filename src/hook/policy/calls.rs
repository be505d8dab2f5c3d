//! What a host's call of a tool does, in the terms that rules know.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::environment::Os;
use crate::policy::{Call, Deed, Session, Syntax, Unreadable};
use crate::targets::{Action, HookDialect, ToolCall};

/// The keys under which a shell's tool is told where to run.
const FOLDER_KEYS: [&str; 6] =
    ["workdir", "cwd", "dir_path", "directory", "working_directory", "working_dir"];
/// The keys under which a tool is told which subagent or Skill to start.
const DELEGATE_KEYS: [&str; 5] = ["subagent_type", "agent_type", "agent", "skill", "name"];

pub fn deeds(
    mut call: ToolCall,
    dialect: &HookDialect,
    session: &Session,
    os: Os,
) -> Result<BTreeSet<Deed>, String> {
    let delegate = first_text(&call.arguments, &DELEGATE_KEYS).map(String::from);
    let names = call.tools.iter().copied().chain(call.other_names.iter().map(String::as_str));
    let named = names.map(|name| Call::Tool(name, delegate.as_deref()));
    let mut deeds: BTreeSet<_> = named.flat_map(|call| call.deeds(session)).collect();
    let shell = syntax_of(&call, dialect, os);
    call.class_a_servers_tool();
    for action in call.actions() {
        if let Some(cause) = action.unreadable {
            return Err(format!("it cannot read this call of `{}`, as {cause}", call.own_name));
        }
        deeds.extend(deeds_of(&action, shell, session));
    }
    Ok(deeds)
}

/// What one of a call's actions does, without the others.
pub fn deeds_of_action(action: &Action, shell: Syntax, session: &Session) -> BTreeSet<Deed> {
    let delegate = first_text(&action.arguments, &DELEGATE_KEYS);
    let mut deeds = Call::Tool(&action.tool, delegate).deeds(session);
    deeds.extend(deeds_of(action, shell, session));
    deeds
}

pub fn syntax_of(call: &ToolCall, dialect: &HookDialect, os: Os) -> Syntax {
    match os {
        _ if call.own_name.eq_ignore_ascii_case("powershell") => Syntax::PowerShell,
        Os::Windows if dialect.tools.is_some() => Syntax::Either,
        _ => Syntax::Bash,
    }
}

fn deeds_of(action: &Action, shell: Syntax, session: &Session) -> Vec<Deed> {
    let arguments = &action.arguments;
    let calls: Vec<_> = match action.tool.as_str() {
        "Bash" | "PowerShell" | "Monitor" => {
            let folder = first_text(arguments, &FOLDER_KEYS).unwrap_or_default();
            let session =
                Session { folder: &session.path_from(session.folder, folder), ..*session };
            let line = arguments["command"].as_str().unwrap_or_default();
            let mut deeds = Call::Shell(line, shell).deeds(&session);
            // A tool that runs `code` is given another language, which the policy cannot see into.
            if arguments["code"] == line {
                deeds.remove(&Deed::Unreadable(Unreadable::Syntax));
            }
            return deeds.into_iter().collect();
        }
        "Read" | "Grep" => action.paths().map(Call::Read).collect(),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => action.paths().map(Call::Edit).collect(),
        "WebFetch" => addresses(arguments).map(Call::Fetch).collect(),
        _ => Vec::new(),
    };
    calls.into_iter().flat_map(|call| call.deeds(session)).collect()
}

fn first_text<'v>(arguments: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().find_map(|key| arguments[key].as_str())
}

/// One host has no key for the address, and finds it among the words of a prompt.
fn addresses(arguments: &Value) -> Box<dyn Iterator<Item = &str> + '_> {
    match arguments {
        Value::Object(members) => match arguments["url"].as_str() {
            Some(url) => Box::new([url].into_iter()),
            None => Box::new(members.values().flat_map(addresses)),
        },
        Value::Array(items) => Box::new(items.iter().flat_map(addresses)),
        _ => {
            let words = arguments
                .as_str()
                .unwrap_or_default()
                .split(|c: char| c.is_whitespace() || "<>()\"',".contains(c));
            Box::new(words.filter(|word| word.contains("://")))
        }
    }
}
