//! Runs a git command that uses the network. On a terminal it shows progress, and git may ask for a
//! password. Anywhere else nothing can ask, and a server that says nothing is given up on.

use std::io::{IsTerminal, Read, Write, stderr, stdin};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

use crate::platform;
use crate::text::one_line;

const MAX_SILENCE: Duration = Duration::from_secs(30);
const MAX_DOWNLOAD_BYTES: u64 = 1 << 30;
const MAX_SAID_BYTES: usize = 1 << 16;

/// The error is what went wrong, on one line. `repository` is the folder that git fetches into.
/// The caller says where the command's output goes.
pub fn run(mut command: Command, url: &str, repository: &Path) -> Result<(), String> {
    let is_attended = stdin().is_terminal() && stderr().is_terminal();
    if !is_attended {
        command
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GCM_INTERACTIVE", "never")
            .env("SSH_ASKPASS_REQUIRE", "never");
    }
    command.stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    if !is_attended {
        command.wrap(platform::process_tree_without_terminal());
    }
    let mut child = command.spawn().map_err(|error| format!("git cannot be started: {error}"))?;
    let (sender, chunks) = channel();
    if let Some(mut pipe) = child.stderr().take() {
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                let _ = sender.send(String::from_utf8_lossy(&buffer[..count]).into_owned());
            }
        });
    }
    let progress = Progress::start(url);
    let (mut said, mut last_sign, mut last_size) = (String::new(), Instant::now(), 0);
    let given_up = loop {
        match chunks.recv_timeout(Duration::from_millis(200)) {
            Ok(chunk) => {
                progress.show(&chunk);
                said = if said.len() < MAX_SAID_BYTES { said + &chunk } else { chunk };
                last_sign = Instant::now();
            }
            // A shared ssh connection can keep the pipe open after git has ended.
            Err(RecvTimeoutError::Timeout) if matches!(child.try_wait(), Ok(None)) => {}
            Err(_) => break None,
        }
        let size = size_of_packs(repository);
        if std::mem::replace(&mut last_size, size) != size {
            last_sign = Instant::now();
        }
        if size > MAX_DOWNLOAD_BYTES {
            break Some(format!("it is larger than the limit of {} MiB", MAX_DOWNLOAD_BYTES >> 20));
        } else if !is_attended && last_sign.elapsed() > MAX_SILENCE {
            break Some(format!("the server said nothing for {} seconds", MAX_SILENCE.as_secs()));
        }
    };
    if let Some(cause) = given_up {
        let _ = child.kill();
        return Err(cause);
    }
    if child.wait().is_ok_and(|status| status.success()) { Ok(()) } else { Err(complaint(&said)) }
}

fn size_of_packs(repository: &Path) -> u64 {
    let packs = repository.join("objects/pack").read_dir().into_iter().flatten().flatten();
    packs.filter_map(|pack| Some(pack.metadata().ok()?.len())).sum()
}

/// Git's first few lines that are neither progress nor its standing advice.
fn complaint(said: &str) -> String {
    let is_news = |line: &&str| {
        !line.is_empty()
            && !line.contains("% (")
            && !line.ends_with("done.")
            && !line.starts_with("warning:")
            && !line.starts_with("hint:")
    };
    let lines = said.split(['\r', '\n']).map(str::trim).filter(is_news).take(2);
    let words: Vec<_> =
        lines.map(|line| line.trim_start_matches("fatal: ").trim_end_matches('.')).collect();
    one_line(&words.join("; ")).chars().take(400).collect()
}

/// One line on a terminal, which goes when the transfer ends.
struct Progress {
    is_shown: bool,
}

impl Progress {
    const CLEAR_LINE: &str = "\r\x1b[2K";

    fn start(url: &str) -> Self {
        let progress = Self { is_shown: stderr().is_terminal() };
        progress.put(&format!("Fetching {} ", one_line(url)));
        progress
    }

    /// The server chooses some of these words, so they are made printable.
    fn show(&self, chunk: &str) {
        if let Some(line) = chunk.split(['\r', '\n']).rfind(|line| line.contains('%')) {
            self.put(&one_line(line).chars().take(78).collect::<String>());
        }
    }

    fn put(&self, text: &str) {
        if self.is_shown {
            let _ = write!(anstream::stderr(), "{}{text}", Self::CLEAR_LINE);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.put("");
    }
}
