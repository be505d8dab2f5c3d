//! What a shell may have in its variables at one point of a line.

use std::collections::{BTreeMap, BTreeSet};

use super::marks::UNKNOWN;

/// The variable that holds the working folder.
pub const FOLDER: &str = "PWD";
/// The variable that holds the arguments of a function or a script, as an array.
pub const ARGUMENTS: &str = "@";

/// After a branch or in a loop, a variable has several possible values. The items of an array have
/// a `BREAK` between them.
#[derive(Clone, Default)]
pub struct State(BTreeMap<String, BTreeSet<String>>);

impl State {
    pub fn set(&mut self, variable: &str, value: impl Into<String>) {
        self.set_any_of(variable, [value.into()]);
    }

    pub fn set_any_of(&mut self, variable: &str, values: impl IntoIterator<Item = String>) {
        self.0.insert(variable.into(), values.into_iter().collect());
    }

    /// `None` for a variable that the line has not assigned. One with several values must have been
    /// narrowed to one of them.
    pub fn get(&self, variable: &str) -> Option<&str> {
        self.0.get(variable)?.first().map(String::as_str)
    }

    pub fn is_ambiguous(&self, variable: &str) -> bool {
        self.0.get(variable).is_some_and(|values| values.len() > 1)
    }

    pub fn remove(&mut self, variable: &str) -> BTreeSet<String> {
        self.0.remove(variable).unwrap_or_default()
    }

    /// Makes it the state after one of two ways through the line.
    pub fn merge(&mut self, other: Self) {
        let unassigned = || BTreeSet::from([UNKNOWN.to_string()]);
        for (_, values) in self.0.iter_mut().filter(|(name, _)| !other.0.contains_key(*name)) {
            values.extend(unassigned());
        }
        for (variable, values) in other.0 {
            self.0.entry(variable).or_insert_with(unassigned).extend(values);
        }
    }

    /// About what a copy costs.
    pub fn bytes(&self) -> usize {
        self.0.values().flatten().map(|value| value.len() + size_of::<String>()).sum()
    }
}
