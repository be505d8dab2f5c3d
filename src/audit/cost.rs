//! What the set-up adds to every request, what a host would cut, and what it gets twice.

use std::collections::BTreeMap;

use super::{At, Audit, Finding, shown, subject};
use crate::inventory::{Item, Reader, words_of};
use crate::package::PackageId;
use crate::package::accepted::Check;
use crate::targets::{AgentTarget, ItemKind};
use crate::text::and;

/// The usual rule of thumb for English. No host's tokenizer is at hand.
const CHARS_PER_TOKEN: usize = 4;

/// An estimate. Servers' tools are not in it, since only a running server tells them.
pub struct HostCost {
    pub host: &'static dyn AgentTarget,
    pub tokens: usize,
    /// Each part's, the largest first, before any cap.
    pub shares: Vec<PartCost>,
    /// Whether there is a sign that anyone uses the host here.
    pub is_in_use: bool,
}

pub struct PartCost {
    pub name: String,
    pub package: Option<PackageId>,
    pub tokens: usize,
}

impl Audit<'_> {
    fn read_by(&self, host: &dyn AgentTarget) -> impl Iterator<Item = (&Item, At<'_>, &Reader)> {
        self.items().filter_map(move |(item, at)| Some((item, at, item.reader(host)?)))
    }

    /// Most hosts read some file of another's, such as `AGENTS.md`. What a host would make of that
    /// matters only if someone runs it.
    fn is_in_use(&self, host: &dyn AgentTarget) -> bool {
        let mut manifests =
            self.places.iter().filter_map(|place| place.manifest.as_ref()).peekable();
        if !self.request.hosts.is_empty() {
            true
        } else if manifests.peek().is_some() {
            manifests.any(|manifest| manifest.lists(host.id()))
        } else {
            let own_folder = |item: &Item| host.table().path(&self.places[item.site].site, "{own}");
            let is_its_own = |item: &Item| {
                item.readers[0].host.id() == host.id()
                    || !host.table().project_dir.is_empty()
                        && item.file.path.starts_with(own_folder(item))
            };
            self.read_by(host).any(|(item, ..)| is_its_own(item))
        }
    }

    pub(super) fn costs(&self) -> Vec<HostCost> {
        let loads_anything = |host: &&&dyn AgentTarget| self.read_by(**host).next().is_some();
        let mut costs: Vec<_> =
            self.hosts.iter().filter(loads_anything).map(|host| self.cost(*host)).collect();
        costs.sort_by_key(|cost| !cost.is_in_use);
        costs
    }

    fn cost(&self, host: &'static dyn AgentTarget) -> HostCost {
        let loading = &host.table().loading;
        let has_kind = |kind| {
            self.read_by(host).any(|(item, _, reader)| item.kind == kind && reader.share.chars > 0)
        };
        let preambles =
            loading.preambles.iter().filter(|(kind, _)| has_kind(*kind)).map(|(_, chars)| chars);
        let whole: usize = self.read_by(host).map(|(.., reader)| reader.share.chars).sum();
        let cut: usize =
            self.excesses(host).iter().map(|excess| excess.chars - excess.cap.chars).sum();
        let share = |(item, at, reader): (&Item, At, &Reader)| PartCost {
            name: shown(&item.name),
            package: at.package,
            tokens: reader.share.chars.div_ceil(CHARS_PER_TOKEN),
        };
        let mut shares: Vec<_> =
            self.read_by(host).filter(|(.., reader)| reader.share.chars > 0).map(share).collect();
        shares.sort_by_key(|share| std::cmp::Reverse(share.tokens));
        let tokens = (preambles.sum::<usize>() + whole - cut).div_ceil(CHARS_PER_TOKEN);
        HostCost { host, tokens, shares, is_in_use: self.is_in_use(host) }
    }

    fn excesses(&self, host: &dyn AgentTarget) -> Vec<Excess<'_>> {
        let caps = self.places.first().map(|place| (host.table().loading.caps)(&place.site));
        let excess = |cap: crate::targets::Cap| {
            let counts = |(item, ..): &(&Item, At, &Reader)| {
                cap.kinds.contains(&item.kind)
                    && (!cap.is_for_the_project || self.places[item.site].site.is_project())
            };
            let counted: Vec<_> = self.read_by(host).filter(counts).collect();
            let chars = counted.iter().map(|(.., reader)| reader.share.chars).sum();
            let (_, largest, _) = *counted.iter().max_by_key(|(.., reader)| reader.share.chars)?;
            (chars > cap.chars).then_some(Excess { cap, chars, largest })
        };
        caps.into_iter().flatten().filter_map(excess).collect()
    }

    pub(super) fn over_budget(&self) -> Vec<Finding> {
        let has_manifest = self.places.iter().any(|place| place.manifest.is_some());
        let mut findings = Vec::new();
        for host in self.hosts.iter().filter(|host| !has_manifest || self.is_in_use(**host)) {
            for Excess { cap, chars, largest } in self.excesses(*host) {
                let nouns: Vec<_> = cap.kinds.iter().map(|kind| words_of(*kind).1[1]).collect();
                let detail = format!(
                    "{} take {chars} characters of {}, so {} {}",
                    and(&nouns),
                    cap.chars,
                    host.name(),
                    cap.effect
                );
                let fix = "Remove or shorten some, starting with this one, the largest";
                findings.push(self.finding(Check::OVER_BUDGET, largest, detail, fix));
            }
            for (item, at, reader) in self.read_by(*host) {
                findings.extend(reader.share.cut_at.map(|limit| {
                    let what = if item.kind == ItemKind::Instructions {
                        "it".into()
                    } else {
                        format!("the description of {}", subject(item))
                    };
                    self.finding(
                        Check::OVER_BUDGET,
                        at,
                        format!("{} cuts {what} after {limit} characters", host.name()),
                        "Shorten it",
                    )
                }));
            }
        }
        findings
    }

    pub(super) fn duplicates(&self) -> Vec<Finding> {
        let in_use: Vec<_> =
            self.hosts.iter().filter(|host| self.is_in_use(**host)).map(|host| host.id()).collect();
        let mut findings = Vec::new();
        for (item, at) in self.items() {
            let mut hosts_by_earlier = BTreeMap::<usize, Vec<&str>>::new();
            for reader in item.readers.iter().filter(|reader| in_use.contains(&reader.host.id())) {
                reader.repeats.into_iter().for_each(|earlier| {
                    hosts_by_earlier.entry(earlier).or_default().push(reader.host.name())
                });
            }
            // lwc makes a second copy only where no one place serves all of the manifest's hosts.
            hosts_by_earlier
                .retain(|earlier, _| at.package.is_none() || self.owners[*earlier] != at.package);
            for (earlier, hosts) in hosts_by_earlier {
                let other = self.shown_path(&self.inventory.items[earlier].file.path);
                let detail = format!(
                    "{} reaches {} a second time, after {other}",
                    subject(item),
                    and(&hosts)
                );
                findings.push(self.finding(Check::DUPLICATE, at, detail, "Keep one of the two"));
            }
        }
        findings
    }
}

/// A cap that is passed, with all that counts against it.
struct Excess<'a> {
    cap: crate::targets::Cap,
    chars: usize,
    largest: At<'a>,
}
