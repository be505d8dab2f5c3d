//! Kiro: the editor and `kiro-cli`.

use super::prelude::*;

const STEERING: &str = "https://kiro.dev/docs/steering/";
const SERVERS: &str = "{own}/settings/mcp.json";
const EVENT: &str = "SessionStart";

const DIALECT: Dialect = Dialect {
    spellings: &[Spelling::Braces],
    expands_in: &[Field::Env, Field::Headers],
    options: Options {
        disabled_tools: Some("disabledTools"),
        switch: Some(Switch::Disabled),
        ..Options::NONE
    },
    ..Dialect::PLAIN
};

/// With one line alone, a formatter takes the front matter for a heading.
const ALWAYS: &str = "inclusion: always\n# Written by lwc.";

static RULES: RuleForm = RuleForm {
    suffix: ".md",
    key: "fileMatchPattern",
    globs: Globs::List,
    preamble: "inclusion: fileMatch\n",
    is_always_read: |rule| matches!(rule.text("inclusion"), "" | "always"),
};

static TABLE: Table = Table {
    id: "kiro",
    name: "Kiro",
config_dir: |site| site.folder("KIRO_HOME", ".kiro"),
    project_dir: ".kiro",
    programs: &["kiro", "kiro-cli"],
    both: &[
        installed(Mcp, "https://kiro.dev/docs/mcp/configuration/").servers(SERVERS, Jsonc, &["mcpServers"], &DIALECT).note(
            "The editor fills in a variable only once it is in the setting \"Mcp Approved Env \
                 Vars\"."),
        installed(Skills, "https://kiro.dev/docs/skills/").skills(&["{own}"]).keeping_one(),
        installed(Instructions, STEERING).rule_file("{own}/steering", "md", ALWAYS),
        in_mode(Lifecycle, SurfaceMode::ConfiguredPreview).source("https://kiro.dev/docs/hooks/").with(own_hook).note(
            "Hook files need version 1 of the editor, or the V3 engine of the command line \
                 (`kiro-cli --v3` in 2.x)."),
        user_managed(Permissions).source("https://kiro.dev/docs/permissions/").with(permission),
        installed(Rules, STEERING).translated("{own}/steering", &RULES),
    ],
    global: &[also(Mcp).note(
        "Only the V2 engine of the command line is known to follow `KIRO_HOME`. The editor fills in \
         a variable only once it is in the setting \"Mcp Approved Env Vars\".")],
    local: &[also(Mcp).step("Trust the workspace when Kiro asks."), also(Instructions).blocks(&["AGENTS.md"])],
    reply: hook::plain_text,
    has_server_switch: true,
    inquiry: Some(|_| Inquiry::Skip("type `/mcp` in `kiro-cli` to see Kiro's servers".into())),
    ..Table::PLAIN
};

pub struct Kiro;

impl AgentTarget for Kiro {
    fn table(&self) -> &Table {
        &TABLE
    }

    fn warnings(&self, site: &Site) -> Vec<String> {
        let is_moved = TABLE.path(site, "{own}") != site.root.join(".kiro");
        let warning = "Kiro's editor and its V3 engine are reported to ignore KIRO_HOME and read \
                       ~/.kiro. For them, install once more with KIRO_HOME unset.";
        let entries = site.setting(&TABLE.path(site, SERVERS), Jsonc, &["mcpServers"]);
        let approval = "Kiro's editor fills in a server's variable only after you approve it: accept \
                        its prompt, or add the name to the setting \"Mcp Approved Env Vars\".";
        let has_reference = entries.to_string().contains("${");
        let warnings = [is_moved.then_some(warning), has_reference.then_some(approval)];
        warnings.into_iter().flatten().map(String::from).collect()
    }
}

fn own_hook(site: &Site, lifecycle: Surface) -> Surface {
    let ours = site.lwc;
    let action = json!({"type": "command", "command": ours.hook_command(TABLE.id, EVENT)});
    let hook = json!({"name": ours.name, "trigger": EVENT, "action": action});
    let text = format!("{:#}\n", json!({"version": "v1", "hooks": [hook]}));
    let file = TABLE.path(site, "{own}/hooks").join(format!("{}.json", ours.name));
    lifecycle.put(file, Fragment::File { text })
}

/// Rules live outside the repository, for a local install too.
fn permission(site: &Site, permissions: Surface) -> Surface {
    permissions.step(format!(
        "So that Kiro need not ask each time, add this to `rules:` in {}:\n\
         - capability: mcp\n  match: [\"{}/{}\"]\n  effect: allow",
        site.display(&TABLE.path(site, "{config}/settings/permissions.yaml")),
        site.lwc.name,
        site.lwc.tool
    ))
}
