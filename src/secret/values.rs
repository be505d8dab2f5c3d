//! One value of a server, or one shell line. Nothing in it is code, so a plain word under a secret's
//! name counts, and so does any token that is not plainly a word, a number or a path.

use std::ops::Range;

use super::names::{Name, Strength, is_in_name, variable_name};
use super::stand_ins::may_be_a_placeholder;
use super::words::{is_mixed, is_plain, looks_random, runs};
use super::{Evidence, KEY, OPAQUE_LENGTH, PASSWORD, Secret, commands};

/// What stands before the credential in an `Authorization` header.
const SCHEMES: [&str; 5] = ["bearer ", "basic ", "token ", "apikey ", "api-key "];
const SWITCHES: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "none", "0", "1"];
/// A shorter mix of capitals, small letters and digits is a name such as `Qwen3`.
const SHORTEST_PASSWORD: usize = 7;

/// The whole text if the name over it says so, and what stands under a name inside it.
pub(super) fn named(text: &str, name: &str) -> Vec<Secret> {
    let whole = under_name(text, 0..text.len(), Name::of(name)).map(|whole| whole.labelled(""));
    whole.into_iter().chain(named_inside(text)).collect()
}

pub(super) fn unusual(text: &str, name: &str) -> impl Iterator<Item = Secret> {
    unusual_tokens(text).into_iter().filter(move |token| {
        let nearest_name = if token.label.is_empty() { name } else { &token.label };
        !is_a_variables_name(text, &token.range, name)
            && !is_project_ref(nearest_name, &text[token.range.clone()])
    })
}

/// The value at `range`, less its scheme, if its name makes it a secret.
fn under_name(text: &str, mut range: Range<usize>, name: Name) -> Option<Secret> {
    if name.strength == Strength::Harmless {
        return None;
    }
    let lowered = text[range.clone()].to_ascii_lowercase();
    range.start += SCHEMES.iter().find(|it| lowered.starts_with(*it)).map_or(0, |it| it.len());
    let value = &text[range.clone()];
    let is_path = ["/", "./", "../", "~/", ".\\"].iter().any(|start| value.starts_with(start))
        || value.get(1..3).is_some_and(|drive| drive == ":\\" || drive == ":/");
    let is_plain_throughout = unusual_tokens(value).is_empty();
    if value.trim().is_empty()
        || SWITCHES.contains(&lowered.as_str())
        || value.starts_with("--")
        || is_plain_throughout && (is_path || name.may_be_a_switch())
    {
        return None;
    }
    let is_opaque = value.len() >= OPAQUE_LENGTH && !is_plain_throughout;
    let looks_real = match name.strength {
        Strength::Sure => value.len() >= 8 && !value.starts_with(['.', '~', '-', '$', '!', '{']),
        Strength::Credential => is_opaque || !is_plain_throughout && looks_random(value),
        Strength::Likely => is_opaque,
        Strength::Mention | Strength::Harmless => false,
    };
    let is_excused = is_path || may_be_a_placeholder(value) || name.may_be_a_public_key();
    let is_certain = looks_real && !is_excused && !value.contains(' ');
    let evidence = if is_certain { Evidence::Certain } else { Evidence::Possible };
    let kind = if name.is_password { PASSWORD } else { KEY };
    Some(Secret::new(kind, range, evidence).labelled(name.text))
}

/// `--api-key=V`, `?token=V&`, `;Password=V;`, `Authorization: V`, `"key": "V"`, `--key V` and
/// `Bearer V`, anywhere in the text.
fn named_inside(text: &str) -> Vec<Secret> {
    let mut findings = Vec::new();
    for name in runs(text, 0..text.len(), is_in_name) {
        let label = &text[name.clone()];
        let after_name = text[name.end..].trim_start_matches(['"', '\'']);
        let Some(sign) = after_name.chars().next() else { continue };
        let is_scheme = label.eq_ignore_ascii_case("bearer");
        // A colon also parts an image from its tag and a host from its port.
        let is_key =
            name.start == 0 || after_name.starts_with(": ") || text[..name.start].ends_with('"');
        let introduces_a_value = match sign {
            '=' => true,
            ':' => is_key && !after_name.starts_with("://"),
            ' ' => label.starts_with("--") || is_scheme,
            _ => false,
        };
        if !introduces_a_value {
            continue;
        }
        let rest = after_name[1..].trim_start_matches(' ');
        let quote = rest.chars().next().filter(|c| ['"', '\''].contains(c));
        let start = text.len() - rest.len() + usize::from(quote.is_some());
        let ends_value = |c: char| match quote {
            Some(quote) => c == quote,
            // The whole string is one assignment or one header.
            None if name.start == 0 && sign != ' ' => c == ';' && text.matches('=').count() > 1,
            None if text[..name.start].trim_end().ends_with(';') => c == ';',
            None if sign == ':' => "\"',}\n".contains(c),
            None => c.is_whitespace() || "&;\"'".contains(c),
        };
        let end = text[start..].find(ends_value).map_or(text.len(), |length| start + length);
        let mut name = Name::of(label);
        // Without `=`, the next word may be no value at all.
        if sign != '=' && name.strength > Strength::Likely {
            name.strength = Strength::Likely;
        }
        findings.extend(under_name(text, start..end, name));
    }
    findings
}

/// Words such as `Winter2024`. In a path or a version, such a mix is a name.
pub(super) fn made_as_passwords(text: &str) -> Vec<Secret> {
    let words = tokens(text).filter(|range| {
        let word = &text[range.clone()];
        word.len() >= SHORTEST_PASSWORD
            && is_mixed(word)
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '!')
    });
    let finding = |range| {
        let (label, range) = (label_before(text, &range), padded(text, range));
        // With one number, as in `iPhone15`, it is far more often a name.
        let numbers = runs(text, range.clone(), |c| c.is_ascii_digit()).len();
        let evidence = if numbers > 1 { Evidence::Possible } else { Evidence::Unusual };
        Secret::new(PASSWORD, range, evidence).labelled(&label)
    };
    words.map(finding).collect()
}

/// As `PGPASSWORD` is in `-e PGPASSWORD` and in `PGPASSWORD=…`, although it is no word.
fn is_a_variables_name(text: &str, range: &Range<usize>, label: &str) -> bool {
    let has_value = text[range.end..].strip_prefix('=').is_some_and(|value| !value.is_empty());
    let is_passed_on = range.len() == text.len() && ["-e", "--env"].contains(&label);
    (has_value || is_passed_on)
        && text[range.clone()].chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn is_in_run(c: char) -> bool {
    !c.is_whitespace() && !":;,?&=@#\"'`()[]{}<>|".contains(c)
}

/// The stretches between spaces and separators. A path is one.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs(text, 0..text.len(), is_in_run).into_iter()
}

fn unusual_tokens(text: &str) -> Vec<Secret> {
    let mut findings = Vec::new();
    for run in tokens(text) {
        let (before, content) = (&text[..run.start], &text[run.clone()]);
        if is_pin(before, content) {
            continue;
        }
        let mut tokens = runs(text, run.clone(), |c| !"/\\".contains(c));
        tokens.retain(|token| !is_plain(&text[token.clone()]));
        // Base64 has slashes too, and none of it may stay.
        let is_base64 = content.chars().all(|c| c.is_ascii_alphanumeric() || "+/".contains(c));
        let is_path = content.starts_with('/') && (!tokens.is_empty() || !is_mixed(content));
        if is_base64 && !is_path && !is_plain(&content.replace('/', "-")) {
            tokens = vec![run.clone()];
        }
        for token in tokens {
            let (label, mut range) = (label_before(text, &run), padded(text, token));
            // `-pSECRET` keeps its option.
            range.start += if commands::is_attached(&text[range.clone()]) { 2 } else { 0 };
            findings.push(Secret::new(KEY, range, Evidence::Unusual).labelled(&label));
        }
    }
    findings
}

/// The name before the `=` that leads to a token.
fn label_before(text: &str, token: &Range<usize>) -> String {
    let label = text[..token.start].strip_suffix('=').and_then(|before| {
        before.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next()
    });
    label.filter(|label| is_plain(label)).unwrap_or_default().into()
}

/// The token with the `=` that pad it.
fn padded(text: &str, mut token: Range<usize>) -> Range<usize> {
    let rest = text[token.end..].trim_start_matches('=');
    if !rest.starts_with(|c| is_in_run(c) || "\"'".contains(c)) {
        token.end = text.len() - rest.len();
    }
    token
}

/// The digest of an image, or the commit of a repository.
fn is_pin(before: &str, token: &str) -> bool {
    let names_a_commit =
        before.contains("git") && before.ends_with(['@', '#']) && token.len() == 40;
    token.chars().all(|c| c.is_ascii_hexdigit()) && (before.ends_with("@sha256:") || names_a_commit)
}

/// Supabase knows a project by twenty small letters, which every client of it sees in the address.
fn is_project_ref(name: &str, token: &str) -> bool {
    variable_name(name).ends_with("PROJECT_REF")
        && token.len() == 20
        && token.bytes().all(|byte| byte.is_ascii_lowercase())
}
