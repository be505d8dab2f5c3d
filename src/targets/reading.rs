//! Where a host looks for the parts that are files. An adapter declares all such places, and the
//! engine picks among them for all hosts at once.

use std::path::PathBuf;

use super::translation::{Translation, command, rule};
use crate::fragment::{Format, Fragment, Keys};
use crate::package::PackageId;

/// A fragment and the file that it belongs in.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub path: PathBuf,
    pub fragment: Fragment,
}

/// What one program reads. A host whose releases or programs differ has several.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The one to use when the host is alone comes first.
    pub sources: Vec<Source>,
    /// Of several copies, the model gets one.
    pub keeps_one: bool,
    /// It reads what its files name as `@path`.
    pub follows_imports: bool,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub form: Form,
    pub usage: Usage,
    /// The host does not read it while one of these files exists.
    pub hidden_by: Vec<PathBuf>,
    /// What must be written as well for the host to read it.
    pub needs: Option<Placement>,
    /// Where one person's own file can hide it: what keeps a team's text there in view all the same.
    pub safeguard: Option<Placement>,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A Markdown file that takes a marked block.
    Block,
    /// A folder of rule files, each of which begins with `front_matter`.
    Rules { extension: &'static str, front_matter: &'static str },
    /// A config file with a setting for each package that takes text.
    Setting { format: Format, keys: Vec<(PackageId, Keys)> },
    /// A folder of Skills.
    Skills,
    /// A folder with a file for each part, in the host's own form.
    Translated(&'static dyn Translation),
    /// Files of these names in the project's folders, each read for the files beside and below it.
    InFolders(&'static [&'static str]),
    /// The host has no rules with a scope, so a line of its instructions says when to read the
    /// rule. The folder has a copy of each rule that has no file in the project.
    Pointed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Always,
    /// Only a file that the user has made, such as the part's own source.
    IfPresent,
    /// The host may read it, depending on a setting or a release: that makes a double, and is
    /// nothing to rely on.
    Never,
}

impl Reading {
    pub fn all(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { sources: sources.into_iter().collect(), keeps_one: false, follows_imports: false }
    }

    /// The host reads only the first that exists.
    pub fn first(sources: impl IntoIterator<Item = Source>) -> Self {
        let mut earlier = Vec::new();
        Self::all(sources.into_iter().map(|source| {
            let source = source.unless(&earlier);
            earlier.push(source.path.clone());
            source
        }))
    }

    /// `skills` in each of these folders.
    pub fn skills(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        Self::all(folders.into_iter().map(|folder| Source::skills(folder.join("skills"))))
    }

    /// One folder, with a file for each part.
    pub fn translated(folder: PathBuf, form: &'static dyn Translation) -> Self {
        Self::all([Source::translated(folder, form)])
    }

    pub fn and(mut self, sources: impl IntoIterator<Item = Source>) -> Self {
        self.sources.extend(sources);
        self
    }

    pub fn following_imports(self) -> Self {
        Self { follows_imports: true, ..self }
    }

    pub fn keeping_one(self) -> Self {
        Self { keeps_one: true, ..self }
    }
}

impl Source {
    pub fn new(path: PathBuf, form: Form) -> Self {
        Self {
            path,
            form,
            usage: Usage::Always,
            hidden_by: Vec::new(),
            needs: None,
            safeguard: None,
        }
    }

    pub fn block(file: PathBuf) -> Self {
        Self::new(file, Form::Block)
    }

    pub fn rules(folder: PathBuf, extension: &'static str, front_matter: &'static str) -> Self {
        Self::new(folder, Form::Rules { extension, front_matter })
    }

    pub fn skills(folder: PathBuf) -> Self {
        Self::new(folder, Form::Skills)
    }

    pub fn translated(folder: PathBuf, form: &'static dyn Translation) -> Self {
        Self::new(folder, Form::Translated(form))
    }

    pub fn translation(&self) -> Option<&'static dyn Translation> {
        match self.form {
            Form::Translated(form) => Some(form),
            Form::Pointed => Some(&rule::COMMON),
            _ => None,
        }
    }

    /// Whether it is a folder of Skills that takes commands.
    pub fn is_for_skills(&self) -> bool {
        self.translation().is_some_and(|form| form.suffix() == command::SKILL_FILE)
    }

    pub fn if_present(self) -> Self {
        Self { usage: Usage::IfPresent, ..self }
    }

    pub fn never_relied_on(self) -> Self {
        Self { usage: Usage::Never, ..self }
    }

    pub fn unless(mut self, hiders: &[PathBuf]) -> Self {
        self.hidden_by.extend_from_slice(hiders);
        self
    }

    pub fn needing(self, path: PathBuf, fragment: Fragment) -> Self {
        Self { needs: Some(Placement { path, fragment }), ..self }
    }

    pub fn safeguarded_by(self, path: PathBuf, fragment: Fragment) -> Self {
        Self { safeguard: Some(Placement { path, fragment }), ..self }
    }

    /// Whether lwc may have files of its own below the path.
    pub fn is_folder(&self) -> bool {
        !matches!(self.form, Form::Block | Form::Setting { .. } | Form::InFolders(_))
    }

    /// A setting holds the text of one package, and a host has only so many.
    pub fn takes(&self, package: PackageId) -> bool {
        match &self.form {
            Form::Setting { keys, .. } => keys.iter().any(|(id, _)| *id == package),
            _ => true,
        }
    }

    /// The file that holds a package's instructions, or the file or folder of the named part.
    pub fn holder(&self, package: PackageId, name: &str) -> PathBuf {
        match &self.form {
            Form::Block | Form::Setting { .. } => self.path.clone(),
            Form::Rules { extension, .. } => {
                self.path.join(format!("{}.{extension}", package.file_stem()))
            }
            Form::Skills | Form::InFolders(_) => self.path.join(name),
            Form::Translated(form) => self.path.join(form.file_stem(name) + form.suffix()),
            Form::Pointed => self.path.join(format!("{name}.md")),
        }
    }

    /// What goes into the holder; `None` in a folder of named parts.
    pub fn instructions(&self, package: PackageId, text: &str) -> Option<Fragment> {
        Some(match &self.form {
            Form::Block => package.block(text),
            Form::Rules { front_matter: "", .. } => Fragment::File { text: text.into() },
            Form::Rules { front_matter, .. } => {
                Fragment::File { text: format!("---\n{front_matter}\n---\n\n{text}") }
            }
            Form::Setting { format, keys } => {
                let (_, keys) = keys.iter().find(|(id, _)| *id == package)?;
                Fragment::Entry {
                    format: *format,
                    keys: keys.clone(),
                    value: package.block(text).text().into(),
                }
            }
            Form::Skills | Form::Translated(_) | Form::InFolders(_) | Form::Pointed => return None,
        })
    }
}
