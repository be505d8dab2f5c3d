//! A command's turn at the state folder: it hands out plans that start from what is there now, and
//! commits them. The folder stays locked from the first need until the command ends. A preview
//! shares the lock with other previews, so that no plan starts from half of another command's commit.

use std::fs::File;
use std::path::PathBuf;

use super::commit::{Failure, Recovery, Writer, hold_off_writers, load};
use super::context::Engine;
use super::plan::Plan;
use crate::receipt::{Receipts, Store};
use crate::refusal::{Overtaken, Refusal, Result};
use crate::scope::Scope;

pub struct Transaction<'t> {
    engine: &'t Engine<'t>,
    store: &'t Store,
    /// It writes nothing.
    pub is_preview: bool,
    /// Before the first write on a machine, there is no lock to wait for.
    began_without_lock: bool,
    _shared_lock: Option<File>,
    writer: Option<Writer<'t>>,
    /// The receipts that the last plan started from.
    stored: Receipts,
    /// What taking the turn has mended, in whole sentences.
    repairs: Vec<String>,
}

impl<'t> Transaction<'t> {
    pub fn new(engine: &'t Engine<'t>, store: &'t Store, is_preview: bool) -> Self {
        Self {
            engine,
            store,
            is_preview,
            began_without_lock: !store.lock().exists(),
            _shared_lock: is_preview.then(|| hold_off_writers(store)).flatten(),
            writer: None,
            stored: Receipts::default(),
            repairs: Vec::new(),
        }
    }

    /// Whether the machine's first command to write has begun since this one did, which therefore
    /// planned with no lock.
    pub fn was_unprotected(&self) -> bool {
        self.began_without_lock && self.writer.is_none() && self.store.lock().exists()
    }

    pub fn overtaken(&self) -> Overtaken {
        Overtaken { repairs: self.repairs.clone() }
    }

    pub fn plan(&mut self) -> Result<Plan> {
        // A refusal and a run with nothing to do create no state folder, so locking can wait.
        if self.is_preview || !self.store.folder.exists() {
            return self.engine.read_only_plan();
        }
        self.take_turn()?;
        Ok(self.engine.new_plan(self.stored.clone()))
    }

    pub fn commit(&mut self, plan: &Plan) -> std::result::Result<(), Failure> {
        if self.is_preview || (plan.receipts == self.stored && plan.changes().is_empty()) {
            return Ok(());
        }
        if self.writer.is_none() {
            self.take_turn()?;
        }
        let is_current = self.stored.generation == plan.receipts.generation;
        let Some(writer) = self.writer.as_ref().filter(|_| is_current) else {
            return Err(Failure::Raced(self.store.receipts()));
        };
        let committed = writer.commit(&self.stored, plan);
        if let Err(refusal) = writer.recover() {
            let cause = refusal.describe(self.engine.environment);
            self.engine.warn(format!(
                "could not tidy up ({cause}); the next lwc command that writes will"
            ));
        }
        committed
    }

    /// Locks the folder, ends what an interrupted command has left, and reads the receipts.
    fn take_turn(&mut self) -> Result<()> {
        let (engine, store) = (self.engine, self.store);
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(Writer::lock(engine.disk, store)?),
        };
        let mut tell = |repair: String| {
            engine.warn(&repair);
            self.repairs.push(repair);
        };
        match writer.recover()? {
            Some(Recovery::Finished) => {
                tell("an interrupted lwc command has now been finished".into())
            }
            Some(Recovery::Undone) => tell("an interrupted lwc command has been undone".into()),
            None => {}
        }
        let path = store.receipts();
        let receipts = load(store, &path, |bytes| {
            let shown = engine.environment.display(&path);
            let backup = engine.environment.display(&store.backup(&path, &bytes));
            tell(format!(
                "{shown} was corrupt and is now {backup}; the hosts' files alone say what is installed"
            ));
            writer.set_aside(&path, &bytes)
        })?;
        self.stored = receipts.unwrap_or_default();
        Ok(())
    }
}

impl Engine<'_> {
    /// For a command that only looks, to see no half of another's commit while it keeps the file.
    pub fn hold_off_writers(&self) -> Option<File> {
        hold_off_writers(&self.store().ok()?)
    }

    /// Whether a command that stops early may have done so for a cause that is no longer there, or
    /// that it only saw because another command was halfway through its commit.
    pub fn is_overtaken(&self) -> bool {
        let scopes = self.scopes_with_inputs.borrow().clone();
        if scopes.is_empty() {
            return false;
        }
        let _shared_lock = self.hold_off_writers();
        let now = Plan::default();
        scopes.into_iter().any(|scope| self.has_other_inputs(&now, scope))
    }

    /// A manifest is loaded before it is the command's turn. Its lock is read first, so that
    /// whatever another command changes after that shows in one of the two.
    pub(super) fn remember_inputs(&self, scope: Scope) {
        self.scopes_with_inputs.borrow_mut().insert(scope);
        // A lock that cannot be read is reported where it is parsed.
        let _ = self.real_file(scope, &scope.lock()).and_then(|file| self.unplanned.bytes(&file));
    }

    /// Whether the manifest, or the lock that it was loaded with, is no longer what was read.
    pub(super) fn has_other_inputs(&self, now: &Plan, scope: Scope) -> bool {
        let has_changed = |file: Result<PathBuf>| {
            file.is_ok_and(|it| now.bytes(&it) != self.unplanned.bytes(&it))
        };
        let has_read_lock = self.scopes_with_inputs.borrow().contains(&scope);
        has_changed(self.manifest_file(scope))
            || (has_read_lock && has_changed(self.real_file(scope, &scope.lock())))
    }

    /// For a change that touches no host's file. Returns the plan, and what `change` said.
    pub(super) fn transact<T>(
        &self,
        dry_run: bool,
        change: impl FnOnce(&mut Plan) -> T,
    ) -> Result<(Plan, T)> {
        let store = self.store()?;
        let mut transaction = Transaction::new(self, &store, dry_run);
        let mut plan = transaction.plan()?;
        let said = change(&mut plan);
        match transaction.commit(&plan) {
            Ok(()) => Ok((plan, said)),
            Err(Failure::Failed(refusal)) => Err(refusal),
            Err(Failure::Raced(file)) => {
                Err(Refusal::with_fix(&file, "another program has just changed it", "Wait for it"))
            }
        }
    }
}
