//! Git repositories that tests publish packages in.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::sandbox::{Outcome, Sandbox};

/// An author's repository. `known_to` makes it `acme/NAME` on a machine, by git's `insteadOf`.
pub struct Author {
    pub machine: Sandbox,
    name: &'static str,
}

impl Author {
    pub fn new(name: &'static str) -> Self {
        let machine = Sandbox::with_git();
        machine.git("config uploadpack.allowFilter true");
        machine.git("config uploadpack.allowAnySHA1InWant true");
        Self { machine, name }
    }

    /// With a Skill of each of these names under `skills/`, published.
    pub fn of_skills(name: &'static str, skills: &[&str]) -> Self {
        let author = Self::new(name);
        skills.iter().for_each(|skill| author.write_skill(skill, "One."));
        author.publish();
        author
    }

    pub fn write(&self, path: &str, content: &str) {
        self.machine.write(format!("project/{path}"), content);
    }

    pub fn write_skill(&self, name: &str, words: &str) {
        self.machine.write_skill(&format!("project/skills/{name}"), words);
    }

    pub fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.machine.path(format!("project/{folder}"))).unwrap();
    }

    /// Gives the commit.
    pub fn publish(&self) -> String {
        self.machine.commit();
        self.head()
    }

    pub fn head(&self) -> String {
        self.machine.git("rev-parse HEAD").trim().into()
    }

    pub fn known_to(&self, user: &Sandbox) {
        let (here, name) = (self.machine.working_dir.display(), self.name);
        user.git(&format!(
            "config --global url.file://{here}.insteadOf https://github.com/acme/{name}"
        ));
    }

    /// Serves the repository by git's smart protocol until the test ends, and gives its address.
    /// `admits` sees each request's head; one that it refuses is asked for a password.
    pub fn serve(&self, admits: impl Fn(&str) -> bool + Send + 'static) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/{}", listener.local_addr().unwrap(), self.name);
        let repository = self.machine.working_dir.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                // A client that was killed is no fault of the server's.
                let _ = answer(client, &repository, &admits);
            }
        });
        address
    }
}

fn answer(
    mut client: TcpStream,
    repository: &PathBuf,
    admits: &dyn Fn(&str) -> bool,
) -> std::io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(client.try_clone()?), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    if !admits(&head) {
        return client
            .write_all(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\r\n");
    }
    let is_first = head.starts_with("GET");
    let mut git = Command::new(which::which("git").unwrap());
    git.env_clear().env("PATH", "/usr/bin:/bin").env("GIT_PROTOCOL", "version=2");
    git.args(["upload-pack", "--stateless-rpc"]).args(is_first.then_some("--advertise-refs"));
    let mut git = git.arg(repository).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    git.stdin.take().unwrap().write_all(&body)?;
    let kind = if is_first { "advertisement" } else { "result" };
    write!(
        client,
        "HTTP/1.0 200 OK\r\nContent-Type: application/x-git-upload-pack-{kind}\r\n\r\n"
    )?;
    client.write_all(&git.wait_with_output()?.stdout)
}

/// A project whose machine reaches these authors.
pub fn team_with(authors: &[&Author]) -> Sandbox {
    let team = Sandbox::with_git();
    authors.iter().for_each(|author| author.known_to(&team));
    team
}

impl Sandbox {
    /// The names of the team's Skills in Claude Code's folder.
    pub fn skills(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("project/.claude/skills")).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != "using-lwc");
        names.sort();
        names
    }

    /// The command exits 1, says `cause` and changes no file.
    #[track_caller]
    pub fn assert_refused(&self, line: &str, cause: &str) {
        let before = self.without_cache();
        self.run(&format!("agent {line}")).exits(1).says(cause);
        assert_eq!(self.without_cache(), before);
    }

    pub fn without_cache(&self) -> crate::sandbox::Tree {
        let mut tree = self.tree();
        tree.retain(|path, _| !path.starts_with("home/.cache"));
        tree
    }
}

/// A plugin's `hooks/hooks.json` with one command.
pub fn hooks_json(event: &str, command: &str) -> String {
    let entry = serde_json::json!({"type": "command", "command": command});
    serde_json::json!({"hooks": {event: [{"hooks": [entry]}]}}).to_string()
}

impl Author {
    /// A Claude plugin with the Skill `deploy` and these further files, published.
    pub fn of_plugin(name: &'static str, files: &[(&str, &str)]) -> Self {
        let author = Self::new(name);
        author.write(".claude-plugin/plugin.json", &format!(r#"{{"name": "{name}"}}"#));
        author.write_skill("deploy", "One.");
        author.release(files);
        author
    }

    /// Writes these files and publishes. A text that begins with `#!` can be run.
    pub fn release(&self, files: &[(&str, &str)]) -> String {
        for (path, text) in files {
            self.write(path, text);
            let mode = if text.starts_with("#!") { 0o755 } else { 0o644 };
            let file = self.machine.path(format!("project/{path}"));
            fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        }
        self.publish()
    }
}

impl Sandbox {
    /// Whether any file of the project has this text.
    pub fn holds(&self, text: &str) -> bool {
        format!("{:?}", self.project()).contains(text)
    }

    /// The one entry of the cache.
    pub fn cache_entry(&self) -> PathBuf {
        let mut entries = fs::read_dir(self.path("home/.cache/lwc/packages")).unwrap();
        entries.next().unwrap().unwrap().path()
    }
}

pub const DESCRIPTION: &str = ".claude-plugin/plugin.json";

/// A Markdown file with the front matter that a Skill or a subagent needs.
pub fn named(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does one chore.\n---\n{body}\n")
}

/// Publishes just these files as `acme/p`, and adds that with these options.
#[track_caller]
pub fn added(files: &[(&str, &str)], options: &str) -> (Sandbox, Outcome) {
    let author = Author::new("p");
    author.release(files);
    let team = team_with(&[&author]);
    let outcome = team.local(&format!("add acme/p {options}"));
    (team, outcome)
}

impl Sandbox {
    pub fn json(&self, path: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(format!("project/{path}"))).unwrap()
    }

    /// What the first link in a file of the project leads to.
    #[track_caller]
    pub fn behind_link(&self, file: &str) -> String {
        let text = self.read(format!("project/{file}"));
        let link = text.split_once("](").unwrap().1.split([')', '#']).next().unwrap();
        self.read(PathBuf::from("project").join(file).with_file_name(link))
    }

    /// A clone passes `sync --check` with no cache, and `remove` leaves nothing of the package there.
    #[track_caller]
    pub fn assert_a_clone_can_check_and_remove(&self, mark: &str) {
        self.assert_settled("sync");
        let clone = self.clone_with("--no-local");
        clone.local("sync --check");
        assert!(clone.holds(mark));
        clone.local("remove p");
        assert!(!clone.holds(mark) && !clone.has("project/.lwc/packages"));
    }
}
