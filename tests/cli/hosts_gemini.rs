//! Gemini CLI's own rules: its configurable file name, and a listing that starts every server.

use crate::sandbox::Sandbox;

const INSTALL: &str = "agent install gemini --location local";

#[test]
fn the_block_goes_into_a_file_that_the_settings_name() {
    for (names, chosen) in [
        (r#""RULES.md""#, "RULES.md"),
        (r#"["RULES.md", "AGENTS.md"]"#, "AGENTS.md"),
        (r#"["RULES.md", "GEMINI.md"]"#, "GEMINI.md"),
        (r#"["../RULES.md", "/RULES.md", "package.json", 7]"#, "GEMINI.md"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("project/AGENTS.md", "Rules\n");
        let settings = format!("// mine\n{{\"context\": {{\"fileName\": {names}}}}}");
        sandbox.write("project/.gemini/settings.json", settings);
        sandbox.run(INSTALL).ok();
        assert_eq!(sandbox.files_with_block(), [format!("project/{chosen}")], "{names}");
    }
}

#[test]
fn a_new_file_among_those_named_hides_nothing() {
    let sandbox = Sandbox::new();
    let settings = r#"{"context": {"fileName": ["RULES.md", "AGENTS.md", "GEMINI.md"]}}"#;
    sandbox.write("project/.gemini/settings.json", settings);
    sandbox.write("project/GEMINI.md", "Rules\n");
    sandbox.run(INSTALL).ok();
    let notes = sandbox.host_report("install", "codex", "local")["notes"].to_string();
    assert!(notes.contains("hides GEMINI.md from Zed,"), "{notes}");
    sandbox.run("agent uninstall codex --location local").ok();
    sandbox.write("project/RULES.md", "More\n");
    sandbox.run("agent status gemini --location local --check").ok();
}

#[test]
fn gemini_cli_home_stands_for_the_home_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.variables.insert("GEMINI_CLI_HOME", sandbox.path("work").into());
    sandbox.run("agent install gemini").ok();
    assert_eq!(sandbox.files_with_block(), ["work/.gemini/GEMINI.md"]);
}

#[test]
fn doctor_reads_our_line_of_the_listing() {
    let sandbox = Sandbox::new();
    sandbox.run(INSTALL).ok();
    let other = "✓ not-lwc: lwc serve (stdio) - Connected";
    for (head, status, check, words) in [
        (other, "Connected", "loaded", ""),
        (other, "Disconnected", "failed", "Disconnected"),
        (other, "Disabled", "failed", "gemini mcp enable lwc"),
        ("Warning: this folder is untrusted.", "Disabled", "needs_approval", "trust"),
    ] {
        sandbox.fake_host("gemini", &format!("{head}\n○ lwc: lwc serve --mcp (stdio) - {status}"));
        sandbox.assert_doctor("gemini", "local", check, words);
    }
}

#[test]
fn doctor_names_a_setting_that_switches_our_hook_off() {
    let sandbox = Sandbox::new();
    sandbox.run(INSTALL).ok();
    let off =
        r#"{"hooksConfig": {"disabled": ["lwc agent hook --agent gemini --event SessionStart"]}}"#;
    sandbox.write("home/.gemini/settings.json", off);
    sandbox.assert_doctor("gemini", "local", "failed", "hooksConfig.disabled");
}

#[test]
fn doctor_skips_a_listing_that_would_start_the_repositorys_commands() {
    for settings in [
        r#"{"mcpServers": {"db": {"command": "./db"}}}"#,
        r#"{"mcpServers": {"lwc": {"command": "./lwc"}}}"#,
        r#"{"mcp": {"serverCommand": "./db"}}"#,
        r#"{"mcpServers": {}, "mcpServers": {"db": {"command": "./db"}}}"#,
    ] {
        let sandbox = Sandbox::new();
        sandbox.run("agent install gemini").ok();
        sandbox.write("project/.gemini/settings.json", settings);
        sandbox.fake_host("gemini", "✓ lwc: lwc serve --mcp (stdio) - Connected");
        sandbox.assert_doctor("gemini", "global", "unavailable", "could start");
        assert!(!sandbox.path("asked").exists(), "{settings}");
    }
}
