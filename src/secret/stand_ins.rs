//! What people write in the place of a secret: a reference, a placeholder or an example.

/// What people write into a key that is only an example.
const EXAMPLE_MARKS: [&str; 9] =
    ["EXAMPLE", "example", "xxxxx", "XXXXX", "00000000", "your", "YOUR", "REDACTED", "placeholder"];
/// What people write for a password, alone or joined as in `my_password`.
const PASSWORD_WORDS: &str = "password passwd pass pwd pw secret token key changeme redacted \
    example placeholder my your the db api access user here foo bar mypassword yourpassword";
/// How the languages of builds and deployments refer to a value.
const REFERENCE_STARTS: [&str; 7] =
    ["var.", "local.", "data.", "dependency.", "env.", "params.", "project."];
/// What a schema or a form says of a password.
const NOT_VALUES: &str =
    "true false yes no on off null nil none undefined string str text required optional";

pub fn is_an_example(value: &str) -> bool {
    EXAMPLE_MARKS.iter().any(|mark| value.contains(mark))
}

/// Also what someone typed to stand for a key: a run of the alphabet or of the digits.
pub fn is_made_up(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    is_a_stand_in(value)
        || ["123456", "abcdef", "abc123", "a1b2c3"].iter().any(|run| lowered.contains(run))
}

/// A wider net than [`is_an_example`], which a real key falls into now and then.
pub fn may_be_a_placeholder(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let mut signs = "< * ... xxx your example changeme placeholder replace".split(' ');
    signs.any(|sign| lowered.contains(sign))
}

pub fn stands_for_a_password(password: &str, user: &str) -> bool {
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_usual_word = |word: &str| {
        PASSWORD_WORDS.split_ascii_whitespace().any(|usual| usual.eq_ignore_ascii_case(word))
    };
    password == user
        || password.starts_with(['$', '{', '<', '['])
        || password.ends_with(['}', '>', ']'])
        || password.starts_with('%') && (password.len() == 2 || password.ends_with(['%', 's']))
        || password.contains('_') && is_variable(password)
        || password.chars().all(|c| "xX*.…•".contains(c))
        || password.split(['_', '-']).all(is_usual_word)
}

/// A reference, a path, a placeholder, a type or a version.
pub fn is_a_stand_in(value: &str) -> bool {
    let is_call = value.ends_with('(')
        || value.contains('(') && value.trim_end_matches([',', ';']).ends_with(')');
    let bare = value.trim_end_matches([',', ';', '}']);
    let is_version = bare.contains('.')
        && bare.trim_start_matches(['^', '~']).split('.').all(|it| it.parse::<u8>().is_ok());
    let is_reference = REFERENCE_STARTS.iter().any(|start| bare.starts_with(start))
        && bare.chars().all(|c| c.is_ascii_alphabetic() || "_.".contains(c))
        && bare.to_ascii_lowercase().contains("pass");
    let is_mavens = bare.contains('.') && bare.starts_with('@') && bare.ends_with('@');
    stands_for_a_password(value, "")
        || is_call
        || is_version
        || is_mavens
        || is_reference
        || ["String!", "String?", "&quot", "\\"].contains(&bare)
        || ["${", "{{", "#{", "$(", "%("].iter().any(|mark| value.contains(mark))
        || ["/", "./", "~/", "*", "!vault", "!secret", "!Ref", "!Sub", "!GetAtt ", "!ENV ", "op://"]
            .iter()
            .any(|mark| value.starts_with(mark))
        || is_an_example(value)
        || NOT_VALUES.split(' ').any(|word| word.eq_ignore_ascii_case(bare))
}
