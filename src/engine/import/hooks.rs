//! Import of hooks. `sync` then adopts the host's own entry, and gives that host no second one.

use std::path::Path;

use super::{Importer, Known};
use crate::engine::plan::ResolvedHost;
use crate::fragment::{Format::Toml, SurfaceKind};
use crate::package::hook::Hook;
use crate::package::literal_secrets::is_worth_hiding_in;
use crate::package::{Content, kinds};
use crate::targets::Hooks;

impl Importer<'_> {
    /// Whether the host has a hook that is not lwc's.
    pub(super) fn read_hooks(&mut self, host: &ResolvedHost) -> bool {
        let Some(place) = &host.surfaces.get(SurfaceKind::Hooks).hooks else { return false };
        let mut has_hooks = false;
        for file in place.files() {
            if self.site.exists(file) && self.is_new(host, file, &["hooks".into()]) {
                has_hooks |= self.read_hooks_in(host, place, file);
            }
        }
        for file in self.site.list(&place.path).iter().filter(|_| place.is_folder()) {
            if !super::documents::name_of(file).starts_with(self.site.lwc.name) {
                self.leave(file, &format!("it is code for {} alone", host.target.name()));
            }
        }
        has_hooks
    }

    fn read_hooks_in(&mut self, host: &ResolvedHost, place: &Hooks, file: &Path) -> bool {
        let origin = self.site.display(file);
        if !self.site.text(file).trim().is_empty()
            && self.site.setting(file, place.format(), &[]).is_null()
        {
            self.leave(file, "it cannot be parsed");
            return false;
        }
        let (parts, notes) = place.users_hooks(&self.site, file);
        let has_hooks = !parts.is_empty() || !notes.is_empty();
        if has_hooks && self.loader.admit(file).is_err() {
            self.leave(file, "git ignores it, so its hooks are yours alone");
            return false;
        }
        self.imported.notes.extend(notes.iter().map(|note| format!("{origin}: {note}")));
        for part in parts {
            let Content::Hook(hook) = part.content else { continue };
            let Some(name) = self.add_hook(hook, &origin) else { continue };
            if place.dialect.tools.is_some() {
                self.imported.notes.push(format!(
                    "The hook `{name}` was written for {}. On other hosts it gets the common input and must answer in the common way: check it.",
                    host.target.name()
                ));
            }
        }
        has_hooks
    }

    /// The name of its new table, if it gets one.
    fn add_hook(&mut self, hook: Hook, origin: &str) -> Option<String> {
        if self.hooks.iter().any(|known| known.content.is_same_as(&hook)) {
            return None;
        } else if is_worth_hiding_in(&hook.command) {
            let is_a_program = |word: &&str| !word.contains('=') && !is_worth_hiding_in(word);
            let program = hook.command.split_whitespace().next().filter(is_a_program);
            let which = program.map(|name| format!(" that runs `{name}`")).unwrap_or_default();
            self.imported.notes.push(format!(
                "{origin}: The `{}` hook{which} is left out, as its command may hold a secret. Have it read a variable, or add it by hand.",
                hook.event.name()
            ));
            return None;
        }
        let name =
            hook.free_name(|name| self.hooks.iter().any(|it| it.name.eq_ignore_ascii_case(name)));
        let is_rival = |it: &&Known<Hook>| {
            it.content.command == hook.command && it.content.event == hook.event
        };
        if let Some(rival) = self.hooks.iter().find(is_rival).filter(|rival| rival.origin != origin)
        {
            self.imported.notes.push(format!(
                "The hook `{name}` in {origin} runs the command of `{}` in {} for other tools. A call that both match runs it twice: keep one.",
                rival.name, rival.origin
            ));
        }
        self.additions.push(Toml.entry(&["hooks", &name], hook.to_table()));
        self.imported.parts.push((&kinds::HOOK, name.clone()));
        self.hooks.push(Known { name: name.clone(), content: hook, origin: origin.into() });
        Some(name)
    }
}
