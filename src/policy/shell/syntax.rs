//! A bash line as a tree, with only as much structure as it takes to tell what the line may run.

use std::cell::OnceCell;
use std::rc::Rc;

pub enum Node {
    /// Each runs after the other.
    Sequence(Vec<Node>),
    /// Commands that `&&` and `||` join, so that the chain may end after any of them.
    Chain(Vec<Link>),
    Pipeline {
        stages: Vec<Node>,
        source: String,
    },
    /// What it assigns, and where it goes with `cd`, is forgotten afterwards.
    Subshell(Box<Node>),
    /// The branches of an `if` or a `case`, or a loop's body and nothing.
    OneOf(Vec<Node>),
    For {
        variable: String,
        values: Vec<Word>,
        body: Box<Node>,
    },
    /// Words that are expanded and then only looked at, as in `[[ ]]`.
    Expansion(Vec<Word>),
    Function {
        name: String,
        body: Rc<Node>,
    },
    Redirected {
        body: Box<Node>,
        redirections: Vec<Redirection>,
    },
    Simple(Simple),
}

impl Node {
    pub const NOTHING: Self = Self::Sequence(Vec::new());
}

pub struct Link {
    /// Whether it follows `||`.
    pub is_fallback: bool,
    pub node: Node,
}

#[derive(Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// As it was written.
    pub source: String,
}

pub struct Assignment {
    pub variable: String,
    /// `x+=1`, or one item of an array.
    pub appends: bool,
    pub is_array: bool,
    pub values: Vec<Word>,
}

pub enum Redirection {
    From(Word),
    To(Word),
    /// `<>`.
    FromAndTo(Word),
    /// `>&2`. With anything but a descriptor it writes a file.
    Duplicate(Word),
    /// A here-string or a here-document, whose text is only known when its line has ended.
    Here(Rc<OnceCell<Word>>),
}

impl Redirection {
    pub fn word(&self) -> Option<&Word> {
        match self {
            Self::From(word) | Self::To(word) | Self::FromAndTo(word) | Self::Duplicate(word) => {
                Some(word)
            }
            Self::Here(text) => text.get(),
        }
    }
}

pub type Word = Vec<Piece>;

pub enum Piece {
    /// Without its quotes. What was special outside of quotes has become one of the `marks`.
    Text(String),
    Quoted(Word),
    Variable(Variable),
    /// `$(...)` or backticks.
    Output(Node),
    /// `<(...)` or `>(...)`.
    Process(Node),
    /// Arithmetic, or an extended glob. Its value is unknown, but the commands inside it run.
    Computed(Word),
}

#[derive(Default)]
pub struct Variable {
    pub name: String,
    /// What stands in the brackets of `${name[0]}`.
    pub index: Option<Word>,
    /// The `:-` of `${name:-default}`. It is empty for a plain variable.
    pub operator: String,
    pub operand: Word,
}
