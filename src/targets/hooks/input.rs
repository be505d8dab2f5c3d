//! Gives what a host sends to a hook the contract's keys. `call` does the same for a tool's name
//! and arguments.

use serde_json::Value;

use super::HookDialect;
use crate::environment::{Environment, Os};
use crate::package::hook::Event;

/// What the host knows, and its input does not say.
pub struct Surroundings<'a> {
    pub environment: &'a Environment,
    /// The names of the host's servers. They are read only when a tool's name leaves a doubt.
    pub servers: &'a dyn Fn() -> Vec<String>,
}

impl HookDialect {
    /// `input` is a JSON object. `None` if it tells of no such event after all.
    pub fn normalized(
        &self,
        event: Event,
        mut input: Value,
        environment: &Environment,
    ) -> Option<Value> {
        (self.normalize)(&mut input);
        if input.is_null() {
            return None;
        }
        input["hook_event_name"] = event.contract_name().into();
        input["cwd"] = match input["cwd"].as_str().filter(|cwd| !cwd.is_empty()) {
            Some(cwd) => native_path(cwd, environment.os).into(),
            None => environment.working_dir.to_string_lossy().into(),
        };
        for key in ["session_id", "transcript_path"] {
            if !input[key].is_string() {
                input[key] = "".into();
            }
        }
        match event {
            // One host reports each return from a tool as a prompt without text.
            Event::Prompt if self.tools.is_some() && input["prompt"] == "" => return None,
            Event::SessionStart if !input["source"].is_string() => {
                input["source"] = "startup".into()
            }
            Event::Stop if input["stop_hook_active"].is_null() => {
                input["stop_hook_active"] = false.into()
            }
            _ => {}
        }
        Some(input)
    }
}

/// An editor may name a folder by the path of its URI, `/c:/code`, which is no path on Windows.
pub fn native_path(path: &str, os: Os) -> &str {
    let is_before_a_drive = os == Os::Windows && path.get(2..3) == Some(":");
    path.strip_prefix('/').filter(|_| is_before_a_drive).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn on_windows_a_workspace_root_becomes_a_path() {
        let cursor = crate::targets::find("cursor").unwrap().hook_dialect().unwrap();
        for (os, cwd) in [(Os::Windows, "c:/code"), (Os::Linux, "/c:/code")] {
            let mut environment = Environment::bare("/".as_ref());
            environment.os = os;
            let input = json!({"workspace_roots": ["/c:/code"]});
            assert_eq!(cursor.normalized(Event::Stop, input, &environment).unwrap()["cwd"], cwd);
        }
    }
}
