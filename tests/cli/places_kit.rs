//! Shorthands for the tests of folders, of a person's own parts and of a whole machine.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::sandbox::{Outcome, Sandbox};

/// A guard whose script, which only the project's root has, blocks every call.
pub const GUARD: &str = "[hooks.g]\nevent = 'before_tool'\ncommand = '. ./tools/g.sh'\n";

impl Sandbox {
    /// A repository whose root has this manifest, and the script of `GUARD`.
    pub fn with_manifest(manifest: &str) -> Self {
        let sandbox = Self::with_git();
        sandbox.write("project/tools/g.sh", "echo \"stopped in $PWD\" >&2; exit 2\n");
        sandbox.write("project/.lwc/agents.toml", manifest);
        sandbox
    }

    /// Runs `lwc` in a folder of the project.
    pub fn run_in(&self, folder: &str, line: &str) -> Outcome {
        let mut command = self.command(line.split_whitespace());
        command.current_dir(self.path("project").join(folder)).output().unwrap().into()
    }

    /// What the guards in one of Claude Code's files say to a call of its shell, started in `folder`.
    pub fn guards_say(&self, settings: &str, folder: &str) -> Vec<Outcome> {
        let folder = self.path("project").join(folder);
        let call = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": folder});
        let run = |group: &serde_json::Value| {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", group["hooks"][0]["command"].as_str().unwrap()]);
            shell
                .env_clear()
                .envs(&self.variables)
                .env("CLAUDE_PROJECT_DIR", &folder)
                .current_dir(&folder);
            let mut child = shell
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            child.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
            child.wait_with_output().unwrap().into()
        };
        self.read_json(settings)["hooks"]["PreToolUse"]
            .as_array()
            .unwrap()
            .iter()
            .map(run)
            .collect()
    }

    /// The files below a folder of the sandbox, by their paths from it.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let files = self.tree().into_keys().filter(|path| self.path(path).is_file());
        files
            .filter_map(|path| Some(path.strip_prefix(folder).ok()?.display().to_string()))
            .collect()
    }
}
