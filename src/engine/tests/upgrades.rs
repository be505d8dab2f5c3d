//! An install by a release with other text, then this release.

use super::{EARLIER, Home};
use crate::engine::{Action, State};
use crate::package::builtin::LWC;
use crate::targets::REGISTRY;

fn with_every_target() -> Home {
    let home = Home::lived_in();
    let scope = home.selection[0].1;
    Home { selection: REGISTRY.iter().map(|target| (*target, scope)).collect(), ..home }
}

#[test]
fn refresh_updates_ours_and_drops_what_is_no_longer_declared() {
    let home = with_every_target();
    let before = home.tree();
    home.run(EARLIER, Action::Install);
    assert_eq!(home.states(), vec![State::Outdated; REGISTRY.len()]);

    home.run(LWC, Action::Refresh);
    assert_eq!(home.states(), vec![State::Installed; REGISTRY.len()]);
    let everything = format!("{:?}", home.tree());
    for earlier in ["--stdio", "lwc_search", "lwc-basics", "arlier words"] {
        assert!(!everything.contains(earlier), "{earlier} is left");
    }
    home.run(LWC, Action::Uninstall);
    assert_eq!(home.tree(), before);
}

#[test]
fn an_outdated_install_can_be_removed_without_a_refresh() {
    let home = with_every_target();
    let before = home.tree();
    home.run(EARLIER, Action::Install);
    home.run(LWC, Action::Uninstall);
    assert_eq!(home.tree(), before);
}

#[test]
fn an_upgrade_keeps_the_keys_added_to_our_entry_as_they_were_typed() {
    let home = Home::lived_in();
    home.run(EARLIER, Action::Install);
    let added = "env   = { KEY = 'x' } # mine\n";
    home.write(".codex/config.toml", &(home.read(".codex/config.toml") + added));
    home.run(LWC, Action::Refresh);
    let config = home.read(".codex/config.toml");
    assert!(
        config.contains(added) && config.contains("--mcp") && !config.contains("--stdio"),
        "{config}"
    );
}

#[test]
fn text_that_a_pull_brought_up_to_date_is_not_a_conflict() {
    let (home, teammate) = (Home::lived_in(), Home::lived_in());
    let before = home.tree();
    home.run(EARLIER, Action::Install);
    teammate.run(LWC, Action::Install);
    home.write(".claude/CLAUDE.md", &teammate.read(".claude/CLAUDE.md"));
    home.run(LWC, Action::Uninstall);
    assert_eq!(home.tree(), before);
}
