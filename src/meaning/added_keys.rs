//! The keys that someone has put beside lwc's own in an entry, or in the group that holds it.

use serde_json::Value;

use crate::edit::Held;
use crate::fragment::{Format, Fragment};

/// `held` is what the file has in the fragment's slot, and `setting` reads any other value there.
pub fn keys_added(
    fragment: &Fragment,
    held: &Held,
    setting: &dyn Fn(Format, &[String]) -> Value,
) -> Vec<String> {
    let ours = fragment.value().filter(|_| !fragment.is_required_key());
    let (Some(ours), Held::Value(held)) = (ours, held) else { return Vec::new() };
    let mut added = keys_beyond(held, ours);
    if let Fragment::Item { format, keys, group: Some(items), .. } = fragment {
        let groups = setting(*format, keys);
        let has_it = |group: &&Value| group[items].as_array().is_some_and(|all| all.contains(held));
        for group in groups.as_array().into_iter().flatten().filter(has_it) {
            added.extend(keys_beyond(group, &Value::Null).into_iter().filter(|key| key != items));
        }
    }
    added
}

/// Hosts add empty values when they write a file anew, and those say nothing.
fn keys_beyond(held: &Value, ours: &Value) -> Vec<String> {
    let is_empty = |value: &Value| match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    };
    let members = held.as_object().into_iter().flatten().filter(|(_, value)| !is_empty(value));
    let beyond = |(key, value): (&String, &Value)| match ours.get(key) {
        Some(our_value) => keys_beyond(value, our_value),
        None => vec![key.clone()],
    };
    members.flat_map(beyond).collect()
}
