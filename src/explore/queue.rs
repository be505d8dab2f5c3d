//! Runs the tool for the two servers: off their thread, a few calls at a time, and cancelled as
//! soon as the caller stops waiting.

use std::sync::Arc;

use anyhow::Context;
use tokio::sync::Semaphore;

use super::{Answer, Cancel, Explorer, SearchRequest, Workspace};

/// One search already uses every core; a second keeps a quick call from waiting on a slow one.
const AT_ONCE: usize = 2;

pub struct SearchQueue {
    explorer: Arc<Explorer>,
    turns: Arc<Semaphore>,
}

impl SearchQueue {
    pub fn new() -> Self {
        Self {
            explorer: Arc::new(Explorer::for_a_server()),
            turns: Arc::new(Semaphore::new(AT_ONCE)),
        }
    }

    pub async fn explore(
        &self,
        workspace: Workspace,
        request: SearchRequest,
    ) -> anyhow::Result<Answer> {
        let turn = self.turns.clone().acquire_owned().await?;
        let (explorer, cancel) = (self.explorer.clone(), Cancel::default());
        let _abandoned = CancelOnDrop(cancel.clone());
        let search = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            explorer.explore(&workspace, &request, &cancel)
        });
        search.await.context("the search failed, which is a bug in lwc. Try another query")?
    }
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
