//! What the machine's set-up gives each host. A user who asks for the same package gets no second copy.

use std::collections::HashSet;
use std::rc::Rc;

use crate::fragment::SurfaceKind;
use crate::package::kinds::Shape;
use crate::package::{PackageId, Part};
use crate::receipt::Receipts;
use crate::scope::Scope;

#[derive(PartialEq, Eq, Hash)]
struct Given {
    host: &'static str,
    package: PackageId,
    surface: SurfaceKind,
    /// Merged text and lwc's own parts have none.
    name: Option<Rc<str>>,
}

#[derive(Default)]
pub struct MachinesParts(HashSet<Given>);

impl MachinesParts {
    pub fn of(receipts: &Receipts, machine: Scope) -> Self {
        let mut all = HashSet::new();
        for (_, claim) in receipts.claims_at(machine.location, machine.root) {
            all.extend(claim.owners.iter().map(|owner| Given {
                host: owner.target,
                package: owner.package,
                surface: claim.surface,
                name: claim.name.clone(),
            }));
        }
        Self(all)
    }

    /// Two manifests' own parts are never the same, whatever their names. A policy is never left out.
    pub fn has(&self, host: &'static str, package: PackageId, part: &Part) -> bool {
        if self.0.is_empty() || package.is_a_manifests_own() || part.policy().is_some() {
            return false;
        }
        let has_a_name = package != PackageId::LWC && part.kind.shape != Shape::Merged;
        let name = has_a_name.then(|| part.name.as_str().into());
        self.0.contains(&Given { host, package, surface: part.kind.surface, name })
    }
}
