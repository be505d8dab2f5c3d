//! `lwc agent add --option KEY=VALUE`. No message here quotes a value, as any may be a secret.

use super::stop::Stop;
use crate::engine::Engine;
use crate::nearest::did_you_mean;
use crate::package::Package;
use crate::package::literal_secrets::{is_possibly_in, variable_name};
use crate::package::manifest::Dependency;
use crate::package::template::Template;
use crate::refusal::Refusal;

/// The options that were given, with the keys that the packages declare.
pub struct GivenOptions<'a> {
    pairs: Vec<(&'a str, &'a str)>,
    declared: Vec<String>,
}

impl<'a> GivenOptions<'a> {
    pub fn parse(arguments: &'a [String]) -> Result<Self, Stop> {
        let pairs = arguments.iter().map(|argument| argument.split_once('='));
        let usage = || Stop::Usage("`--option` takes KEY=VALUE".into());
        Ok(Self { pairs: pairs.collect::<Option<_>>().ok_or_else(usage)?, declared: Vec::new() })
    }

    /// Gives the package those of the options that it declares.
    pub fn apply(&mut self, engine: &Engine, package: &Package, dependency: &mut Dependency) {
        self.declared.extend(package.options.keys().cloned());
        for (key, value) in &self.pairs {
            let Some(is_sensitive) = package.options.get(*key) else { continue };
            let is_text = !Template::parse(value).is_ok_and(|it| it.as_literal().is_none());
            let mut value = value.to_string();
            if is_text
                && !value.is_empty()
                && (*is_sensitive || is_possibly_in(key, &value.as_str().into()))
            {
                let variable = variable_name(&format!("{}_{key}", dependency.name));
                engine.warn(format!(
                    "the option `{key}` may be a secret and is not saved; set {variable} where the hosts run"
                ));
                value = Template::reference(&variable).to_string();
            }
            dependency.options.insert(key.to_string(), value);
        }
    }

    pub fn refuse_unknown(&self) -> Result<(), Refusal> {
        let declared = || self.declared.iter().map(String::as_str);
        match self.pairs.iter().find(|(key, _)| !declared().any(|known| known == *key)) {
            Some((key, _)) => Err(Refusal::general(
                format!("the package declares no option `{key}`{}", did_you_mean(key, declared())),
                "Check its spelling",
            )),
            None => Ok(()),
        }
    }
}
