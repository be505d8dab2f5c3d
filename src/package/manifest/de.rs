//! Feeds the parsed manifest to serde, so that a table's keys are just the fields of a struct.
//!
//! A fault remembers the keys that lead to it, which gives its line. It never quotes a value of the
//! wrong type, as serde's own messages do, because that value may be a secret.

use std::fmt;
use std::path::Path;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess,
    Visitor,
};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::Value;

use crate::edit::{Document, Step};
use crate::nearest::did_you_mean;
use crate::refusal::Refusal;

pub type Result<T> = std::result::Result<T, Fault>;

/// What is wrong with a value of the manifest.
#[derive(Debug)]
pub struct Fault {
    path: Vec<Step>,
    cause: String,
    /// The cause is the end of a sentence, and the value's key will be its subject.
    lacks_subject: bool,
    fix: String,
}

impl Fault {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { path: Vec::new(), cause: cause.into(), lacks_subject: false, fix: fix.into() }
    }

    /// Places the fault below this key. The keys are given from the innermost outwards.
    pub fn at(self, key: &str) -> Self {
        self.below(Step::Key(key.into()))
    }

    pub fn at_item(self, index: usize) -> Self {
        self.below(Step::Index(index))
    }

    fn below(mut self, step: Step) -> Self {
        if let (true, Step::Key(key)) = (self.lacks_subject, &step) {
            self.cause = format!("`{key}` {}", self.cause);
            self.lacks_subject = false;
        }
        self.path.insert(0, step);
        self
    }

    pub fn into_refusal(self, file: &Path, document: &Document) -> Refusal {
        Refusal::with_fix(file, self.cause, &self.fix).at_line(document.line(&self.path))
    }
}

/// The position of `given` among the `known` names of a `what`, such as a host.
pub fn one_of(what: &str, given: &str, known: &[&str]) -> Result<usize> {
    known.iter().position(|name| *name == given).ok_or_else(|| unknown(what, given, known))
}

/// The same for each item of a list.
pub fn each_of(what: &str, list: &[String], known: &[&str]) -> Result<Vec<usize>> {
    let position = |(index, item): (usize, &String)| {
        one_of(what, item, known).map_err(|fault| fault.below(Step::Index(index)))
    };
    list.iter().enumerate().map(position).collect()
}

fn unknown(what: &str, given: &str, known: &[&str]) -> Fault {
    let meant = did_you_mean(given, known.iter().copied());
    Fault::new(
        format!("unknown {what} `{given}`{meant}"),
        format!("Use one of {}", known.join(", ")),
    )
}

impl de::Error for Fault {
    /// This is where the error of a field's `try_from` arrives. It follows the field's key.
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self { lacks_subject: true, ..Self::new(cause.to_string(), "Change it") }
    }

    fn unknown_field(given: &str, known: &'static [&'static str]) -> Self {
        unknown("key", given, known).at(given)
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        unknown("value", given, known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self { fix: "Add one".into(), ..Self::custom(format!("has no `{key}`")) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Fault {}

/// A whole number from 1 to `MOST`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "u64")]
pub struct Count<const MOST: u64>(pub u64);

impl<const MOST: u64> TryFrom<u64> for Count<MOST> {
    type Error = String;

    fn try_from(number: u64) -> std::result::Result<Self, String> {
        let count = (1..=MOST).contains(&number).then_some(Self(number));
        count.ok_or_else(|| format!("takes a whole number from 1 to {MOST} here"))
    }
}

pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(Reader(value))
}

struct Reader<'v>(&'v Value);

/// Writes the methods by which serde asks for one type, each with the words for that type.
macro_rules! expect_types {
    ($($method:ident($($unused:ty),*): $is_it:path, $words:literal;)*) => {$(
        fn $method<V: Visitor<'v>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            if !$is_it(self.0) {
                return Err(de::Error::custom(concat!("takes ", $words, " here")));
            }
            self.deserialize_any(visitor)
        }
    )*};
}

impl<'v> Deserializer<'v> for Reader<'v> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Array(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Value::Object(table) => {
                visitor.visit_map(Members { rest: table.iter(), current: None })
            }
            scalar => scalar
                .deserialize_any(visitor)
                .map_err(|_| de::Error::custom("takes another type of value here")),
        }
    }

    /// TOML has no null, so an option that is there has a value.
    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'v>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(String::deserialize(self)?.into_deserializer())
    }

    expect_types! {
        deserialize_bool(): Value::is_boolean, "`true` or `false`";
        deserialize_u64(): Value::is_u64, "a whole number";
        deserialize_string(): Value::is_string, "text in quotes";
        deserialize_seq(): Value::is_array, "a list in brackets";
        deserialize_map(): Value::is_object, "a table";
        deserialize_struct(&'static str, &'static [&'static str]): Value::is_object, "a table";
    }

    forward_to_deserialize_any! {
        <V: Visitor<'v>>
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct identifier ignored_any
    }
}

struct Items<'v>(std::iter::Enumerate<std::slice::Iter<'v, Value>>);

impl<'v> SeqAccess<'v> for Items<'v> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'v>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(item)).map(Some).map_err(|fault| fault.below(Step::Index(index)))
    }
}

struct Members<'v> {
    rest: serde_json::map::Iter<'v>,
    current: Option<(&'v String, &'v Value)>,
}

impl<'v> MapAccess<'v> for Members<'v> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'v>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(key.as_str().into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'v>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = self.current.take().expect("serde asks for a key before its value");
        seed.deserialize(Reader(value)).map_err(|fault| fault.at(key))
    }
}
