//! Edits of parsed values: what a splice must amount to, and how a found value compares to ours.

use serde_json::{Map, Value, json};

use super::command::plain_command;
use super::nodes::Step;

pub fn get<'v>(value: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.as_object()?.get(key),
        Step::Index(index) => value.as_array()?.get(*index),
    })
}

pub fn get_mut<'v>(value: &'v mut Value, path: &[Step]) -> Option<&'v mut Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.as_object_mut()?.get_mut(key),
        Step::Index(index) => value.as_array_mut()?.get_mut(*index),
    })
}

pub fn is_empty_value(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Object(map) => map.is_empty(),
        Value::Array(list) => list.is_empty(),
        _ => false,
    }
}

/// `value` inside the containers that `path` passes through.
pub fn nest(path: &[Step], value: Value) -> Value {
    path.iter().rev().fold(value, |inner, step| match step {
        Step::Key(key) => Value::Object(Map::from_iter([(key.clone(), inner)])),
        Step::Index(_) => json!([inner]),
    })
}

/// Adds `value` at `path`, whose parent must exist.
pub fn add(root: &mut Value, path: &[Step], value: &Value) -> Option<()> {
    let (step, parent) = path.split_last()?;
    match (get_mut(root, parent)?, step) {
        (Value::Object(map), Step::Key(key)) if !map.contains_key(key) => {
            map.insert(key.clone(), value.clone());
        }
        (Value::Array(list), Step::Index(index)) if *index <= list.len() => {
            list.insert(*index, value.clone())
        }
        (null @ Value::Null, _) => *null = nest(std::slice::from_ref(step), value.clone()),
        _ => return None,
    }
    Some(())
}

pub fn take(root: &mut Value, path: &[Step]) -> Option<Value> {
    let (step, parent) = path.split_last()?;
    match (get_mut(root, parent)?, step) {
        (Value::Object(map), Step::Key(key)) => map.shift_remove(key),
        (Value::Array(list), Step::Index(index)) if *index < list.len() => {
            Some(list.remove(*index))
        }
        _ => None,
    }
}

/// Drops the empty containers on the way to `path`. Some formats cannot spell one: a TOML table
/// that only its children implied goes with them, and a YAML block without lines is null.
pub fn without_empty_containers(mut root: Value, path: &[Step]) -> Value {
    for depth in (1..=path.len()).rev() {
        if let Step::Key(key) = &path[depth - 1]
            && let Some(Value::Object(map)) = get_mut(&mut root, &path[..depth - 1])
            && map.get(key).is_some_and(is_empty_value)
        {
            map.shift_remove(key);
        }
    }
    if is_empty_value(&root) { Value::Null } else { root }
}

/// Whether `found` is `ours`, perhaps with keys added or lwc's command adapted.
pub fn extends(found: &Value, ours: &Value) -> bool {
    match (found, ours) {
        (Value::Object(found), Value::Object(ours)) => {
            ours.iter().all(|(key, ours)| found.get(key).is_some_and(|found| extends(found, ours)))
        }
        (Value::Array(found), Value::Array(ours)) => {
            found.len() == ours.len() && found.iter().zip(ours).all(|(a, b)| extends(a, b))
        }
        (Value::String(found), Value::String(ours)) if found != ours => {
            plain_command(ours).is_some_and(|plain| plain_command(found) == Some(plain))
        }
        _ => found == ours,
    }
}

/// Whether `item`, or a field of it, is a string that starts with the words of `signature`. The
/// first word may have been given a folder, and a hook a guard.
pub fn matches_signature(item: &Value, signature: &str) -> bool {
    match item {
        Value::String(text) if text == signature => true,
        Value::String(text) => {
            let plain = plain_command(text);
            let mut words = plain.as_ref().unwrap_or(text).split_whitespace();
            let program = words.next().and_then(|word| word.rsplit(['/', '\\']).next());
            let program =
                program.map(|word| word.trim_matches(['"', '\'']).trim_end_matches(".exe"));
            let mut words = program.into_iter().chain(words);
            signature.split_whitespace().all(|word| words.next() == Some(word))
        }
        Value::Object(map) => map.values().any(|field| matches_signature(field, signature)),
        Value::Array(items) => {
            items.iter().any(|it| it.is_object() && matches_signature(it, signature))
        }
        _ => false,
    }
}

/// A host that reads `10` may write back `10.0`; both are the same number.
pub fn number(number: f64) -> Value {
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    match number.fract() == 0.0 && number.abs() < EXACT_INTEGERS {
        true => json!(number as i64),
        false => serde_json::Number::from_f64(number)
            .map_or_else(|| json!(number.to_string()), Value::Number),
    }
}

/// Whether a value reads well on one line: it holds no map that has members.
pub fn is_flat(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.is_empty(),
        Value::Array(list) => list.iter().all(is_flat),
        _ => true,
    }
}

/// In double quotes, for TOML and YAML: they take JSON's escapes, but fewer bare characters.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}
