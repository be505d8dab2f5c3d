//! Every host's entries, on servers made of the characters that hosts treat specially.

use std::path::Path;

use proptest::prelude::*;
use serde_json::json;

use super::{Kinship, Servers, read_snippet};
use crate::engine::Engine;
use crate::environment::{Environment, Os};
use crate::fragment::Location;
use crate::package::builtin::LWC;
use crate::package::server::{Address, Endpoint, OAuth, Program, Server, Transport};
use crate::package::template::Template;
use crate::package::tool_limit::ToolLimit;
use crate::targets::{REGISTRY, Site};

fn at<T>(os: Os, location: Location, look: impl FnOnce(&Site) -> T) -> T {
    let environment =
        Environment::new(os, "/PROJECT".into(), [("HOME", "/HOME"), ("USERPROFILE", "/HOME")]);
    let engine = Engine::in_project(&environment, LWC, Some(Path::new("/PROJECT")));
    look(&engine.site(location).unwrap())
}

fn places(os: Os, location: Location) -> Vec<Servers> {
    at(os, location, |site| {
        REGISTRY.iter().filter_map(|host| host.surfaces(site).servers().cloned()).collect()
    })
}

fn template() -> impl Strategy<Value = Template> {
    let pieces = [
        "a",
        "b c",
        "Bearer ",
        "${TOKEN}",
        "${lower}",
        "${PORT:-80}",
        "$${",
        "$",
        "$HOME",
        "${userHome}",
        "%24",
        "{A}",
        "{env:X}",
        "{file:x}",
        "!",
        "}",
        "\"",
        "\\",
        ".",
        "é",
    ];
    let text = prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..3);
    let tame =
        prop::sample::select(vec!["a", "${TOKEN}", "Bearer ${TOKEN}"]).prop_map(String::from);
    let text = prop_oneof![2 => Just("x".to_string()), 1 => tame, 1 => text.prop_map(|pieces| pieces.concat())];
    text.prop_filter_map("valid", |text| Template::parse(&text).ok())
}

fn server() -> impl Strategy<Value = Server> {
    let map = |keys: [&'static str; 2]| {
        let key = prop::sample::select(keys.to_vec()).prop_map(String::from);
        prop::collection::btree_map(key, template(), 0..3)
    };
    let path = || prop::option::weighted(0.3, template());
    let program = (
        template(),
        prop::collection::vec(template(), 0..3),
        path(),
        map(["TOKEN", "MODE"]),
        path(),
    );
    let program = program.prop_map(|(command, args, cwd, env, env_file)| {
        Endpoint::Stdio(Program {
            command,
            args,
            cwd,
            env,
            env_file,
            always_launched: false,
            levels_up: 0,
        })
    });
    let client = OAuth {
        client_id: Some(Template::literal("abc")),
        scopes: vec!["a".into(), "b".into()],
        ..OAuth::default()
    };
    let oauth = prop::sample::select(vec![OAuth::default(), OAuth::default(), client]);
    let transport = prop::sample::select(vec![Transport::Http, Transport::Sse]);
    let address = (transport, template(), map(["Authorization", "X-Key"]), oauth);
    let address = address.prop_map(|(transport, url, headers, oauth)| {
        Endpoint::Remote(Address { transport, url, headers, oauth })
    });
    let names = || vec!["query".to_string()];
    let tools = prop::sample::select(vec![
        ToolLimit::All,
        ToolLimit::Only(names()),
        ToolLimit::Except(names()),
    ]);
    (prop_oneof![program, address], tools, prop::option::of(1..90u64), prop::bool::weighted(0.9))
        .prop_map(|(endpoint, tools, timeout, is_enabled)| Server {
            tools,
            timeout,
            is_enabled,
            ..endpoint.into()
        })
}

#[test]
fn a_server_written_for_a_host_and_imported_again_is_the_same_or_was_refused() {
    let places = Location::BOTH.map(|location| places(Os::Linux, location)).concat();
    let written = std::cell::Cell::new(0);
    let config =
        ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() };
    proptest!(config, |(server in server())| {
        for place in &places {
            let Ok(fragment) = place.entry("db", &server) else { continue };
            let entry = fragment.value().unwrap();
            let (read, mut expected) = (place.read(entry).unwrap(), server.clone());
            expected.timeout = place.dialect.options.timeout.and(server.timeout);
            if !place.beside("db", &server).is_empty() {
                expected.tools = ToolLimit::All;
            }
            if let Endpoint::Remote(address) = &mut expected.endpoint && place.dialect.sse.is_none() {
                address.transport = Transport::Http;
            }
            prop_assert_eq!((&read.server, read.rest.len()), (&expected, 0), "{}: {}", place.host, entry);
            written.set(written.get() + 1);
        }
    });
    assert!(written.get() > 10 * places.len(), "too few were written: {}", written.get());
}

#[test]
fn on_windows_only_a_global_entry_starts_npx_through_the_launcher() {
    let server = Server::of_words("npx", &["db"]);
    let claude =
        |os, location| places(os, location).into_iter().find(|it| it.host == "claude").unwrap();
    let entry =
        |os, location| claude(os, location).entry("db", &server).unwrap().value().unwrap().clone();
    let (launched, own) =
        (entry(Os::Windows, Location::Global), entry(Os::Linux, Location::Global));
    assert_eq!(
        launched["args"],
        json!(["agent", "launch", "--location=global", "--", "npx", "db"])
    );
    assert_eq!(entry(Os::Windows, Location::Local), own);
    let on_windows = claude(Os::Windows, Location::Global);
    assert_eq!(on_windows.recognise("db", &server, &own).unwrap().0, Kinship::Restated);
    assert_eq!(on_windows.without_launcher("db", &launched), Some(own));
}

#[test]
fn an_entry_is_narrowed_to_the_manifests_limit_and_never_widened() {
    let gemini =
        places(Os::Linux, Location::Local).into_iter().find(|it| it.host == "gemini").unwrap();
    let server = Server {
        tools: ToolLimit::Only(vec!["a".into(), "b".into()]),
        ..Server::of_words("db", &[])
    };
    let kinship = |tools: &[&str]| {
        gemini
            .recognise("db", &server, &json!({"command": "db", "includeTools": tools}))
            .map(|it| it.0)
    };
    assert_eq!(kinship(&["b", "a"]), Some(Kinship::Equal));
    assert_eq!(kinship(&["a", "b", "c"]), Some(Kinship::Restated));
    assert_eq!(kinship(&["a"]), None);
}

#[test]
fn a_snippet_is_read_in_any_hosts_form() {
    let read =
        |text: &str| at(Os::Linux, Location::Local, |site| read_snippet(text.as_bytes(), site));
    let expected = json!({"command": "npx", "args": ["db"], "env": {"KEY": "${KEY}"}});
    for text in [
        r#"{"mcpServers": {"db": {"command": "npx", "args": ["db"], "env": {"KEY": "${KEY}"}}}}"#,
        r#"{"mcp": {"inputs": [], "servers": {"db": {"command": "npx", "args": ["db"], "env": {"KEY": "${input:key}"}}}}}"#,
        r#"{"mcp": {"db": {"type": "local", "command": ["npx", "db"], "environment": {"KEY": "{env:KEY}"}}}}"#,
        "\u{feff}\"db\": {\"command\": \"npx\", \"args\": [\"db\"], \"env\": {\"KEY\": \"${env:KEY}\"}}, // ours",
    ] {
        let tables: Vec<_> = read(text)
            .unwrap()
            .servers
            .iter()
            .map(|(name, server)| (name.clone(), server.to_table()))
            .collect();
        assert_eq!(tables, [("db".to_string(), expected.clone())], "{text}");
    }
    let snippet =
        read(r#"{"a": {"httpUrl": "https://x", "trust": true}, "b": {"command": "${config:x}"}}"#)
            .unwrap();
    assert_eq!(snippet.servers[0].1.to_table(), json!({"url": "https://x"}));
    assert!(snippet.notes[0].contains("`trust`") && snippet.notes[1].contains("`${config:x}`"));
    assert!(read(r#"{"command": "db"}"#).is_err_and(|cause| cause.contains("does not name")));
}

#[test]
fn on_windows_a_host_is_found_where_it_keeps_its_files() {
    let home = tempfile::tempdir().unwrap();
    let packaged = home.path().join("AppData/Local/Packages/Claude_a1/LocalCache/Roaming/Claude");
    std::fs::create_dir_all(&packaged).unwrap();
    let other_home = home.path().join("other");
    let variables = [("USERPROFILE", home.path()), ("HOME", &other_home)];
    let environment = Environment::new(Os::Windows, home.path().into(), variables);
    let engine = Engine::new(&environment, LWC);
    let folder =
        |id| crate::targets::find(id).unwrap().config_dir(&engine.site(Location::Global).unwrap());
    assert_eq!([folder("claude-desktop"), folder("cline")], [packaged, other_home.join(".cline")]);
}
