//! Turns a launch into the command to run: fills in references, and finds the folder and the
//! program. An error quotes the text with its references, and so never a variable's value.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

use super::command_line::Launch;
use super::env_file;
use crate::environment::{Environment, Os};
use crate::fragment::Location;
use crate::package::server::Endpoint;
use crate::package::template::{Template, USER_HOME, WORKSPACE_FOLDER};
use crate::scope::{self, Scope};
use crate::{platform, regular_file, text};

/// Has a folder for each plugin's own data, which outlasts its updates. It is in the home folder.
pub const DATA_FOLDER: &str = ".lwc/data";
const MAX_ENV_FILE_BYTES: u64 = 1 << 20;
const NO_ROOT: &str = "no project was found at or above the folder that the host started it in; \
    start the host in the project";

pub fn prepare(launch: &Launch, environment: &Environment) -> Result<Command> {
    let found = || scope::project_of(launch.location, environment, &environment.working_dir);
    let above = |root| scope::project_above(environment, root, launch.program.levels_up);
    let root = launch.root.as_deref().or_else(found).map(above).transpose();
    let root = root.map_err(anyhow::Error::msg)?.map(PathBuf::from);
    let base = match launch.location {
        Location::Local | Location::Personal => root.clone().context(NO_ROOT)?,
        Location::Global => environment.home.clone().context("the home folder is not known")?,
        Location::Managed => Scope::managed(environment).root.into(),
    };
    let program = &launch.program;
    let mut values = Values { environment, root, from_file: BTreeMap::new() };
    if let Some(file) = &program.env_file {
        let must_stay_inside = launch.location.is_project();
        values.from_file = read_env_file(&values.path(file, &base)?, &base, must_stay_inside)
            .with_context(|| format!("the `env_file` {file}"))?;
        values.from_file.retain(|name, _| !launch.kept.contains(name));
    }
    let cwd = program.cwd.as_ref().map(|cwd| values.path(cwd, &base)).transpose()?;
    // A global server often works on whichever project its host is in.
    let folder = match (&cwd, launch.location) {
        (Some(cwd), _) => cwd.clone(),
        (None, Location::Local | Location::Personal | Location::Managed) => base.clone(),
        (None, Location::Global) => environment.working_dir.clone(),
    };
    ensure!(folder.is_dir(), "the `cwd` {} is no folder", program.cwd.clone().unwrap_or_default());
    let mut variables: BTreeMap<_, OsString> =
        values.from_file.iter().map(|(name, value)| (name, value.into())).collect();
    let path_variable = "PATH".to_string();
    if launch.location == Location::Managed {
        variables.extend(environment.system_path().map(|path| (&path_variable, path.into())));
    }
    for (name, value) in &program.env {
        variables.insert(name, values.fill(value)?);
    }
    let data = variables
        .iter()
        .find(|(name, _)| **name == "PLUGIN_DATA")
        .map(|(_, folder)| Path::new(folder));
    let is_a_plugins = |folder: &&Path| {
        folder.parent() == environment.home.as_ref().map(|home| home.join(DATA_FOLDER)).as_deref()
    };
    if let Some(folder) = data.filter(is_a_plugins) {
        platform::create_private_folders(folder)
            .context("the plugin's data folder cannot be made")?;
    }
    let own_path = variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let search_path = own_path.map(|(_, path)| path.as_os_str()).or(environment.variable("PATH"));
    // On Windows this also finds `npx.cmd`, whose arguments the standard library quotes as text.
    let found = which::which_in(values.fill(&program.command)?, search_path, cwd.unwrap_or(base));
    let mut command =
        Command::new(found.ok().with_context(|| format!("`{}` is not found", program.command))?);
    for arg in &program.args {
        command.arg(values.fill(arg)?);
    }
    for name in Endpoint::Stdio(program.clone()).variables().keys() {
        if values.get(name).is_none() {
            command.env_remove(name);
        }
    }
    command.env("PWD", &folder).envs(variables).current_dir(folder);
    Ok(command)
}

fn read_env_file(
    file: &Path,
    root: &Path,
    must_stay_inside: bool,
) -> Result<BTreeMap<String, String>> {
    let real = platform::canonicalize(file).context("it cannot be opened; create it")?;
    ensure!(
        !must_stay_inside || real.starts_with(platform::canonicalize(root)?),
        "it lies outside the project; put the file itself in the project"
    );
    let bytes = regular_file::read(&real, MAX_ENV_FILE_BYTES)?;
    let variables = env_file::parse(&text::decode(&bytes).text);
    Ok(variables.map_err(|line| anyhow!("line {line} is not NAME=VALUE"))?.into_iter().collect())
}

/// What references stand for.
struct Values<'a> {
    environment: &'a Environment,
    root: Option<PathBuf>,
    from_file: BTreeMap<String, String>,
}

impl Values<'_> {
    fn get(&self, name: &str) -> Option<OsString> {
        match name {
            WORKSPACE_FOLDER => self.root.clone().map(OsString::from),
            USER_HOME => self.environment.home.clone().map(OsString::from),
            _ => {
                let in_file = self.from_file.get(name).filter(|value| !value.is_empty());
                in_file.map(OsString::from).or_else(|| self.handed_by_host(name))
            }
        }
    }

    /// For a variable that is not set, some hosts hand on the text of the reference.
    fn handed_by_host(&self, name: &str) -> Option<OsString> {
        let value = match self.environment.os {
            Os::Windows => self.environment.variable(&name.to_ascii_uppercase())?,
            Os::Linux | Os::Mac => self.environment.variable(name)?,
        };
        let unfilled = [format!("${{{name}}}"), format!("${{env:{name}}}")];
        unfilled.iter().all(|text| value != text.as_str()).then(|| value.into())
    }

    fn fill(&self, template: &Template) -> Result<OsString> {
        template.expand(&|name| self.get(name)).map_err(|name| match name {
            WORKSPACE_FOLDER => anyhow!(NO_ROOT),
            USER_HOME => anyhow!("the home folder is not known"),
            _ => anyhow!("{name} is not set; set it where the host runs, or in the `env_file`"),
        })
    }

    fn path(&self, template: &Template, base: &Path) -> Result<PathBuf> {
        let path = PathBuf::from(self.fill(template)?);
        Ok(match (path.strip_prefix("~"), &self.environment.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        })
    }
}
