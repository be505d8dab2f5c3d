//! What policies say of a manifest itself: where its packages may come from, which servers it may
//! have, and which packages it must have.

use crate::launcher::Launch;
use crate::package::builtin::LWC;
use crate::package::manifest::{Dependency, Manifest};
use crate::package::server::{Endpoint, Program, Server};
use crate::package::{Content, Package, PackageId, Part, kinds};
use crate::policy::Policy;
use crate::policy::address::{Reach, names_server, names_source};
use crate::refusal::{Refusal, Result};
use crate::text::{one_short_line, some_of};

/// The policies that hold for one manifest.
#[derive(Clone, Default)]
pub struct Limits(Vec<Limit>);

#[derive(Clone)]
struct Limit {
    policy: Policy,
    /// Such as "the package `acme`".
    origin: String,
    /// `None` for a policy of another manifest, such as the user's.
    package: Option<PackageId>,
}

impl Limits {
    /// For a policy of another manifest. That one must have the packages of its `require`.
    pub fn add_outer(&mut self, origin: String, policy: Policy) {
        let policy = Policy { require: Vec::new(), ..policy };
        self.0.push(Limit { policy, origin, package: None });
    }

    pub fn add(&mut self, package: PackageId, policy: &Policy) {
        let origin = match package == PackageId::TEAM {
            true => "the manifest".into(),
            false => format!("the package `{}`", package.name()),
        };
        self.0.push(Limit { policy: policy.clone(), origin, package: Some(package) });
    }

    /// A package's own policy does not limit where that package comes from.
    pub fn check_source(&self, package: PackageId, url: &str) -> Result<()> {
        for limit in self.0.iter().filter(|limit| limit.package != Some(package)) {
            let Some(sources) = &limit.policy.sources else { continue };
            if !sources.iter().any(|pattern| names_source(pattern, url)) {
                return Err(limit.refusal(&format!("its source {url}"), "sources", sources));
            }
        }
        Ok(())
    }

    /// For a manifest whose packages have all been brought.
    pub fn check(&self, manifest: &Manifest, packages: &[Package]) -> Result<()> {
        let in_manifest = |refusal| Refusal { path: Some(manifest.file.clone()), ..refusal };
        for package in packages {
            let Some(url) = package.pin.as_ref().and_then(|pin| pin.git.as_ref()) else { continue };
            self.check_source(package.id, url).map_err(|refusal| {
                let cause = format!("the package `{}`: {}", package.id.name(), refusal.cause);
                in_manifest(Refusal { cause, ..refusal })
            })?;
        }
        for limit in &self.0 {
            let parts = manifest.parts.iter().chain(packages.iter().flat_map(|it| &it.parts));
            parts.into_iter().try_for_each(|part| limit.check_server(part)).map_err(in_manifest)?;
            for pattern in &limit.policy.require {
                limit.check_required(pattern, manifest, packages).map_err(in_manifest)?;
            }
        }
        Ok(())
    }
}

impl Limit {
    fn refusal(&self, subject: &str, key: &str, patterns: &[String]) -> Refusal {
        let patterns: Vec<_> = patterns.iter().map(|pattern| format!("`{pattern}`")).collect();
        let allowed = if patterns.is_empty() { "none".into() } else { some_of(&patterns) };
        let origin = &self.origin;
        Refusal::general(
            format!("{subject} is outside the policy of {origin}, whose `{key}` allows {allowed}"),
            "Leave it out, or have the policy changed",
        )
    }

    fn check_server(&self, part: &Part) -> Result<()> {
        let (Content::Server(server), Some(patterns)) = (&part.content, &self.policy.servers)
        else {
            return Ok(());
        };
        if allows_server(&self.policy, server) {
            return Ok(());
        }
        let line = one_short_line(&real_words(server).join(" "), 200);
        Err(self.refusal(&format!("the server `{}`, `{line}`,", part.name), "servers", patterns))
    }

    fn check_required(&self, pattern: &str, manifest: &Manifest, all: &[Package]) -> Result<()> {
        let is_it = |package: &&Package| {
            let url = package.pin.as_ref().and_then(|pin| pin.git.as_ref());
            let is_named = |it: &Dependency| {
                it.id() == package.id && it.git.as_ref().is_some_and(|it| names_source(pattern, it))
            };
            url.is_some_and(|url| names_source(pattern, url))
                || manifest.dependencies.iter().any(is_named)
        };
        let requires = format!("the policy of {} requires `{pattern}`", self.origin);
        let mut shortfalls = all.iter().filter(is_it).map(|package| shortfall(package, manifest));
        match shortfalls.clone().next() {
            _ if shortfalls.any(|shortfall| shortfall.is_none()) => Ok(()),
            Some(Some((cause, fix))) => {
                Err(Refusal::general(format!("{requires}, but {cause}"), fix))
            }
            _ => Err(Refusal::general(
                format!("{requires}, and the manifest has no such package"),
                "Keep it, or add it with `lwc agent add`",
            )),
        }
    }
}

/// Why a package does not guard each of the manifest's hosts, and the fix.
fn shortfall(package: &Package, manifest: &Manifest) -> Option<(String, &'static str)> {
    let name = package.id.name();
    let has_guards = package.parts.iter().any(Part::is_guard);
    let left_out = manifest.hosts.iter().find(|host| !package.is_for(host));
    if let Some(withheld) = package.withheld.first() {
        let fix = "Give the package that `allow`, and no `only` or `except` that drops it";
        Some((format!("`{name}` is installed without {withheld}"), fix))
    } else if let Some(host) = left_out.filter(|_| has_guards) {
        Some((
            format!("`{host}` does not get the guards of `{name}`"),
            "Remove the package's `hosts`",
        ))
    } else if has_guards && manifest.skip.contains(&kinds::HOOK.surface) {
        Some((format!("no host gets the guards of `{name}`"), "Take `hooks` out of `skip`"))
    } else {
        None
    }
}

pub fn allows_server(policy: &Policy, server: &Server) -> bool {
    let Some(patterns) = &policy.servers else { return true };
    let words = real_words(server);
    let reach = match server.endpoint {
        Endpoint::Remote(_) => Reach::Url(&words[0]),
        Endpoint::Stdio(_) => Reach::Command(&words),
    };
    let is_lwcs_own = words[0] == LWC.command && words[1..] == *LWC.server_args;
    is_lwcs_own || patterns.iter().any(|pattern| names_server(pattern, &reach))
}

/// The command line of a server, or its address as one word.
pub fn real_words(server: &Server) -> Vec<String> {
    match &server.endpoint {
        Endpoint::Remote(address) => vec![address.url.to_string()],
        Endpoint::Stdio(program) => real_command(program),
    }
}

/// The words that are run in the end, also where the manifest itself names lwc's launcher.
fn real_command(program: &Program) -> Vec<String> {
    let words: Vec<_> =
        [&program.command].into_iter().chain(&program.args).map(ToString::to_string).collect();
    let args: Vec<_> = words[1..].iter().map(String::as_str).collect();
    match Launch::read(&args).filter(|_| words[0] == LWC.command) {
        Some(launch) => real_command(&launch.program),
        None => words,
    }
}
