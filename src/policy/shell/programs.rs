//! Which of their words common programs read or write. Any other program may read each of its
//! arguments, and edits none.

use super::options::{Options, is_option, lists};

/// What a program does with the words that are no options.
#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    /// They are text, or files of which it learns no more than that they exist.
    Untouched,
    /// Each may be a file that it reads, or anything else.
    Unknown,
    /// The same, or a folder of which it reads all.
    UnknownOrFolders,
    Read,
    /// They are read. Without any, the working folder is.
    Searched,
    Edited,
    /// Each is edited, with all that is in it.
    Replaced,
    ReadAndEdited,
    /// Each goes, with all that is in it.
    Removed,
    /// They are read, and the last is where they are written.
    Copied,
    /// The same, and they are removed.
    Moved,
    Addresses,
    /// The same, and each is saved under its own name in the working folder.
    Downloads,
    /// They or stdin are patches, which name the files that are edited.
    Patches,
    /// They are edited, by a patch that may name other files too.
    Patched,
}

pub struct Program {
    /// Between spaces, as in every cell. A subcommand follows its program after a colon.
    names: &'static str,
    pub operands: Operands,
    /// With one of these options it does something else with its operands. The last that fits holds.
    pub modes: &'static [(&'static str, Operands)],
    /// If it has these, its first operand is a pattern or a script, unless one of them gives that.
    pub script_options: Option<&'static str>,
    /// The options whose value is only text.
    text_options: &'static str,
    read_options: &'static str,
    pub write_options: &'static str,
    /// The options that have a name before their value, as in `--arg NAME VALUE`.
    pub naming_options: &'static str,
    /// The options whose values go on up to the next option.
    pub list_options: &'static str,
}

const fn row(operands: Operands, names: &'static str) -> Program {
    Program {
        names,
        operands,
        modes: &[],
        script_options: None,
        text_options: "",
        read_options: "",
        write_options: "",
        naming_options: "",
        list_options: "",
    }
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

    const fn naming(self, naming_options: &'static str) -> Self {
        Self { naming_options, ..self }
    }

    const fn list(self, list_options: &'static str) -> Self {
        Self { list_options, ..self }
    }

    const fn with(self, modes: &'static [(&'static str, Operands)]) -> Self {
        Self { modes, ..self }
    }

    const fn script(self, options: &'static str) -> Self {
        Self { script_options: Some(options), ..self }
    }

    pub fn is_text(&self, option: &str) -> bool {
        lists(self.text_options, option) || lists(TEXT_OPTIONS, option)
    }

    pub fn reads_a_value(&self) -> bool {
        !self.read_options.is_empty()
    }

    pub fn has_value(&self, option: &str) -> bool {
        self.is_text(option)
            || lists(self.read_options, option)
            || lists(self.write_options, option)
    }
}

/// The value of these options is only text, whichever program has them.
const TEXT_OPTIONS: &str = "--exclude --exclude-dir --ignore --ignore-pattern --ignore-glob --skip \
    --message --title --body --description --notes --grep --search --name --label --jq";
const GREP_SCRIPT: &str = "-e -f --regexp --file -pattern";
const GREP_TEXT: &str =
    "-e --regexp -A -B -C -m -d --context --after-context --before-context --max-count -pattern";
/// As in `vault kv get`.
const MAX_SUBCOMMANDS: usize = 2;
const KUBECTL_TEXT: &str = "-n --namespace --context -o --output -l --selector";

#[rustfmt::skip]
static PROGRAMS: &[Program] = {
    use Operands::*;
    &[
        row(Untouched, "echo printf ls dir tree exa eza stat test [ du df find fd fdfind which type hash whereis man \
            basename dirname realpath readlink pwd cd pushd popd true false : set unset export local declare \
            alias read trap tr expr seq sleep kill pkill pgrep lsof lsattr getfacl \
            git:status git:check-ignore git:check-attr git:ls-files git:ls-tree git:branch git:switch git:reset \
            git:update-index git:push git:fetch git:pull git:rebase git:cherry-pick git:worktree git:rev-parse \
            write-host write-output test-path get-childitem gci get-item resolve-path set-location"),
        row(Unknown, "git:commit git:tag git:stash git:notes").text("-m").reads("-F"),
        row(Replaced, "git:stash:push").text("-m"),
        row(Untouched, "git:merge").text("-m").reads("-F"),
        row(Untouched, "git:log git:rev-list").text("-S -G").reads("-L").with(&[("-p -u --patch", UnknownOrFolders)]),
        row(UnknownOrFolders, "git:diff git:show git:archive").writes("--output"),
        row(Replaced, "git:checkout").with(&[("-b -B --orphan --track", Untouched)]),
        row(Replaced, "git:restore").text("-s --source").with(&[("-S --staged", Untouched), ("-W --worktree", Replaced)]),
        row(Untouched, "git:clean").text("-e").with(&[("-f --force", Replaced), ("-n --dry-run", Untouched)]),
        row(Removed, "git:rm").with(&[("--cached", Untouched)]),
        row(Patches, "apply_patch applypatch git:apply git:am").with(&[("--check --stat", Read)]),
        row(Patched, "patch").text("-p").reads("-i --input"),
        row(Unknown, "gh glab").text("-t -b -d -m -n -q -S"),
        row(Unknown, "kubectl oc").text(KUBECTL_TEXT),
        row(Untouched, "kubectl:get kubectl:describe oc:get oc:describe").text(KUBECTL_TEXT).reads("-f --filename -k --kubeconfig"),
        row(Untouched, "vault:list vault:kv:list vault:kv:get"),
        row(Untouched, "lwc").reads("--file"),
        row(UnknownOrFolders, "zip").text("-x").list("-x"),
        row(Unknown, "unzip").writes("-d"),
        row(Read, "tar:c").writes("-f --file").reads("-C --directory -T"),
        row(Read, "tar:x").reads("-f --file").writes("-C --directory"),
        row(Unknown, "perl ruby").text("-e -E -I -M -m -r").with(&[("-i", ReadAndEdited)]),
        row(Unknown, "prettier eslint gofmt clang-format").with(&[("--write -w --fix -i", ReadAndEdited)]),
        row(Read, "cat tac head tail less more bat nl wc od xxd hexdump strings base64 cut paste diff cmp source . tar \
            get-content gc import-csv"),
        row(Read, "sort").writes("-o --output"),
        row(Read, "grep egrep fgrep zgrep select-string sls findstr").script(GREP_SCRIPT).text(GREP_TEXT)
            .reads("-f --file --include -path").with(&[("-r -R --recursive", Searched)]),
        row(Searched, "git:grep").script(GREP_SCRIPT).text(GREP_TEXT).reads("-f"),
        row(Searched, "rg ag ack").script(GREP_SCRIPT).reads("-f --file -g --glob --iglob").with(&[("--files", Untouched)])
            .text("-e --regexp -A -B -C -m -t -T -r -j -M --type --type-not --replace --max-count --max-depth --context"),
        row(Read, "sed gsed").script("-e -f --expression --file").text("-e --expression").reads("-f --file")
            .with(&[("-i --in-place", ReadAndEdited)]),
        row(Read, "awk gawk mawk").script("-e -f --file").text("-F -v -e -i").reads("-f --file").with(&[("-i", ReadAndEdited)]),
        row(Read, "jq yq yq:e yq:eval yq:ea yq:eval-all").script("-f --from-file").text("--indent --arg --argjson")
            .reads("-f --from-file --rawfile --slurpfile").naming("--arg --argjson --rawfile --slurpfile").with(&[("-i --inplace", ReadAndEdited)]),
        row(Edited, "tee touch sponge set-content add-content out-file new-item clear-content").text("-value -itemtype -encoding"),
        row(Edited, "mkdir truncate").text("-m -s"),
        // A mode such as `-x` looks like an option.
        row(Edited, "chmod chown chgrp chattr").script("-r -w -x -i --reference").with(&[("-R --recursive", Replaced)]),
        row(ReadAndEdited, "vi vim nvim nano emacs ed ex dos2unix unix2dos sudoedit"),
        row(ReadAndEdited, "gzip gunzip").with(&[("-c --stdout -l -t", Read)]),
        row(Removed, "rm rmdir unlink shred trash rimraf remove-item del erase rd ri"),
        row(Copied, "cp ln scp rsync copy-item copy").writes("--target-directory -destination"),
        row(Copied, "install").text("-m -o -g").with(&[("-d", Edited)]),
        row(Copied, "uniq").text("-f -s -w"),
        row(ReadAndEdited, "sd").script(""),
        row(Moved, "mv git:mv move-item move rename-item ren").writes("--target-directory -destination"),
        row(Addresses, "curl").text("-X -A -e -u -w -m -x --referer --user-agent").writes("-o --output --output-dir -D -c")
            .reads("-T --upload-file -K --config -d --data --data-binary --data-urlencode --json -F --form -H --header -b")
            .with(&[("-O --remote-name --remote-name-all", Downloads)]),
        row(Downloads, "wget").reads("-i --input-file --post-file --body-file").writes("-O -o -P --output-document --directory-prefix")
            .with(&[("--spider", Addresses)]),
        row(Addresses, "http https xh invoke-webrequest invoke-restmethod iwr irm")
            .reads("-infile").writes("-o --output -outfile"),
    ]
};
pub static UNKNOWN_PROGRAM: Program = row(Operands::Unknown, "");

pub fn named(name: &str) -> Option<&'static Program> {
    PROGRAMS.iter().find(|known| lists(known.names, name))
}

/// The row of the innermost subcommand that has one, and the arguments without the subcommands.
pub fn row_for(name: &str, arguments: &[String]) -> (&'static Program, Vec<String>) {
    let (mut name, mut rest) = (name.to_string(), arguments.to_vec());
    let mut found = (named(&name).unwrap_or(&UNKNOWN_PROGRAM), rest.clone());
    for _ in 0..MAX_SUBCOMMANDS {
        let is_value = |at: usize| at > 0 && found.0.has_value(&rest[at - 1]);
        let Some(at) = (0..rest.len()).find(|at| !is_option(&rest[*at]) && !is_value(*at)) else {
            break;
        };
        name = format!("{name}:{}", rest.remove(at));
        found = named(&name).map_or(found, |row| (row, rest.clone()));
    }
    found
}

/// The words of `git`, cut at its subcommand.
pub fn split_git(arguments: &[String]) -> (&[String], &[String]) {
    let mut at = 0;
    while let Some(option) = arguments.get(at).filter(|word| is_option(word)) {
        at += 1 + usize::from(lists("-C -c --git-dir --work-tree", option));
    }
    arguments.split_at(at.min(arguments.len()))
}

/// What `git -c alias.NAME=TEXT NAME` stands for, and the words that follow the name.
pub fn git_alias(arguments: &[String]) -> Option<(&str, &[String])> {
    let (own, command) = split_git(arguments);
    let (name, rest) = command.split_first()?;
    let setting = format!("alias.{name}=");
    Some((own.iter().rev().find_map(|word| word.strip_prefix(&setting))?, rest))
}

/// The arguments, with no text that could be taken for an option: `-mdone` is two words, and the
/// message in `-m --amend` begins with a space.
pub fn with_texts_apart(program: &str, arguments: &[String]) -> Vec<String> {
    let known = match split_git(arguments).1.first() {
        Some(subcommand) if program == "git" => named(&format!("git:{subcommand}")),
        _ => named(program),
    };
    let Some(known) = known else { return arguments.into() };
    let (mut apart, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        let options = is_option(word).then(|| Options::of(word, |name| known.has_value(name)));
        let (option, text) = match options.filter(|it| lists(known.text_options, it.last())) {
            Some(Options { attached: None, .. }) => (&word[..], words.next().map(String::as_str)),
            Some(Options { attached: Some(text), .. }) if !word.starts_with("--") => {
                (word[..word.len() - text.len()].trim_end_matches('='), Some(text))
            }
            _ => (&word[..], None),
        };
        apart.push(option.into());
        apart.extend(text.map(|it| if is_option(it) { format!(" {it}") } else { it.into() }));
    }
    apart
}
