//! The files that a program reads and writes, by its row in `programs`.

use std::path::PathBuf;

use super::marks;
use super::options::{Options, is_option, lists};
use super::programs::{self, Operands, Program, UNKNOWN_PROGRAM};
use super::walk::Walk;
use crate::platform::without_dots;
use crate::policy::{Deed, address, path};

/// How the lines of a patch begin that name a file: in a diff, and in what `apply_patch` takes.
const PATCH_HEADERS: [&str; 7] = [
    "+++ b/",
    "--- a/",
    "+++ ",
    "*** Add File:",
    "*** Update File:",
    "*** Delete File:",
    "*** Move to:",
];

impl Walk<'_> {
    /// Notes the files that a program reads and writes, and the addresses that it fetches.
    pub fn touch_files(&mut self, program: &str, arguments: &[String]) {
        match program {
            "git" => self.touch_files_of_git(arguments),
            "tar" => self.touch_files_of_tar(arguments),
            "dd" => {
                for argument in arguments {
                    self.deeds
                        .extend(argument.strip_prefix("if=").map(|it| Deed::Reads(self.path(it))));
                    self.deeds
                        .extend(argument.strip_prefix("of=").map(|it| Deed::Edits(self.path(it))));
                }
            }
            _ => self.touch_as(program, arguments),
        }
    }

    /// For the words that a wrapper has for itself.
    pub fn may_read(&mut self, arguments: &[String]) {
        self.touch_by_row(&UNKNOWN_PROGRAM, arguments);
    }

    fn touch_files_of_git(&mut self, arguments: &[String]) {
        let outer = self.folder().to_string();
        let (own, command) = programs::split_git(arguments);
        own.windows(2).filter(|pair| pair[0] == "-C").for_each(|pair| self.enter(&pair[1]));
        if let [subcommand, rest @ ..] = command {
            let mut rest = rest.to_vec();
            // Without `--`, a word that names no file is a branch.
            if subcommand == "checkout" && !rest.iter().any(|word| word == "--") {
                rest.retain(|word| {
                    is_option(word)
                        || word.contains(marks::GLOB)
                        || self.session.disk.has(&self.path(word))
                });
            }
            self.touch_as(&format!("git:{subcommand}"), &rest);
        }
        self.enter(&outer);
    }

    /// Its first word is a bundle of options, with or without a dash, and says what it does.
    fn touch_files_of_tar(&mut self, arguments: &[String]) {
        let mut arguments = arguments.to_vec();
        let Some(first) = arguments.first_mut() else { return };
        if !is_option(first) {
            first.insert(0, '-');
        }
        let options = Options::of(first, |name| name == "-f");
        let modes = [("-c --create", "tar:c"), ("-x --extract", "tar:x")];
        let mode = modes.iter().find(|(names, _)| options.has_any_of(names));
        self.touch_as(mode.map_or("tar", |(_, row)| row), &arguments);
    }

    fn touch_as(&mut self, name: &str, arguments: &[String]) {
        let (program, arguments) = programs::row_for(name, arguments);
        self.touch_by_row(program, &arguments);
    }

    fn touch_by_row(&mut self, program: &Program, arguments: &[String]) {
        let is_copy = matches!(program.operands, Operands::Copied | Operands::Moved);
        let (mut operands, mut destination) = (Vec::new(), None);
        let (mut given, mut values) = (Vec::new(), Vec::new());
        let mut words = arguments.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if word == "--" {
                operands.extend(words.by_ref());
            } else if !is_option(word) {
                operands.push(word);
            } else if word == "-t" && is_copy {
                // To `rsync` it means something else, so the next word stays an operand too.
                destination = words.peek().copied();
            } else {
                let options = Options::of(word, |name| program.has_value(name));
                let name = options.last();
                words.next_if(|_| lists(program.naming_options, name));
                let value =
                    options.attached.or_else(|| program.has_value(name).then(|| words.next())?);
                while words
                    .next_if(|it| lists(program.list_options, name) && !is_option(it))
                    .is_some()
                {}
                match value {
                    Some(file) if lists(program.write_options, name) => destination = Some(file),
                    Some(folder)
                        if name == "-C" && program.has_value(name) && !program.is_text(name) =>
                    {
                        operands.push(folder)
                    }
                    Some(address) if name == "--url" => operands.push(address),
                    Some(value) if !program.is_text(name) => values.push(value),
                    _ => {}
                }
                given.extend(options.names);
            }
        }
        let has_any_of = |cell| given.iter().any(|name| lists(cell, name));
        let mode = program.modes.iter().rfind(|(options, _)| has_any_of(options));
        let kind = mode.map_or(program.operands, |(_, kind)| *kind);
        if kind == Operands::Untouched && (mode.is_some() || !program.reads_a_value()) {
            return;
        }
        if kind == Operands::ReadAndEdited {
            // On macOS, `sed -i ''` has an empty word for the backup's suffix.
            operands.retain(|word| !word.is_empty());
        }
        if program.script_options.is_some_and(|it| !has_any_of(it)) && !operands.is_empty() {
            operands.remove(0);
        }
        operands.retain(|word| !word.is_empty());
        match kind {
            Operands::Searched if operands.is_empty() && self.input.is_none() => operands.push("."),
            Operands::Patches | Operands::Patched => {
                self.touch_files_of_patches(&[&operands[..], &values].concat())
            }
            _ if is_copy && operands.len() > 1 && destination.is_none() => {
                destination = operands.pop();
            }
            _ => {}
        }
        values.iter().for_each(|value| self.may_read_word(value));
        // With a destination, a download is not saved under its own name here.
        let kind = if kind == Operands::Downloads && destination.is_some() {
            Operands::Addresses
        } else {
            kind
        };
        let destination = destination.filter(|file| *file != "-");
        let folder = destination.filter(|it| is_copy && self.may_be_a_folder(it));
        for operand in operands.into_iter().filter(|operand| Some(*operand) != destination) {
            self.touch(kind, operand);
            if let Some(folder) = folder {
                self.copy_into(folder, operand);
            }
        }
        self.deeds.extend(destination.map(|file| Deed::Edits(self.path(file))));
    }

    /// One that is not there yet is a file if it is named like one, unless the line has made it.
    fn may_be_a_folder(&self, destination: &str) -> bool {
        let path = self.path(destination);
        path.extension().is_none()
            || destination.ends_with('/')
            || destination.contains(marks::is_mark)
            || self.session.disk.is_folder(&path)
            || self.deeds.contains(&Deed::Edits(path))
    }

    fn touch(&mut self, kind: Operands, operand: &str) {
        use Operands::*;
        let path = self.path(operand);
        if let Unknown | UnknownOrFolders | Copied | Patches = kind {
            self.may_read_word(operand);
        }
        if matches!(kind, Read | Searched | ReadAndEdited | Patched | Copied | Moved)
            || (kind == UnknownOrFolders && self.session.disk.is_folder(&path))
        {
            self.deeds.insert(Deed::Reads(path.clone()));
        }
        if kind == Downloads && operand.contains('/') {
            let address = operand.split(['?', '#', marks::QUESTION]).next().unwrap_or_default();
            let name = address.rsplit('/').next().filter(|name| !name.is_empty());
            self.deeds.extend(name.map(|name| Deed::Edits(self.path(name))));
        }
        match (kind, operand.strip_prefix("file://")) {
            (Edited | ReadAndEdited | Patched, _) => self.deeds.insert(Deed::Edits(path)),
            (Replaced, _) => self.deeds.insert(self.replacing(path)),
            (Removed | Moved, _) => self.deeds.insert(Deed::Removes(path)),
            (Addresses | Downloads, Some(file)) => self.deeds.insert(Deed::Reads(self.path(file))),
            (Addresses | Downloads, None) => {
                self.deeds.insert(Deed::Fetches(address::host_of(operand)))
            }
            _ => return,
        };
    }

    /// A folder that is named counts with all that is in it. One such as `.` names nothing in
    /// particular, or `git restore .` would break every rule.
    fn replacing(&self, path: PathBuf) -> Deed {
        let is_around = self.session.folder.starts_with(without_dots(&path));
        if is_around { Deed::Edits(path) } else { Deed::Removes(path) }
    }

    fn copy_into(&mut self, folder: &str, source: &str) {
        let (folder, disk) = (self.path(folder), self.session.disk);
        // `dir/.` stands for what is in the folder.
        if source.ends_with("/.") {
            self.deeds.insert(self.replacing(folder));
            return;
        }
        match path::expand(&self.path(source), disk, &mut self.visits) {
            Ok(sources) => {
                for name in sources.iter().filter_map(|source| source.file_name()) {
                    self.deeds.insert(self.replacing(folder.join(name)));
                }
            }
            Err(why) => drop(self.deeds.insert(Deed::Unreadable(why))),
        }
    }

    /// Each word is a patch, or a file that the line has filled with one.
    fn touch_files_of_patches(&mut self, words: &[&str]) {
        let files = words.iter().filter_map(|word| self.content_of(word));
        let texts = words.iter().map(|word| (*word).into()).chain(files).chain(self.input.clone());
        for patch in Vec::from_iter(texts) {
            for line in patch.lines() {
                let named = PATCH_HEADERS.iter().find_map(|it| line.trim_start().strip_prefix(it));
                // A diff may have a time after a tab.
                let file = named.and_then(|rest| rest.trim().split('\t').next());
                self.deeds.extend(file.map(|file| Deed::Edits(self.path(file))));
            }
        }
    }

    /// A file's name may be a part of a word, as in `key=@.env`, `HEAD:.env` or `.env:/app/.env`.
    /// What does not look like a path, such as `secrets` or a sentence, counts only if it is a file.
    fn may_read_word(&mut self, word: &str) {
        if ["!", ":!", ":^", ":(exclude"].iter().any(|exception| word.starts_with(exception)) {
            return;
        }
        let is_one_name = !word.contains(char::is_whitespace) && !word.contains("://");
        let parts = word.split(['=', '@', ':', '<', ',']).filter(|_| is_one_name);
        for name in parts.chain([word]).filter(|name| !name.is_empty()) {
            let path = self.path(name);
            let looks_like_a_path = is_one_name && name.contains(['.', '/', marks::STAR]);
            if looks_like_a_path || self.session.disk.is_file(&path) {
                self.deeds.insert(Deed::Reads(path));
            }
        }
    }
}
