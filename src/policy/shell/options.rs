//! Reads a word as programs read their options.

/// Whether one of the words of a table's cell is this one.
pub fn lists(cell: &str, word: &str) -> bool {
    cell.split(' ').any(|listed| listed == word)
}

pub fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether a long option has no value, whichever program has it.
pub fn is_known_flag(name: &str) -> bool {
    const FLAGS: &str = "--rm --yes --frozen --locked --quiet --silent --verbose --interactive \
        --tty --detach --recursive --foreground --null --login --paginate";
    name.starts_with("--no-") || lists(FLAGS, name)
}

pub struct Options<'w> {
    /// Each with its dashes. `-la` has two, and only the last of a bundle can have a value.
    pub names: Vec<String>,
    /// As in `--file=x` or `-fx`.
    pub attached: Option<&'w str>,
}

impl<'w> Options<'w> {
    /// `word` is an option. `takes_value` knows the names that end a bundle.
    pub fn of(word: &'w str, takes_value: impl Fn(&str) -> bool) -> Self {
        if word.starts_with("--") || takes_value(word) {
            let (name, attached) = word.split_once('=').unzip();
            return Self { names: vec![name.unwrap_or(word).into()], attached };
        }
        let mut names = Vec::new();
        for (at, letter) in word.char_indices().skip(1) {
            let (name, rest) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
            let has_value = takes_value(&name) || rest.starts_with('=');
            names.push(name);
            if has_value {
                let attached = (!rest.is_empty()).then(|| rest.trim_start_matches('='));
                return Self { names, attached };
            }
        }
        Self { names, attached: None }
    }

    pub fn last(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn has_any_of(&self, cell: &str) -> bool {
        self.names.iter().any(|name| lists(cell, name))
    }
}
