//! A manifest that a command is editing. Its comments and its layout stay as they are.

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::{Value, json};

use super::context::Engine;
use super::plan::{Bytes, Change, Plan, Survey};
use crate::edit::{Draft, quoted};
use crate::fragment::{Format::Toml, Fragment, Location};
use crate::package::PackageId;
use crate::package::manifest::Manifest;
use crate::receipt::Install;
use crate::refusal::{Refusal, Result};

pub struct ManifestDraft<'e> {
    engine: &'e Engine<'e>,
    location: Location,
    /// With links followed.
    file: PathBuf,
    before: Option<Bytes>,
    draft: Draft,
}

impl<'e> ManifestDraft<'e> {
    /// A new manifest lists the hosts that have lwc, as a sync would remove it from any other.
    pub fn open(engine: &'e Engine<'e>, location: Location) -> Result<Self> {
        let file = engine.manifest_file(location)?;
        let before = engine.unplanned.bytes(&file)?;
        engine.remember_inputs(engine.scope(location));
        let new_manifest = || -> Result<Bytes> {
            let mut plan = engine.plan_from_receipts()?;
            let survey = engine.take_survey(&mut plan, location)?;
            let hosts: Vec<_> = own_installs(&plan, &survey).map(|it| it.id.target).collect();
            Ok(Rc::new(beginning(&plan, &survey, &hosts).into()))
        };
        let draft = Draft::new(before.clone().map_or_else(new_manifest, Ok)?);
        Ok(Self { engine, location, file, before, draft })
    }

    pub fn open_existing(engine: &'e Engine<'e>, location: Location) -> Result<Self> {
        let missing =
            || Refusal::general("there is no manifest here", "Check the folder and `--location`");
        Some(Self::open(engine, location)?).filter(|draft| !draft.is_new()).ok_or_else(missing)
    }

    pub fn is_new(&self) -> bool {
        self.before.is_none()
    }

    /// As it is with the edits so far.
    pub fn parsed(&self) -> Result<Manifest> {
        self.engine.parse_manifest(self.location, self.draft.bytes().clone())
    }

    /// Gives a table such as `[servers.db]` these keys, and takes out any other.
    pub fn set_table(&mut self, keys: [&str; 2], table: Value) -> Result<()> {
        match self.with_table_in_order(keys, &table) {
            Some(edited) => self.draft = edited,
            None => self.set(&keys, table)?,
        }
        Ok(())
    }

    pub fn set(&mut self, keys: &[&str], value: Value) -> Result<()> {
        let old = self.draft.value(Toml, &Vec::from_iter(keys.iter().map(|key| key.to_string())));
        let (old, new) = (Toml.entry(keys, old), Toml.entry(keys, value));
        let edited = match old.value() {
            Some(Value::Null) => self.draft.insert(&new, &mut Vec::new()),
            _ => self.draft.update(&old, &new, &mut Vec::new()).map(drop),
        };
        edited.map_err(|error| Refusal::edit(&self.file, error))
    }

    /// The draft with a new table before the first of its group that has a later name. Sorted tables
    /// let git merge two branches that each add one.
    ///
    /// `None` if the table is there already or belongs at the end, or if the group is not written as
    /// tables with headers.
    fn with_table_in_order(&mut self, [group, name]: [&str; 2], table: &Value) -> Option<Draft> {
        let mut expected = self.draft.value(Toml, &[]);
        let tables =
            expected.get_mut(group)?.as_object_mut().filter(|it| !it.contains_key(name))?;
        let next = tables.keys().find(|other| other.to_lowercase() > name.to_lowercase())?.clone();
        tables.insert(name.into(), table.clone());
        let header = self.draft.find(&Toml.entry(&[group, &next], Value::Null)).ok()??.line;

        let mut alone = Draft::default();
        alone.insert(&Toml.entry(&[group, name], table.clone()), &mut Vec::new()).ok()?;
        let text = std::str::from_utf8(self.draft.bytes()).ok()?;
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let new_lines =
            format!("{}\n", std::str::from_utf8(alone.bytes()).ok()?).replace('\n', line_end);

        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        // The comments right above a header are about that table, and stay with it.
        let above = lines.get(..header - 1)?.iter().rev();
        let comments = above.take_while(|line| line.trim_start().starts_with('#')).count();
        lines.insert(header - 1 - comments, &new_lines);
        let mut edited = Draft::new(Rc::new(lines.concat().into()));
        (edited.value(Toml, &[]) == expected).then_some(edited)
    }

    pub fn remove_table(&mut self, keys: [&str; 2]) -> Result<()> {
        self.remove(&Toml.entry(&keys, Value::Null))
    }

    pub fn add_item(&mut self, list: &str, item: &str) -> Result<()> {
        self.spell_out_inherited(list)?;
        let added = self.draft.insert(&Toml.item(&[list], item, json!(item)), &mut Vec::new());
        added.map_err(|error| Refusal::edit(&self.file, error))
    }

    pub fn remove_item(&mut self, list: &str, item: &str) -> Result<()> {
        self.spell_out_inherited(list)?;
        self.remove(&Toml.item(&[list], item, json!(item)))
    }

    /// A folder that has no `hosts` has the root's, and an edit of them starts from those.
    fn spell_out_inherited(&mut self, list: &str) -> Result<()> {
        let is_inherited = list == "hosts"
            && self.engine.scope(self.location).is_folder()
            && self.draft.value(Toml, &[list.into()]).is_null();
        if is_inherited { self.set(&[list], json!(self.parsed()?.hosts)) } else { Ok(()) }
    }

    fn remove(&mut self, fragment: &Fragment) -> Result<()> {
        self.draft
            .remove(fragment, &mut Vec::new())
            .map(drop)
            .map_err(|error| Refusal::edit(&self.file, error))
    }

    /// Makes the engine go by the draft from now on. A sync writes the change with its own.
    pub fn put_to_use(&self) -> Change {
        let after = self.draft.bytes().clone();
        self.engine.use_manifest(self.location, after.clone());
        Change {
            path: self.file.clone(),
            before: self.before.clone(),
            after: Some(after),
            executable: None,
        }
    }
}

fn own_installs<'p>(plan: &'p Plan, survey: &'p Survey) -> impl Iterator<Item = &'p Install> {
    survey.hosts.iter().filter_map(|host| plan.receipts.install(&host.id(PackageId::LWC)))
}

/// The text of a new manifest. It skips what all the hosts that have lwc skip already.
pub(super) fn beginning(plan: &Plan, survey: &Survey, hosts: &[&str]) -> String {
    let skip =
        own_installs(plan, survey).map(|install| install.skip.clone()).reduce(|a, b| &a & &b);
    let skip = skip.filter(|skip| !skip.is_empty()).map(|skip| format!("skip = {}\n", json!(skip)));
    let hosts: Vec<_> = hosts.iter().map(|host| quoted(host)).collect();
    format!(
        "# `lwc agent sync` gives these to each host.\nhosts = [{}]\n{}",
        hosts.join(", "),
        skip.unwrap_or_default()
    )
}
