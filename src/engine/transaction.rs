//! A command's turn at the state folder: it hands out plans that start from what is there now, and
//! commits them. The folder stays locked from the first need until the command ends.

use super::commit::{Failure, Recovery, Writer, load};
use super::context::Engine;
use super::plan::Plan;
use crate::receipt::{Receipts, Store};
use crate::refusal::{Refusal, Result};

pub struct Transaction<'t> {
    engine: &'t Engine<'t>,
    store: &'t Store,
    /// It writes nothing, and so waits for nobody.
    pub is_preview: bool,
    writer: Option<Writer<'t>>,
    /// The receipts that the last plan started from.
    stored: Receipts,
}

impl<'t> Transaction<'t> {
    pub fn new(engine: &'t Engine<'t>, store: &'t Store, is_preview: bool) -> Self {
        Self { engine, store, is_preview, writer: None, stored: Receipts::default() }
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
        match writer.recover()? {
            Some(Recovery::Finished) => {
                engine.warn("an interrupted lwc command has now been finished")
            }
            Some(Recovery::Undone) => engine.warn("an interrupted lwc command has been undone"),
            None => {}
        }
        let path = store.receipts();
        let receipts = load(store, &path, |bytes| {
            let shown = engine.environment.display(&path);
            let backup = engine.environment.display(&store.backup(&path, &bytes));
            engine.warn(format!(
                "{shown} was corrupt and is now {backup}; the hosts' files alone say what is installed"
            ));
            writer.set_aside(&path, &bytes)
        })?;
        self.stored = receipts.unwrap_or_default();
        Ok(())
    }
}

impl Engine<'_> {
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
