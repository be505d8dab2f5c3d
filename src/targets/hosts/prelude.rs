//! The words that adapters are written in.

pub use std::path::{Path, PathBuf};

pub use serde_json::{Map, Value, json};

pub use crate::environment::Os;
pub use crate::fragment::Format::{self, Json, Jsonc, Toml, Yaml};
pub use crate::fragment::Fragment;
pub use crate::fragment::SurfaceKind::{self, *};
pub use crate::package::hook::Event;
pub use crate::package::server::Field;
pub use crate::policy::{Level, Pattern};
pub use crate::targets::dialect::{Inheritance, Options, Remote, Scopes, Spelling, Switch, Unit};
pub use crate::targets::hooks::reply::{Outcome, Reply};
pub use crate::targets::hooks::{HookDialect, Layout};
pub use crate::targets::layers::{Layers, strings};
pub use crate::targets::loading::*;
pub use crate::targets::policy::{OwnRules, RulesPlace};
pub use crate::targets::row::*;
pub use crate::targets::table::{HookSwitch, SystemDir, Table};
pub use crate::targets::tool_names::ToolNames;
pub use crate::targets::translation::command::{self, CommandForm};
pub use crate::targets::translation::rule::{self, Globs, RuleForm};
pub use crate::targets::translation::subagent::{self, SubagentForm};
pub use crate::targets::{
    AgentTarget, Dialect, Form, HookCall, Inquiry, McpClient, Obstacle, OutsideLimits, Placement,
    Reading, Servers, Site, Source, Surface, SurfaceMode, Verdict,
};
pub(super) use crate::targets::{bridge, hook, hooks};
