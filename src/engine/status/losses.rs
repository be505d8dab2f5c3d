//! Says what a host does not get of the rules, subagents, commands and hooks. Parts that share a
//! cause share a sentence.

use std::collections::BTreeMap;

use crate::engine::plan::Layout;
use crate::fragment::SurfaceKind;
use crate::package::PartId;
use crate::targets::AgentTarget;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    pub surface: SurfaceKind,
    pub parts: Vec<String>,
    pub extent: Extent,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// The host does not get the parts. The cause and the fix, as they follow the host's name.
    Whole(String),
    /// It gets them without these keys, tools and the like.
    Without(Vec<String>),
}

pub fn losses(layout: &Layout, target: &dyn AgentTarget) -> Vec<Loss> {
    let id = target.id();
    // Servers have sentences of their own.
    let is_its = |(of, part): &(&str, PartId)| *of == id && part.kind.surface != SurfaceKind::Mcp;
    let mut parts_by_cause = BTreeMap::<_, Vec<_>>::new();
    for ((_, part), why) in layout.left_out.iter().filter(|(key, _)| is_its(key)) {
        let why = format!("{}. {}", why.cause, why.fix);
        parts_by_cause.entry((part.kind.surface, why)).or_default().push(part.name.clone());
    }
    let mut parts_by_lost = BTreeMap::<_, Vec<_>>::new();
    for ((_, part), all_lost) in layout.losses.iter().filter(|(key, _)| is_its(key)) {
        for lost in all_lost {
            parts_by_lost.entry((part.kind.surface, lost)).or_default().push(part.name.clone());
        }
    }
    let mut lost_by_parts = BTreeMap::<_, Vec<_>>::new();
    for ((surface, lost), parts) in parts_by_lost {
        lost_by_parts.entry((surface, parts)).or_default().push(lost.clone());
    }
    let left_out = parts_by_cause.into_iter().map(|((surface, why), parts)| Loss {
        surface,
        parts,
        extent: Extent::Whole(why),
    });
    let lessened = lost_by_parts.into_iter().map(|((surface, parts), lost)| Loss {
        surface,
        parts,
        extent: Extent::Without(lost),
    });
    left_out.chain(lessened).collect()
}
