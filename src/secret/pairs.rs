//! Secrets that have no format, and are known by the name that they stand under: in a file of
//! settings, a connection string, a URL's query or an assignment.

use std::ops::Range;

use super::names::{Name, Strength, is_in_name};
use super::stand_ins::is_a_stand_in;
use super::words::{is_unlike_a_word, looks_random};
use super::{Evidence, KEY, Origin, PASSWORD, Secret};

/// Nothing further from a name is read, so a long line costs no more than many short ones.
const REACH: usize = 4096;
/// Before a name, and after one in a text that is so dense with names that it has been read this
/// many times over.
const SHORT_REACH: usize = 128;
const MAX_READINGS: usize = 16;

/// One `name = value`, cut at its sign.
struct Pair<'a> {
    /// The line up to the name.
    lead: &'a str,
    name: &'a str,
    /// Whether the sign is `=` with no space beside it, as in a URL or a shell.
    is_tight: bool,
}

/// In order and without overlap.
pub(super) fn find(text: &str, origin: Origin) -> Vec<Secret> {
    let (mut secrets, mut bytes_read) = (Vec::<Secret>::new(), 0);
    for sign in memchr::memchr3_iter(b'=', b':', b'>', text.as_bytes()) {
        if secrets.last().is_none_or(|last| last.range.end <= sign) {
            secrets.extend(after_sign(text, sign, origin, &mut bytes_read));
        }
    }
    secrets
}

fn after_sign(text: &str, sign: usize, origin: Origin, bytes_read: &mut usize) -> Option<Secret> {
    let (before, after) = text.split_at(sign);
    let (ahead, name) =
        last_name(before.trim_end_matches([' ', '\t']).trim_end_matches(['"', '\'', '\\', ']']));
    // `name: DB_PASSWORD` with `value: x` below it, or `<add key="Password" value="x"/>`.
    let label =
        || last_name(ahead.trim_end_matches(|c: char| c.is_whitespace() || "\"',".contains(c))).1;
    let label = if name == "value" { label() } else { name };
    // In a URL's query, `key` and `sig` are credentials too.
    let in_query = || ahead.ends_with(['?', '&']).then(|| Name::of(label));
    let named = Name::of_a_credential(label)
        .or_else(|| in_query().filter(|name| name.strength == Strength::Likely))?;
    let length = match after.as_bytes() {
        [b'>', ..] if ahead.ends_with('<') => 1,
        [b'>', ..] | [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => 2,
        _ => 1,
    };
    let rest = after[length..].trim_start_matches([' ', '\t']);
    let pair = Pair {
        lead: last_line(ahead),
        name,
        is_tight: after.starts_with('=') && after.len() == rest.len() + 1 && !before.ends_with(' '),
    };
    let is_dense = *bytes_read > MAX_READINGS * (sign + REACH);
    let line = first_line(rest, if is_dense { SHORT_REACH } else { REACH });
    *bytes_read += line.len();
    let (range, is_quoted) = pair.value_in(rest, line, origin)?;
    let value = &rest[range.clone()];
    let is_literal = origin == Origin::Settings || pair.is_among_settings(&rest[range.end..]);
    let is_secret = if named.is_password && is_literal {
        !is_a_sentence(value)
    } else if named.is_password && is_quoted {
        is_unlike_a_word(value)
    } else {
        looks_random(value)
    };
    let start = text.len() - rest.len();
    let kind = if named.is_password { PASSWORD } else { KEY };
    // Bicep hands a parameter on as `adminPassword: adminPassword`.
    (is_secret && !is_a_stand_in(value) && value != name)
        .then(|| Secret::new(kind, start + range.start..start + range.end, Evidence::Certain))
}

/// The name that the text ends with, after all that is before it.
fn last_name(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_in_name).len())
}

impl Pair<'_> {
    /// Where the value is in what follows the sign, and whether it has quotes around it. `line` is
    /// the start of `rest`.
    fn value_in(&self, rest: &str, line: &str, origin: Origin) -> Option<(Range<usize>, bool)> {
        if let Some(quote) = ["\"", "'", "\\\""].into_iter().find(|quote| line.starts_with(quote)) {
            let inner = &line[quote.len()..];
            let mut closings = inner.match_indices(quote).map(|(at, _)| at);
            let end = closings.find(|&at| !inner[..at].ends_with('\\'))?;
            // In `"…;Password=" + password + ";"` the quote ends a string.
            let is_joined =
                inner.trim_start().starts_with(['+', ',', ')']) || inner.starts_with(" .");
            return (!is_joined).then_some((quote.len()..quote.len() + end, true));
        }
        let up_to = |ends: &[char]| line.find(ends).unwrap_or(line.len());
        let starts_its_line = self.lead.trim_matches([' ', '\t', '-', '#']).is_empty();
        let range = if self.lead.ends_with("${") {
            // The default of `${DB_PASSWORD:-x}`. After `:?` comes a message.
            usize::from(line.starts_with('-'))..if line.starts_with(['?', '+']) {
                0
            } else {
                up_to(&['}'])
            }
        } else if self.lead.ends_with('<') {
            0..up_to(&['<'])
        } else if ["|", "|-", ">", ">-"].contains(&line.trim_end()) {
            // YAML's block has its text on the next line.
            let below = rest[line.len()..].trim_start();
            let start = rest.len() - below.len();
            start..start + first_line(below, REACH).len()
        } else if origin == Origin::Settings && self.opens_a_command(line) {
            0..up_to(&[' '])
        } else if origin == Origin::Settings && starts_its_line {
            0..line.split(" #").next()?.trim_end().len()
        } else if self.lead.trim_end().ends_with(';') {
            0..up_to(&[';', '"', '\'', '`', '<'])
        } else {
            let word = &line[..up_to(&[' ', '\t', '&', ';', ',', '"', '\'', '`', '<', ')', '\\'])];
            // In `{user: a, password: b}` the last bracket is no part of the value.
            let is_in_brackets = origin == Origin::Settings && !word.contains(['{', '[']);
            0..if is_in_brackets { word.trim_end_matches(['}', ']']).len() } else { word.len() }
        };
        (!range.is_empty()).then_some((range, false))
    }

    /// As in a recipe or a step of CI, `  PGPASSWORD=x psql -f a.sql`. Plain words after the
    /// value may be more of the password.
    fn opens_a_command(&self, line: &str) -> bool {
        let is_indented = !self.lead.is_empty() && self.lead.trim().is_empty();
        self.is_tight
            && is_indented
            && line.contains(" -")
            && !self.name.contains(char::is_lowercase)
    }

    /// Whether it is a part of a URL, a connection string or a command, where a bare word is a
    /// literal. `after` follows the value.
    fn is_among_settings(&self, after: &str) -> bool {
        let word_before = self.lead.strip_suffix(' ').and_then(|lead| lead.rsplit(' ').next());
        let follows_a_pair =
            word_before.is_some_and(|word| word.contains('=') && !word.ends_with(','));
        let opens_a_string = self.lead.ends_with(['"', '\'']) && after.starts_with([';', '&']);
        let is_variable = !self.name.contains(char::is_lowercase) && !after.starts_with([',', ')']);
        let is_option = self.name.starts_with('-');
        self.is_tight
            && (self.lead.ends_with(['?', '&', ';'])
                || follows_a_pair
                || opens_a_string
                || is_variable
                || is_option)
    }
}

fn last_line(text: &str) -> &str {
    let mut backwards = text.char_indices().rev();
    let end = backwards.find(|&(at, c)| text.len() - at > SHORT_REACH || c == '\n');
    &text[end.map_or(0, |(at, c)| at + c.len_utf8())..]
}

fn first_line(text: &str, reach: usize) -> &str {
    let end = text.char_indices().find(|&(at, c)| at >= reach || c == '\n' || c == '\r');
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// As a label or a message is in a file of translations.
fn is_a_sentence(value: &str) -> bool {
    value.contains(' ')
        && (!value.starts_with(|c: char| c.is_ascii_lowercase()) || value.contains("assword"))
        && !value.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::secret::{blank, blank_settings};

    #[test]
    fn any_password_in_a_url_a_connection_string_or_a_command_is_blanked() {
        for text in [
            "url=jdbc:postgresql://db/shop?user=a&password=@&ssl=true",
            "var url = \"Server=db;User Id=sa;Password=@;\";",
            "open(\"Pwd=@;Uid=sa\")",
            "connect('host=db password=@ port=5432')",
            "export DB_PASSWORD=@",
            "mysql --password=@ shop",
        ] {
            for password in ["hunter", "Zx9qLm42Rt7wQ", "p4ß!x"] {
                assert_eq!(blank(&text.replace('@', password)), text.replace('@', "[secret]"));
            }
        }
    }

    #[test]
    fn any_password_in_a_file_of_settings_is_blanked() {
        for text in [
            "  POSTGRES_PASSWORD: @ # the test one\r\nnext: 1",
            "- MYSQL_ROOT_PASSWORD=@\n",
            "spring.datasource.password = @",
            "{\"user\": \"a\", \"dbPassword\": \"@\"}",
            "<password>@</password>",
            "<add key=\"SmtpPassword\" value=\"@\"/>",
            "- name: DB_PASSWORD\n  value: @\n",
            "password: |\n  @\n",
            "password: ${DB_PASSWORD:-@}",
            "changelog.db.password: @",
            "env:\n  DB_PASSWORD=@\n",
        ] {
            for password in ["hunter", "Zx9q;Lm42 Rt&7wQ", "123456", "data.Hunter2"] {
                assert_eq!(
                    blank_settings(&text.replace('@', password)),
                    text.replace('@', "[secret]")
                );
            }
        }
    }

    #[test]
    fn a_command_keeps_all_but_its_password() {
        let text = "db_pass: @\nrun: |\n  PGPASSWORD=@ psql -f all.sql\n";
        assert_eq!(blank_settings(&text.replace('@', "hunter")), text.replace('@', "[secret]"));
    }

    #[test]
    fn a_line_that_is_dense_with_names_is_read_only_a_few_times_over() {
        let text = "pwd:".repeat(50_000);
        let mut bytes_read = 0;
        for (sign, _) in text.match_indices(':') {
            super::after_sign(&text, sign, super::Origin::Unknown, &mut bytes_read);
        }
        assert!(bytes_read < 40 * text.len(), "{bytes_read}");
    }

    #[test]
    fn a_password_that_ends_an_inline_table_is_blanked() {
        assert_eq!(blank_settings("db: {password: hunter}"), "db: {password: [secret]}");
    }

    #[test]
    fn a_random_value_is_blanked_under_any_secret_name_in_any_text() {
        for text in [
            "password: @",
            "'PASSWORD': '@',",
            "apiKey = \"@\"",
            "/v1?key=@&a=1",
            "client_secret: @",
        ] {
            assert_eq!(blank(&text.replace('@', "Zx9qLm42Rt7wQ")), text.replace('@', "[secret]"));
        }
    }

    #[test]
    fn references_stay_and_so_does_code() {
        let settings = "A_PASSWORD: ${ADMIN}\nB_PASSWORD=$B\npassword: \"{{ vault_db }}\"\npassword:\n  type: x\n\
            password: ${{ secrets.DB }}\nuse_password: true\nid-token: write\npassword_file: /run/db\n\
            password: ${DB_PASSWORD:?set it}\n\"password\": \"Enter your password\"\npassword: [secret]\n\
            password = var.db_password\npassword: '@db.password@'\nadminPassword: adminPassword\nrpassword = \"7.3\"\n\
            reset-password: build deps\npassword: String!\n";
        assert_eq!(blank_settings(settings), settings);
        let code = "password: String,\npassword = form.password\nlogin(user=name, password=given)\n\
            token = next_token(); key: Ed25519Key\nPASSWORD_FIELD = 'pw1'\nif password == 'abc123x' {}\n\
            url = \"Server=db;Password=\" + given + \";\"\nf\"?password={given}\"\nVec<Password> all\n\
            Password::new(a1b2c3d4)\npassword = os.environ[\"DB\"]\nlabel_password = \"Password:\"";
        assert_eq!(blank(code), code);
    }

    proptest! {
        #[test]
        fn blanking_any_text_keeps_its_lines(text in "(password|value| PASSWORD '|@tcp\\(|Bearer |é|8Q~|a1b2|\\$\\{|[ \n\r=:<>|;&\"'\\\\#-]){0,30}") {
            prop_assert_eq!(blank_settings(&text).matches('\n').count(), text.matches('\n').count());
        }
    }
}
