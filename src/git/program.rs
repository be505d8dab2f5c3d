//! Starts the user's `git`.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::environment::Environment;
use crate::refusal::Refusal;

/// A git hook sets these for its own repository. They would send our questions there too.
const REDIRECTIONS: [&str; 12] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_REPLACE_REF_BASE",
];

/// The first release that takes settings from variables, which is how a token reaches it.
const OLDEST: [u32; 2] = [2, 31];

#[derive(Clone)]
pub struct Git {
    program: PathBuf,
    environment: Environment,
}

impl Git {
    /// `None` on a machine without git.
    pub fn find(environment: &Environment) -> Option<Self> {
        Some(Self { program: environment.find_program("git")?, environment: environment.clone() })
    }

    /// Refuses a git that is too old to fetch with. One that hides its version is given a try.
    pub fn check_version(&self, folder: &Path) -> Result<(), Refusal> {
        let output = self.command(folder).arg("--version").output();
        let said = output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned());
        let said = said.unwrap_or_default();
        let version = said.split_whitespace().nth(2).unwrap_or_default();
        let numbers: Vec<u32> = version.split('.').map_while(|it| it.parse().ok()).collect();
        if numbers.len() < 2 || numbers[..2] >= OLDEST[..] {
            return Ok(());
        }
        let [major, minor] = OLDEST;
        let cause = format!("packages need git {major}.{minor} or later, and this is {version}");
        Err(Refusal::general(cause, "Upgrade git"))
    }

    /// A command for the repository at `top`, and never for one above it. A repository's config may
    /// name a file monitor, which git would run.
    pub fn command(&self, top: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(self.environment.variables());
        for variable in REDIRECTIONS {
            command.env_remove(variable);
        }
        command.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
        command.current_dir(top).args(["-c", "core.fsmonitor=false"]).stdin(Stdio::null());
        command
    }

    /// Adds settings that stand on no command line, after any that the user has given that way.
    pub fn configure_by_variables(&self, command: &mut Command, settings: &[(String, &str)]) {
        let given = self
            .environment
            .variable("GIT_CONFIG_COUNT")
            .and_then(|count| count.to_str()?.parse().ok());
        let given: usize = given.unwrap_or(0);
        for (number, (key, value)) in (given..).zip(settings) {
            command
                .env(format!("GIT_CONFIG_KEY_{number}"), key)
                .env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (given + settings.len()).to_string());
    }

    /// The answer to a question that needs no network. `None` if git fails, as it does where
    /// `.git` is no repository or belongs to another user, or if it takes longer than `patience`.
    pub fn ask(&self, top: &Path, arguments: &[&str], patience: Duration) -> Option<Vec<u8>> {
        let mut command = self.command(top);
        // A partial clone would fetch what it lacks, with a program that its config names.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        command.env("GIT_OPTIONAL_LOCKS", "0").args(arguments);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut stdout = child.stdout.take()?;
        let (send, printed) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            send.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
        });
        let answer = printed.recv_timeout(patience).ok().and_then(Result::ok);
        if answer.is_none() {
            // It may have ended in the meantime.
            let _ = child.kill();
        }
        let has_succeeded = child.wait().ok()?.success();
        answer.filter(|_| has_succeeded)
    }
}
