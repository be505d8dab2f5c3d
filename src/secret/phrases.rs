//! Passwords that are not simply the value after a name's `=` or `:`. The words around them give
//! them away, as in SQL's `IDENTIFIED BY 'x'` or a Dockerfile's `ENV DB_PASSWORD x`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::{Name, PASSWORD_ENDS, is_in_name};
use super::stand_ins::is_a_stand_in;
use super::words::looks_random;
use super::{Evidence, KEY, Origin, PASSWORD, Secret, compiled, nearby};

/// The patterns' other words for a password.
const OTHER_NAMES: [&str; 5] =
    ["identified ", "IDENTIFIED ", "requirepass", "masterauth", "bindpw"];

const IN_ANY_TEXT: [&str; 3] = [
    // SQL. In small letters its words are also those of prose, and count only in a statement.
    r"(?-i: PASSWORD (?:= N?)?| IDENTIFIED (?:WITH \w+ )?BY )'([^'\n]+)'",
    r"\b(?:create|alter) (?:user|role|login) [^;\n]*?\b(?:password *=? *N?|by )'([^'\n]+)'",
    // A connection string with spaces or quotes.
    r#"(?:server|source|database|uid|user id) *=[^;"\n]*; *(?:password|pwd)(?: += +| *= *(?:&quot;|'))((?:&\w{2,3};|[^;"'&\n])+)"#,
];

const IN_SETTINGS: [&str; 13] = [
    // XML.
    r#"\b(?:name|key)="NAME"[^<>]*?\svalue="([^"\n]+)""#,
    r#"<(?:property|entry|param|parameter|setting)\s+(?:name|key)="NAME"\s*>([^<\n]+)<"#,
    r"<(?:name|key)>NAME</\w+>\s*<(?:value|string)>([^<\n]+)<",
    r"<(?:\w+:)?NAME(?:\s[^<>/]*)?>\s*(?:<!\[CDATA\[)?([^<\s][^<\n]*?)(?:\]\]>)?\s*</",
    // JSON and YAML, with the value on another line.
    r#""NAME":\s*(?:\{\s*"value":|\n)\s*"([^"\n]+)"[^:]"#,
    r"NAME: *\r?\n +([^\s:#-][^\s:]*) *\r?$",
    r"\bvalue: +(\S+) *\r?\n +name: +NAME *\r?$",
    // Make, TOML and properties.
    r"NAME *\?= *(\S+)",
    r#"NAME *= *(?:"""|''')(.+?)(?:"""|''')"#,
    r"NAME *= *\\\r?\n *(\S+)",
    // ODBC.
    r"; *(?:password|pwd)=\{([^}\n]+)\}",
    // Docker, web servers, Redis and LDAP.
    r#"^\s*(?:env|setenv|\w+_param) +NAME +(?:["']([^"'\n]+)|([^\s;]+))"#,
    r#"(?:^\s*|--)(?:requirepass|masterauth|bindpw) +(?:["']([^"'\n]+)|(\S+))"#,
];

const IN_ADDRESSES: [&str; 4] = [
    // Go's, and Oracle's.
    r#":([^\s:("'`]+)@tcp\("#,
    r"thin:\w+/([^\s@]+)@",
    // A URL whose password is not escaped. A host has a dot, and a port is no password.
    r#"://[\w%-]*:(\d*[a-z+][\w+=.-]*[/?#][^\s"'`<>@]*[\w+=])@[\w-]"#,
    // A URL whose slashes JSON has escaped.
    r#":\\/\\/[\w.%-]*:([^\s"\\@]+)@"#,
];

/// In a server's value every such place counts, even if it holds a word that is usual in examples.
const LOGINS: [&str; 2] = [
    r#"://[^\s/":]*:([^\s/"]+)@"#,
    // Without a scheme: `user:PASSWORD@tcp(db)` and `user/PASSWORD@db:1521`.
    r"(?:^|[\s=])[\w.-]+[:/]([^\s/@]+)@(?:tcp\(|//|[\w.-]+:[0-9]{2,5}\b)",
];

/// No longer token is sought, so a long line costs no more than many short ones.
const MAX_TOKEN_BYTES: usize = 4096;

/// In a pattern, `NAME` stands for a password's name, and the one group that matches is the password.
fn any_of(patterns: &[&str]) -> Regex {
    let name = format!(r"[\w.-]*(?:{})", PASSWORD_ENDS.join("|"));
    compiled(&format!("(?im){}", patterns.join("|").replace("NAME", &name)))
}

/// In no order, and they may overlap.
pub(super) fn find(text: &str, origin: Origin) -> Vec<Secret> {
    static ANY_TEXT: LazyLock<Regex> = LazyLock::new(|| any_of(&IN_ANY_TEXT));
    static SETTINGS: LazyLock<Regex> = LazyLock::new(|| any_of(&IN_SETTINGS));
    static ADDRESSES: LazyLock<Regex> = LazyLock::new(|| any_of(&IN_ADDRESSES));
    // Most texts have no such name and no address, and then nothing is compiled.
    let has_a_name = nearby::ends_of_names(text).next().is_some()
        || OTHER_NAMES.iter().any(|name| text.contains(name));
    let may_be_a_login = |word: &str| word.split_once(':').is_some_and(|(_, it)| it.contains('@'));
    let has_an_address = text.contains('@') && text.split_ascii_whitespace().any(may_be_a_login);
    let mut passwords: Vec<Range<usize>> = Vec::new();
    for (pattern, may_match) in [
        (&SETTINGS, has_a_name && origin == Origin::Settings),
        (&ANY_TEXT, has_a_name),
        (&ADDRESSES, has_an_address),
    ] {
        if may_match {
            passwords.extend(groups(pattern, text));
        }
    }
    if origin == Origin::Settings {
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            passwords.extend(after_space(line).map(|own| start + own.start..start + own.end));
            start += line.len();
        }
    }
    let is_real = |value: &str| !value.is_empty() && !is_a_stand_in(value);
    passwords.retain(|range| text.get(range.clone()).is_some_and(is_real));
    let passwords = passwords.into_iter().map(|at| Secret::new(PASSWORD, at, Evidence::Certain));
    let tokens = bearer_tokens(text).map(|at| Secret::new(KEY, at, Evidence::Certain));
    passwords.chain(tokens).collect()
}

pub(super) fn logins(text: &str) -> Vec<Secret> {
    static ANY_LOGIN: LazyLock<Regex> = LazyLock::new(|| any_of(&LOGINS));
    let places = text.contains('@').then(|| groups(&ANY_LOGIN, text)).into_iter().flatten();
    places.map(|at| Secret::new(PASSWORD, at, Evidence::Possible).labelled("password")).collect()
}

fn groups(pattern: &Regex, text: &str) -> impl Iterator<Item = Range<usize>> {
    let matches = pattern.captures_iter(text.as_bytes());
    matches.filter_map(|all| Some(all.iter().skip(1).flatten().next()?.range()))
}

fn bearer_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let tokens = text.match_indices("Bearer ").map(|(at, opening)| {
        let start = at + opening.len();
        let mut rest = text[start..].char_indices();
        let end = rest.find(|&(length, c)| length >= MAX_TOKEN_BYTES || " \r\n\"'`\\,".contains(c));
        start..end.map_or(text.len(), |(length, _)| start + length)
    });
    tokens
        .filter(|range| looks_random(&text[range.clone()]) && !is_a_stand_in(&text[range.clone()]))
}

/// The value of a line that is a password's name and one word, with only space between them.
fn after_space(line: &str) -> Option<Range<usize>> {
    let line = line.trim_end();
    let (name, value) = line.trim_start().trim_start_matches("ENV ").split_once([' ', '\t'])?;
    let value = value.trim_start();
    let is_a_name = name.chars().all(is_in_name)
        && Name::of_a_credential(name).is_some_and(|name| name.is_password);
    let inner = value.trim_matches(['"', '\'']);
    // Gradle has `storePassword props.release`, which names a variable.
    let is_a_word =
        !inner.contains([' ', '\t', '=', ':', '[']) && (inner != value || !inner.contains('.'));
    let end = line.trim_end_matches(['"', '\'']).len();
    (is_a_name && is_a_word).then(|| end - inner.len()..end)
}

#[cfg(test)]
mod tests {
    use crate::secret::{blank, blank_settings};

    #[test]
    fn a_secret_in_a_statement_an_address_or_a_header_is_blanked() {
        for (text, secret) in [
            ("CREATE USER shop WITH PASSWORD '§';", "hun ter"),
            ("create login shop with password = N'§';", "hunter"),
            ("CREATE USER shop IDENTIFIED WITH caching_sha2_password BY '§';", "hunter"),
            ("sql.Open(\"mysql\", \"root:§@tcp(db:3306)/shop\")", "hunter"),
            ("jdbc:oracle:thin:scott/§@db:1521/x", "hunter"),
            ("postgres://app:§@db/x", "hun/t#e?r"),
            (r#"{"url": "postgres:\/\/app:§@db\/x"}"#, "hunter"),
            ("var c = \"Server=db;Password = §;\";", "hunter"),
            ("connectionString=\"User ID=sa;Password=&quot;§&quot;\"", "hunter"),
            ("Authorization: Bearer §", "Zx9qLm42Rt7wQ"),
        ] {
            assert_eq!(blank(&text.replace('§', secret)), text.replace('§', "[secret]"));
        }
    }

    #[test]
    fn a_setting_is_blanked_in_each_formats_own_way_to_write_it() {
        for text in [
            "FROM a\nENV DB_PASSWORD §\r\nrequirepass §\n  storePassword '§'\nENV DB_PASS §",
            "env  DB_PASSWORD §\nSetEnv DB_PASSWORD §\n  fastcgi_param DB_PASSWORD §;\n",
            r#"<Parameter Name="Password" Kind="a" Value="§"/><entry key="db.password">§</entry>"#,
            "<name>ConnectionPassword</name>\r\n<value>§</value>",
            "command: redis-server --requirepass § --save",
            "<key>Password</key>\n<string>§</string>",
            "<password><![CDATA[§]]></password>\n<password>\n  §\n</password>",
            r#"<wsse:Password Type="Text">§</wsse:Password>"#,
            "\"adminPassword\": {\n  \"value\": \"§\"\n},\n\"password\":\n  \"§\",",
            "password:\r\n  §\r\nenv:\n- value: §\n  name: DB_PASSWORD\n",
            "DB_PASSWORD ?= §\npassword = \"\"\"§\"\"\"\ndb.password=\\\n  §\n",
            "url: Driver={x};Uid=a;Pwd={§};",
        ] {
            assert_eq!(blank_settings(&text.replace('§', "hunter")), text.replace('§', "[secret]"));
        }
    }

    #[test]
    fn a_quoted_password_is_blanked_with_its_spaces() {
        let text = "requirepass \"§\"\nENV DB_PASSWORD '§'\n<password>§</password>";
        assert_eq!(blank_settings(&text.replace('§', "Two Words")), text.replace('§', "[secret]"));
    }

    #[test]
    fn prose_and_addresses_that_only_sound_like_one_are_no_secret() {
        let text = "A tenant is identified by 'tenant_id'. Sign in with password 'wrong'.\n\
            Open http://localhost:PORT/users/@me or git+ssh://git.example:acme/tools.git@v1.\n\
            The password reset uses Pbkdf2Sha256V3 now.";
        assert_eq!(crate::secret::find(text), []);
    }

    #[test]
    fn references_and_sentences_stay() {
        let text = "ENV DB_PASSWORD $GIVEN\nstorePassword props.release\npassword must be long\n\
            ALTER USER a PASSWORD '%s'\n%s:%s@tcp(%s)/db\nroot@tcp(db)\nBearer ${TOKEN}\nBearer tokens\n\
            <password>${env.DB}</password>\npassword:\n  type: text\nhttp://host:80/a@b\n\
            \"password\": {\n  \"type\": \"text\"\n}\n<label name=\"password\">Kennwort</label>\n";
        assert_eq!(blank_settings(text), text);
    }
}
