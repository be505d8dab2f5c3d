//! Bash's grammar of a word: quotes, escapes, variables and substitutions.

use super::Unreadable;
use super::marks;
use super::parse::{Parsed, Parser, ends_a_word, leading_name, parse};
use super::syntax::{Piece, Variable, Word};

/// The longest first.
const OPERATORS: [&str; 15] =
    [":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/", ":"];
const SPECIAL_VARIABLES: &str = "@*#?$!-0123456789";

fn push(word: &mut Word, c: char) {
    match word.last_mut() {
        Some(Piece::Text(text)) => text.push(c),
        _ => word.push(Piece::Text(c.into())),
    }
}

impl Parser<'_> {
    pub fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// `None` where no word begins.
    pub fn word(&mut self) -> Parsed<Option<Word>> {
        let word = self.unquoted(ends_a_word)?;
        Ok((!word.is_empty()).then_some(word))
    }

    /// Up to a character outside of quotes for which `ends` holds.
    fn unquoted(&mut self, ends: fn(char) -> bool) -> Parsed<Word> {
        let mut word = Word::new();
        while let Some(c) = self.rest.chars().next() {
            if self.take("<(") || self.take(">(") {
                let list = self.nested(Self::list)?;
                self.expect(")")?;
                word.push(Piece::Process(list));
            } else if ends(c) {
                break;
            } else if self.take("'") {
                let (text, rest) = self.rest.split_once('\'').ok_or(Unreadable::Syntax)?;
                self.rest = rest;
                word.push(Piece::Quoted(vec![Piece::Text(text.into())]));
            } else if self.take("$'") {
                word.push(Piece::Quoted(vec![Piece::Text(self.escaped_text()?)]));
            } else if self.take("\"") || self.take("$\"") {
                word.push(Piece::Quoted(self.quoted(Some('"'))?));
                self.expect("\"")?;
            } else if self.take("\\\n") {
            } else if self.take("\\") {
                push(&mut word, self.next_char().unwrap_or('\\'));
            } else if let Some(piece) = self.substitution(None)? {
                word.push(piece);
            } else {
                self.next_char();
                // What an extended glob matches, such as `!(a|b)`, is left unknown.
                if "?*+@!".contains(c) && self.take("(") {
                    word.push(Piece::Computed(self.nested(|it| it.unquoted(|c| c == ')'))?));
                    self.expect(")")?;
                } else {
                    push(&mut word, marks::unquoted(c));
                }
            }
        }
        Ok(word)
    }

    /// All that is left, as the text of a here-document.
    pub fn expanded_text(&mut self) -> Parsed<Word> {
        self.quoted(None)
    }

    /// Text in which only `$`, backticks and a few escapes are special, up to `closer`.
    fn quoted(&mut self, closer: Option<char>) -> Parsed<Word> {
        let mut word = Word::new();
        while let Some(c) = self.rest.chars().next().filter(|c| Some(*c) != closer) {
            if let Some(piece) = self.substitution(closer)? {
                word.push(piece);
            } else if !self.take("\\\n") {
                let kept = self.escape_of(closer).unwrap_or(c);
                self.next_char();
                push(&mut word, kept);
            }
        }
        Ok(word)
    }

    /// Passes a backslash that escapes the next character inside `quote`, and gives that character.
    fn escape_of(&mut self, quote: Option<char>) -> Option<char> {
        let escaped = self.rest.strip_prefix('\\')?.chars().next()?;
        (("$`\\".contains(escaped) || Some(escaped) == quote) && self.take("\\")).then_some(escaped)
    }

    /// What begins with `$` or a backtick. `quote` is the one that is around it.
    fn substitution(&mut self, quote: Option<char>) -> Parsed<Option<Piece>> {
        if self.take("`") {
            let mut script = String::new();
            while !self.take("`") {
                self.escape_of(quote);
                script.push(self.next_char().ok_or(Unreadable::Syntax)?);
            }
            return self.nested(|parser| Ok(Some(Piece::Output(parse(&script, parser.depth)?))));
        }
        let start = self.rest;
        if !self.take("$") {
            return Ok(None);
        }
        let piece = if let Some(expression) = self.arithmetic()? {
            Piece::Computed(expression)
        } else if self.take("(") {
            let list = self.nested(Self::list)?;
            self.expect(")")?;
            Piece::Output(list)
        } else if self.take("{") {
            Piece::Variable(self.nested(Self::braced_variable)?)
        } else if let Some(name) = self.variable_name() {
            Piece::Variable(Variable { name, ..Variable::default() })
        } else {
            self.rest = start;
            return Ok(None);
        };
        Ok(Some(piece))
    }

    fn variable_name(&mut self) -> Option<String> {
        let name = match leading_name(self.rest) {
            "" => self.rest.get(..1).filter(|name| SPECIAL_VARIABLES.contains(name))?,
            name => name,
        };
        self.take(name);
        Some(name.into())
    }

    /// A form that is not followed, such as `${#name}` or `${name@Q}`, gets the operator `@`.
    fn braced_variable(&mut self) -> Parsed<Variable> {
        let name = self.variable_name().unwrap_or_default();
        let mut variable = Variable { name, ..Variable::default() };
        if self.take("[") {
            variable.index = Some(self.unquoted(|c| c == ']')?);
            self.expect("]")?;
        }
        if !self.take("}") {
            variable.operator =
                OPERATORS.into_iter().find(|it| self.take(it)).unwrap_or("@").into();
            variable.operand = self.operand()?;
        }
        Ok(variable)
    }

    /// The rest of a `${...}`. Inside double quotes bash takes single ones for text there, and
    /// outside for quotes, so the commands between them are read in either case.
    fn operand(&mut self) -> Parsed<Word> {
        let mut word = Word::new();
        loop {
            word.extend(self.unquoted(|c| c == '}' || c == '\'')?);
            if !self.take("'") {
                return self.expect("}").map(|()| word);
            }
            let (text, rest) = self.rest.split_once('\'').ok_or(Unreadable::Syntax)?;
            self.rest = rest;
            let inside = Parser::new(text, self.depth).expanded_text();
            word.push(Piece::Quoted(inside.unwrap_or_else(|_| vec![Piece::Text(text.into())])));
        }
    }

    /// `((...))`. Two parentheses that do not close together are subshells, and are left unread.
    pub fn arithmetic(&mut self) -> Parsed<Option<Word>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let end = inside.find(|c| {
            open += i32::from(c == '(') - i32::from(c == ')');
            open == 0
        });
        let Some(end) = end.filter(|end| inside[*end..].starts_with("))")) else { return Ok(None) };
        self.rest = &inside[end + 2..];
        self.nested(|parser| Parser::new(&inside[..end], parser.depth).expanded_text().map(Some))
    }

    /// The rest of a `$'...'`.
    fn escaped_text(&mut self) -> Parsed<String> {
        let mut is_escaped = false;
        let end = self.rest.find(|c| {
            let ends = c == '\'' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            ends
        });
        let (text, rest) = self.rest.split_at(end.ok_or(Unreadable::Syntax)?);
        self.rest = &rest[1..];
        Ok(unescaped(text))
    }
}

/// With the escapes of C resolved, as by `$'...'`, `printf` and `echo -e`.
pub fn unescaped(mut text: &str) -> String {
    let mut resolved = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        resolved += before;
        let number = |digits: &str, radix: u32, most: usize| {
            let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
            let c = char::from_u32(u32::from_str_radix(&digits[..length], radix).ok()?)?;
            (!marks::is_mark(c)).then_some((c, after.len() - digits.len() + length))
        };
        let known = match after.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some(c @ ('\\' | '\'' | '"')) => Some((c, 1)),
            Some('x') => number(&after[1..], 16, 2),
            Some('u') => number(&after[1..], 16, 4),
            Some('U') => number(&after[1..], 16, 8),
            _ => number(after, 8, 3),
        };
        let (c, length) = known.unwrap_or(('\\', 0));
        resolved.push(c);
        text = &after[length..];
    }
    resolved + text
}
