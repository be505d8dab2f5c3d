//! Runs a hook's shell line with one input, until a deadline.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;
use serde_json::Value;

use crate::environment::{Environment, Os};
use crate::fragment::Location;
use crate::launcher::DATA_FOLDER;
use crate::package::hook::HookLine;
use crate::package::{PackageId, whole_copy_path};
use crate::scope::Scope;
use crate::targets::GIT_BASH_VARIABLE;
use crate::targets::plugin_formats::{
    DATA_VARIABLES, HOOKS_PLUGIN_VARIABLES, HOOKS_PROJECT_VARIABLE,
};
use crate::{platform, sent_json};

/// Carries the line to the shell. As an argument, Git's bash would garble its quotes on Windows.
const LINE_VARIABLE: &str = "LWC_HOOK_LINE";
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// A shell's codes for a program that it cannot run or find. Higher ones tell of a signal.
const FIRST_CODE_OF_NO_START: i32 = 126;

pub struct Script<'a> {
    line: &'a HookLine,
    shell: PathBuf,
    /// The session's project.
    root: PathBuf,
    machines: Option<Confinement>,
    plugin_root: Option<PathBuf>,
    plugin_data: Option<PathBuf>,
}

/// The machine's hook takes no file and no program from a project.
struct Confinement {
    folder: &'static Path,
    path: OsString,
}

pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl<'a> Script<'a> {
    pub fn new(
        line: &'a HookLine,
        root: PathBuf,
        environment: &Environment,
    ) -> Result<Self, String> {
        let machine = Scope::managed(environment).root;
        let base: &Path = match line.location {
            Location::Local | Location::Personal => &root,
            Location::Global => environment.home.as_ref().ok_or("the home folder is not known")?,
            Location::Managed => machine,
        };
        let path = environment.system_path().unwrap_or_default();
        let machines = (line.location == Location::Managed)
            .then(|| Confinement { folder: machine, path: path.into() });
        let plugin_root = line
            .hook
            .plugin
            .as_ref()
            .map(|name| base.join(whole_copy_path(PackageId::named(name))));
        if let Some(folder) = plugin_root.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(format!("{} is missing; run `lwc agent sync`", folder.display()));
        }
        let is_confined = machines.is_some() && environment.os != Os::Windows;
        let shell =
            if is_confined { shell(&environment.for_the_machine()) } else { shell(environment) };
        let shell = shell.ok_or("no bash was found; install Git for Windows")?;
        let plugin_data = data_folder(line, environment)?;
        Ok(Self { line, shell, root, machines, plugin_root, plugin_data })
    }

    pub fn run(&self, input: &Value, deadline: Instant) -> Result<Finished, String> {
        match self.try_run(input, deadline) {
            Ok(Some(finished)) => Ok(finished),
            Ok(None) => Err(format!("it timed out after {} s", self.line.hook.seconds())),
            Err(error) => Err(format!("it could not start or finish: {error}")),
        }
    }

    /// Files stand in for pipes, so neither a script that reads nothing nor a process that it
    /// leaves running can hold lwc up. `None` at the deadline.
    fn try_run(&self, input: &Value, deadline: Instant) -> io::Result<Option<Finished>> {
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(format!("{input}\n").as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(&self.shell);
        command.arg("-c").arg(format!("eval \"${LINE_VARIABLE}\""));
        command.env(LINE_VARIABLE, &self.line.hook.command).current_dir(&self.root);
        command.env("PWD", &self.root).env(HOOKS_PROJECT_VARIABLE, &self.root);
        if let Some(Confinement { folder, path }) = &self.machines {
            // bash runs the file that `BASH_ENV` names before any command, and takes functions from others.
            let startup = |name: &OsString| {
                name == "BASH_ENV" || name.as_encoded_bytes().starts_with(b"BASH_FUNC_")
            };
            for (name, _) in std::env::vars_os().filter(|(name, _)| startup(name)) {
                command.env_remove(name);
            }
            command.current_dir(folder).env("PWD", folder).env("PATH", path);
        }
        if let Some(folder) = &self.plugin_data {
            command.envs(DATA_VARIABLES.map(|name| (name, folder)));
        }
        if let Some(folder) = &self.plugin_root {
            command.envs(HOOKS_PLUGIN_VARIABLES.map(|name| (name, folder)));
        }
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = CommandWrap::from(command).wrap(platform::process_tree()).spawn()?;
        while Instant::now() < deadline {
            if let Some(status) = child.inner_mut().try_wait()? {
                let (stdout, stderr) = (text_of(stdout)?, text_of(stderr)?);
                return Ok(Some(Finished { code: status.code(), stdout, stderr }));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        // Fails only when there is nothing left to end.
        let _ = child.kill();
        Ok(None)
    }
}

impl Finished {
    /// A line for the user if the script failed, and an error if it never came to a verdict.
    pub fn warning(&self, name: &str) -> Result<String, String> {
        let said = &self.stderr;
        match self.code {
            Some(0 | 2) => Ok(String::new()),
            Some(code @ 1..FIRST_CODE_OF_NO_START) => {
                Ok(format!("The hook `{name}` exited with {code}, which blocks nothing. {said}\n"))
            }
            Some(code) => Err(format!("it could not start or finish (exit code {code}). {said}")),
            None => Err(format!("a signal ended it. {said}")),
        }
    }
}

/// A plugin's own folder, which its servers get too. Without it, the usual `cd "$PLUGIN_DATA"`
/// stays in the project, and the hook writes its files there.
fn data_folder(line: &HookLine, environment: &Environment) -> Result<Option<PathBuf>, String> {
    // The entry has `--plugin` only if the command needs the package's files.
    let names_it = DATA_VARIABLES.iter().any(|name| line.hook.command.contains(name));
    let of_name = line.name.split('/').next().filter(|_| names_it);
    let Some(package) = line.hook.plugin.as_deref().or(of_name) else { return Ok(None) };
    let home = environment.home.as_ref().ok_or("the home folder is not known")?;
    let folder = home.join(DATA_FOLDER).join(package);
    match platform::create_private_folders(&folder) {
        Err(error) if names_it => Err(format!("{} cannot be made: {error}", folder.display())),
        // Most hooks never use the folder, and must run where the home folder is read-only.
        _ => Ok(Some(folder)),
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    // A refusal may stand in the part that would be cut off.
    if file.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_OUTPUT_BYTES {
        return Err(io::Error::other(format!("it printed over {} MiB", MAX_OUTPUT_BYTES >> 20)));
    }
    Ok(sent_json::repaired(&bytes).trim().into())
}

/// On Windows it is Git's bash, as the `bash` on `PATH` is often the door to WSL.
fn shell(environment: &Environment) -> Option<PathBuf> {
    if environment.os != Os::Windows {
        let installed = || Some(PathBuf::from("/bin/bash")).filter(|bash| bash.is_file());
        return environment.find_program("bash").or_else(installed).or(Some("/bin/sh".into()));
    }
    if let Some(named) = environment.absolute_path(GIT_BASH_VARIABLE).filter(|it| it.is_file()) {
        return Some(named);
    }
    let above = |path: &Path| {
        path.ancestors().skip(1).take(3).map(|it| it.join("bin/bash.exe")).find(|it| it.is_file())
    };
    let git = environment.find_program("git")?;
    above(&git).or_else(|| {
        // Scoop puts a shim on `PATH`, far from the real git, which knows where it is installed.
        let answer = Command::new(&git).arg("--exec-path").output().ok()?;
        above(Path::new(String::from_utf8_lossy(&answer.stdout).trim()))
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn on_windows_bash_is_the_one_that_is_named_or_else_the_one_behind_a_shim() {
        let scratch = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let file = scratch.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, text).unwrap();
            fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
            file
        };
        let (gits, named) = (write("apps/git/bin/bash.exe", ""), write("other/bash.exe", ""));
        let programs = scratch.path().join("apps/git/mingw64/libexec/git-core");
        write("user/scoop/shims/git", &format!("#!/bin/sh\necho '{}'\n", programs.display()));
        let path = ("PATH", scratch.path().join("user/scoop/shims"));
        let found = |variables: Vec<(&str, PathBuf)>| {
            shell(&Environment::new(Os::Windows, scratch.path().into(), variables))
        };
        assert_eq!(found(vec![path.clone()]), Some(gits));
        assert_eq!(found(vec![path, (GIT_BASH_VARIABLE, named.clone())]), Some(named));
    }
}
