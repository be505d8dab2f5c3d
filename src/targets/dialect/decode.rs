//! A host's entry as a server.

use serde_json::Value;

use super::grammar::{Dialect, Tag};
use super::key_path::Entry;
use crate::package::server::{
    Address, Endpoint, Field, OAuth, Program, Server, Templates, Transport,
};
use crate::package::template::{Template, is_variable_name};

pub struct DecodedEntry {
    pub server: Server,
    /// The entry's keys that a server has no field for.
    pub rest: Entry,
    /// The keys that say nothing of the command or the address: those in `rest`, and the options.
    pub optional_keys: Vec<String>,
    /// The variables that now stand for what the host would ask the user for.
    pub inputs: Vec<String>,
    /// The entry does not say its transport, and its address looks like one for SSE.
    pub is_sse_by_guess: bool,
}

/// The cause of a failure, which quotes no value.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Default)]
pub struct Reading {
    /// Read what the user meant, also in other hosts' words, and not only what this host does.
    pub is_lenient: bool,
    pub inputs: Vec<String>,
}

/// An entry, less the keys that have been read.
struct Reader<'d> {
    dialect: &'d Dialect,
    rest: Entry,
    reading: Reading,
    is_sse_by_guess: bool,
}

impl Dialect {
    /// What the host does with the entry.
    pub fn decode(&self, entry: &Value) -> Result<DecodedEntry> {
        self.read(entry, Reading::default())
    }

    /// What the user meant by the entry.
    pub fn decode_leniently(&self, entry: &Value) -> Result<DecodedEntry> {
        self.read(entry, Reading { is_lenient: true, ..Reading::default() })
    }

    fn read(&self, entry: &Value, reading: Reading) -> Result<DecodedEntry> {
        let mut rest = entry.as_object().ok_or("it is not a map")?.clone();
        (self.normalize)(&mut rest);
        if rest.get(self.command).is_some_and(Value::is_null) {
            rest.shift_remove(self.command);
        }
        let mut reader = Reader { dialect: self, rest, reading, is_sse_by_guess: false };
        let mut server = Server::from(match reader.rest.contains_key(self.command) {
            true => Endpoint::Stdio(reader.program()?),
            false => Endpoint::Remote(reader.address()?),
        });
        let Reader { mut rest, mut reading, is_sse_by_guess, .. } = reader;
        let optional_keys = rest.keys().cloned().collect();
        self.read_options(&mut rest, &mut server, &mut reading)?;
        Ok(DecodedEntry { server, rest, optional_keys, inputs: reading.inputs, is_sse_by_guess })
    }

    pub(super) fn template(
        &self,
        value: &Value,
        field: Field,
        reading: &mut Reading,
    ) -> Result<Template> {
        let place = field.name();
        let text = match value {
            Value::String(text) => text,
            Value::Number(_) | Value::Bool(_) => return Ok(Template::literal(&value.to_string())),
            _ => return Err(format!("`{place}` has a value that is not text. Put it in quotes")),
        };
        let meant =
            || reading.is_lenient.then(|| self.read_meant(text, field, &mut reading.inputs));
        let read = self.read_text(text, field).map(Ok).or_else(meant).unwrap_or(Err(None));
        read.map_err(|placeholder| {
            let what =
                placeholder.map_or("a placeholder or a command".into(), |it| format!("`{it}`"));
            format!(
                "`{place}` has {what}, which a manifest cannot carry. Refer to a variable instead"
            )
        })
    }
}

impl Reader<'_> {
    fn program(&mut self) -> Result<Program> {
        let dialect = self.dialect;
        self.take_tag(dialect.stdio_tag, &["stdio", "local"]);
        let mut words = self.list(Some(dialect.command));
        if dialect.args.is_some() && !words.is_empty() {
            words.extend(self.list(dialect.args));
        }
        let (command, args) = words.split_first().ok_or("its command is empty")?;
        let mut env = self.templates(dialect.env, Field::Env)?;
        for name in self.list(dialect.passed_variables) {
            let name = variable(&name)?;
            env.insert(name.into(), Template::reference(name));
        }
        let cwd = self.take(dialect.cwd.or(dialect.unconfirmed_cwd));
        let env_file = self.take(dialect.env_file);
        Ok(Program {
            command: self.template(command, Field::Command)?,
            args: args.iter().map(|arg| self.template(arg, Field::Args)).collect::<Result<_>>()?,
            cwd: cwd.map(|cwd| self.template(&cwd, Field::Cwd)).transpose()?,
            env,
            env_file: env_file.map(|file| self.template(&file, Field::EnvFile)).transpose()?,
            always_launched: false,
            levels_up: 0,
        })
    }

    fn address(&mut self) -> Result<Address> {
        let dialect = self.dialect;
        let is_sse = match dialect.sse.zip(dialect.http) {
            Some((sse, http)) if sse.tag.is_none() && sse.url != http.url => {
                self.rest.contains_key(sse.url)
            }
            _ => self.take_tag(dialect.sse.and_then(|sse| sse.tag), &["sse"]),
        };
        let remote = dialect.sse.filter(|_| is_sse).or(dialect.http);
        let tag = remote.and_then(|remote| remote.tag);
        let is_http = self.take_tag(tag, &["http", "streamable-http"]);
        let url =
            self.take(remote.map(|remote| remote.url)).ok_or("it has no command and no URL")?;
        let path = url.as_str().and_then(|url| url.split('?').next()).unwrap_or_default();
        self.is_sse_by_guess = dialect.falls_back_to_sse
            && !(is_sse || is_http)
            && path.trim_end_matches('/').ends_with("/sse");
        let mut headers = self.templates(dialect.headers, Field::Headers)?;
        if let Some(name) = self.take(dialect.bearer_variable) {
            let bearer = Template::literal("Bearer ").with_reference(variable(&name)?, None);
            headers.insert("Authorization".into(), bearer);
        }
        for (header, name) in self.map(dialect.header_variables)? {
            headers.insert(header, Template::reference(variable(&name)?));
        }
        Ok(Address {
            transport: if is_sse || self.is_sse_by_guess {
                Transport::Sse
            } else {
                Transport::Http
            },
            url: self.template(&url, Field::Url)?,
            headers,
            oauth: OAuth::default(),
        })
    }

    /// Takes the dialect's own tag, or a `type` that people copy from other hosts' files.
    fn take_tag(&mut self, own: Tag, types: &[&str]) -> bool {
        let mut tags = own.into_iter().chain(types.iter().map(|kind| ("type", *kind)));
        let given = tags.find(|(key, kind)| self.rest.get(*key).is_some_and(|given| given == kind));
        self.take(given.map(|(key, _)| key)).is_some()
    }

    fn take(&mut self, key: Option<&str>) -> Option<Value> {
        self.rest.shift_remove(key?).filter(|value| !value.is_null())
    }

    fn list(&mut self, key: Option<&str>) -> Vec<Value> {
        match self.take(key) {
            Some(Value::Array(list)) => list,
            other => other.into_iter().collect(),
        }
    }

    fn map(&mut self, key: Option<&str>) -> Result<Entry> {
        match self.take(key) {
            None => Ok(Entry::new()),
            Some(Value::Object(map)) => Ok(map),
            Some(_) => Err(format!("its `{}` is not a map", key.unwrap_or_default())),
        }
    }

    /// A null says that the variable has no value, which is as good as not naming it.
    fn templates(&mut self, key: &str, field: Field) -> Result<Templates> {
        let given = self.map(Some(key))?.into_iter().filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| Ok((name, self.template(&value, field)?))).collect()
    }

    fn template(&mut self, value: &Value, field: Field) -> Result<Template> {
        self.dialect.template(value, field, &mut self.reading)
    }
}

fn variable(name: &Value) -> Result<&str> {
    name.as_str().filter(|name| is_variable_name(name)).ok_or("it names a variable oddly".into())
}
