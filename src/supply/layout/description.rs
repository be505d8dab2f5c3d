//! The files in which a package describes itself to a host.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Map, Value};

use crate::fragment::Format;
use crate::package::load::Loader;
use crate::refusal::{Refusal, Result};
use crate::targets::plugin_formats::{
    AGENT_PLUGIN, AGENT_PLUGIN_FILE, COMMON, FORMATS, PLUGIN_FILE, PluginFormat,
};
use crate::{edit, regular_file};

const MAX_BYTES: u64 = 16 << 20;

pub struct Description {
    pub format: &'static PluginFormat,
    pub file: PathBuf,
    /// Null where the package only has the format's folders.
    pub json: Value,
}

impl Description {
    /// In the order of `FORMATS`. A broken one is passed over, unless the package rests on it.
    pub fn all(loader: &mut Loader, skipped: &mut Vec<Refusal>) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for format in FORMATS {
            for path in format.descriptions.iter().filter(|it| loader.root.join(it).exists()) {
                let file = loader.root.join(path);
                let read = if file.is_dir() { Ok(Value::Null) } else { read_json(loader, &file) };
                let json = match read {
                    Ok(json) => json,
                    Err(refusal) if std::ptr::eq(format, &COMMON) => return Err(refusal),
                    Err(refusal) => {
                        skipped.push(refusal);
                        continue;
                    }
                };
                let description = Self { format, file, json };
                let is_shared = *path == AGENT_PLUGIN_FILE;
                let fits = if is_shared { description.is_of_its_format() } else { Ok(true) };
                match fits {
                    Ok(false) => continue,
                    Ok(true) => all.push(description),
                    Err(refusal) if all.is_empty() => return Err(refusal),
                    Err(refusal) => skipped.push(refusal),
                }
                break;
            }
        }
        Ok(all)
    }

    pub fn none(loader: &Loader, format: &'static PluginFormat) -> Self {
        Self { format, file: loader.root.join(PLUGIN_FILE), json: Value::Null }
    }

    pub fn is_in(&self, format: &PluginFormat) -> bool {
        std::ptr::eq(self.format, format)
    }

    /// For a file that two formats and many other programs call by the same name.
    fn is_of_its_format(&self) -> Result<bool> {
        let schema = self.json["$schema"].as_str().unwrap_or_default().replace('-', "");
        let has_name = self.json["name"].is_string();
        if !schema.contains("agentplugins") {
            return Ok(has_name && !self.is_in(&AGENT_PLUGIN));
        } else if !self.is_in(&AGENT_PLUGIN) {
            return Ok(false);
        } else if has_name && (schema.contains("/1.") || schema.contains("/v1")) {
            return Ok(true);
        }
        let cause = "it has no `name`, or is of a version of Agent Plugins other than 1";
        let fix = "Upgrade lwc, or name the package's folder of Skills";
        Err(Refusal::with_fix(&self.file, cause, fix))
    }
}

/// The servers that an `apm.yml` defines itself, by name. Any other is only a name in a registry.
pub fn servers_of_apm(description: &Description, skipped: &mut Vec<Refusal>) -> Value {
    let mut servers = Map::new();
    for listed in description.json["dependencies"]["mcp"].as_array().into_iter().flatten() {
        let name = listed["name"].as_str().or(listed.as_str()).unwrap_or_default();
        let Some(entry) = listed.as_object().filter(|_| listed["registry"] == false) else {
            let cause = format!("its server `{name}` is in a registry, which lwc does not read");
            skipped.push(Refusal::with_fix(&description.file, cause, "Add it by its command"));
            continue;
        };
        let mut entry = entry.clone();
        entry.retain(|key, _| key != "name" && key != "registry");
        if let Some(transport) = entry.shift_remove("transport") {
            entry.insert("type".into(), transport);
        }
        servers.insert(name.into(), entry.into());
    }
    servers.into()
}

/// `None` where the package has no such file.
pub fn read(loader: &mut Loader, path: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
    let file = loader.root.join(path);
    if file.symlink_metadata().is_err() {
        return Ok(None);
    }
    let real = loader.real_inside(&file)?;
    regular_file::read(&real, MAX_BYTES).map(Some).map_err(|error| Refusal::io(&file, &error))
}

/// Null where the package has no such file. One that is named so is read as YAML.
pub fn read_json(loader: &mut Loader, path: impl AsRef<Path>) -> Result<Value> {
    let file = loader.root.join(path);
    let Some(bytes) = read(loader, &file)? else { return Ok(Value::Null) };
    let is_yaml = file.extension().is_some_and(|end| end == "yml");
    let document = edit::parse(Rc::new(bytes), if is_yaml { Format::Yaml } else { Format::Jsonc });
    let document = document.map_err(|error| Refusal::edit(&file, error))?;
    Ok(document.get(&[]).cloned().unwrap_or_default())
}
