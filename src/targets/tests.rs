//! Every adapter's paths on every platform, and the page of the manual that lists them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::dialect::Spelling;
use super::{AgentTarget, Dialect, Placement, REGISTRY, Surface, Usage, find};
use crate::engine::Engine;
use crate::environment::{Environment, Os};
use crate::fragment::{Fragment, Location, Skip, SurfaceKind};
use crate::package::builtin::LWC;
use crate::package::server::Field;

const SYSTEMS: [(Os, &str); 3] =
    [(Os::Linux, "Linux"), (Os::Mac, "macOS"), (Os::Windows, "Windows")];

/// A surface, and lwc's fragments for it when the host is alone.
#[derive(Clone)]
struct Declared {
    surface: Surface,
    placements: Vec<Placement>,
}

/// On Windows, its real path has a drive.
fn project() -> PathBuf {
    std::path::absolute("/PROJECT").unwrap()
}

/// On a machine where none of the hosts' files exists.
fn surfaces(target: &dyn AgentTarget, os: Os, location: Location) -> Vec<(&'static str, Declared)> {
    let variables = match os {
        Os::Windows => vec![
            ("UserProfile", "/HOME"),
            ("AppData", "/%APPDATA%"),
            ("LocalAppData", "/%LOCALAPPDATA%"),
        ],
        Os::Linux | Os::Mac => vec![("HOME", "/HOME")],
    };
    let environment = Environment::new(os, project(), variables);
    let engine = Engine::new(&environment, LWC);
    let selected = (find(target.id()).unwrap(), engine.scope(location));
    let status = engine.survey(&[selected], &Skip::new()).remove(0).status.unwrap();
    let declared = |(kind, surface): (SurfaceKind, &Surface)| {
        let own = status
            .fragments
            .iter()
            .map(|(placed, _)| placed.clone())
            .filter(|placed| placed.surface == kind);
        let mut placements: Vec<_> = own
            .map(|placed| Placement {
                path: placed.path.to_path_buf(),
                fragment: placed.fragment().clone(),
            })
            .collect();
        // lwc has no part of its own for such a surface, so the page shows where a team's go.
        let mut sources = surface.readings.iter().flat_map(|reading| &reading.sources);
        let folder =
            sources.find(|source| source.usage == Usage::Always).map(|source| &*source.path);
        let place = surface.config_file().or(folder).filter(|_| !SurfaceKind::OWN.contains(&kind));
        let fragment = Fragment::File { text: String::new() };
        placements.extend(place.map(|path| Placement { path: path.into(), fragment }));
        (kind.name(), Declared { surface: surface.clone(), placements })
    };
    status.surfaces.iter().map(declared).collect()
}

fn paths(surface: &Declared) -> String {
    let short = |path: &PathBuf| {
        let path =
            path.strip_prefix(project()).unwrap_or(path).to_str().unwrap().replace('\\', "/");
        let without_drive = path.split_once(':').map_or(&*path, |(_, rest)| rest);
        format!("`{}`", without_drive.replace("/HOME", "~").replace("/%", "%"))
    };
    let mut paths: Vec<_> =
        surface.placements.iter().map(|placement| short(&placement.path)).collect();
    paths.dedup();
    paths.join(", ")
}

#[test]
fn hosts_that_follow_the_platform_use_its_folders() {
    for (id, os, expected) in [
        ("claude", Os::Windows, "~/.claude.json"),
        ("opencode", Os::Mac, "~/.config/opencode/"),
        ("opencode", Os::Windows, "~/.config/opencode/"),
        ("hermes", Os::Windows, "%LOCALAPPDATA%/hermes/config.yaml"),
        ("copilot-vscode", Os::Mac, "~/Library/Application Support/Code/User/mcp.json"),
        ("copilot-vscode", Os::Windows, "%APPDATA%/Code/User/mcp.json"),
        ("copilot-jetbrains", Os::Mac, "~/.config/github-copilot/intellij/mcp.json"),
        ("copilot-jetbrains", Os::Windows, "%LOCALAPPDATA%/github-copilot/intellij/mcp.json"),
        ("zed", Os::Mac, "~/.config/zed/settings.json"),
        ("zed", Os::Windows, "%APPDATA%/Zed/settings.json"),
        ("goose", Os::Windows, "%APPDATA%/Block/goose/config/config.yaml"),
        ("claude-desktop", Os::Mac, "~/Library/Application Support/Claude/"),
        ("claude-desktop", Os::Windows, "%APPDATA%/Claude/"),
        ("webcode", Os::Windows, "%APPDATA%/Code/User/settings.json"),
    ] {
        let mcp = paths(&surfaces(find(id).unwrap(), os, Location::Global)[0].1);
        assert!(mcp.starts_with(&format!("`{expected}")), "{id} on {os:?}: {mcp}");
    }
}

#[test]
fn a_local_install_is_the_same_on_every_platform_since_teams_commit_it() {
    for target in REGISTRY {
        let placements = |os| {
            let surfaces = surfaces(*target, os, Location::Local).into_iter();
            surfaces.flat_map(|(_, surface)| surface.placements).collect::<Vec<_>>()
        };
        assert!(
            placements(Os::Linux).iter().all(|placement| placement.path.starts_with(project()))
        );
        assert!(
            SYSTEMS.iter().all(|(os, _)| placements(*os) == placements(Os::Linux)),
            "{}",
            target.id()
        );
    }
}

#[test]
fn hook_commands_hold_nothing_that_any_shell_would_read_as_more_than_words() {
    for target in REGISTRY {
        for (os, location) in
            SYSTEMS.iter().flat_map(|(os, _)| Location::BOTH.map(|location| (*os, location)))
        {
            for placement in &surfaces(*target, os, location)[3].1.placements {
                let text = placement.fragment.text();
                for command in text.split('"').filter(|part| part.contains(" agent hook ")) {
                    let is_words =
                        command.chars().all(|c| c.is_ascii_alphanumeric() || " _-".contains(c));
                    assert!(is_words && command.starts_with("lwc "), "{}: {command}", target.id());
                }
            }
        }
    }
}

/// `on_systems` has a location's surfaces for each of `SYSTEMS`.
fn cell(on_systems: &[Vec<(&str, Declared)>; 3], index: usize) -> String {
    let linux = &on_systems[0][index].1;
    let mut cell = format!("{} {}", linux.surface.mode.name(), paths(linux)).trim_end().to_string();
    for ((_, name), surfaces) in SYSTEMS.iter().zip(on_systems) {
        let here = paths(&surfaces[index].1);
        if here != paths(linux) {
            write!(cell, "<br>{name}: {here}").unwrap();
        }
    }
    cell
}

fn section(target: &dyn AgentTarget) -> String {
    let mut text =
        format!("\n## {} (`{}`)\n\nChecked: {}.\n\n", target.name(), target.id(), target.checked());
    text += "| surface | global | local | source |\n|---|---|---|---|\n";
    let all = Location::BOTH.map(|location| SYSTEMS.map(|(os, _)| surfaces(target, os, location)));
    let [global, local] = all.each_ref().map(|on_systems| &on_systems[0]);
    let mut notes = String::new();
    for (index, ((name, global), (_, local))) in global.iter().zip(local).enumerate() {
        let mut sources: Vec<_> = [global, local]
            .iter()
            .filter_map(|declared| declared.surface.source)
            .map(|url| format!("[docs]({url})"))
            .collect();
        sources.dedup();
        let [at_global, at_local] = all.each_ref().map(|on_systems| cell(on_systems, index));
        writeln!(text, "| {name} | {at_global} | {at_local} | {} |", sources.join(", ")).unwrap();
        let labelled = match global.surface.note == local.surface.note {
            true => vec![("", &global.surface.note)],
            false => vec![(", global", &global.surface.note), (", local", &local.surface.note)],
        };
        for (label, note) in labelled {
            notes.extend(note.iter().map(|note| format!("- **{name}{label}:** {note}\n")));
        }
    }
    if notes.is_empty() { text } else { format!("{text}\n{notes}") }
}

/// A row of the table of what each host can express.
fn dialect_row(dialect: &Dialect) -> String {
    let transports = [
        ("stdio", true),
        ("HTTP", dialect.http.is_some()),
        ("SSE", dialect.sse.is_some() || dialect.falls_back_to_sse),
    ];
    let options = &dialect.options;
    let has_field = |field: &&Field| match field {
        Field::Cwd => dialect.cwd.is_some(),
        Field::EnvFile => dialect.env_file.is_some(),
        Field::OAuth => options.client_id.is_some(),
        _ => true,
    };
    let fields = dialect.expands_in.iter().filter(has_field);
    let keys = [
        ("cwd", dialect.cwd.is_some()),
        ("env_file", dialect.env_file.is_some()),
        ("tools", options.tools.is_some()),
        ("disabled_tools", options.disabled_tools.is_some()),
        ("timeout", options.timeout.is_some()),
        ("enabled", options.switch.is_some()),
        ("client_id", options.client_id.is_some()),
        ("client_secret", options.client_secret.is_some()),
        ("scopes", options.scopes.is_some()),
        ("callback_port", options.callback_port.is_some()),
    ];
    let keys: Vec<_> =
        keys.iter().filter(|(_, has)| *has).map(|(key, _)| format!("`{key}`")).collect();
    let references = fields.map(|field| format!("`{}`", field.name())).chain(
        [
            ("`env` under its own name", dialect.passed_variables),
            ("a bearer token", dialect.bearer_variable),
            ("a whole header", dialect.header_variables),
        ]
        .into_iter()
        .filter_map(|(form, key)| key.map(|_| form.to_string())),
    );
    let references =
        Some(references.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty());
    let said = |is_so| if is_so { "yes" } else { "no" };
    format!(
        "{} | {} | {} | {}",
        transports
            .iter()
            .filter(|(_, has)| *has)
            .map(|(name, _)| *name)
            .collect::<Vec<_>>()
            .join(", "),
        if keys.is_empty() { "none".into() } else { keys.join(", ") },
        references.unwrap_or("none".into()),
        said(dialect.spellings.first() == Some(&Spelling::BracesWithDefault)),
    )
}

fn dialects() -> String {
    let mut text = "\n## What each host can express\n\nThis is what a host's own entry can say. \
                    [Servers](servers.md) has what becomes of one that needs more.\n\n\
                    | host | transports | keys | `${NAME}` in | `${NAME:-default}` |\n|---|---|---|---|---|\n"
        .to_string();
    for target in REGISTRY {
        let [global, local] = Location::BOTH.map(|location| {
            let servers = surfaces(*target, Os::Linux, location).swap_remove(0).1.surface.servers;
            servers.map(|servers| dialect_row(servers.dialect))
        });
        let rows = if global == local {
            vec![("", global)]
        } else {
            vec![(", global", global), (", local", local)]
        };
        for (label, row) in rows {
            text.extend(row.map(|row| format!("| `{}`{label} | {row} |\n", target.id())));
        }
    }
    text
}

#[test]
fn the_hosts_page_says_what_the_adapters_declare() {
    const MARK: &str =
        "<!-- The rest is made from the adapters: LWC_UPDATE_DOCS=1 cargo test hosts_page -->\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/hosts.md");
    let read = || std::fs::read_to_string(&path).unwrap();
    let page = read();
    let introduction = page.split_once(MARK).unwrap().0;
    let expected = format!(
        "{introduction}{MARK}{}{}",
        dialects(),
        REGISTRY.iter().map(|target| section(*target)).collect::<String>()
    );
    if std::env::var_os("LWC_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    assert!(read() == expected, "docs/hosts.md is out of date. {MARK}");
}

#[test]
fn the_example_of_an_adapter_is_a_real_one() {
    let page = include_str!("../../docs/adding-a-host.md");
    assert!(page.contains(include_str!("hosts/amp.rs")), "copy amp.rs into the page again");
}
