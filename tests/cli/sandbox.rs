//! A scratch machine: a home, a project, a state folder, and a `PATH` with only `lwc` on it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The debug build, unless `LWC_UNDER_TEST` has the absolute path of a quicker one.
pub fn program_under_test() -> String {
    std::env::var("LWC_UNDER_TEST").unwrap_or_else(|_| env!("CARGO_BIN_EXE_lwc").to_owned())
}

/// Paths given to its methods start at its root: `home/.claude.json`, `project/AGENTS.md`.
pub struct Sandbox {
    _folder: TempDir,
    root: PathBuf,
    pub working_dir: PathBuf,
    pub variables: BTreeMap<&'static str, OsString>,
}

pub type Tree = BTreeMap<PathBuf, Node>;

#[derive(Clone, PartialEq, Debug)]
pub enum Node {
    Folder,
    Link(PathBuf),
    /// The content with every byte but printable ASCII escaped, so that a failure can be read.
    File(String),
    Special,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "project/.git", "bin"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        symlink(program_under_test(), root.join("bin/lwc")).unwrap();
        let variables = [("HOME", "home"), ("XDG_STATE_HOME", "state"), ("PATH", "bin")]
            .map(|(name, path)| (name, root.join(path).into()));
        Self {
            _folder: folder,
            working_dir: root.join("project"),
            variables: variables.into(),
            root,
        }
    }

    /// With `git` on `PATH` as well, and a real repository in the project.
    pub fn with_git() -> Self {
        let sandbox = Self::new();
        sandbox.link("bin/git", which::which("git").expect("this test needs git"));
        sandbox.git("init -q -b main");
        sandbox
    }

    /// Runs `git` in the working directory with the words of `line`. It must succeed.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.try_git(line).ok().stdout
    }

    pub fn try_git(&self, line: &str) -> Outcome {
        let mut command = Command::new(self.path("bin/git"));
        command.env_clear().envs(&self.variables).current_dir(&self.working_dir);
        // Some of git's commands are shell scripts.
        command.env("PATH", "/usr/bin:/bin").env("GIT_CONFIG_NOSYSTEM", "1");
        command.args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.invalid",
            "-c",
            "gc.auto=0",
        ]);
        command.args(line.split_whitespace()).output().unwrap().into()
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::write(self.with_parent(path), content).unwrap();
    }

    pub fn link(&self, path: impl AsRef<Path>, to: impl AsRef<Path>) {
        symlink(to, self.with_parent(path)).unwrap();
    }

    pub fn fifo(&self, path: impl AsRef<Path>) {
        assert!(Command::new("mkfifo").arg(self.with_parent(path)).status().unwrap().success());
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(path)).unwrap()).into_owned()
    }

    /// Everything but lwc's state folder and the files of a real repository's own.
    pub fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, kind) = (entry.path(), entry.file_type().unwrap());
                let node = if path == self.path("state")
                    || path.with_file_name("HEAD").exists()
                        && path.with_file_name("objects").exists()
                {
                    continue;
                } else if kind.is_dir() {
                    folders.push(path.clone());
                    Node::Folder
                } else if kind.is_symlink() {
                    Node::Link(fs::read_link(&path).unwrap())
                } else if kind.is_file() {
                    Node::File(fs::read(&path).unwrap().escape_ascii().to_string())
                } else {
                    Node::Special
                };
                tree.insert(path.strip_prefix(&self.root).unwrap().into(), node);
            }
        }
        tree
    }

    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(self.path("bin/lwc"));
        command.args(args).env_clear().envs(&self.variables).current_dir(&self.working_dir);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs `lwc` with the words of `line` as its arguments.
    pub fn run(&self, line: &str) -> Outcome {
        self.run_with(&line.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub fn run_with(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
        let mut child = self.command(args).spawn().unwrap();
        let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
        let output = std::thread::scope(|scope| {
            // lwc may exit without reading all of it.
            scope.spawn(move || pipe.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        output.into()
    }

    fn with_parent(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "no {text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn lacks(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
