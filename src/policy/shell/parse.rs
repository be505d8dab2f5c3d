//! Bash's grammar of commands, by recursive descent. `parse_words` has the grammar of a word.
//!
//! Search reads scripts with tree-sitter, which is made to get past what it does not understand.
//! It reports no error and yet loses a command after a pipeline of three, in an indented line of a
//! here-document, and in nested backticks. A guard cannot build on that.

use std::cell::OnceCell;
use std::rc::Rc;

use super::marks::UNKNOWN;
use super::syntax::{Assignment, Link, Node, Piece, Redirection, Simple, Word};
use super::{MAX_DEPTH, Unreadable};

/// The reserved words that end a list of commands.
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
/// The builtins whose arguments are assignments.
pub const DECLARERS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];
/// The longest first.
const REDIRECTIONS: [&str; 12] =
    ["<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">|", ">&", "&>", "<", ">"];

pub type Parsed<T> = Result<T, Unreadable>;

pub struct Parser<'a> {
    /// What has not been read yet.
    pub rest: &'a str,
    pub depth: usize,
    /// The here-documents that begin on the next line.
    announced: Vec<HereDocument>,
}

struct HereDocument {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Word>>,
}

/// `depth` is how deep the script itself is nested.
pub fn parse(script: &str, depth: usize) -> Parsed<Node> {
    let mut parser = Parser::new(script, depth);
    let node = parser.list()?;
    if parser.rest.is_empty() { Ok(node) } else { Err(Unreadable::Syntax) }
}

pub fn ends_a_word(c: char) -> bool {
    " \t\n;&|()<>".contains(c)
}

/// The name of a variable at the start of the text. It may be empty.
pub fn leading_name(text: &str) -> &str {
    // `eval "$name=()"` assigns to a variable whose name is unknown.
    let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == UNKNOWN;
    let end = text.find(|c| !is_in_a_name(c)).unwrap_or(text.len());
    if text.starts_with(|c: char| c.is_ascii_digit()) { "" } else { &text[..end] }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self { rest: text, depth, announced: Vec::new() }
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { Err(Unreadable::Syntax) }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.depth += 1;
        let parsed = read(self);
        self.depth -= 1;
        parsed
    }

    /// What was read since `rest` was `start`.
    fn since(&self, start: &'a str) -> &'a str {
        start[..start.len() - self.rest.len()].trim()
    }

    /// Passes blanks, continued lines and a comment.
    fn blanks(&mut self) {
        while self.take(" ") || self.take("\t") || self.take("\\\n") {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    /// Passes blanks and line ends, with the here-documents that begin there.
    fn line_breaks(&mut self) -> Parsed<()> {
        self.blanks();
        while self.take("\n") {
            for document in std::mem::take(&mut self.announced) {
                self.here_document(document)?;
            }
            self.blanks();
        }
        Ok(())
    }

    fn here_document(&mut self, document: HereDocument) -> Parsed<()> {
        let mut body = String::new();
        while !self.rest.is_empty() {
            if document.strips_tabs {
                self.rest = self.rest.trim_start_matches('\t');
            }
            let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            self.rest = rest;
            if line == document.delimiter {
                break;
            }
            body.extend([line, "\n"]);
        }
        let text = match document.is_quoted {
            true => vec![Piece::Text(body)],
            false => Parser::new(&body, self.depth).expanded_text()?,
        };
        document.text.get_or_init(|| text);
        Ok(())
    }

    fn is_at(&self, reserved: &str) -> bool {
        self.rest.strip_prefix(reserved).is_some_and(|it| it.chars().next().is_none_or(ends_a_word))
    }

    fn take_reserved(&mut self, reserved: &str) -> bool {
        self.blanks();
        self.is_at(reserved) && self.take(reserved)
    }

    /// Commands up to whatever ends them, which is left for the caller.
    pub fn list(&mut self) -> Parsed<Node> {
        let mut nodes = Vec::new();
        loop {
            self.line_breaks()?;
            let is_closed = self.rest.is_empty()
                || self.rest.starts_with([')', ';'])
                || CLOSERS.iter().any(|closer| self.is_at(closer));
            if is_closed {
                return Ok(Node::Sequence(nodes));
            }
            let chain = self.chain()?;
            if self.take("&") {
                nodes.push(Node::Subshell(chain.into()));
                continue;
            }
            nodes.push(chain);
            let ends_an_arm = self.rest.starts_with(";;") || self.rest.starts_with(";&");
            if ends_an_arm || !(self.take(";") || self.rest.starts_with('\n')) {
                return Ok(Node::Sequence(nodes));
            }
        }
    }

    fn list_until(&mut self, closer: &str) -> Parsed<Node> {
        let list = self.list()?;
        if self.take_reserved(closer) { Ok(list) } else { Err(Unreadable::Syntax) }
    }

    fn chain(&mut self) -> Parsed<Node> {
        let mut links = vec![Link { is_fallback: false, node: self.pipeline()? }];
        loop {
            let is_fallback = self.take("||");
            if !is_fallback && !self.take("&&") {
                return Ok(Node::Chain(links));
            }
            self.line_breaks()?;
            links.push(Link { is_fallback, node: self.pipeline()? });
        }
    }

    fn pipeline(&mut self) -> Parsed<Node> {
        while self.take_reserved("!") || self.take_time() {}
        let start = self.rest;
        let mut stages = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.take("|&") || self.take("|")) {
            self.line_breaks()?;
            stages.push(self.command()?);
        }
        Ok(match stages.len() {
            1 => stages.remove(0),
            _ => Node::Pipeline { stages, source: self.since(start).into() },
        })
    }

    /// Before any option but `-p`, `time` is left to be read as the program of that name.
    fn take_time(&mut self) -> bool {
        let start = self.rest;
        if self.take_reserved("time") {
            self.take_reserved("-p");
            self.blanks();
            if self.rest.is_empty() || self.rest.starts_with(['-', '\n', ';']) {
                self.rest = start;
            }
        }
        self.rest.len() < start.len()
    }

    fn command(&mut self) -> Parsed<Node> {
        self.blanks();
        let mut redirections = Vec::new();
        let body = match self.nested(Self::compound)? {
            Some(compound) => compound,
            None => self.simple(&mut redirections)?,
        };
        while let Some(redirection) = self.redirection()? {
            redirections.push(redirection);
        }
        Ok(match redirections.is_empty() {
            true => body,
            false => Node::Redirected { body: body.into(), redirections },
        })
    }

    fn compound(&mut self) -> Parsed<Option<Node>> {
        let node = if let Some(expression) = self.arithmetic()? {
            Node::Expansion(vec![expression])
        } else if self.take("(") {
            let list = self.list()?;
            self.expect(")")?;
            Node::Subshell(list.into())
        } else if self.take_reserved("{") {
            self.list_until("}")?
        } else if self.take_reserved("[[") {
            self.condition()?
        } else if self.take_reserved("if") {
            self.if_clause()?
        } else if self.take_reserved("while") || self.take_reserved("until") {
            let (condition, body) = (self.list_until("do")?, self.list_until("done")?);
            Node::Sequence(vec![condition, Node::OneOf(vec![body, Node::NOTHING])])
        } else if self.take_reserved("for") || self.take_reserved("select") {
            self.for_clause()?
        } else if self.take_reserved("case") {
            self.case_clause()?
        } else if self.take_reserved("coproc") {
            self.blanks();
            let after_name = self.rest[leading_name(self.rest).len()..].trim_start_matches(' ');
            if after_name.starts_with("{ ") || after_name.starts_with('(') {
                self.rest = after_name;
            }
            Node::Subshell(self.command()?.into())
        } else if let Some(name) = self.function_header() {
            self.line_breaks()?;
            Node::Function { name: name.into(), body: self.command()?.into() }
        } else {
            return Ok(None);
        };
        Ok(Some(node))
    }

    fn function_header(&mut self) -> Option<&'a str> {
        let start = self.rest;
        let has_keyword = self.take_reserved("function");
        self.blanks();
        let end = self.rest.find(|c| ends_a_word(c) || "=$\"'`".contains(c));
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.blanks();
        let closed = self.rest.strip_prefix('(').and_then(|it| it.trim_start().strip_prefix(')'));
        if name.is_empty() || !(has_keyword || closed.is_some()) {
            self.rest = start;
            return None;
        }
        self.rest = closed.unwrap_or(self.rest);
        Some(name)
    }

    /// The inside of `[[ ]]`, where the shell's operators mean something else.
    fn condition(&mut self) -> Parsed<Node> {
        let mut words = Vec::new();
        while !self.take_reserved("]]") {
            match self.word()? {
                Some(word) => words.push(word),
                None => drop(self.next_char().ok_or(Unreadable::Syntax)?),
            }
        }
        Ok(Node::Expansion(words))
    }

    fn if_clause(&mut self) -> Parsed<Node> {
        let condition = self.list_until("then")?;
        let mut branches = vec![self.list()?];
        while self.take_reserved("elif") {
            branches.push(Node::Sequence(vec![self.list_until("then")?, self.list()?]));
        }
        self.take_reserved("else");
        branches.push(self.list_until("fi")?);
        Ok(Node::Sequence(vec![condition, Node::OneOf(branches)]))
    }

    fn for_clause(&mut self) -> Parsed<Node> {
        self.blanks();
        let variable = leading_name(self.rest);
        self.take(variable);
        self.line_breaks()?;
        let values = if let Some(expression) = self.arithmetic()? {
            vec![expression]
        } else if self.take_reserved("in") {
            self.words()?
        } else {
            Parser::new("\"$@\"", self.depth).words()?
        };
        self.blanks();
        self.take(";");
        self.line_breaks()?;
        let closer =
            if self.take_reserved("{") { "}" } else { self.expect("do").map(|()| "done")? };
        Ok(Node::For { variable: variable.into(), values, body: self.list_until(closer)?.into() })
    }

    fn case_clause(&mut self) -> Parsed<Node> {
        self.blanks();
        let mut words = Vec::from_iter(self.word()?);
        self.line_breaks()?;
        self.expect("in")?;
        self.line_breaks()?;
        let mut arms = vec![Node::NOTHING];
        while !self.take_reserved("esac") {
            self.take("(");
            words.extend(self.words()?);
            while self.take("|") {
                words.extend(self.words()?);
            }
            self.expect(")")?;
            arms.push(self.list()?);
            if ![";;&", ";;", ";&"].iter().any(|end| self.take(end)) && !self.is_at("esac") {
                return Err(Unreadable::Syntax);
            }
            self.line_breaks()?;
        }
        Ok(Node::Sequence(vec![Node::Expansion(words), Node::OneOf(arms)]))
    }

    fn words(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.blanks();
            let Some(word) = self.word()? else { return Ok(words) };
            words.push(word);
        }
    }

    fn simple(&mut self, redirections: &mut Vec<Redirection>) -> Parsed<Node> {
        let (start, mut simple) = (self.rest, Simple::default());
        let mut takes_assignments = true;
        loop {
            if let Some(redirection) = self.redirection()? {
                redirections.push(redirection);
            } else if takes_assignments && let Some(assignment) = self.assignment()? {
                simple.assignments.push(assignment);
            } else {
                if simple.words.is_empty() {
                    takes_assignments = DECLARERS.iter().any(|name| self.is_at(name));
                }
                let Some(word) = self.word()? else { break };
                simple.words.push(word);
            }
        }
        simple.source = self.since(start).into();
        if simple.source.is_empty() { Err(Unreadable::Syntax) } else { Ok(Node::Simple(simple)) }
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let variable = leading_name(self.rest);
        let mut after = &self.rest[variable.len()..];
        let index = after.strip_prefix('[').and_then(|inside| inside.split_once(']'));
        after = index.map_or(after, |(_, rest)| rest);
        let appends = index.is_some() || after.starts_with('+');
        let value = after.strip_prefix("+=").or(after.strip_prefix('='));
        let Some(value) = value.filter(|_| !variable.is_empty()) else { return Ok(None) };
        self.rest = value;
        let mut values = Vec::new();
        let is_list = self.take("(");
        if is_list {
            while !self.take(")") {
                let before = self.rest.len();
                values.extend(self.words()?);
                self.line_breaks()?;
                if self.rest.len() == before {
                    return Err(Unreadable::Syntax);
                }
            }
        } else {
            values.extend(self.word()?);
        }
        if let Some((index, _)) = index {
            values.push(vec![Piece::Computed(Parser::new(index, self.depth).expanded_text()?)]);
        }
        let is_array = is_list || index.is_some();
        Ok(Some(Assignment { variable: variable.into(), appends, is_array, values }))
    }

    /// Passes the blanks before it in any case.
    fn redirection(&mut self) -> Parsed<Option<Redirection>> {
        self.blanks();
        let named = self
            .rest
            .strip_prefix('{')
            .and_then(|inside| inside[leading_name(inside).len()..].strip_prefix('}'));
        let after = named.unwrap_or(self.rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let is_process = after.starts_with("<(") || after.starts_with(">(");
        let Some(operator) =
            REDIRECTIONS.into_iter().find(|it| !is_process && after.starts_with(it))
        else {
            return Ok(None);
        };
        // In `sleep 5&>log` the number is a word.
        if operator.starts_with('&') && after.len() < self.rest.len() {
            return Ok(None);
        }
        self.rest = &after[operator.len()..];
        self.blanks();
        let start = self.rest;
        let mut word = self.word()?.ok_or(Unreadable::Syntax)?;
        Ok(Some(match operator {
            "<<<" => {
                word.push(Piece::Text("\n".into()));
                Redirection::Here(Rc::new(word.into()))
            }
            "<<" | "<<-" => {
                let (written, text) = (self.since(start), Rc::new(OnceCell::new()));
                let delimiter = written.replace(['\'', '"', '\\'], "");
                let (is_quoted, strips_tabs) = (delimiter != written, operator == "<<-");
                let document =
                    HereDocument { delimiter, is_quoted, strips_tabs, text: text.clone() };
                self.announced.push(document);
                Redirection::Here(text)
            }
            "<" => Redirection::From(word),
            "<>" => Redirection::FromAndTo(word),
            "<&" | ">&" => Redirection::Duplicate(word),
            _ => Redirection::To(word),
        }))
    }
}
