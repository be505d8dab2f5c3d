//! Symbols and calls, read off a syntax tree by the rules of the language's row.
//!
//! The tree is walked by hand: compiling a tree-sitter query takes longer than a whole search.

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::language::{Language, Rule};
use super::languages::LANGUAGES;
use super::line_heuristics;
use super::node_name::{field, last_word, name_of};
use super::recovery;
use super::symbol::{Call, Outline, Symbol, SymbolKind};

/// How many symbols and calls `Outlines` remembers: some 20 MB.
const MAX_REMEMBERED: usize = 150_000;
/// On text that it cannot make sense of, the parser takes up to 2,000 bytes for each that it reads.
/// So it is given no more than this at once, and only one text of over `LARGE_BYTES` at a time.
pub(super) const MAX_PARSED_BYTES: usize = 256 << 10;
const LARGE_BYTES: usize = 32 << 10;

/// Parses, and remembers outlines by the text that they came from, so none is ever stale.
#[derive(Default)]
pub struct Outlines {
    remembered: Mutex<(FxHashMap<u64, Arc<Outline>>, usize)>,
    hasher: std::hash::RandomState,
    turn_of_a_large_text: Mutex<()>,
}

impl Outlines {
    /// Nothing when `stop` ends the parse.
    pub(super) fn of(
        &self,
        language: &'static Language,
        text: &str,
        stop: &dyn Fn() -> bool,
    ) -> Option<Arc<Outline>> {
        let lock = || self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        let key = self.hasher.hash_one((language.extensions[0], text));
        if let Some(outline) = lock().0.get(&key) {
            return Some(Arc::clone(outline));
        }
        let outline = Arc::new(self.parse_within_limits(language, text, stop)?);
        let (outlines, size) = &mut *lock();
        if *size > MAX_REMEMBERED {
            outlines.clear();
            *size = 0;
        }
        *size += 1 + outline.symbols.len() + outline.calls.len();
        outlines.insert(key, Arc::clone(&outline));
        Some(outline)
    }

    fn parse_within_limits(
        &self,
        language: &'static Language,
        text: &str,
        stop: &dyn Fn() -> bool,
    ) -> Option<Outline> {
        let is_partial = text.len() > MAX_PARSED_BYTES;
        let last_line_end = || memchr::memrchr(b'\n', &text.as_bytes()[..MAX_PARSED_BYTES]);
        let text = if is_partial { &text[..last_line_end().unwrap_or(0)] } else { text };
        let _turn = (text.len() > LARGE_BYTES).then(|| self.turn_of_a_large_text.lock());
        let text = recovery::made_parsable(text, language);
        let outline = recovery::outline(&text, language, |text| parse(language, text, stop))?;
        Some(Outline { is_partial, ..outline })
    }
}

fn parse(language: &'static Language, text: &str, stop: &dyn Fn() -> bool) -> Option<Outline> {
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    let mut progress =
        |_: &ParseState| if stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let tree = parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut progress)),
    )?;
    let mut reader = Reader {
        text,
        rules: rules_by_node_id(language),
        outline: Outline { has_errors: tree.root_node().has_error(), ..Outline::default() },
        scopes: Vec::new(),
        locals: FxHashSet::default(),
        last_name_at: None,
        last_call_at: None,
    };
    // No recursion: a file decides how deep its tree is.
    let (mut cursor, mut parents) = (tree.walk(), Vec::new());
    loop {
        let node = cursor.node();
        reader.visit(node, &parents);
        if cursor.goto_first_child() {
            parents.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(reader.outline);
            }
            parents.pop();
        }
    }
}

fn rules_by_node_id(language: &'static Language) -> &'static [Option<Rule>] {
    static TABLES: [OnceLock<Vec<Option<Rule>>>; LANGUAGES.len()] =
        [const { OnceLock::new() }; LANGUAGES.len()];
    let row = LANGUAGES.iter().position(|row| std::ptr::eq(row, language));
    TABLES[row.expect("every language is a row of the table")].get_or_init(|| {
        let grammar = (language.grammar)();
        let mut table = vec![None; grammar.node_kind_count()];
        for &(kind, rule) in language.rules {
            // Rows share rules, and a kind that this grammar lacks has the id 0.
            if let id @ 1.. = grammar.id_for_node_kind(kind, true) {
                table[usize::from(id)] = Some(rule);
            }
        }
        table
    })
}

/// What encloses the node being visited.
struct Enclosing {
    depth: usize,
    symbol: Option<usize>,
    container: Option<String>,
    is_code: bool,
}

struct Reader<'a> {
    text: &'a str,
    rules: &'static [Option<Rule>],
    outline: Outline,
    scopes: Vec<Enclosing>,
    locals: FxHashSet<&'a str>,
    last_name_at: Option<usize>,
    last_call_at: Option<usize>,
}

impl<'a> Reader<'a> {
    fn visit(&mut self, node: Node, parents: &[Node]) {
        let depth = parents.len();
        while self.scopes.pop_if(|scope| scope.depth >= depth).is_some() {}
        let Some(rule) = self.rule(node) else { return };
        let in_code = self.scopes.last().is_some_and(|scope| scope.is_code);
        let binds_function = || {
            // In Lua, the value stands in a list.
            let value = field(node, &["value", "right"])
                .or_else(|| field(node.named_child(1)?, &["value"]));
            value.is_some_and(|value| self.rule(value) == Some(Rule::Closure))
        };
        match refined(rule, node) {
            Rule::Defines(kind) => self.define(node, kind, depth),
            Rule::DefinesWithBody(kind) if field(node, &["body"]).is_some() => {
                self.define(node, kind, depth)
            }
            Rule::Binds(_) | Rule::BindsFunction if binds_function() => {
                self.define(node, SymbolKind::Function, depth)
            }
            Rule::Binds(kind) if !in_code && binds_plain_name(node) => {
                self.define(node, kind, depth)
            }
            Rule::Extends => {
                let container = self.name(node).map(|(name, _)| self.text_of(name).into());
                self.scopes.push(Enclosing { depth, symbol: None, container, is_code: false });
            }
            Rule::Closure => {
                let symbol = self.within();
                self.scopes.push(Enclosing { depth, symbol, container: None, is_code: true });
            }
            Rule::Calls | Rule::Element => {
                if let Some((name, qualifier)) = self.name(node)
                    && (rule == Rule::Calls
                        || qualifier.is_some()
                        || !self.text_of(name).starts_with(char::is_lowercase))
                {
                    self.call(name, qualifier);
                }
            }
            Rule::Tokens => self.calls_in_tokens(node),
            Rule::CallsUnlessLocal => self.bare_name(node, parents),
            Rule::DefinesWithBody(_) | Rule::Binds(_) | Rule::BindsFunction => {}
        }
    }

    fn define(&mut self, node: Node, kind: SymbolKind, depth: usize) {
        let Some((name, qualifier)) = self.name(node) else { return };
        self.last_name_at = Some(name.start_byte());
        let receiver = field(node, &["receiver"])
            .and_then(|receiver| field(receiver.named_child(0)?, &["type"]))
            .and_then(|receiver| Some(self.text_of(self.name(receiver)?.0)));
        let written = receiver.or(qualifier).filter(|name| is_type_name(name));
        let container = written.map(String::from).or_else(|| self.scopes.last()?.container.clone());
        let kind = match (kind, field(node, &["type"]).as_ref().map(Node::kind)) {
            (SymbolKind::Function, _) if container.is_some() => SymbolKind::Method,
            (SymbolKind::Field, _) if container.is_none() => SymbolKind::Variable,
            (SymbolKind::Type, Some("struct_type")) => SymbolKind::Struct,
            (SymbolKind::Type, Some("interface_type")) => SymbolKind::Interface,
            _ => kind,
        };
        // Where a module is no namespace but a mixin, it has a type's name and holds methods.
        let (name, line) = (self.text_of(name), name.start_position().row);
        let holds_members = kind.is_type() || kind == SymbolKind::Module && node.kind() == "module";
        self.scopes.push(Enclosing {
            depth,
            symbol: Some(self.outline.symbols.len()),
            container: holds_members.then(|| name.into()),
            is_code: kind.is_function() || kind.is_value(),
        });
        if kind.is_function() {
            self.locals.clear();
        }
        let (first_line, end) = (node.start_position().row, node.end_position());
        let last_line = line.max(end.row - usize::from(end.column == 0 && end.row > 0));
        let name = name.into();
        self.outline.symbols.push(Symbol { name, kind, container, line, first_line, last_line });
    }

    fn call(&mut self, name: Node, qualifier: Option<&str>) {
        // Scala's `a.f()` is both a call and a member's selection.
        if self.last_call_at.replace(name.start_byte()) == Some(name.start_byte()) {
            return;
        }
        self.outline.calls.push(Call {
            name: self.text_of(name).into(),
            qualifier: qualifier.map(String::from),
            line: name.start_position().row,
            within: self.within(),
        });
    }

    fn calls_in_tokens(&mut self, tokens: Node) {
        for name in tokens.named_children(&mut tokens.walk()) {
            let (before, after) = (&self.text[..name.start_byte()], &self.text[name.end_byte()..]);
            let before = before.trim_ascii_end();
            let after = after
                .strip_prefix("::")
                .filter(|rest| rest.starts_with('<'))
                .and_then(line_heuristics::after_brackets)
                .unwrap_or(after);
            if name.kind() == "identifier" && after.starts_with('(') && !before.ends_with(" fn") {
                let qualifier = before.strip_suffix('.').or(before.strip_suffix("::"));
                self.call(name, qualifier.map(last_word));
            }
        }
    }

    fn bare_name(&mut self, name: Node, parents: &[Node]) {
        let Some(&parent) = parents.last() else { return };
        let is = |fields| field(parent, fields) == Some(name);
        if is(&["method"]) || self.last_name_at == Some(name.start_byte()) {
            return;
        }
        let (kind, text) = (parent.kind(), self.text_of(name));
        let declares = ["parameter", "assignment", "exception_variable"];
        if declares.iter().any(|word| kind.contains(word)) && !is(&["right", "value"]) {
            self.locals.insert(text);
        } else if !self.locals.contains(text) {
            self.call(name, None);
        }
    }

    fn name<'tree>(&self, node: Node<'tree>) -> Option<(Node<'tree>, Option<&'a str>)> {
        name_of(node, self.text)
    }

    fn rule(&self, node: Node) -> Option<Rule> {
        self.rules.get(usize::from(node.kind_id())).copied().flatten()
    }

    fn within(&self) -> Option<usize> {
        self.scopes.last()?.symbol
    }

    fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

/// Kotlin and Swift have one kind of node for all types, and its keyword tells which it is.
fn refined(rule: Rule, node: Node) -> Rule {
    if rule != Rule::Defines(SymbolKind::Class) {
        return rule;
    }
    let by_keyword = node.children(&mut node.walk()).find_map(|child| match child.kind() {
        "interface" => Some(Rule::Defines(SymbolKind::Interface)),
        "enum" => Some(Rule::Defines(SymbolKind::Enum)),
        "struct" => Some(Rule::Defines(SymbolKind::Struct)),
        "extension" => Some(Rule::Extends),
        _ => None,
    });
    by_keyword.unwrap_or(rule)
}

/// Not `a.b = 1`, which changes something that is defined elsewhere.
fn binds_plain_name(node: Node) -> bool {
    field(node, &["left"]).is_none_or(|left| left.named_child_count() == 0)
}

/// Not the word before the dot in `self.f = ...`, `def self.f`, `module.exports.f = ...` or
/// Lua's `function M.f`.
fn is_type_name(name: &str) -> bool {
    !matches!(name, "" | "self" | "this" | "exports" | "module" | "window" | "M" | "_M")
}
