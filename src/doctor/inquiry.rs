//! Asks a host, by its own listing, whether it has loaded the server.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::process::{Process, Stderr};
use super::verdicts::{Check, Grade};
use crate::engine::{State, Status};
use crate::fragment::SurfaceKind;
use crate::targets::{AgentTarget, Inquiry, Service, Site, Verdict};

const TIME_LIMIT: Duration = Duration::from_secs(45);
const PAUSE: Duration = Duration::from_millis(200);

pub fn ask_host(
    target: &dyn AgentTarget,
    site: &Site,
    status: &Status,
    may_start_servers: bool,
) -> Check {
    if site.is_managed() {
        return Check::new(
            "host",
            Grade::Skipped,
            "a host answers for one user, and not for the machine",
        );
    }
    let skipped = |reason: &str| Check::new("host", Grade::Skipped, format!("not asked: {reason}"));
    if status.skipped.contains(&SurfaceKind::Mcp) {
        return skipped("the server was left out of the install");
    } else if status.state == State::Conflict {
        return skipped("its files hold something that is not lwc's, which it might start");
    }
    let (name, args, folder, read) = match target.inquiry(site) {
        Inquiry::Skip(reason) => return skipped(&reason),
        Inquiry::Run { program, args, folder, read } => (program, args, folder, read),
    };
    let has_team_servers =
        status.parts.iter().any(|part| part.server.is_some() && part.state != State::Absent);
    let starts_every_server = !args.iter().any(|arg| arg == site.lwc.name);
    if site.is_project() && has_team_servers && starts_every_server && !may_start_servers {
        return skipped("its listing would start the manifest's servers; pass `--start-servers`");
    }
    let Some(program) = site.environment.find_program(name) else {
        return skipped(&format!("no `{name}` on PATH"));
    };
    let mut line = format!("`{name} {}`", args.join(" "));
    let verdict = tempfile::tempdir().and_then(|empty| {
        let host = HostProgram {
            program: &program,
            folder: folder.as_deref().unwrap_or(empty.path()),
            site,
            read,
        };
        match host.list(host.command(&args))? {
            Verdict::NeedsService(service) => {
                line = format!("`{name} {}`", service.listing.join(" "));
                host.list_through(service)
            }
            verdict => Ok(verdict),
        }
    });
    let unclear = |detail: String| Check {
        fix: Some(format!("Run {line} and look for `{}`.", site.lwc.name)),
        ..Check::new("host", Grade::Skipped, detail)
    };
    match verdict {
        Ok(Verdict::Loaded) => Check::new("host", Grade::Ok, format!("{line} shows the server")),
        Ok(Verdict::NotLoaded(obstacle)) => Check::obstacle("host", obstacle),
        Ok(Verdict::Unreadable | Verdict::NeedsService(_)) => {
            unclear(format!("{line} gave an answer that lwc cannot read"))
        }
        Err(error) => unclear(format!("{line}: {error}")),
    }
}

struct HostProgram<'a> {
    program: &'a Path,
    folder: &'a Path,
    site: &'a Site<'a>,
    read: fn(&Site, &str) -> Verdict,
}

impl HostProgram<'_> {
    fn command(&self, args: &[impl AsRef<std::ffi::OsStr>]) -> Command {
        let mut command = Command::new(self.program);
        command.args(args).current_dir(self.folder);
        command
    }

    fn list(&self, command: Command) -> io::Result<Verdict> {
        let (text, _) = Process::spawn(command, Stderr::Joined, TIME_LIMIT)?.finish()?;
        Ok((self.read)(self.site, &anstream::adapter::strip_str(&text).to_string()))
    }

    /// A service answers before it has read its config, so it is asked until it knows.
    fn list_through(&self, service: &Service) -> io::Result<Verdict> {
        let [high, low] = [getrandom::u64(), getrandom::u64()]
            .map(|half| half.map_err(|error| io::Error::other(error.to_string())));
        let password = format!("{:016x}{:016x}", high?, low?);
        let with_password = |args: &[&str]| {
            let mut command = self.command(args);
            command.env(service.password_variable, &password);
            command
        };
        let mut running = Process::spawn(with_password(service.start), Stderr::Joined, TIME_LIMIT)?;
        let address = loop {
            let line = running
                .next_line()?
                .ok_or_else(|| io::Error::other("its service did not start"))?;
            if let Some(address) =
                line.split_whitespace().find(|word| word.starts_with("http://127.0.0.1:"))
            {
                break address.to_string();
            }
        };
        let (listing, start) =
            ([service.listing, &[service.address_option, &address]].concat(), Instant::now());
        loop {
            match self.list(with_password(&listing))? {
                Verdict::Unreadable if start.elapsed() < TIME_LIMIT => std::thread::sleep(PAUSE),
                verdict => return Ok(verdict),
            }
        }
    }
}
