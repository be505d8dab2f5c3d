//! Google Antigravity: the app, the editor and `agy`. What is lwc's alone goes into one plugin.

use super::prelude::*;
use crate::targets::instructions::cut_off;
use crate::targets::server_switch::switched_off;

const EVENT: &str = "SessionStart";
/// The first release's, from which `refresh` moves the hook.
const EARLIER_EVENT: &str = "PreInvocation";

const DIALECT: Dialect = Dialect {
    cwd: Some("cwd"),
    http: Some(Remote { tag: None, url: "serverUrl" }),
    // `url` is the documented key now, and every release takes `serverUrl`.
    normalize: |entry| {
        if let Some(url) = entry.shift_remove("url") {
            entry.insert("serverUrl".into(), url);
        }
    },
    ..Dialect::PLAIN
};

/// With one line alone, a formatter takes the front matter for a heading.
const ALWAYS: &str = "trigger: always_on\n# Written by lwc.";

static TABLE: Table = Table {
    id: "antigravity",
    name: "Antigravity",
    checked: "docs, and `plugin.json` once against its schema; not on Antigravity",
    config_dir: |site| site.home.join(".gemini/config"),
    project_dir: ".agents",
    programs: &["agy", "antigravity"],
    // The data folders of its three programs: `~/.gemini` itself is another host's too.
    traces: &[".gemini/antigravity", ".gemini/antigravity-cli", ".gemini/antigravity-ide"],
    both: &[
        installed(Mcp, "https://antigravity.google/docs/cli/plugins").with(servers).note(
            "Antigravity's plugin page names this file `mcp_config.json`; one edition of its MCP \
             page says `mcp.json`. It may start the server outside the project, and the model must \
             then pass `projectPath`. One report says that its desktop app starts a team's servers \
             there too, where relative paths and the launcher fail.",
        ),
        installed(Skills, "https://antigravity.google/docs/skills")
            .reading(|site| from_plugin(site, Source::skills(plugin(site).join("skills")))),
        also(Skills).skills(&["{own}"]),
        // A rule without a trigger is dropped in silence.
        installed(Instructions, "https://antigravity.google/docs/rules").reading(|site| {
            from_plugin(site, Source::rules(plugin(site).join("rules"), "md", ALWAYS))
        }),
        also(Instructions).reading(shared_rules),
        installed(Lifecycle, "https://antigravity.google/docs/hooks").with(own_hook).note(
            "`SessionStart` is in the docs that ship in the package `google-antigravity` 0.1.22.",
        ),
        NO_PERMISSION
            .source("https://antigravity.google/docs/mcp")
            .note("Antigravity asks before it runs an MCP tool that no rule of yours allows."),
    ],
    reply: |_, readiness| {
        let step = |text| json!({"systemMessage": {"systemMessage": text}});
        readiness.map_or(json!({}), |text| json!({"injectSteps": [step(text)]})).to_string()
    },
    inquiry: Some(|_| {
        Inquiry::Skip("type `/mcp` and `/hooks` in `agy` to see what it loaded".into())
    }),
    loading: Loading {
        share: |offer| match offer.kind {
            ItemKind::Instructions => Share::up_to(MAX_RULE, offer.document.body.len(), 0),
            _ => usual_share(offer),
        },
        ..Loading::USUAL
    },
    ..Table::PLAIN
};

pub struct Antigravity;

impl AgentTarget for Antigravity {
    fn table(&self) -> &Table {
        &TABLE
    }

    /// Any other event may come before every model call.
    fn wants_readiness(&self, call: &HookCall) -> bool {
        call.event == EVENT
    }

    fn session_dir(&self, call: &HookCall) -> Option<PathBuf> {
        call.input["workspacePaths"][0].as_str().map(PathBuf::from)
    }

    fn obstacles(&self, site: &Site) -> Vec<Obstacle> {
        let (plugin, name) = (plugin(site), site.lwc.name);
        let hooks = plugin.join("hooks.json");
        let hook_off = (site.setting(&hooks, Json, &[name, "enabled"]) == false).then(|| {
            Obstacle::blocker(
                format!("the hook is switched off in {}", site.display(&hooks)),
                format!("Remove `enabled` from the `{name}` entry."),
            )
        });
        let server_off = switched_off(site, &plugin.join("mcp_config.json"), "mcpServers");
        let config = self.config_dir(site).join("config.json");
        let plugin_off = (site.setting(&config, Json, &["plugins", name, "enabled"]) == false)
            .then(|| {
                Obstacle::blocker(
                    format!("the plugin is switched off in {}", site.display(&config)),
                    format!("Run `agy plugin enable {name}`, or switch it on in the settings."),
                )
            });
        let cut = cut_off(site, &shared_rules(site), MAX_RULE as u64, "Move the block up.");
        plugin_off.into_iter().chain(server_off).chain(hook_off).chain(cut).collect()
    }
}

fn plugin(site: &Site) -> PathBuf {
    TABLE.path(site, "{own}/plugins").join(site.lwc.name)
}

/// Each surface in the plugin declares this `plugin.json`, so that any of them can be skipped.
fn about(site: &Site) -> Fragment {
    let about = json!({"name": site.lwc.name, "description": site.lwc.description});
    Fragment::File { text: format!("{about:#}\n") }
}

fn from_plugin(site: &Site, source: Source) -> Reading {
    Reading::all([source.needing(plugin(site).join("plugin.json"), about(site))])
}

fn servers(site: &Site, mcp: Surface) -> Surface {
    let ours = site.lwc;
    let server = json!({"command": ours.command, "args": ours.server_args});
    let file = TABLE.path(site, "{own}/mcp_config.json");
    mcp.put(plugin(site).join("plugin.json"), about(site))
        .put(plugin(site).join("mcp_config.json"), Json.entry(&["mcpServers", ours.name], server))
        .servers(Servers::new(&TABLE, site, file, Json, &["mcpServers"], &DIALECT).without_lwc())
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let ours = site.lwc;
    let hook = |event| {
        let hook = json!({"type": "command", "command": ours.hook_command(TABLE.id, event)});
        Json.item(&[ours.name, event], &ours.hook_signature(TABLE.id), hook)
    };
    lifecycle
        .put(plugin(site).join("plugin.json"), about(site))
        .put(plugin(site).join("hooks.json"), hook(EVENT))
        .retiring(plugin(site).join("hooks.json"), hook(EARLIER_EVENT))
}

fn shared_rules(site: &Site) -> Reading {
    let top = if site.is_project() { site.root.into() } else { site.home.join(".gemini") };
    Reading::all(["AGENTS.md", "GEMINI.md"].map(|name| Source::block(top.join(name))))
}

const MAX_RULE: usize = 24_000;
