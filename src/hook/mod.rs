//! Hands a host the readiness note, which it shows its model when a session starts. `team` runs the
//! hooks of a manifest, and `policy` is the guard of its rules.

mod input;
mod once;
pub mod policy;
pub mod team;

use std::path::Path;

use crate::engine::Engine;
use crate::environment::Environment;
use crate::package::builtin::LWC;
use crate::scope;
use crate::targets::{AgentTarget, HookCall};

/// The hook's whole output for a host's call on stdin. `note` words the note for a project.
pub fn answer(
    target: &dyn AgentTarget,
    event: &str,
    environment: &Environment,
    note: impl FnOnce(&[&Path]) -> String,
) -> String {
    let input = input::read_stdin();
    let call = HookCall { environment, event, input: input.value, oversized: input.oversized };
    let session =
        target.session_dir(&call).filter(|folder| folder.is_absolute() && folder.is_dir());
    let project =
        scope::nearest_project(environment, session.as_ref().unwrap_or(&environment.working_dir));
    let speaks = target.wants_readiness(&call) && !is_second_of_two(target, &call, project);
    let readiness = speaks.then(|| {
        note(
            &project
                .map(|root| scope::projects_in_repository(environment, root))
                .unwrap_or_default(),
        )
    });
    target.hook_reply(&call, readiness.as_deref())
}

fn is_second_of_two(target: &dyn AgentTarget, call: &HookCall, project: Option<&Path>) -> bool {
    target.may_run_both_hooks()
        && once::names_a_session(&call.input)
        && Engine::in_project(call.environment, LWC, project).has_both_hooks(target)
        && call
            .environment
            .state_dir()
            .is_some_and(|state| !once::is_first(&state, target.id(), &call.input))
}
