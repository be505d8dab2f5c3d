//! Reads a lock of any version, also one with conflict markers: both sides then count.

use std::collections::BTreeSet;
use std::path::{Component, Path};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use super::line::Line;
use super::{
    Earlier, FORMAT_VERSION, Holder, Holding, Lock, LockedPart, NOTHING, Pin, Place, first_version,
};
use crate::fragment::{CreatedContainer, Fragment, SurfaceKind};
use crate::interned;
use crate::meaning::Record;
use crate::package::{Kind, PackageId, check_name};
use crate::refusal::{Refusal, Remedy, Result};
use crate::sha256::Digest;

/// The fields that this release reads, of any topic.
const KEYS: &str = "package skip shares earlier keys empty surface name path slot adopted bytes meaning \
    digest from git ref commit plugin-commit folder content request parent consent made-from runs";

pub(super) const CORRUPT: &str = "the lock is corrupt: lwc wrote no such line";
const OUTSIDE: &str = "the lock names a path outside the project";

/// Why a line is refused.
pub(super) type Flaw = &'static str;

impl Lock {
    /// Only a lock of a later format is refused. Other faults are noted as `damage`.
    pub fn parse(file: &Path, bytes: &[u8]) -> Result<Self> {
        let damage = |cause: &str, line| Refusal::new(file, cause, Remedy::MendLock).at_line(line);
        let mut reader = Reader::default();
        let (mut has_version, mut is_in_base) = (false, false);
        for (index, line) in crate::text::decode(bytes).text.lines().map(str::trim).enumerate() {
            let number = |word: &str| line.strip_prefix(word)?.trim().parse::<u32>().ok();
            if let Some(marker @ ("<<<<<<<" | "|||||||" | "=======" | ">>>>>>>")) = line.get(..7) {
                reader.lock.has_conflict_markers = true;
                // What stands after `|||||||` is what both sides started from.
                is_in_base = marker == "|||||||";
            } else if is_in_base || line.is_empty() || line.starts_with('#') {
                continue;
            } else if let Some(version) = number("version ") {
                if version > FORMAT_VERSION {
                    let cause = format!(
                        "written by a newer lwc, in format version {version}; this one reads version {FORMAT_VERSION}"
                    );
                    return Err(Refusal::with_fix(file, cause, "Upgrade lwc").at_line(index + 1));
                }
                has_version = true;
                reader.lock.is_first_version |= version < FORMAT_VERSION;
            } else if let Some(revision) = number("revision ") {
                reader.lock.revision = reader.lock.revision.max(revision);
            } else if let Err(flaw) = reader.read(line) {
                reader.lock.damage.get_or_insert_with(|| damage(flaw, index + 1));
            }
        }
        if !has_version {
            reader.lock.damage = Some(damage("the lock is corrupt: it has no version", 1));
        }
        Ok(reader.finish())
    }
}

#[derive(Default)]
struct Reader {
    lock: Lock,
    /// Each holder that has all of its package's folders in some parent folder.
    sharers: BTreeSet<(Holder, String)>,
}

impl Reader {
    fn read(&mut self, text: &str) -> std::result::Result<(), Flaw> {
        let Some(line) = Line::parse(text) else {
            return first_version::read(&mut self.lock, text);
        };
        let is_known = match (line.topic.as_str(), Kind::named(&line.topic)) {
            ("host", _) => self.read_host(&line)?,
            ("package", _) if line.value("commit").is_some() => {
                self.read_pin(&line).map(|()| true)?
            }
            ("file", _) => self.read_file(&line).map(|()| true)?,
            (_, Some(kind)) => self.read_part(kind, &line)?,
            _ => false,
        };
        if !is_known {
            let host = (line.topic == "host").then_some(line.name);
            self.lock.later.lines.insert((host, text.into()));
        } else if let Some(narrowed) = line.narrowed_to(KEYS) {
            self.lock.later.spellings.insert(narrowed.to_string(), text.into());
        }
        Ok(())
    }

    fn read_pin(&mut self, line: &Line) -> std::result::Result<(), Flaw> {
        let text = |key| line.text(key).map(String::from);
        // A commit's id becomes a folder's name and an argument of git.
        let commit = |key| match text(key) {
            Some(id)
                if ![40, 64].contains(&id.len())
                    || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
            {
                Err(CORRUPT)
            }
            id => Ok(id),
        };
        self.lock.pins.push(Pin {
            package: package(Some(&line.name))?,
            git: text("git"),
            reference: text("ref"),
            commit: commit("commit")?.ok_or(CORRUPT)?,
            plugin_commit: commit("plugin-commit")?,
            folder: text("folder").unwrap_or_default(),
            content: digest(line, "content")?.ok_or(CORRUPT)?,
            request: digest(line, "request")?.ok_or(CORRUPT)?,
            parent: line.text("parent").map(|name| package(Some(name))).transpose()?,
            consent: line.text("consent").map(consent).transpose()?,
        });
        Ok(())
    }

    fn read_file(&mut self, line: &Line) -> std::result::Result<(), Flaw> {
        let record = record(line, Fragment::File { text: String::new() })?;
        let record = record.inside(Some(inside_project(line.text("path").ok_or(CORRUPT)?)?.into()));
        self.lock.files.entry(line.name.as_str().into()).or_default().push(record.into());
        Ok(())
    }

    /// False for a fact that this release does not know.
    fn read_part(&mut self, kind: &Kind, line: &Line) -> std::result::Result<bool, Flaw> {
        let Some(digest) = digest(line, "digest")? else { return Ok(false) };
        self.lock.parts.insert(LockedPart {
            surface: kind.surface,
            name: line.name.clone(),
            package: package(line.text("package"))?,
            origin: line.text("from").map(String::from),
            digest,
        });
        Ok(true)
    }

    fn read_host(&mut self, line: &Line) -> std::result::Result<bool, Flaw> {
        check_name(&line.name).map_err(|_| CORRUPT)?;
        let host = interned::name(&line.name);
        if let Some(path) = line.text("earlier") {
            let container = line
                .value("keys")
                .map(|keys| empty_container(keys, line.text("empty")))
                .transpose()?;
            self.lock.earlier.insert(Earlier { host, path: inside_project(path)?, container });
            return Ok(true);
        } else if line.value("package").is_none() {
            return Ok(false);
        }
        let holder = (host, package(line.text("package"))?);
        if let Some(folder) = line.text("shares") {
            self.sharers.insert((holder, folder.into()));
        } else if let Some(surface) = line.text("surface") {
            let Some(surface) = SurfaceKind::named(surface) else { return Ok(false) };
            let Some(content) = holding(line, holder.1)? else { return Ok(false) };
            self.lock.places.push(Place {
                holders: [holder].into(),
                surface,
                name: line.text("name").map(Rc::from),
                path: inside_project(line.text("path").ok_or(CORRUPT)?)?,
                is_adopted: line.value("adopted").is_some(),
                content,
            });
        } else {
            self.lock.made_from.extend(digest(line, "made-from")?.map(|digest| (holder, digest)));
            let skip = self.lock.installs.entry(holder).or_default();
            let skipped = line.text("skip").map(SurfaceKind::named);
            skip.extend(skipped.flatten());
            // The install stands either way, and what a later release skips stays skipped.
            return Ok(skipped != Some(None));
        }
        Ok(true)
    }

    fn finish(mut self) -> Lock {
        for place in &mut self.lock.places {
            let (Holding::Folder(_), Some(&(_, package))) = (&place.content, place.holders.first())
            else {
                continue;
            };
            let parent = super::write::parent_of(&place.path);
            let sharers = self
                .sharers
                .iter()
                .filter(|((_, theirs), folder)| *theirs == package && folder == parent);
            place.holders.extend(sharers.map(|(holder, _)| *holder));
        }
        // After a merge, several hosts may each list the same folder.
        self.lock.places.sort_by(|a, b| a.path.cmp(&b.path));
        self.lock.places.dedup_by(|later, first| {
            let is_same = later.path == first.path && later.is_adopted == first.is_adopted && matches!((&later.content, &first.content), (Holding::Folder(a), Holding::Folder(b)) if a == b);
            if is_same {
                first.holders.append(&mut later.holders);
            }
            is_same
        });
        self.lock
    }
}

/// `None` for a kind of slot that this release does not know.
fn holding(line: &Line, package: PackageId) -> std::result::Result<Option<Holding>, Flaw> {
    let slot = line.value("slot").ok_or(CORRUPT)?;
    let fragment = match slot.as_str() {
        Some("folder") => {
            return Ok(Some(Holding::Folder(digest(line, "digest")?.ok_or(CORRUPT)?)));
        }
        Some("file") => Fragment::File { text: String::new() },
        Some("block") => package.block(""),
        _ => match Fragment::deserialize(slot) {
            Ok(fragment) => keyed(fragment)?,
            Err(_) => return Ok(None),
        },
    };
    Ok(Some(Holding::Slot(record(line, fragment)?.into())))
}

/// A slot in a config file. One without keys would be the whole file.
pub(super) fn keyed(fragment: Fragment) -> std::result::Result<Fragment, Flaw> {
    match &fragment {
        Fragment::Entry { keys, .. }
        | Fragment::Item { keys, .. }
        | Fragment::Named { keys, .. }
        | Fragment::Required { keys, .. }
            if !keys.is_empty() =>
        {
            Ok(fragment)
        }
        _ => Err(CORRUPT),
    }
}

fn record(line: &Line, fragment: Fragment) -> std::result::Result<Record, Flaw> {
    match (digest(line, "bytes")?, digest(line, "meaning")?) {
        (None, None) => Err(CORRUPT),
        (bytes, meaning) => {
            let mut record = Record::stored(fragment, bytes, meaning);
            record.is_program = line.value("runs").is_some();
            Ok(record)
        }
    }
}

fn consent(digests: &str) -> std::result::Result<BTreeSet<Digest>, Flaw> {
    let digests = digests.split(',').filter(|word| *word != NOTHING);
    digests.map(|hex| Digest::from_hex(hex).ok_or(CORRUPT)).collect()
}

fn digest(line: &Line, key: &str) -> std::result::Result<Option<Digest>, Flaw> {
    line.value(key).map(|hex| hex.as_str().and_then(Digest::from_hex).ok_or(CORRUPT)).transpose()
}

fn package(name: Option<&str>) -> std::result::Result<PackageId, Flaw> {
    name.filter(|name| check_name(name).is_ok()).map(PackageId::named).ok_or(CORRUPT)
}

fn empty_container(
    keys: &Value,
    spelling: Option<&str>,
) -> std::result::Result<CreatedContainer, Flaw> {
    let keys = Deserialize::deserialize(keys).map_err(|_| CORRUPT)?;
    let spelling = spelling.filter(|text| Earlier::is_plain_spelling(text)).ok_or(CORRUPT)?;
    Ok(CreatedContainer { keys, spelling: Some(spelling.into()) })
}

impl Earlier {
    /// Whether the text is an empty value and nothing more. Only such text goes into a lock, or
    /// from a lock into a file.
    pub fn is_plain_spelling(text: &str) -> bool {
        let bare: String = text.split_whitespace().collect();
        ["", "{}", "[]", "~"].contains(&bare.as_str()) || bare.eq_ignore_ascii_case("null")
    }
}

pub(super) fn inside_project(path: &str) -> std::result::Result<String, Flaw> {
    let is_name = |part| matches!(part, Component::Normal(name) if name != "~");
    let is_inside = !path.is_empty() && Path::new(path).components().all(is_name);
    if is_inside { Ok(path.into()) } else { Err(OUTSIDE) }
}
