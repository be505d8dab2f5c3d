//! What an adapter tells `doctor` about its host.

use std::path::{Path, PathBuf};

use super::site::Site;

/// Something that keeps a host from loading what lwc wrote.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// Nothing is broken: the host waits for the user's trust.
    pub awaits_approval: bool,
    pub cause: String,
    pub fix: String,
    /// The file and the key, where the obstacle is one setting.
    pub setting: Option<(PathBuf, String)>,
}

impl Obstacle {
    pub fn approval(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { awaits_approval: true, cause: cause.into(), fix: fix.into(), setting: None }
    }

    pub fn blocker(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { awaits_approval: false, cause: cause.into(), fix: fix.into(), setting: None }
    }

    /// This key keeps the host from running hooks.
    pub fn hooks_off(site: &Site, file: &Path, key: String) -> Self {
        let cause = format!("{} switches hooks off", site.display(file));
        let fix = format!("Change `{key}` there.");
        Self { setting: Some((file.into(), key)), ..Self::blocker(cause, fix) }
    }

    /// The user has switched off one of our surfaces with this key.
    pub fn setting(key: &str, file: &str) -> Self {
        Self::blocker(
            format!("`{key}` in {file} switches off what lwc wrote"),
            format!("Change `{key}` there."),
        )
    }
}

pub enum Inquiry {
    /// The host cannot be asked, or asking would start a command that the repository names.
    Skip(String),
    /// A command of the host that needs no model and no account.
    Run {
        program: &'static str,
        args: Vec<String>,
        /// Where to run it; `None` is an empty folder, out of reach of any repository's files.
        folder: Option<PathBuf>,
        /// Reads stdout and stderr, joined and without colour codes.
        read: fn(&Site, &str) -> Verdict,
    },
}

impl Inquiry {
    /// For a `mcp get` that shows what the host made of its files, and starts nothing.
    pub fn mcp_get(site: &Site, program: &'static str, read: fn(&Site, &str) -> Verdict) -> Self {
        let args = ["mcp", "get", site.lwc.name].map(String::from).into();
        Self::Run { program, args, folder: site.is_project().then(|| site.root.into()), read }
    }

    /// For a listing that starts every server: it is run for a global install only.
    pub fn outside_projects(
        site: &Site,
        program: &'static str,
        args: &[&str],
        read: fn(&Site, &str) -> Verdict,
    ) -> Self {
        if site.is_project() {
            return Self::Skip(format!(
                "`{program} mcp list` would start what the project's files name"
            ));
        }
        let args = args.iter().map(|arg| arg.to_string()).collect();
        Self::Run { program, args, folder: None, read }
    }
}

/// A private copy of a host's background service, which `doctor` starts, asks and ends.
#[derive(Debug, PartialEq)]
pub struct Service {
    /// It must listen on 127.0.0.1, and print its address.
    pub start: &'static [&'static str],
    pub listing: &'static [&'static str],
    pub address_option: &'static str,
    pub password_variable: &'static str,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Loaded,
    NotLoaded(Obstacle),
    /// This release of the host answers only through a service.
    NeedsService(&'static Service),
    /// The output is not what this adapter knows how to read.
    Unreadable,
}
