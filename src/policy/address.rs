//! Addresses in a policy: the host of a fetch, the sources of packages, and servers.

use percent_encoding::percent_decode_str;

use super::wildcard::{matches, matches_line};

/// An address, taken apart so that nothing in its path or its login can pass for its host.
struct Address {
    /// Empty where it has none.
    scheme: String,
    /// In lower case, with its port.
    host: String,
    /// Without a slash at either end, a query or `..`.
    path: String,
}

impl Address {
    fn of(text: &str) -> Self {
        let text: String = text.trim().chars().filter(|c| !c.is_control()).collect();
        let is_scheme =
            |it: &str| it.chars().all(|c| c.is_ascii_alphanumeric() || "+*".contains(c));
        let (scheme, rest) = match text.split_once(':') {
            Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with(['/', '\\']) => {
                (scheme, rest.trim_start_matches(['/', '\\']))
            }
            _ => ("", text.as_str()),
        };
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_once(['/', '\\']).unwrap_or((rest, ""));
        let host = authority.rsplit('@').next().unwrap_or_default();
        // In `git@host:owner/repo`, what follows the colon is no port.
        let (host, first_name) = match host.split_once(':') {
            Some((name, rest)) if scheme.is_empty() => (name, rest),
            _ => (host, ""),
        };
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let path = decoded(&format!("{first_name}/{path}"));
        let mut names = Vec::new();
        for name in path.split(['/', '\\']).filter(|name| !["", "."].contains(name)) {
            match name {
                ".." => names.truncate(names.len().saturating_sub(1)),
                _ => names.push(name),
            }
        }
        let host = decoded(host).to_lowercase();
        Self { scheme: scheme.to_lowercase(), host, path: names.join("/") }
    }

    fn host_name(&self) -> &str {
        let is_port = |text: &str| text.chars().all(|c| c.is_ascii_digit());
        let with_port = self.host.rsplit_once(':').filter(|(_, port)| is_port(port));
        with_port.map_or(self.host.as_str(), |(name, _)| name).trim_end_matches('.')
    }

    /// A pattern without a port is for any port, and one without a path for any path.
    fn is_matched_by(&self, pattern: &Self) -> bool {
        (matches(&pattern.host, &self.host) || matches(&pattern.host, self.host_name()))
            && (pattern.path.is_empty()
                || matches(&pattern.path, &self.path)
                || pattern.path.strip_suffix("/*").is_some_and(|it| matches(it, &self.path)))
    }

    fn of_repository(text: &str) -> Self {
        let mut address = Self::of(text);
        address.path = address.path.trim_end_matches(".git").to_lowercase();
        address
    }
}

pub fn host_of(url: &str) -> String {
    Address::of(url).host_name().into()
}

/// Whether a pattern of `sources` or `require` names the repository at this address.
pub fn names_source(pattern: &str, url: &str) -> bool {
    // Without a scheme or a login it is a folder on this machine, whatever its names are.
    let is_remote = url.split('/').next().is_some_and(|start| start.contains(':'));
    let is_remote = is_remote && !url.starts_with("file:");
    // To git and ssh, what follows such a character may be the real host.
    let authority = url.splitn(2, "://").last().and_then(|rest| rest.split('/').next());
    !authority.unwrap_or_default().contains(['#', '?', '\\'])
        && (is_remote || is_a_folder(pattern))
        && Address::of_repository(url).is_matched_by(&Address::of_repository(pattern))
}

/// How a host reaches a server. `${NAME}` in it is a variable.
pub enum Reach<'a> {
    Url(&'a str),
    Command(&'a [String]),
}

/// Whether a pattern of `servers` names this server.
pub fn names_server(pattern: &str, reach: &Reach) -> bool {
    let is_for_urls = pattern.split(' ').next().is_some_and(|word| word.contains("://"));
    match reach {
        _ if pattern == "*" => true,
        Reach::Url(url) => {
            let (address, pattern) = (Address::of(url), Address::of(pattern));
            let authority = url.split(['?', '#']).next().unwrap_or(url).split('/').take(3);
            is_for_urls
                && !authority.into_iter().any(|part| part.contains('$'))
                && matches(&pattern.scheme, &address.scheme)
                && address.is_matched_by(&pattern)
        }
        Reach::Command(words) => {
            // The program is matched apart, so that no argument can pass for a part of its name.
            let is_its_program = |program: &String| {
                let named = pattern.split(' ').next().is_some_and(|it| matches(it, program));
                let leaves_its_folder = program.split(['/', '\\']).any(|name| name == "..");
                named && !program.contains('$') && (!leaves_its_folder || pattern.contains(".."))
            };
            !is_for_urls
                && words.first().is_some_and(is_its_program)
                && matches_line(pattern, &words.join(" "))
        }
    }
}

/// For a pattern of `sources` or `require`. The error says why it could match nothing.
pub fn check_source_pattern(pattern: &str) -> Result<(), &'static str> {
    let host = Address::of(pattern).host;
    if pattern.is_empty() || pattern.contains(|c: char| c.is_whitespace() || "?#".contains(c)) {
        Err("it is no repository's address")
    } else if !(host.contains(['.', '*', ':']) || host == "localhost" || is_a_folder(pattern)) {
        Err("it does not begin with a host's name")
    } else {
        Ok(())
    }
}

/// The same for a pattern of `servers`.
pub fn check_server_pattern(pattern: &str) -> Result<(), &'static str> {
    match pattern.split(' ').next().unwrap_or_default() {
        "" => Err("it begins with no address and no program"),
        first if first.contains("://") && first != pattern => Err("an address has no arguments"),
        first if first.split('/').take(3).any(|part| part.contains('$')) => {
            Err("a variable in a host or a program is never allowed")
        }
        _ => Ok(()),
    }
}

fn is_a_folder(pattern: &str) -> bool {
    pattern.starts_with(['/', '.', '*']) || pattern.starts_with("file:")
}
