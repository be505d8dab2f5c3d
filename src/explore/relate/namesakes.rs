//! Judges whether a call means a given symbol or a namesake of it, from names and from the type
//! that the file writes for the receiver. Of an import only the words count.

use super::definition::Definition;
use super::name_lines::is_in_import;
use super::receiver::{Receiver, receiver};
use crate::code::{Call, Symbol, line_heuristics};
use crate::explore::query::words;
use crate::text::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// The call means something else.
    None,
    /// Nothing tells it from a call of a namesake.
    Doubtful,
    /// No namesake here is likelier, but it may be a library's.
    Possible,
    Likely,
    Certain,
}

/// A symbol, seen from a file that calls its name.
#[derive(Clone, Copy)]
pub struct CallTarget<'a> {
    pub to: Definition<'a>,
    pub from: usize,
    /// Whether other files define the name too.
    pub has_namesakes: bool,
}

impl CallTarget<'_> {
    pub fn likelihood(self, call: &Call, caller: Option<&Symbol>) -> Likelihood {
        let qualifier = call.qualifier.as_deref();
        let likelihood = match self.owner() {
            Some(owner) => match receiver(self.to.code, self.from, call, caller, owner) {
                Some(Receiver::Owner) => Likelihood::Certain,
                Some(Receiver::Supertype) => self
                    .of_method(owner, qualifier, caller)
                    .clamp(Likelihood::Possible, Likelihood::Likely),
                Some(Receiver::Unrelated) => Likelihood::Doubtful,
                Some(Receiver::Another) => Likelihood::None,
                None => self.of_method(owner, qualifier, caller),
            },
            None if self.to.is_the_qualifier_of(call) => self.of_free_name(),
            None => {
                qualifier.map_or_else(|| self.of_free_name(), |word| self.of_qualified_name(word))
            }
        };
        // Inside `save`, `super().save()` and `inner.save()` call another `save`, not itself.
        let hands_on = self.is_here() && caller == Some(self.to.symbol);
        if hands_on && likelihood < Likelihood::Certain { Likelihood::None } else { likelihood }
    }

    /// `f()`, where the symbol is no method.
    fn of_free_name(self) -> Likelihood {
        if self.is_a_property() {
            Likelihood::None
        } else if self.is_here() {
            Likelihood::Certain
        } else if self.is_shadowed() && !self.imports_the_name() {
            Likelihood::None
        } else if !self.has_namesakes || self.knows_the_owner() {
            Likelihood::Likely
        } else {
            Likelihood::Doubtful
        }
    }

    /// `x.f()`, where the symbol is no method: `x` is its module, an alias of that, or an object.
    fn of_qualified_name(self, qualifier: &str) -> Likelihood {
        let is_own_crate = ["crate", "super"].contains(&qualifier) && !self.is_shadowed();
        if self.is_its_module(qualifier) {
            Likelihood::Certain
        } else if let Some(import) = self.import_of(qualifier) {
            self.of_import(import)
        } else if self.is_distinctive() || is_own_crate {
            Likelihood::Likely
        } else if SELF.contains(&qualifier) || self.has_namesakes {
            Likelihood::None
        } else {
            Likelihood::Doubtful
        }
    }

    /// `x.f()`, where this line imports `x`.
    fn of_import(self, import: &str) -> Likelihood {
        let to = self.to.document(self.to.file);
        let words = || {
            import
                .split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
                .filter(|word| !word.is_empty())
        };
        let is_relative = ["./", "from .", "crate::", "super::", "@/", "~/"]
            .iter()
            .any(|mark| import.contains(mark));
        let is_above = |word| to.folder().split('/').any(|folder| folder == word);
        if words().any(|word| self.is_its_module(word)) {
            Likelihood::Certain
        } else if !self.has_namesakes && (is_relative || words().any(is_above)) {
            // A module of the project may re-export the symbol.
            Likelihood::Likely
        } else {
            Likelihood::Doubtful
        }
    }

    /// The line of the calling file that imports something under this name.
    fn import_of(&self, name: &str) -> Option<&str> {
        if name.is_empty() {
            return None;
        }
        let lines = &self.to.code.source(self.from).lines;
        let mut texts = lines.naming(name).map(|line| lines.get(line));
        texts
            .find(|line| !line_heuristics::is_comment(line))
            .filter(|line| line_heuristics::is_import(line))
    }

    /// By the path of the symbol's file, or by a package or namespace that the file declares.
    fn is_its_module(self, name: &str) -> bool {
        let declares = || {
            let mut mentions = self.to.code.source(self.to.file).lines.mentions(name);
            mentions.any(|(_, before, _)| {
                before == "package " && !self.is_here()
                    || before.trim_start().trim_start_matches("inline ").starts_with("namespace ")
            })
        };
        self.to.code.is_module(self.to.file, name) && !self.is_here()
            || self.to.document(self.to.file).words.mentions(name) && declares()
    }

    fn of_method(
        self,
        owner: &str,
        qualifier: Option<&str>,
        caller: Option<&Symbol>,
    ) -> Likelihood {
        let language = self.to.document(self.from).language;
        let is_on_self = match qualifier {
            Some(word) => SELF.contains(&word),
            None => language.is_some_and(|language| language.implicit_self),
        };
        let callers_owner = caller.and_then(|caller| caller.container.as_deref());
        if qualifier == Some(owner) || is_on_self && callers_owner == Some(owner) {
            return Likelihood::Certain;
        }
        let import = qualifier.and_then(|word| self.import_of(word));
        if import.is_some_and(binds_a_module) {
            return Likelihood::None;
        } else if import.is_some_and(|import| self.of_import(import) == Likelihood::Doubtful) {
            return Likelihood::Doubtful;
        }
        let is_another_types_own = self.is_shadowed() || self.is_here() && self.is_defined_twice();
        // Fields start with a capital in Go and C#; elsewhere that is the name of another type.
        let names_another_type = !["go", "c#"].contains(&self.family())
            && qualifier.is_some_and(|word| {
                word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
            })
            && !self.is_distinctive();
        let fits = is_on_self
            || is_named_after(qualifier.unwrap_or_default(), owner)
            || has_telling_name(self.to.symbol);
        let means_another = if is_on_self {
            is_another_types_own
        } else {
            qualifier.is_none() || names_another_type
        };
        if means_another {
            Likelihood::None
        } else if self.is_distinctive() || fits && self.knows_the_owner() {
            Likelihood::Likely
        } else if !fits && is_built_in_method(&self.to.symbol.name) {
            Likelihood::Doubtful
        } else if !self.has_namesakes || self.knows_the_owner() && !self.is_shadowed() {
            Likelihood::Possible
        } else {
            Likelihood::Doubtful
        }
    }

    fn owner(&self) -> Option<&str> {
        self.to.symbol.container.as_deref().filter(|_| !self.to.symbol.kind.is_type())
    }

    fn family(self) -> &'static str {
        self.to.document(self.from).family()
    }

    fn is_here(self) -> bool {
        self.from == self.to.file
    }

    /// Whether the calling file has a namesake of its own.
    fn is_shadowed(self) -> bool {
        !self.is_here()
            && self.to.document(self.from).words.seems_to_define(self.to.symbol.bare_name())
    }

    /// Whether the symbol is a key of an object, as in `{ save: () => save() }`, which no bare call
    /// can mean. In a file that imports the name, it can be nothing else.
    fn is_a_property(self) -> bool {
        let line = self.to.code.source(self.to.file).lines.get(self.to.symbol.line);
        let is_key = || {
            let (before, after) = line.split_once(&self.to.symbol.name).unwrap_or_default();
            let before = before.trim_ascii_end();
            after.starts_with(':') && (before.is_empty() || before.ends_with(['{', ',']))
        };
        self.family() == "javascript" && (is_key() || self.is_here() && self.imports_the_name())
    }

    /// Whether the calling file's first line of code with the name brings it in from another.
    fn imports_the_name(self) -> bool {
        let (lines, name) = (&self.to.code.source(self.from).lines, self.to.symbol.bare_name());
        let mut in_code =
            lines.mentions(name).filter(|(_, before, _)| !line_heuristics::is_comment(before));
        in_code.next().is_some_and(|(line, before, after)| {
            // `import { save as keep }` and `import a from "./save"` leave the name free.
            let binds = !after.starts_with(" as ") && !before.contains(['"', '\'', '=']);
            binds && is_in_import(lines, line) && !lines.get(line).starts_with("export")
        })
    }

    fn is_distinctive(self) -> bool {
        !self.has_namesakes && has_telling_name(self.to.symbol)
    }

    /// Whether the calling file names the symbol's type or module, or lies beside it.
    pub fn knows_the_owner(self) -> bool {
        let (to, from) = (self.to.document(self.to.file), self.to.document(self.from));
        self.is_here()
            || match self.owner() {
                Some(owner) => from.words.mentions(owner),
                None => from.folder() == to.folder() || from.words.mentions(to.stem()),
            }
    }

    fn is_defined_twice(self) -> bool {
        let name = words::exact(self.to.symbol.bare_name());
        let defined = &self.to.document(self.to.file).words.defined;
        defined.iter().filter(|defined| **defined == name).count() > 1
    }
}

const SELF: [&str; 5] = ["self", "Self", "this", "cls", "static"];

/// A whole module has functions and no methods; other imports may bind an object.
fn binds_a_module(import: &str) -> bool {
    let names_no_member = !import.contains(" from ") && !import.ends_with(';');
    import.starts_with('\t')
        || import.starts_with("import * as ")
        || import.starts_with("import ") && names_no_member
}

/// As `parser`, `p` and `json_parser` are after `Parser`.
fn is_named_after(receiver: &str, owner: &str) -> bool {
    let (receiver, owner) = (receiver.replace('_', "").to_lowercase(), owner.to_lowercase());
    !receiver.is_empty()
        && (owner.starts_with(&receiver)
            || receiver.ends_with(&owner)
            || receiver.len() > 2 && owner.ends_with(&receiver))
}

/// Whether the maps, lists, strings, files or promises of some language have this method. Such
/// objects are everywhere, so a call on an unknown receiver is more often theirs than the project's.
fn is_built_in_method(name: &str) -> bool {
    const NAMES: &str = "add all any append at catch clear clone close collect concat contains copy \
        count decode delete discard each empty encode entries entry equals erase every extend fetch \
        filter find first flush format get has includes index insert items iter join keys last len \
        length lock lower map match max merge min next open peek pop push put read reduce remove \
        replace reverse search seek set setdefault shift size slice some sort splice split strip sum \
        take test then trim unwrap update upper values write";
    is_among(&name.trim_end_matches(['?', '!']).to_ascii_lowercase(), NAMES)
}

/// Whether a library is unlikely to have the name too: it has several words, and is no stock
/// pair such as `into_iter` or `toString`.
fn has_telling_name(symbol: &Symbol) -> bool {
    const STOCK: [&str; 14] = [
        "and", "as", "ends", "for", "from", "has", "index", "into", "is", "map", "starts", "to",
        "try", "unwrap",
    ];
    let (mut count, mut is_stock) = (0, false);
    words::words(&symbol.name, |word| {
        is_stock |= count == 0 && STOCK.contains(&word);
        count += 1;
    });
    count > 2 || count == 2 && !is_stock && !symbol.name.starts_with("__")
}
