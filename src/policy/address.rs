//! Addresses in a policy: the host of a fetch, the sources of packages, and servers.

use percent_encoding::percent_decode_str;

/// An address, taken apart so that nothing in its path or its login can pass for its host.
struct Address {
    /// In lower case, with its port.
    host: String,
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
        let (authority, _) = rest.split_once(['/', '\\']).unwrap_or((rest, ""));
        let host = authority.rsplit('@').next().unwrap_or_default();
        // In `git@host:owner/repo`, what follows the colon is no port.
        let (host, _) = match host.split_once(':') {
            Some((name, rest)) if scheme.is_empty() => (name, rest),
            _ => (host, ""),
        };
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let host = decoded(host).to_lowercase();
        Self { host }
    }

    fn host_name(&self) -> &str {
        let is_port = |text: &str| text.chars().all(|c| c.is_ascii_digit());
        let with_port = self.host.rsplit_once(':').filter(|(_, port)| is_port(port));
        with_port.map_or(self.host.as_str(), |(name, _)| name).trim_end_matches('.')
    }
}

pub fn host_of(url: &str) -> String {
    Address::of(url).host_name().into()
}
