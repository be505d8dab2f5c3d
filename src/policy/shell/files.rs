//! Which of their words common programs read or write. Any other program may read each of its
//! arguments, and edits none.

use super::marks;
use super::options::{Options, is_option, lists};
use super::walk::Walk;
use crate::policy::{Deed, address};

/// What a program does with the words that are no options.
#[derive(Clone, Copy, PartialEq)]
enum Operands {
    /// They are text, or files of which it learns no more than that they exist.
    Untouched,
    /// Each may be a file that it reads, or anything else.
    Unknown,
    Read,
    /// The first is a pattern or a script, unless an option gives that, and the others are read.
    ScriptThenRead,
    Edited,
    ReadAndEdited,
    /// Each goes, with all that is in it.
    Removed,
    /// They are read, and the last is where they are written.
    Copied,
    /// The same, and they are removed.
    Moved,
    Addresses,
}

struct Program {
    /// Between spaces, as in every cell. A subcommand follows its program after a colon.
    names: &'static str,
    operands: Operands,
    /// The options whose value is only text.
    text_options: &'static str,
    read_options: &'static str,
    write_options: &'static str,
    /// The options with which it edits the files that it reads.
    in_place_options: &'static str,
}

const fn row(operands: Operands, names: &'static str) -> Program {
    let (text_options, read_options, write_options, in_place_options) = ("", "", "", "");
    Program { names, operands, text_options, read_options, write_options, in_place_options }
}

impl Program {
    const fn text(self, text_options: &'static str) -> Self {
        Self { text_options, ..self }
    }

    const fn reads(self, read_options: &'static str) -> Self {
        Self { read_options, ..self }
    }

    const fn writes(self, write_options: &'static str) -> Self {
        Self { write_options, ..self }
    }

    const fn in_place(self, in_place_options: &'static str) -> Self {
        Self { in_place_options, ..self }
    }

    fn is_text(&self, option: &str) -> bool {
        lists(self.text_options, option) || lists(TEXT_OPTIONS, option)
    }

    fn has_value(&self, option: &str) -> bool {
        self.is_text(option)
            || lists(self.read_options, option)
            || lists(self.write_options, option)
    }
}

/// The value of these options is only text, whichever program has them.
const TEXT_OPTIONS: &str = "--exclude --exclude-dir --ignore --ignore-pattern --ignore-glob --skip \
    --message --title --body --description --notes --grep --search --name --label";
/// The options that give a program of `ScriptThenRead` its script.
const SCRIPT_OPTIONS: &str = "-e -f --regexp --expression --file --from-file -pattern";

#[rustfmt::skip]
static PROGRAMS: &[Program] = {
    use Operands::*;
    &[
        row(Untouched, "echo printf ls dir tree exa eza stat test [ du df find fd which type hash whereis man \
            basename dirname realpath readlink pwd cd pushd popd true false : set unset export local declare \
            alias read trap tr expr seq sleep kill pkill pgrep lsof lsattr getfacl \
            git:status git:check-ignore git:check-attr git:ls-files git:ls-tree git:branch git:switch git:reset \
            git:update-index git:push git:fetch git:pull git:clean \
            write-host write-output test-path get-childitem gci get-item resolve-path set-location"),
        row(Unknown, "git:commit git:tag git:merge git:stash git:notes").text("-m").reads("-F"),
        row(Unknown, "git:log git:rev-list").text("-S -G"),
        row(Unknown, "gh glab").text("-t -b -d -m -n -S"),
        row(Unknown, "zip").text("-x"),
        row(Unknown, "perl ruby").text("-e -E").in_place("-i"),
        row(Read, "cat tac head tail less more bat nl wc od xxd hexdump strings base64 cut paste diff cmp source . tar \
            get-content gc import-csv"),
        row(Read, "sort").writes("-o --output"),
        row(ScriptThenRead, "grep egrep fgrep zgrep git:grep select-string sls findstr")
            .text("-e --regexp -A -B -C -m -d -pattern").reads("-f --file --include -path"),
        row(ScriptThenRead, "rg ag ack").text("-e --regexp -A -B -C -m -t -T -r -j -M --type --replace --max-count")
            .reads("-f --file -g --glob --iglob"),
        row(ScriptThenRead, "sed gsed").text("-e --expression").reads("-f --file").in_place("-i --in-place"),
        row(ScriptThenRead, "awk gawk mawk").text("-F -v -e").reads("-f --file"),
        row(ScriptThenRead, "jq yq").reads("-f --from-file").in_place("-i --inplace"),
        row(Edited, "tee touch mkdir truncate chmod chown chgrp chattr sponge git:checkout git:restore \
            set-content add-content out-file new-item clear-content").text("-value -itemtype -encoding"),
        row(ReadAndEdited, "vi vim nvim nano emacs ed ex patch dos2unix unix2dos gzip gunzip sudoedit"),
        row(Removed, "rm rmdir unlink shred trash rimraf git:rm remove-item del erase rd ri"),
        row(Copied, "cp ln scp rsync copy-item copy").writes("--target-directory -destination"),
        row(Copied, "install").text("-m -o -g"),
        row(Moved, "mv git:mv move-item move rename-item ren").writes("--target-directory -destination"),
        row(Addresses, "curl").text("-X -A -e -u -w -m -x").writes("-o --output -D -c")
            .reads("-T --upload-file -K --config -d --data --data-binary --data-urlencode --json -F --form -H --header -b"),
        row(Addresses, "wget http https xh invoke-webrequest invoke-restmethod iwr irm")
            .reads("-i --input-file --post-file --body-file -infile").writes("-O -o --output-document -outfile"),
    ]
};
static UNKNOWN_PROGRAM: Program = row(Operands::Unknown, "");

pub fn is_known(program: &str) -> bool {
    program == "git" || PROGRAMS.iter().any(|known| lists(known.names, program))
}

impl Walk<'_> {
    /// Notes the files that a program reads and writes, and the addresses that it fetches.
    pub fn touch_files(&mut self, program: &str, arguments: &[String]) {
        match program {
            "git" => self.touch_files_of_git(arguments),
            "dd" => {
                for argument in arguments {
                    self.deeds
                        .extend(argument.strip_prefix("if=").map(|it| Deed::Reads(self.path(it))));
                    self.deeds
                        .extend(argument.strip_prefix("of=").map(|it| Deed::Edits(self.path(it))));
                }
            }
            _ => {
                let known = PROGRAMS.iter().find(|known| lists(known.names, program));
                self.touch_as(known.unwrap_or(&UNKNOWN_PROGRAM), arguments);
            }
        }
    }

    /// For the words that a wrapper has for itself.
    pub fn may_read(&mut self, arguments: &[String]) {
        self.touch_as(&UNKNOWN_PROGRAM, arguments);
    }

    fn touch_files_of_git(&mut self, mut arguments: &[String]) {
        let outer = self.folder().to_string();
        while let [option, rest @ ..] = arguments
            && is_option(option)
        {
            let has_value = lists("-C -c --git-dir --work-tree", option) && !rest.is_empty();
            if option == "-C" && has_value {
                self.enter(&rest[0]);
            }
            arguments = &rest[usize::from(has_value)..];
        }
        if let [subcommand, rest @ ..] = arguments
            && !(subcommand == "rm" && rest.iter().any(|word| word == "--cached"))
        {
            self.touch_files(&format!("git:{subcommand}"), rest);
        }
        self.enter(&outer);
    }

    fn touch_as(&mut self, program: &Program, arguments: &[String]) {
        let mut kind = program.operands;
        if kind == Operands::Untouched {
            return;
        }
        let (mut operands, mut destination) = (Vec::new(), None);
        let (mut has_script, mut edits_in_place) = (false, false);
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                operands.extend(words.by_ref());
            } else if !is_option(word) {
                operands.push(word);
            } else if word == "-t" && matches!(kind, Operands::Copied | Operands::Moved) {
                // To `rsync` it means something else, so the next word stays an operand too.
                destination = words.clone().next();
            } else {
                let options = Options::of(word, |name| program.has_value(name));
                let name = options.last();
                has_script |= options.has_any_of(SCRIPT_OPTIONS);
                edits_in_place |= options.has_any_of(program.in_place_options);
                let value =
                    options.attached.or_else(|| program.has_value(name).then(|| words.next())?);
                match value {
                    Some(file) if lists(program.write_options, name) => destination = Some(file),
                    Some(value) if !program.is_text(name) => self.may_read_word(value),
                    _ => {}
                }
            }
        }
        operands.retain(|word| !word.is_empty());
        if kind == Operands::ScriptThenRead {
            operands.drain(..usize::from(!has_script).min(operands.len()));
            kind = Operands::Read;
        }
        if edits_in_place {
            kind = Operands::ReadAndEdited;
        }
        if matches!(kind, Operands::Copied | Operands::Moved) && operands.len() > 1 {
            destination = destination.or_else(|| operands.pop());
        }
        self.deeds.extend(destination.map(|file| Deed::Edits(self.path(file))));
        for operand in operands.into_iter().filter(|operand| Some(*operand) != destination) {
            self.touch(kind, operand, destination);
        }
    }

    fn touch(&mut self, kind: Operands, operand: &str, destination: Option<&str>) {
        use Operands::*;
        let path = self.path(operand);
        if let Unknown | Copied = kind {
            self.may_read_word(operand);
        }
        if let Read | ReadAndEdited | Copied | Moved = kind {
            self.deeds.insert(Deed::Reads(path.clone()));
        }
        if let (Copied | Moved, Some(folder), Some(name)) = (kind, destination, path.file_name()) {
            self.deeds.insert(Deed::Edits(self.path(folder).join(name)));
        }
        match (kind, operand.strip_prefix("file://")) {
            (Edited | ReadAndEdited, _) => self.deeds.insert(Deed::Edits(path)),
            (Removed | Moved, _) => self.deeds.insert(Deed::Removes(path)),
            (Addresses, Some(file)) => self.deeds.insert(Deed::Reads(self.path(file))),
            (Addresses, None) => self.deeds.insert(Deed::Fetches(address::host_of(operand))),
            _ => return,
        };
    }

    /// A file's name may be a part of a word, as in `key=@.env`, `HEAD:.env` or `.env:/app/.env`.
    /// What does not look like a path, such as `secrets` or a sentence, counts only if it is a file.
    fn may_read_word(&mut self, word: &str) {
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
