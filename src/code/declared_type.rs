//! The type that a file gives a variable, by an annotation or by the constructor that it assigns.

use std::ops::Range;

use super::line_heuristics::is_comment;
use super::lines::Lines;
use crate::text::is_among;

/// These hand every call on to the type in their brackets.
const WRAPPERS: &str = "Optional Option Box Rc Arc Final ClassVar unique_ptr shared_ptr";
/// Python's, which unlike other types start with a small letter.
const COLLECTIONS: &str = "dict list set tuple";
const SAYS_NOTHING: &str = "Any Object Self None Union";
/// A name that the file has more often than this is not followed outside the function.
const MAX_MENTIONS: usize = 200;

/// What one mention of a variable says of it.
#[derive(PartialEq, Eq)]
enum Binding<'a> {
    Typed(&'a str),
    /// It gets a value whose type is not written.
    Untyped,
}

/// The type of `variable` where `line` calls `method` on it, in a function with the lines `body`.
pub fn declared_type<'a>(
    lines: &'a Lines,
    variable: &'a str,
    method: &str,
    line: usize,
    body: Range<usize>,
) -> Option<&'a str> {
    let mentions = lines.mentions(variable).filter(|(_, before, _)| !is_comment(before));
    let mentions: Vec<_> = mentions.collect();
    let call = mentions.iter().find(|(at, _, after)| *at == line && after.contains(method))?;
    let is_field = is_member(call.1);
    if is_field && !is_of_self(call.1) {
        return None;
    }
    let bindings = |within: &dyn Fn(usize, &str) -> bool| -> Vec<Binding> {
        let mentions = mentions.iter().filter(|(at, before, _)| within(*at, before));
        mentions.filter_map(|(_, before, after)| binding(before, after)).collect()
    };
    let local = bindings(&|at, before| {
        (body.start..=line).contains(&at) && !is_field && !is_member(before)
    });
    let all = match &local[..] {
        [] if mentions.len() > MAX_MENTIONS => return None,
        [] if is_field => {
            // After `self.cart = cart`, the type is that of the parameter or of the declaration.
            let typed = |mut all: Vec<Binding<'a>>| {
                all.retain(|binding| *binding != Binding::Untyped);
                Some(all).filter(|all| !all.is_empty())
            };
            typed(bindings(&|_, before| is_of_self(before)))
                .or_else(|| typed(bindings(&|_, before| !is_member(before))))?
        }
        [] => bindings(&|_, before| !is_member(before)),
        [.., last] => return if let Binding::Typed(name) = last { Some(name) } else { None },
    };
    match all.first() {
        // Another function's `**options` says nothing of the `options` here.
        Some(Binding::Typed(name)) if !is_field && is_among(name, COLLECTIONS) => None,
        Some(Binding::Typed(name)) if all.iter().all(|other| *other == all[0]) => Some(name),
        _ => None,
    }
}

fn is_member(before: &str) -> bool {
    before.ends_with('.') || before.ends_with("->")
}

fn is_of_self(before: &str) -> bool {
    ["self.", "this.", "this->"].iter().any(|end| before.ends_with(end))
}

fn binding<'a>(before: &'a str, after: &'a str) -> Option<Binding<'a>> {
    // Python's `**options`.
    if before.ends_with("(**") || before.ends_with(", **") || before.trim_ascii() == "**" {
        return Some(Binding::Typed("dict"));
    }
    let rest = after.trim_ascii_start();
    let value = rest
        .strip_prefix(":=")
        .or(rest.strip_prefix('=').filter(|rest| !rest.starts_with(['=', '>'])));
    let annotation = after.strip_prefix(": ").or(after.strip_prefix("?: "));
    // As in Go's `cart *Cart`.
    let trailing = after
        .strip_prefix(' ')
        .filter(|rest| !rest.starts_with(['&', '(']) && !rest.starts_with("* "));
    let named = written_before(before)
        .or_else(|| annotated(annotation.or(trailing)?))
        .or_else(|| constructed(value?));
    let is_looped = ["for ", "as ", "for (", "as $"].iter().any(|end| before.ends_with(end));
    named.map(Binding::Typed).or((value.is_some() || is_looped).then_some(Binding::Untyped))
}

/// The `Cart` of `Cart cart`, `Cart $cart`, `Cart *cart` and `Cart<Item> cart`.
fn written_before(before: &str) -> Option<&str> {
    let rest = before
        .trim_end_matches(['$', '*', '&'])
        .strip_suffix(' ')?
        .trim_end_matches(['*', '&', '?']);
    let start = if rest.ends_with('>') { rest.find('<')? } else { rest.len() };
    let word = rest[..start].rsplit(|c| !is_word(c)).next()?;
    annotated(&rest[start - word.len()..])
}

/// The `Cart` of `Cart`, `&mut shop::Cart` and `Optional["Cart"]`.
fn annotated(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['&', '*', '"', '\'', ' ']).trim_start_matches("mut ");
    let (path, rest) = split_path(text);
    let name = path.rsplit(['.', ':', '\\']).next()?;
    if is_among(name, WRAPPERS) {
        return annotated(rest.get(1..)?);
    }
    let is_one_type =
        !rest.starts_with(" |") || rest.starts_with(" | None") || rest.starts_with(" | null");
    (is_type(name) && is_one_type && !rest.starts_with("[]")).then_some(name)
}

/// The `Cart` of `Cart(1)`, `new Cart`, `&Cart{}`, `Cart::new()`, `Cart.new` and `NewCart()`.
fn constructed(value: &str) -> Option<&str> {
    let value = value.trim_ascii_start().trim_start_matches("new ").trim_start_matches('&');
    let (path, rest) = split_path(value);
    let made_by_new = path.strip_suffix("::new").or(path.strip_suffix(".new"));
    let name = made_by_new.unwrap_or(path).rsplit(['.', ':', '\\']).next()?;
    let name = name.strip_prefix("New").filter(|rest| is_type(rest)).unwrap_or(name);
    let is_made =
        made_by_new.is_some() || rest.trim_ascii_start().starts_with(['(', '{', '<', ';']);
    let is_chained = rest.contains(").") || rest.contains(")->");
    (is_made && !is_chained && is_type(name) && !is_among(name, WRAPPERS)).then_some(name)
}

fn split_path(text: &str) -> (&str, &str) {
    let path = text.split(|c| !is_word(c) && !".:\\".contains(c)).next().unwrap_or(text);
    text.split_at(path.trim_end_matches(':').len())
}

/// Not a constant, and not a parameter such as `T`.
fn is_type(name: &str) -> bool {
    let is_capitalised = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    is_capitalised && !is_among(name, SAYS_NOTHING) || is_among(name, COLLECTIONS)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
