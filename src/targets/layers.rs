//! A host's settings, where several files can give them.

use std::path::PathBuf;

use serde_json::Value;

use super::check::Obstacle;
use super::site::Site;
use crate::fragment::Format;

pub struct Layers<'a> {
    site: &'a Site<'a>,
    format: Format,
    files: Vec<PathBuf>,
}

impl<'a> Layers<'a> {
    /// `files` come in order of strength, the strongest first.
    pub fn new(
        site: &'a Site<'a>,
        format: Format,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        Self { site, format, files: files.into_iter().collect() }
    }

    /// The value in force, or null.
    pub fn get(&self, keys: &[&str]) -> Value {
        self.values(keys).next().map(|(_, value)| value).unwrap_or_default()
    }

    /// The name of the file in force, if it sets the switch to `position`.
    pub fn switched(&self, keys: &[&str], position: bool) -> Option<String> {
        let (file, value) = self.values(keys).next()?;
        (value == position).then(|| self.site.display(file))
    }

    /// For a switch that keeps the host from running any hook while it is at `position`.
    pub fn hooks_off(&self, keys: &[&str], position: bool) -> Option<Obstacle> {
        let (file, value) = self.values(keys).next()?;
        (value == position).then(|| Obstacle::hooks_off(self.site, file, keys.join(".")))
    }

    /// For a list of single hooks that the host is not to run. `is_ours` tells an item that names
    /// one of a team's.
    pub fn hook_listed_off(
        &self,
        keys: &[&str],
        is_ours: impl Fn(&str) -> bool,
    ) -> Option<Obstacle> {
        let (file, _) = self.values(keys).find(|(_, list)| strings(list).any(&is_ours))?;
        Some(Obstacle::hooks_off(self.site, file, keys.join(".")))
    }

    /// The name of a file whose list has one of `items`. Lists add up across files.
    pub fn listing(&self, keys: &[&str], items: &[&str]) -> Option<String> {
        let (file, _) =
            self.values(keys).find(|(_, list)| strings(list).any(|item| items.contains(&item)))?;
        Some(self.site.display(file))
    }

    /// All the items of a list, from every file.
    pub fn items(&self, keys: &[&str]) -> Vec<String> {
        let items = |(_, list): (_, Value)| strings(&list).map(String::from).collect::<Vec<_>>();
        self.values(keys).flat_map(items).collect()
    }

    fn values(&self, keys: &[&str]) -> impl Iterator<Item = (&PathBuf, Value)> {
        let values =
            self.files.iter().map(|file| (file, self.site.setting(file, self.format, keys)));
        values.filter(|(_, value)| !value.is_null())
    }
}

/// The strings of a list, or the one string that stands for a list.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
