//! What an adapter tells the rest of lwc about its host.

use std::path::PathBuf;

use super::check::{Inquiry, Obstacle};
use super::hook::{self, HookCall};
use super::hooks::HookDialect;
use super::server_switch::OutsideLimits;
use super::servers::Servers;
use super::site::Site;
use super::surface::Surfaces;

/// A host as the client of an MCP server, where it cannot use a result as the protocol has it.
#[derive(Clone, Copy)]
pub struct McpClient {
    /// Whether the name that a client gives is this host's.
    pub matches: fn(&str) -> bool,
    /// It would show its model the structured content in place of the text, or on top of it.
    pub text_only: bool,
    /// Its model does not see a longer text.
    pub max_chars: Option<usize>,
}

impl McpClient {
    pub fn text_only(matches: fn(&str) -> bool) -> Option<Self> {
        Some(Self { matches, text_only: true, max_chars: None })
    }
}

pub trait AgentTarget: Sync {
    fn id(&self) -> &'static str;

    fn name(&self) -> &'static str;

    /// How closely the adapter follows its host. `strong` is written by hand and states the host's
    /// limits truthfully, which is not the same as every surface being `installed`.
    fn adaptation(&self) -> &'static str {
        "strong"
    }

    /// How the adapter was confirmed: on which release of the real host, if any.
    fn checked(&self) -> &'static str {
        "docs only"
    }

    /// The host's folder of global configuration, whatever the site's location. Two values of it
    /// are two profiles, each with an install of its own.
    fn config_dir(&self, site: &Site) -> PathBuf;

    /// What shows that the host is on this machine. It must be nothing that lwc itself writes for
    /// another host.
    fn detect(&self, site: &Site) -> Option<String>;

    /// The one declaration from which modes, previews and every written byte are derived. For a
    /// project, `site` shows nothing of the machine.
    fn surfaces(&self, site: &Site) -> Surfaces;

    /// Where the host keeps the servers that one person has for this project alone.
    fn private_servers(&self, _site: &Site) -> Option<Servers> {
        None
    }

    /// Files of a project that look like the host's set-up and that import does not take, each with
    /// the reason.
    fn files_not_taken(&self, _site: &Site) -> Vec<(PathBuf, &'static str)> {
        Vec::new()
    }

    /// What the host's settings say of a server outside its entry.
    fn outside_limits(&self, _site: &Site, _server: &str) -> OutsideLimits {
        OutsideLimits::default()
    }

    fn client(&self) -> Option<McpClient> {
        None
    }

    /// How the host calls a team's hooks, if its `hooks` surface has a place for them.
    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        None
    }

    /// The hook's whole output. `readiness` is `None` when there is nothing to say.
    fn hook_reply(&self, call: &HookCall, readiness: Option<&str>) -> String {
        hook::specific_output(call, readiness)
    }

    /// False where the model already has the text, as on the later turns of a per-turn hook.
    fn wants_readiness(&self, _call: &HookCall) -> bool {
        true
    }

    /// The folder that the session works in, where the hook's input names one.
    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        call.input["cwd"].as_str().map(PathBuf::from)
    }

    /// False where the host never runs a global and a local hook both, for one event.
    fn may_run_both_hooks(&self) -> bool {
        true
    }

    /// What the host's own settings show to stand between it and our files.
    fn obstacles(&self, _site: &Site) -> Vec<Obstacle> {
        Vec::new()
    }

    /// The settings that keep the host from running a team's guards.
    fn guard_switches(&self, _site: &Site) -> Vec<Obstacle> {
        Vec::new()
    }

    /// What our files do to the user's own settings on this machine, although they work.
    fn warnings(&self, _site: &Site) -> Vec<String> {
        Vec::new()
    }

    /// How to ask the host whether it loaded the server.
    fn inquiry(&self, _site: &Site) -> Inquiry {
        Inquiry::Skip(format!("{} has no command that lists its servers", self.name()))
    }
}
