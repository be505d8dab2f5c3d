//! The files that `find` and other listers may give to a command.

use super::marks::{self, STAR, UNKNOWN};
use super::options::{Options, is_option, lists};
use super::parse::Parsed;
use super::programs;
use super::walk::Walk;
use crate::policy::{Deed, path};

const ACTIONS: &str = "-exec -execdir -ok -okdir";
const FD_ACTIONS: &str = "-x -X --exec --exec-batch";
const FD_VALUED: &str = "-e --extension -E --exclude -t --type -d --max-depth -S --size -j --threads \
    --changed-within --changed-before";
/// With one of these, a file that has the name may still be left out.
const NARROWING: &str = "! -not -prune -maxdepth -mindepth -path -ipath -regex";
/// How many folders deep, and among how many names, a test of a name is tried on the disk. To try
/// a whole tree would make each call wait.
const MAX_LEVELS: usize = 4;
const MAX_NAMES: usize = 5_000;

impl Walk<'_> {
    /// What `find` finds is known by the folders that it starts in and by its tests of a name.
    pub fn find(&mut self, arguments: &[String]) -> Parsed<()> {
        let is_start = |word: &&String| !is_option(word) && !lists("! (", word);
        let words = arguments.iter().skip_while(|word| lists("-L -H -P", word));
        let mut starts = Vec::from_iter(words.take_while(is_start).map(String::as_str));
        starts.extend(starts.is_empty().then_some("."));
        let is_narrowed = arguments.iter().any(|word| lists(NARROWING, word));
        let (tests, mut found) = (wanted_tests(arguments), Vec::new());
        for start in starts {
            found.extend(tests.is_empty().then(|| format!("{start}/{UNKNOWN}")));
            for (test, pattern) in &tests {
                self.spend(start.len() + pattern.len())?;
                let glob = marks::as_glob(pattern);
                if test.ends_with("path") {
                    found.push(glob);
                    continue;
                }
                found.push(format!("{start}/{glob}"));
                if !is_narrowed {
                    self.spend(MAX_NAMES * size_of::<String>())?;
                    found.extend(self.found_below(start, &glob));
                }
            }
        }
        let mut rest = arguments;
        while let Some(action) = rest.iter().position(|word| lists(ACTIONS, word)) {
            rest = &rest[action + 1..];
            let end = rest.iter().position(|word| lists("; +", word)).unwrap_or(rest.len());
            let command;
            (command, rest) = rest.split_at(end);
            found.iter().try_for_each(|file| self.run_with(command, "{}", file))?;
        }
        let deletes = arguments.iter().any(|word| word == "-delete");
        for file in found {
            self.deeds.extend(deletes.then(|| Deed::Removes(self.path(&file))));
            self.printed.extend([&file, "\n"]);
        }
        Ok(())
    }

    /// The files of this name in the nearest folders below `start`.
    fn found_below(&self, start: &str, glob: &str) -> Vec<String> {
        let (disk, mut visits) = (self.session.disk, path::MAX_VISITS - MAX_NAMES);
        let levels = (1..=MAX_LEVELS).map_while(|depth| {
            let pattern = format!("{start}/{}{glob}", format!("{STAR}/").repeat(depth));
            path::expand(&self.path(&pattern), disk, &mut visits).ok()
        });
        let files = levels.flatten().filter(|it| disk.has(it));
        files.map(|file| file.to_string_lossy().into()).collect()
    }

    /// What `grep -l`, `rg --files` or `git ls-files` prints. `None` for any other command.
    pub fn listed_files(&self, program: &str, arguments: &[String]) -> Option<String> {
        let only_names = |word: &String| {
            is_option(word)
                && Options::of(word, |_| false).has_any_of("-l --files --files-with-matches")
        };
        let words = match (program, programs::split_git(arguments)) {
            ("git", (_, [subcommand, rest @ ..])) if subcommand == "ls-files" => rest,
            ("grep" | "rg", _) if arguments.iter().any(only_names) => arguments,
            _ => return None,
        };
        let folders = words.iter().filter(|word| self.session.disk.is_folder(&self.path(word)));
        let mut folders = Vec::from_iter(folders.map(String::as_str));
        folders.extend(folders.is_empty().then_some("."));
        Some(folders.iter().map(|folder| format!("{folder}/{UNKNOWN}\n")).collect())
    }
}

/// The words with which `find` would do what `fd` does with these.
pub fn for_fd(arguments: &[String]) -> Vec<String> {
    let action = arguments.iter().position(|word| lists(FD_ACTIONS, word));
    let (own, command) = arguments.split_at(action.unwrap_or(arguments.len()));
    let (mut operands, mut names, mut is_glob) = (Vec::new(), Vec::new(), false);
    let mut words = own.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if !is_option(word) {
            operands.push(word);
            continue;
        }
        let options = Options::of(word, |name| lists(FD_VALUED, name));
        let value =
            options.attached.or_else(|| lists(FD_VALUED, options.last()).then(|| words.next())?);
        is_glob |= options.has_any_of("-g --glob");
        if lists("-e --extension", options.last()) {
            names.extend(value.map(|it| format!("*.{}", it.trim_start_matches('.'))));
        }
    }
    let pattern = operands.first().map(|it| marks::plain(it)).filter(|_| names.is_empty());
    names.extend(pattern.and_then(|it| if is_glob { Some(it) } else { glob_of_regex(&it) }));

    let mut words = Vec::from_iter(operands.iter().skip(1).map(|start| start.to_string()));
    words.extend(names.into_iter().flat_map(|name| ["-name".into(), name]));
    if let [_, command @ ..] = command {
        words.push("-exec".into());
        words.extend_from_slice(command);
        words.extend((!command.iter().any(|word| word.contains("{}"))).then(|| "{}".into()));
    }
    words
}

/// `None` for one that is more than a piece of a name, perhaps with its ends marked.
fn glob_of_regex(regex: &str) -> Option<String> {
    let (before, rest) = regex.strip_prefix('^').map_or(("*", regex), |rest| ("", rest));
    let (piece, after) = rest.strip_suffix('$').map_or((rest, "*"), |piece| (piece, ""));
    let piece = piece.replace("\\.", ".");
    let is_plain = piece.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    (is_plain && piece.contains(char::is_alphanumeric)).then(|| format!("{before}{piece}{after}"))
}

/// The tests of a name or a path, each with its pattern, but for those that leave files out.
fn wanted_tests(arguments: &[String]) -> Vec<(&str, &str)> {
    let is_one_of = |at: Option<usize>, cell| {
        at.and_then(|at| arguments.get(at)).is_some_and(|word| lists(cell, word))
    };
    let leaves_out = |first: usize, last: usize| {
        is_one_of(first.checked_sub(1), "! -not") || is_one_of(Some(last + 1), "-prune")
    };
    // For each open group, where it begins and how many tests came before it.
    let (mut tests, mut groups) = (Vec::new(), Vec::new());
    for (at, word) in arguments.iter().enumerate() {
        match word.as_str() {
            "(" => groups.push((at, tests.len())),
            ")" => match groups.pop() {
                Some((first, before)) if leaves_out(first, at) => tests.truncate(before),
                _ => {}
            },
            "-name" | "-iname" | "-path" | "-ipath" if !leaves_out(at, at + 1) => {
                tests.extend(arguments.get(at + 1).map(|it| (word.as_str(), it.as_str())));
            }
            _ => {}
        }
    }
    tests
}
