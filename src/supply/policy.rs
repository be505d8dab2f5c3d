//! What a manifest takes of a package's policy. Its rules only tighten, so they need no `allow`, and
//! no choice of parts drops them.

use super::notes::Notes;
use crate::package::manifest::{Allowance, Dependency};
use crate::package::{Allowed, Package, Part, kinds};
use crate::policy::{Level, Policy};

pub fn take(mut policy: Policy, dependency: &Dependency, package: &mut Package, notes: &mut Notes) {
    for (level, verb) in [(Level::Deny, "denies"), (Level::Ask, "asks about")] {
        let texts: Vec<_> = policy.rules(level).iter().map(|it| format!("`{}`", it.text)).collect();
        if !texts.is_empty() {
            notes.add(format!("Its policy {verb} {}.", texts.join(", ")));
        }
        // They are recorded with the consent, so that an update which drops one is asked about.
        package.allowed.extend(policy.rules(level).iter().map(|rule| Allowed {
            name: rule.text.clone(),
            is_agreed: true,
            is_a_rule: true,
            ..allowed(format!("{verb} `{}`", rule.text))
        }));
    }
    let limits =
        policy.limits().map(|(key, patterns)| format!("`{key}` to [{}]", patterns.join(", ")));
    let limits: Vec<_> = limits.collect();
    if !limits.is_empty() {
        let action = format!("sets {}", limits.join(", and "));
        let is_allowed = dependency.allow.contains(&Allowance::Policy);
        let allowed = [allowed(action)];
        notes.add_runs(&allowed, &(!is_allowed).then_some(Allowance::Policy).into_iter().collect());
        if is_allowed {
            package.allowed.extend(allowed);
        } else {
            package.withheld.push("the limits of its policy, which need `policy`".into());
            policy = Policy { deny: policy.deny, ask: policy.ask, ..Policy::default() };
        }
    }
    package.has_policy = true;
    package.parts.push(Part::of_policy(policy));
}

fn allowed(action: String) -> Allowed {
    let (kind, name) = (&kinds::POLICY, kinds::POLICY.name.into());
    Allowed {
        kind,
        name,
        origin: None,
        allowance: Allowance::Policy,
        action,
        is_agreed: false,
        is_a_rule: false,
    }
}
