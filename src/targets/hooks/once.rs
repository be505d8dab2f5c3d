//! Spells a hook so that each host runs it once, although some hosts run another's entries too.

use std::path::Path;

use super::Hooks;
use crate::package::Content;
use crate::targets::dialect::Inexpressible;
use crate::targets::keyed::{KeyedPlace, Spelling, Wanted};

impl Hooks {
    /// A guest runs this host's entries beside its own, so an entry must do nothing for it.
    pub fn guests_among<'h>(&self, others: impl Iterator<Item = &'h Hooks>) -> Vec<String> {
        let is_guest =
            |other: &&Hooks| other.also_runs.as_ref().is_some_and(|it| it.path == self.path);
        let mut guests: Vec<_> = others.filter(is_guest).map(|it| it.agent.to_string()).collect();
        guests.dedup();
        guests
    }
}

impl KeyedPlace for Hooks {
    fn path(&self) -> &Path {
        &self.path
    }

    fn folder(&self) -> Option<&Path> {
        self.is_folder().then_some(&self.path)
    }

    fn spell(&self, wanted: &Wanted) -> Result<Spelling, Inexpressible> {
        let (site, mut spelling) = (wanted.site, Spelling::default());
        if let Content::NativeHook(hook) = &wanted.part.content {
            spelling.entries.push(self.native_entry(wanted.package, &wanted.part.name, hook)?);
        }
        let Content::Hook(hook) = &wanted.part.content else { return Ok(spelling) };
        let is_users_in = |file: &Path| {
            let mut places = wanted.everyone.iter().filter_map(|surface| surface.hooks.as_ref());
            let owner = places.find(|place| place.files().any(|own| own == file));
            owner.is_some_and(|place| place.has_users_hook(site, file, hook))
        };
        let borrowed = self.also_runs.as_ref().filter(|other| is_users_in(&other.path));
        let certain = borrowed.filter(|other| other.is_certain).map(|other| &other.path);
        if let Some(file) = self.files().find(|file| is_users_in(file)).or(certain) {
            spelling.is_there = true;
            // Once it is adopted, it goes when the manifest changes or drops the hook.
            let own_file = self.files().find(|own| *own == file);
            spelling.entries.extend(own_file.and_then(|file| self.users_entry(site, file, hook)));
            spelling.losses.extend(hook.is_guard().then(|| format!(
                "lwc's translation and its checks: it runs your own entry in {}. Remove that to have them",
                site.display(file)
            )));
            return Ok(spelling);
        }
        spelling.losses.extend(borrowed.map(|other| {
            format!(
                "a promise to run once: it may also run your own entry in {}. Remove that entry",
                site.display(&other.path)
            )
        }));
        if hook.is_async() && !hook.is_guard() && !self.dialect.has_all_of_the_contract {
            spelling.losses.push("`async`, so it waits for the hook".into());
        }
        let others = wanted.receivers.iter().filter_map(|surface| surface.hooks.as_ref());
        let not_for = self.guests_among(others);
        spelling.entries.push(self.entry(wanted.package, &wanted.part.name, hook, not_for)?);
        spelling.supports.extend(spelling.entries.iter().flat_map(|entry| self.supports(entry)));
        Ok(spelling)
    }
}
