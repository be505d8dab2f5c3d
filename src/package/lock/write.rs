//! Spells a lock. Equal facts give equal text, whatever their order.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::line::Line;
use super::{FORMAT_VERSION, Holder, Holding, Lock, NOTHING, Pin, Place};
use crate::fragment::Fragment;
use crate::meaning::{Record, keys_of};
use crate::package::{Kind, PackageId};
use crate::sha256::Digest;
use crate::text::with_slashes;

const HEADER: &str = "\
# Written by lwc, a program that gives coding agents this project's set-up, memory and code search.
# Commit this file. After a merge, `lwc agent refresh` settles it. The numbered
# lines keep the hosts apart, so that two branches can each add one.
";

impl Lock {
    /// `hosts`: all that lwc knows, installed or not.
    pub fn render(&self, hosts: &[&str]) -> String {
        let spell = |line: Line| {
            let text = line.to_string();
            self.later.spellings.get(&text).cloned().unwrap_or(text)
        };
        let mut inputs: BTreeSet<_> = self.input_lines().map(spell).collect();
        let mut by_host: BTreeMap<String, BTreeSet<String>> =
            hosts.iter().map(|host| (host.to_string(), BTreeSet::new())).collect();
        for line in self.host_lines() {
            by_host.entry(line.name.clone()).or_default().insert(spell(line));
        }
        for (host, line) in self.later.lines.iter().cloned() {
            host.map_or(&mut inputs, |host| by_host.entry(host).or_default()).insert(line);
        }
        let mut lines =
            vec![format!("{HEADER}version {FORMAT_VERSION}\nrevision {}\n", self.revision)];
        // The long list of files stands after the packages and the parts, which people read.
        let (files, inputs): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|line| line.starts_with("file "));
        lines.extend(inputs.into_iter().chain(files));
        for (number, facts) in (1..).zip(by_host.into_values()) {
            lines.push(format!("# {number}"));
            lines.extend(facts);
        }
        lines.join("\n") + "\n"
    }

    fn input_lines(&self) -> impl Iterator<Item = Line> {
        let parts = self.parts.iter().filter_map(|part| {
            let line = Line::new(Kind::of_surface(part.surface)?.name, &part.name);
            let line = line.with("digest", part.digest.hex()).with("package", part.package.name());
            Some(line.with("from", part.origin.as_deref()))
        });
        let files = self.files.iter().flat_map(|(name, files)| {
            files.iter().map(|file| {
                let inside = file.inside.as_deref().map(with_slashes);
                with_digests(Line::new("file", name).with("path", inside), file)
            })
        });
        self.pins.iter().map(pin_line).chain(parts).chain(files)
    }

    fn host_lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for (holder, skip) in &self.installs {
            let made_from = self.made_from.get(holder).map(Digest::hex);
            lines.push(line_of(*holder).with("made-from", made_from));
            lines.extend(skip.iter().map(|surface| line_of(*holder).with("skip", surface.name())));
        }
        for earlier in &self.earlier {
            let line = Line::new("host", earlier.host).with("earlier", earlier.path.as_str());
            lines.push(match &earlier.container {
                Some(empty) => {
                    line.with("keys", json!(empty.keys)).with("empty", empty.spelling.as_deref())
                }
                None => line,
            });
        }
        let sharers = self.sharers();
        for ((package, parent), hosts) in &sharers {
            lines
                .extend(hosts.iter().map(|host| line_of((host, *package)).with("shares", *parent)));
        }
        for place in &self.places {
            let shares = |(host, package): &Holder| {
                let hosts = sharers.get(&(*package, parent_of(&place.path)));
                matches!(place.content, Holding::Folder(_))
                    && hosts.is_some_and(|hosts| hosts.contains(host))
            };
            let spelled_out = place.holders.iter().filter(|holder| !shares(holder));
            lines.extend(spelled_out.map(|holder| place_line(*holder, place)));
        }
        lines
    }

    /// Many hosts read one folder of Skills. The first of those that have all of a package's
    /// folders there lists them, and each other one has a single line.
    fn sharers(&self) -> BTreeMap<(PackageId, &str), BTreeSet<&'static str>> {
        let mut sharers = BTreeMap::<_, BTreeSet<_>>::new();
        for place in self.places.iter().filter(|place| matches!(place.content, Holding::Folder(_)))
        {
            for package in
                place.holders.iter().map(|(_, package)| *package).collect::<BTreeSet<_>>()
            {
                let has_it = |host: &&'static str| place.holders.contains(&(host, package));
                let hosts = || place.holders.iter().map(|(host, _)| *host).collect();
                sharers
                    .entry((package, parent_of(&place.path)))
                    .or_insert_with(hosts)
                    .retain(has_it);
            }
        }
        for hosts in sharers.values_mut() {
            hosts.pop_first();
        }
        sharers
    }
}

pub(super) fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').unwrap_or_default().0
}

fn pin_line(pin: &Pin) -> Line {
    Line::new("package", pin.package.name())
        .with("git", pin.git.as_deref())
        .with("ref", pin.reference.as_deref())
        .with("commit", pin.commit.as_str())
        .with("plugin-commit", pin.plugin_commit.as_deref())
        .with("folder", Some(pin.folder.as_str()).filter(|folder| !folder.is_empty()))
        .with("content", pin.content.hex())
        .with("request", pin.request.hex())
        .with("parent", pin.parent.map(PackageId::name))
        .with("consent", pin.consent.as_ref().map(consent))
}

fn consent(digests: &BTreeSet<Digest>) -> String {
    let all: Vec<_> = digests.iter().map(Digest::hex).collect();
    if all.is_empty() { NOTHING.into() } else { all.join(",") }
}

fn line_of((host, package): Holder) -> Line {
    Line::new("host", host).with("package", package.name())
}

fn place_line(holder: Holder, place: &Place) -> Line {
    let line =
        line_of(holder).with("surface", place.surface.name()).with("name", place.name.as_deref());
    let line =
        line.with("path", place.path.as_str()).with("adopted", place.is_adopted.then_some("yes"));
    let record = match &place.content {
        Holding::Folder(digest) => return line.with("slot", "folder").with("digest", digest.hex()),
        Holding::Slot(record) => record,
    };
    let slot = match (&record.fragment, record.fragment.value()) {
        // The package says which markers, and a search for them should find the block alone.
        (Fragment::Block { .. }, _) => json!("block"),
        (_, None) => json!("file"),
        // Its value is all that tells whether it may be taken out again.
        (required @ Fragment::Required { .. }, _) => json!(required),
        (entry, Some(value)) => json!(entry.with_value(keys_of(value))),
    };
    with_digests(line.with("slot", slot), record)
}

fn with_digests(line: Line, record: &Record) -> Line {
    let line = line.with("bytes", record.bytes.map(|digest| digest.hex()));
    let line = line.with("meaning", record.meaning().map(|digest| digest.hex()));
    line.with("runs", record.is_program.then_some("yes"))
}
