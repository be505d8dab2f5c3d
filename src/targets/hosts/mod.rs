//! The adapters. None imports another: what two hosts share lives beside this folder.

mod amp;
mod antigravity;
mod augment;
mod blade;
mod claude;
mod claude_desktop;
mod cline;
mod codebuddy;
mod codex;
mod copilot_cli;
mod copilot_jetbrains;
mod copilot_vscode;
mod crush;
mod cursor;
mod devin;
mod droid;
mod gemini;
mod goose;
mod grok;
mod hermes;
mod junie;
mod kilo;
mod kimi;
mod kiro;
mod opencode;
mod pi;
mod prelude;
mod qwen;
mod vibe;
mod warp;
mod webcode;
mod zed;
mod zoo;

use crate::targets::adapter::{AgentTarget, McpClient};

/// In the order of listing. A new host goes last.
pub static REGISTRY: &[&dyn AgentTarget] = &[
    &claude::Claude,
    &cursor::Cursor,
    &codex::Codex,
    &opencode::OpenCode,
    &hermes::Hermes,
    &gemini::Gemini,
    &antigravity::Antigravity,
    &kiro::Kiro,
    &copilot_vscode::CopilotVscode,
    &copilot_cli::CopilotCli,
    &copilot_jetbrains::TABLE,
    &pi::Pi,
    &blade::Blade,
    &webcode::Webcode,
    &qwen::Qwen,
    &cline::Cline,
    &kilo::Kilo,
    &droid::Droid,
    &kimi::Kimi,
    &vibe::Vibe,
    &amp::TABLE,
    &zed::TABLE,
    &goose::TABLE,
    &claude_desktop::TABLE,
    &devin::TABLE,
    &junie::TABLE,
    &grok::TABLE,
    &augment::Augment,
    &crush::TABLE,
    &codebuddy::TABLE,
    &warp::TABLE,
    &zoo::TABLE,
];

/// Most of what these folders of a project hold is for other programs than agent hosts.
pub const SHARED_FOLDERS: [&str; 4] = [".github", ".vscode", ".zed", ".lwc"];

pub fn find(id: &str) -> Option<&'static dyn AgentTarget> {
    REGISTRY.iter().copied().find(|target| target.id() == id)
}

/// In the order of listing.
pub fn position(id: &str) -> Option<usize> {
    REGISTRY.iter().position(|target| target.id() == id)
}

pub fn client_named(name: &str) -> Option<McpClient> {
    REGISTRY.iter().filter_map(|target| target.client()).find(|client| (client.matches)(name))
}
