//! The whole machine's set-up. Root writes it and every user's hosts obey it, so nothing goes into it
//! that a user can change.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use super::context::Engine;
use super::plan::MachinesParts;
use super::request::Selected;
use super::run::Outcome;
use crate::fragment::{Location, Skip};
use crate::package::load::refuse_if_open_to_users;
use crate::platform;
use crate::receipt::Receipts;
use crate::refusal::{Refusal, Result};
use crate::scope::Scope;

impl Engine<'_> {
    /// For a command that writes, before it reads the manifest. `given` is from `--command`.
    pub fn check_the_machine(&self, given: Option<&str>) -> Result<()> {
        if !self.environment.is_for_the_machine() {
            return Ok(());
        } else if !platform::is_administrator() {
            return Err(Refusal::general(
                "only root on Linux or macOS can change a machine's set-up in place",
                "Use `sudo`, or write the files below a folder with `--destdir`",
            ));
        }
        let (scope, store) = (Scope::managed(self.environment), self.store()?);
        let own = [scope.manifest(), scope.lock(), store.receipts(), store.journal()];
        let mut files = own.into_iter().chain(self.environment.cache_dir());
        files.try_for_each(|file| refuse_if_open_to_users(&file))?;
        let plan = self.read_only_plan()?;
        let program = given.or(plan.receipts.command_at(scope)).unwrap_or(self.lwc.command);
        if !Path::new(program).is_absolute() || !Path::new(program).is_file() {
            let cause =
                format!("the hosts would start `{program}`, which is no full path of a program");
            return Err(Refusal::general(cause, "Give lwc's with `--command`"));
        }
        refuse_if_open_to_users(Path::new(program))
    }

    /// Whether this machine has a set-up that the user can look at.
    pub fn has_managed_setup(&self) -> bool {
        let scope = Scope::managed(self.environment);
        fs::File::open(scope.manifest()).is_ok() && self.store_of(scope).receipts().exists()
    }

    /// A user's `status` shows the machine's parts beside their own, by the machine's receipts.
    pub(super) fn survey_the_machine(
        &self,
        selection: &[Selected],
        ignored: &Skip,
    ) -> Vec<Outcome> {
        let environment = self.environment.for_the_machine();
        let engine = Engine::new(&environment, self.lwc);
        let outcomes = engine.survey(selection, ignored);
        engine.warnings().into_iter().for_each(|warning| self.warn(warning));
        outcomes
    }

    /// Empty where the machine has no set-up, or its receipts cannot be read.
    pub(super) fn machines_parts(&self) -> Rc<MachinesParts> {
        let read = || {
            let scope = Scope::managed(self.environment);
            let store = self.store_of(scope);
            let receipts: Option<Receipts> = store.load(&store.receipts()).unwrap_or_default();
            Rc::new(MachinesParts::of(&receipts.unwrap_or_default(), scope))
        };
        self.machines_parts.get_or_init(read).clone()
    }

    /// After an uninstall that has left nothing. Backups stay, and with them their folder.
    pub fn remove_machines_state(&self) {
        let scope = self.scope(Location::Managed);
        let (store, plan) = (self.store_of(scope), self.read_only_plan());
        let is_empty =
            |receipts: Receipts| receipts.installs.is_empty() && receipts.files.is_empty();
        if !plan.is_ok_and(|plan| is_empty(plan.receipts)) || store.journal().exists() {
            return;
        }
        // What cannot be removed does no harm where it is.
        let _ = fs::remove_file(store.receipts()).and(fs::remove_file(store.lock()));
        let _ = fs::remove_dir(store.folder.join("snapshots"));
        let is_ours = |it: &&Path| {
            *it == store.folder || (*it != scope.top && !self.environment.is_for_the_machine())
        };
        let _ = store.folder.ancestors().take_while(is_ours).try_for_each(fs::remove_dir);
    }
}
