//! Fetches one commit with the user's `git`, so that their credentials, keys, proxies and
//! `insteadOf` work. Nothing is checked out, so no hook, filter or submodule of it can run.

use std::fs::{File, remove_dir_all, remove_file};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::program::Git;
use super::transfer;
use crate::refusal::{Refusal, Remedy, Result};
use crate::regular_file;

/// A tree can name the same subtree again and again, and so list far more than it holds.
const MAX_LISTING_BYTES: u64 = 32 << 20;

const HASHES: [&str; 2] = ["sha1", "sha256"];
/// How git says, in each version of its protocol, that the server has the other one.
const OTHER_HASH: [&str; 2] = ["mismatched algorithms", "object format"];

/// The error is what git said.
type Transferred<T> = std::result::Result<T, String>;

/// A repository on a server, and an empty folder to fetch it into.
pub struct Fetch<'a> {
    pub git: &'a Git,
    pub url: &'a str,
    /// The same address with a token in it, which is used once and never stored or shown.
    pub url_with_token: Option<&'a str>,
    pub scratch: &'a Path,
}

/// What a commit has in one folder.
pub struct Listing {
    /// The files, as `git ls-tree -r -z` prints them.
    pub files: Vec<u8>,
    /// The names of the commit and of each tree on the way to those files.
    pub containers: Vec<String>,
}

impl Listing {
    fn of(commit: &str, files_and_trees: &[u8]) -> Self {
        let mut files = Vec::new();
        let mut containers = vec![commit.to_string(), format!("{commit}^{{tree}}")];
        for record in files_and_trees.split_inclusive(|byte| *byte == 0) {
            match record.strip_prefix(b"040000 tree ").and_then(|rest| rest.get(..commit.len())) {
                Some(id) => containers.push(String::from_utf8_lossy(id).into_owned()),
                None => files.extend(record),
            }
        }
        Self { files, containers }
    }
}

impl Fetch<'_> {
    /// Gets a commit, and returns its id. `pinned` wins over `reference`, and with neither it is the
    /// default branch. With `trees_only`, a server that can do so sends no file's content yet.
    pub fn commit(
        &self,
        reference: Option<&str>,
        pinned: Option<&str>,
        trees_only: bool,
    ) -> Result<String> {
        let wanted = pinned.or(reference).unwrap_or("HEAD");
        let filter = if trees_only { "--filter=blob:none" } else { "--no-filter" };
        let fetched = self.in_either_hash(|| self.transfer_commit(wanted, filter))?;
        let missing = || match pinned {
            Some(commit) => Refusal::settled_by(
                format!(
                    "{} no longer has the pinned commit {commit}, as after a forced push",
                    self.url
                ),
                "Move the pin with `lwc agent update`",
            ),
            None => Refusal::without_file(
                format!("{} has no branch, tag or commit `{wanted}`", self.url),
                Remedy::OtherRef,
            ),
        };
        let name = fetched.map_err(|said| {
            if said.contains("couldn't find remote ref") { missing() } else { self.refusal(&said) }
        })?;
        let id = self.output(self.command().args([
            "rev-parse",
            "-q",
            "--verify",
            &format!("{name}^{{commit}}"),
        ]));
        let id = String::from_utf8_lossy(&id.map_err(|_| missing())?).trim().to_string();
        if self.descriptions().iter().any(|it| it.starts_with("tag ")) {
            self.refuse_a_branch_of_that_name(wanted, &id)?;
        }
        Ok(id)
    }

    /// Gives the name by which git then knows the commit.
    fn transfer_commit<'w>(&self, wanted: &'w str, filter: &str) -> Transferred<&'w str> {
        let only_it = self.transfer(&["--depth=1", filter, "--", "origin", wanted], Stdio::null());
        // A plain web server sends no single commit, and neither does a server for one that is no
        // branch's tip. The whole history has it.
        match only_it {
            Err(said) if is_commit_id(wanted) && lacks_it(&said) => {
                self.transfer_history(filter).map(|()| wanted)
            }
            Err(said) if said.contains("dumb http") => {
                self.transfer(&["--", "origin", wanted], Stdio::null()).map(|()| "FETCH_HEAD")
            }
            other => other.map(|()| "FETCH_HEAD"),
        }
    }

    /// Given a name that is both, `git fetch` takes the tag and `git clone` the branch.
    fn refuse_a_branch_of_that_name(&self, name: &str, commit: &str) -> Result<()> {
        let branch = format!("refs/heads/{name}");
        let is_rival = |(id, found): &(String, String)| *found == branch && id != commit;
        if name.starts_with("refs/") || !self.list("--heads")?.iter().any(is_rival) {
            return Ok(());
        }
        Err(Refusal::general(
            format!("{} has both a tag and a branch `{name}`, and they differ", self.url),
            format!("Name `refs/tags/{name}` or `{branch}`"),
        ))
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        self.begin(HASHES[0])?;
        let names = self.list("--tags")?.into_iter().map(|(_, name)| name);
        Ok(names.filter_map(|name| Some(name.strip_prefix("refs/tags/")?.into())).collect())
    }

    /// The id and the full name of each of the server's refs of one sort.
    fn list(&self, sort: &str) -> Result<Vec<(String, String)>> {
        let file = self.scratch.join("listed-refs");
        let mut command = self.network_command();
        command.args(["ls-remote", "--refs", sort, "origin"]);
        command.stdout(File::create(&file).map_err(|error| self.failed(error))?);
        transfer::run(command, self.url, self.scratch).map_err(|said| self.refusal(&said))?;
        let listed = regular_file::read(&file, MAX_LISTING_BYTES).map_err(|it| self.failed(it))?;
        let listed = String::from_utf8_lossy(&listed);
        let pairs = listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(pairs.map(|(id, name)| (id.into(), name.into())).collect())
    }

    /// What git says of each thing that it has last fetched, such as `tag 'v1' of ADDRESS`.
    fn descriptions(&self) -> Vec<String> {
        let said = std::fs::read_to_string(self.scratch.join("FETCH_HEAD")).unwrap_or_default();
        said.lines().filter_map(|line| Some(line.splitn(3, '\t').nth(2)?.into())).collect()
    }

    /// Whether what `commit` has just fetched was the tip of a branch or a tag. A pull request's
    /// ref and a commit's id are neither, and git describes those by their names in quotes.
    pub fn was_a_tip(&self) -> bool {
        let is_tip = |text: &str| !text.starts_with('\'') && !text.starts_with("remote-tracking");
        matches!(&self.descriptions()[..], [only] if is_tip(only))
    }

    /// Whether the history of some branch or tag has the commit. A forge also serves the commits of
    /// anyone's pull request under the repository's address, and no maintainer has accepted those.
    pub fn reaches(&self, commit: &str) -> Result<bool> {
        let fetched = self.in_either_hash(|| self.transfer_history("--filter=tree:0"))?;
        fetched.map_err(|said| self.refusal(&said))?;
        let mut search = self.command();
        let found = self.output(search.args(["for-each-ref", "--count=1", "--contains", commit]));
        Ok(found.is_ok_and(|names| !names.is_empty()))
    }

    /// The files of `folder`, once their content is at hand.
    pub fn folder(&self, commit: &str, folder: &str) -> Result<Listing> {
        let mut list = self.command();
        list.args(["--literal-pathspecs", "ls-tree", "-r", "-t", "-z", commit]);
        if folder.is_empty() {
            return Ok(Listing::of(commit, &self.output(&mut list)?));
        }
        let listing = Listing::of(commit, &self.output(list.args(["--", folder]))?);
        let tree = format!("{commit}:{folder}");
        let objects =
            self.output(self.command().args(["rev-list", "--objects", "--missing=print", &tree]));
        let objects = String::from_utf8_lossy(&objects.unwrap_or_default()).into_owned();
        let missing: Vec<_> = objects.lines().filter_map(|line| line.strip_prefix('?')).collect();
        if !missing.is_empty() {
            let wanted = self.lines_as_input(&missing)?;
            match self.transfer(&["--filter=blob:none", "--stdin", "--", "origin"], wanted) {
                // Under git's first protocol, a server that filters need not send single files.
                Err(said) if lacks_it(&said) => drop(self.commit(None, Some(commit), false)?),
                other => other.map_err(|said| self.refusal(&said))?,
            }
        }
        Ok(listing)
    }

    /// Calls `take` with the kind, the size and the content of each of these objects, in order.
    pub fn read_objects(
        &self,
        ids: &[&str],
        mut take: impl FnMut(&str, u64, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        let mut command = self.command();
        command
            .args(["cat-file", "--batch"])
            .stdin(self.lines_as_input(ids)?)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| self.failed(error))?;
        let mut output = child
            .stdout
            .take()
            .map(BufReader::new)
            .ok_or_else(|| self.refusal("git has no output"))?;
        let result = ids.iter().try_for_each(|id| {
            let mut header = String::new();
            output.read_line(&mut header).map_err(|error| self.failed(error))?;
            let mut words = header.split_whitespace().skip(1);
            let (Some(kind), Some(Ok(size))) = (words.next(), words.next().map(str::parse)) else {
                return Err(self.refusal(&format!("it did not send the object {id}")));
            };
            take(kind, size, &mut output.by_ref().take(size))?;
            output.skip_until(b'\n').map(drop).map_err(|error| self.failed(error))
        });
        let _ = child.kill().and_then(|()| child.wait());
        result
    }

    /// Runs a first transfer in a new repository. Git fetches only between two that name their
    /// objects by the same hash, and only the failure tells which the server has.
    fn in_either_hash<T>(&self, transfer: impl Fn() -> Transferred<T>) -> Result<Transferred<T>> {
        self.begin(HASHES[0])?;
        match transfer() {
            Err(said) if OTHER_HASH.iter().any(|words| said.contains(words)) => {
                self.begin(HASHES[1]).map(|()| transfer())
            }
            other => Ok(other),
        }
    }

    /// Makes the scratch folder an empty repository, whatever it held.
    fn begin(&self, hash: &str) -> Result<()> {
        for entry in self.scratch.read_dir().map_err(|error| self.failed(error))?.flatten() {
            let path = entry.path();
            let removed = if path.is_dir() { remove_dir_all(path) } else { remove_file(path) };
            removed.map_err(|error| self.failed(error))?;
        }
        let mut init = self.git.command(self.scratch);
        init.args(["init", "-q", "--bare", "--template=", "--object-format", hash, "."]);
        self.output(&mut init).map(drop)
    }

    fn transfer_history(&self, filter: &str) -> Transferred<()> {
        let all = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
        self.transfer(&[&[filter, "--", "origin"], &all[..]].concat(), Stdio::null())
    }

    fn command(&self) -> Command {
        let mut command = self.git.command(self.scratch);
        // Its messages are told apart by their English words.
        command.env("LC_ALL", "C").env("GIT_NO_LAZY_FETCH", "1").arg("--git-dir=.");
        let remote = format!("remote.origin.url={}", self.url);
        let no_hooks = format!("core.hooksPath={}", self.scratch.join("no-hooks").display());
        let settings = [
            &remote,
            &no_hooks,
            "remote.origin.promisor=true",
            "gc.auto=0",
            // The scratch repository is thrown away, and what is taken from it is checked by its ids.
            "core.fsync=none",
            "maintenance.auto=false",
            "fetch.negotiationAlgorithm=noop",
            "fetch.unpackLimit=1",
        ];
        for setting in settings {
            command.args(["-c", setting]);
        }
        command
    }

    fn network_command(&self) -> Command {
        let mut command = self.command();
        if let Some(with_token) = self.url_with_token {
            // Other users can read a command line, and a credential helper would store the token.
            let rewrite = (format!("url.{with_token}.insteadOf"), self.url);
            self.git
                .configure_by_variables(&mut command, &[rewrite, ("credential.helper".into(), "")]);
        }
        command
    }

    fn transfer(&self, arguments: &[&str], input: Stdio) -> Transferred<()> {
        let mut command = self.network_command();
        command.args(["fetch", "--progress", "--no-tags", "--no-recurse-submodules"]);
        command.args(arguments).stdin(input).stdout(Stdio::null());
        transfer::run(command, self.url, self.scratch)
    }

    fn output(&self, command: &mut Command) -> Result<Vec<u8>> {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| self.failed(error))?;
        let mut output = Vec::new();
        if let Some(pipe) = child.stdout.take() {
            pipe.take(MAX_LISTING_BYTES)
                .read_to_end(&mut output)
                .map_err(|error| self.failed(error))?;
        }
        let has_succeeded = child.wait().is_ok_and(|status| status.success());
        if output.len() as u64 == MAX_LISTING_BYTES {
            return Err(Refusal::general(
                format!("{} has too many files for a package", self.url),
                "Name a folder of it",
            ));
        }
        if has_succeeded {
            Ok(output)
        } else {
            Err(self.refusal("git could not read what it fetched"))
        }
    }

    fn lines_as_input(&self, lines: &[&str]) -> Result<Stdio> {
        let write = || -> io::Result<File> {
            let mut file = tempfile::tempfile_in(self.scratch)?;
            file.write_all((lines.join("\n") + "\n").as_bytes())?;
            file.rewind().map(|()| file)
        };
        write().map(Stdio::from).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: io::Error) -> Refusal {
        Refusal::io(self.scratch, &error)
    }

    fn refusal(&self, said: &str) -> Refusal {
        let wants_login = [
            "could not read Username",
            "could not read Password",
            "Authentication failed",
            "Permission denied",
            "Host key verification",
        ];
        let fix = if wants_login.iter().any(|words| said.contains(words)) {
            "Check its spelling. If it is private, see that `git ls-remote` reaches it without asking"
        } else {
            "Check its spelling and the network"
        };
        let mut said = said.to_string();
        let credentials = self
            .url_with_token
            .and_then(|url| url.split_once("://")?.1.split('/').next()?.rsplit_once('@'));
        for secret in credentials
            .into_iter()
            .flat_map(|(credentials, _)| credentials.split(':'))
            .filter(|part| part.len() > 3)
        {
            said = said.replace(secret, crate::secret::BLANK);
        }
        Refusal::general(
            format!("{} cannot be fetched: {}", self.url, crate::secret::blank(&said)),
            fix,
        )
    }
}

/// Whether a ref could be a commit's id, whole or abbreviated.
pub fn is_commit_id(reference: &str) -> bool {
    reference.len() >= 7 && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn lacks_it(said: &str) -> bool {
    ["couldn't find remote ref", "not our ref", "unadvertised object", "dumb http"]
        .iter()
        .any(|words| said.contains(words))
}
