//! Settings that grant too much, send the model's traffic elsewhere, or switch a guard off.

use super::{At, Audit, Finding, subject};
use crate::inventory::Content;
use crate::package::accepted::Check;
use crate::package::document::split_tools;
use crate::package::front_matter::FrontMatter;
use crate::package::literal_secrets::blank_line;
use crate::targets::{BROAD_RULES, Effect, ItemKind};

const NARROW: &str =
    "Grant only the commands that are needed, or keep the grant in a file of your own";

impl Audit<'_> {
    pub(super) fn risky_settings(&self) -> Vec<Finding> {
        let mut findings = self.grants_in_front_matter();
        for setting in &self.inventory.settings {
            let (at, key) = (At::line(&setting.file.path, setting.line), &setting.key);
            let Some(place) = self.place_of(at.path) else { continue };
            let (host, value) = (setting.host.name(), blank_line(&setting.value));
            match setting.effect {
                Effect::Redirects(_) if place.shares(at.path) => {
                    let detail = format!(
                        "`{key}` sends what {host} tells its model, and your key, to {value}"
                    );
                    let fix = "Remove it. An address that you chose belongs in your own settings";
                    findings.push(self.finding(Check::REDIRECTED_MODEL, at, detail, fix));
                }
                Effect::Grants(_) if place.commits(at.path) => {
                    let detail =
                        format!("`{value}` in `{key}` lets {host} go ahead without asking");
                    findings.push(self.finding(Check::BROAD_PERMISSION, at, detail, NARROW));
                }
                _ => {}
            }
        }
        findings
    }

    fn grants_in_front_matter(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (item, at) in self.items().filter(|(item, _)| item.kind >= ItemKind::Skill) {
            let Content::Text { document, .. } = &item.content else { continue };
            let tools = document.list("allowed-tools").unwrap_or_default();
            let broad =
                tools.iter().flat_map(|it| split_tools(it)).find(|it| BROAD_RULES.contains(it));
            let bypass =
                Some(document.text("permissionMode")).filter(|mode| *mode == "bypassPermissions");
            for (key, value) in [("allowed-tools", broad), ("permissionMode", bypass)] {
                let Some(value) = value.filter(|_| self.places[item.site].commits(at.path)) else {
                    continue;
                };
                let at = At { line: FrontMatter::read(&item.file.text()).line_of(key), ..at };
                let detail =
                    format!("`{value}` in `{key}` lets {} go ahead without asking", subject(item));
                findings.push(self.finding(Check::BROAD_PERMISSION, at, detail, NARROW));
            }
        }
        findings
    }

    /// A project's switch also stops the guards of whoever opens it. The user's own is a choice, and
    /// matters only where the host has a hook to run.
    pub(super) fn guards_off(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for host in self.hosts {
            let has_hooks = self.items().any(|(item, at)| {
                item.kind == ItemKind::Hook && at.package.is_some() && item.reader(*host).is_some()
            });
            for place in self.places {
                for switch in host.guard_switches(&place.site) {
                    let Some((path, key)) = switch.setting else { continue };
                    let Some(file) = self
                        .window
                        .file(&path)
                        .filter(|file| has_hooks || place.shares(&file.path))
                    else {
                        continue;
                    };
                    let at = At::line(
                        &file.path,
                        file.line_with(key.rsplit('.').next().unwrap_or(&key)),
                    );
                    let detail = format!("`{key}` keeps {} from running guards", host.name());
                    findings.push(self.finding(Check::GUARD_OFF, at, detail, "Remove it"));
                }
            }
        }
        findings
    }
}
