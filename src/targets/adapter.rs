//! What an adapter tells the rest of lwc about its host.

use std::path::PathBuf;

use super::check::{Inquiry, Obstacle};
use super::hook::HookCall;
use super::hooks::HookDialect;
use super::server_switch::OutsideLimits;
use super::servers::Servers;
use super::site::Site;
use super::surface::Surfaces;
use super::table::Table;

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
    pub const fn text_only(matches: fn(&str) -> bool) -> Option<Self> {
        Some(Self { matches, text_only: true, max_chars: None })
    }
}

/// The defaults answer from the host's table, which says what each of its fields means.
pub trait AgentTarget: Sync {
    fn table(&self) -> &Table;

    fn id(&self) -> &'static str {
        self.table().id
    }

    fn name(&self) -> &'static str {
        self.table().name
    }

    /// How closely the adapter follows its host. `strong` is written by hand and states the host's
    /// limits truthfully, which is not the same as every surface being `installed`.
    fn adaptation(&self) -> &'static str {
        "strong"
    }

    fn checked(&self) -> &'static str {
        self.table().checked
    }

    fn config_dir(&self, site: &Site) -> PathBuf {
        (self.table().config_dir)(site)
    }

    /// What shows that the host is on this machine.
    fn detect(&self, site: &Site) -> Option<String> {
        let table = self.table();
        site.sign_of(table.programs, &table.paths(&site.at_home(), table.traces))
    }

    /// The one declaration from which modes, previews and every written byte are derived. For a
    /// project, `site` shows nothing of the machine.
    fn surfaces(&self, site: &Site) -> Surfaces {
        self.table().declare(site)
    }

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
        self.table().client
    }

    fn hook_dialect(&self) -> Option<&'static HookDialect> {
        self.table().hooks
    }

    fn hook_reply(&self, call: &HookCall, readiness: Option<&str>) -> String {
        (self.table().reply)(call, readiness)
    }

    /// False where the model already has the text, as on the later turns of a per-turn hook.
    fn wants_readiness(&self, _call: &HookCall) -> bool {
        true
    }

    /// The folder that the session works in, where the hook's input names one.
    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        call.input["cwd"].as_str().map(PathBuf::from)
    }

    fn may_run_both_hooks(&self) -> bool {
        self.table().may_run_both_hooks
    }

    /// What the host's own settings show to stand between it and our files.
    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        self.guard_switches(site).into_iter().chain(self.table().server_off(site)).collect()
    }

    /// The settings that keep the host from running a team's guards.
    fn guard_switches(&self, site: &Site) -> Vec<Obstacle> {
        self.table().hooks_off(site)
    }

    /// What our files do to the user's own settings on this machine, although they work.
    fn warnings(&self, _site: &Site) -> Vec<String> {
        Vec::new()
    }

    /// How to ask the host whether it loaded the server.
    fn inquiry(&self, site: &Site) -> Inquiry {
        match self.table().inquiry {
            Some(inquiry) => inquiry(site),
            None => Inquiry::Skip(format!("{} has no command that lists its servers", self.name())),
        }
    }
}
