//! Goes through a line's tree as a shell would, down every branch, and notes what it may do.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, take};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::expand::variables_in;
use super::marks::{self, BREAK, UNKNOWN};
use super::parse::{DECLARERS, Parsed, parse};
use super::state::{ARGUMENTS, FOLDER, State};
use super::syntax::{Assignment, Link, Node, Redirection, Simple, Word};
use super::{MAX_DEPTH, Unreadable};
use crate::platform::without_dots;
use crate::policy::{Deed, Session};

/// The work that one line may cost, in bytes that are looked at or copied. Loops, branches and
/// variables multiply it, so the line's length does not bound it.
const BUDGET: usize = 32 << 20;
/// What any step costs, however short its words are.
const STEP_COST: usize = 64;

pub struct Walk<'a> {
    pub session: &'a Session<'a>,
    pub deeds: BTreeSet<Deed>,
    pub state: State,
    /// What the command at hand gets on stdin, where the line tells.
    pub input: Option<Rc<str>>,
    /// What the commands have printed so far.
    pub printed: String,
    /// A function that is running is not in here, so that recursion ends.
    pub functions: BTreeMap<String, Rc<Node>>,
    /// Where the shell stays if a `cd` to a folder that is not there fails.
    pub folders_before_cd: Vec<String>,
    /// Every command so far, in its order.
    pub started: Vec<Vec<String>>,
    /// How many names the walk's own globs have looked at.
    pub visits: usize,
    /// The files that the line itself fills.
    contents: BTreeMap<PathBuf, Rc<str>>,
    budget: usize,
    depth: usize,
}

impl<'a> Walk<'a> {
    pub fn new(session: &'a Session) -> Self {
        let mut state = State::default();
        state.set(FOLDER, session.folder.to_string_lossy());
        state.set("HOME", "~");
        state.set("SHELL", "sh");
        Self {
            session,
            deeds: BTreeSet::new(),
            state,
            input: None,
            printed: String::new(),
            functions: BTreeMap::new(),
            folders_before_cd: Vec::new(),
            started: Vec::new(),
            visits: 0,
            contents: BTreeMap::new(),
            budget: BUDGET,
            depth: 0,
        }
    }

    pub fn spend(&mut self, bytes: usize) -> Parsed<()> {
        let left = self.budget.checked_sub(bytes.saturating_add(STEP_COST));
        self.budget = left.ok_or(Unreadable::TooInvolved)?;
        Ok(())
    }

    pub fn deeper(&mut self, go: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.depth >= MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.depth += 1;
        go(self)?;
        self.depth -= 1;
        Ok(())
    }

    pub fn folder(&self) -> &str {
        self.state.get(FOLDER).unwrap_or_default()
    }

    /// The path that a word names from the shell's folder. One such as `$TMPDIR/x` may lie anywhere.
    pub fn path(&self, word: &str) -> PathBuf {
        let folder = if word.starts_with(UNKNOWN) { "/" } else { self.folder() };
        self.session.path_from(Path::new(folder), word)
    }

    pub fn enter(&mut self, folder: &str) {
        let folder = without_dots(&self.path(folder));
        self.state.set(FOLDER, folder.to_string_lossy());
    }

    pub fn note_content(&mut self, file: &str, content: String) {
        self.contents.insert(self.path(file).components().collect(), content.into());
    }

    pub fn content_of(&self, file: &str) -> Option<Rc<str>> {
        match file {
            "-" | "/dev/stdin" => self.input.clone(),
            _ => self.contents.get(&self.path(file)).cloned(),
        }
    }

    pub fn script(&mut self, script: &str) -> Parsed<()> {
        self.spend(script.len())?;
        let script = marks::plain(script);
        let node = parse(&script, self.depth)?;
        self.deeds.insert(Deed::RunsLine(script.trim().into()));
        self.deeper(|walk| walk.node(&node))
    }

    fn copy_of_state(&mut self) -> Parsed<State> {
        self.spend(self.state.bytes())?;
        Ok(self.state.clone())
    }

    pub fn in_subshell(&mut self, go: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (state, folders) = (self.copy_of_state()?, take(&mut self.folders_before_cd));
        go(self)?;
        (self.state, self.folders_before_cd) = (state, folders);
        Ok(())
    }

    pub fn output_of(&mut self, node: &Node) -> Parsed<String> {
        let earlier = take(&mut self.printed);
        self.in_subshell(|walk| walk.node(node))?;
        Ok(replace(&mut self.printed, earlier))
    }

    /// Goes each way from the present state, and ends in the state that any of them may leave.
    fn each_way<T>(
        &mut self,
        ways: impl IntoIterator<Item = T>,
        mut go: impl FnMut(&mut Self, T) -> Parsed<()>,
    ) -> Parsed<()> {
        let (before, mut after) = (take(&mut self.state), None::<State>);
        for way in ways {
            self.spend(before.bytes())?;
            self.state = before.clone();
            go(self, way)?;
            match &mut after {
                Some(after) => after.merge(take(&mut self.state)),
                None => after = Some(take(&mut self.state)),
            }
        }
        self.state = after.unwrap_or(before);
        Ok(())
    }

    /// Calls `go` once for each value that the folder, and each variable in `words`, may have.
    fn for_each_value<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Word>,
        go: &dyn Fn(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut variables = vec![FOLDER];
        words.into_iter().for_each(|word| variables_in(word, &mut variables));
        self.narrow(&variables, go)
    }

    fn narrow(&mut self, variables: &[&str], go: &dyn Fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let Some(variable) = variables.iter().find(|it| self.state.is_ambiguous(it)) else {
            return go(self);
        };
        let values = self.state.remove(variable);
        self.each_way(values, |walk, value| {
            walk.state.set(variable, value);
            walk.deeper(|walk| walk.narrow(variables, go))
        })
    }

    pub fn node(&mut self, node: &Node) -> Parsed<()> {
        self.spend(0)?;
        match node {
            Node::Sequence(nodes) => nodes.iter().try_for_each(|node| self.node(node)),
            Node::Chain(links) => self.chain(links),
            Node::Pipeline { stages, source } => {
                self.deeds.insert(Deed::RunsLine(source.clone()));
                let (input, mut commands) = (self.input.clone(), Vec::new());
                for stage in stages {
                    let first = self.started.len();
                    self.input = Some(self.output_of(stage)?.into());
                    commands.push(self.started[first..].to_vec());
                }
                self.spend(commands.iter().flatten().flatten().map(|word| word.len() + 1).sum())?;
                self.deeds.insert(Deed::Pipes(commands));
                self.printed += &replace(&mut self.input, input).unwrap_or_default();
                Ok(())
            }
            Node::Subshell(node) => self.in_subshell(|walk| walk.node(node)),
            Node::OneOf(branches) => self.each_way(branches, Self::node),
            Node::For { variable, values, body } => {
                self.for_each_value(values, &|walk| {
                    let values = walk.fields(values)?;
                    walk.state.set_any_of(variable, values);
                    Ok(())
                })?;
                self.each_way([body, &Node::NOTHING], Self::node)
            }
            Node::Expansion(words) => words.iter().try_for_each(|word| self.text(word).map(drop)),
            Node::Function { name, body } => {
                // The shell may outlive the line, and a later call would not show the body.
                self.functions.remove(name);
                self.output_of(body)?;
                self.functions.insert(name.clone(), body.clone());
                Ok(())
            }
            Node::Redirected { body, redirections } => {
                let words = redirections.iter().filter_map(Redirection::word);
                self.for_each_value(words, &|walk| walk.redirected(body, redirections))
            }
            Node::Simple(simple) => {
                let values = simple.assignments.iter().flat_map(|it| &it.values);
                self.for_each_value(values.chain(&simple.words), &|walk| walk.simple(simple))
            }
        }
    }

    fn chain(&mut self, links: &[Link]) -> Parsed<()> {
        let mut earlier_ends = None::<State>;
        for (index, link) in links.iter().enumerate() {
            if link.is_fallback {
                self.join(earlier_ends.take())?;
            }
            if index > 0 {
                let state = self.copy_of_state()?;
                earlier_ends.get_or_insert_with(|| state.clone()).merge(state);
            }
            self.node(&link.node)?;
        }
        self.join(earlier_ends)
    }

    /// Adds the states in which a chain may have stopped early, or a `cd` may have failed.
    fn join(&mut self, earlier_ends: Option<State>) -> Parsed<()> {
        if let Some(state) = earlier_ends {
            self.state.merge(state);
        }
        let mut folders = self.state.remove(FOLDER);
        folders.extend(take(&mut self.folders_before_cd));
        self.spend(folders.len() * STEP_COST)?;
        self.state.set_any_of(FOLDER, folders);
        Ok(())
    }

    fn redirected(&mut self, body: &Node, redirections: &[Redirection]) -> Parsed<()> {
        let (input, mut written) = (self.input.clone(), Vec::new());
        for redirection in redirections {
            let Some(word) = redirection.word() else { continue };
            let text = self.text(word)?;
            let is_descriptor = text.chars().all(|c| c.is_ascii_digit() || c == '-');
            if let Redirection::From(_) | Redirection::FromAndTo(_) = redirection {
                self.deeds.insert(Deed::Reads(self.path(&text)));
                self.input = self.content_of(&text);
            }
            match redirection {
                Redirection::From(_) => {}
                Redirection::Duplicate(_) if is_descriptor => {}
                Redirection::Here(_) => self.input = Some(text.into()),
                _ => {
                    self.deeds.insert(Deed::Edits(self.path(&text)));
                    written.extend((!text.starts_with("/dev/")).then_some(text));
                }
            }
        }
        let start = self.printed.len();
        self.node(body)?;
        for file in written {
            // What the file had is kept, as `>>` would.
            let earlier = self.contents.get(&self.path(&file)).map_or("", |it| it);
            let content = format!("{earlier}{}", &self.printed[start..]);
            self.spend(content.len())?;
            self.note_content(&file, content);
        }
        self.input = input;
        Ok(())
    }

    fn simple(&mut self, simple: &Simple) -> Parsed<()> {
        self.spend(simple.source.len())?;
        self.deeds.insert(Deed::RunsAsWritten(simple.source.clone()));
        let words = self.fields(&simple.words)?;
        // `x=1 program` sets the variable for that program only.
        let is_temporary = words.first().is_some_and(|program| !DECLARERS.contains(&&**program));
        let mut outer_values = Vec::new();
        for assignment in &simple.assignments {
            let outer = self.assign(assignment)?;
            outer_values.extend(is_temporary.then_some((&assignment.variable, outer)));
        }
        self.run(&words)?;
        for (variable, values) in outer_values.into_iter().rev() {
            self.state.set_any_of(variable, values);
        }
        Ok(())
    }

    /// Gives the values that the variable had before.
    fn assign(&mut self, assignment: &Assignment) -> Parsed<BTreeSet<String>> {
        let (value, joint) = match (&assignment.values[..], assignment.is_array) {
            (values, true) => (self.fields(values)?.join(&BREAK.to_string()), BREAK.to_string()),
            ([word], false) => (self.text(word)?, String::new()),
            (_, false) => Default::default(),
        };
        let earlier = self.state.remove(&assignment.variable);
        if assignment.appends && !earlier.is_empty() {
            self.spend(earlier.iter().map(|it| it.len() + value.len()).sum())?;
            let appended = earlier.iter().map(|it| format!("{it}{joint}{value}"));
            self.state.set_any_of(&assignment.variable, appended);
        } else {
            self.state.set(&assignment.variable, value);
        }
        Ok(earlier)
    }

    /// Runs a function's body or a script with these arguments.
    pub fn with_arguments(
        &mut self,
        arguments: &[String],
        go: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let outer = self.state.remove(ARGUMENTS);
        self.state.set(ARGUMENTS, arguments.join(&BREAK.to_string()));
        go(self)?;
        self.state.set_any_of(ARGUMENTS, outer);
        Ok(())
    }

    pub fn print_unknown(&mut self) {
        self.printed.extend([UNKNOWN, '\n']);
    }
}
