//! Flags that say which processes may be traced.

use clap::Args;
use wakeline_engine::config::{Layer, Tracing};
#[cfg(target_os = "linux")]
use wakeline_engine::trace::{Users, users::Account};

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub(crate) struct SelectionArgs {
    /// This user's processes, by name or number; can be repeated [default: yours, also under sudo]
    #[arg(long = "user", value_name = "USER")]
    users: Vec<String>,
    /// Every user's processes
    #[arg(long, conflicts_with = "users")]
    all_users: bool,
    /// Only agents in or below this control group, by path or name; can be repeated
    #[arg(long, value_name = "GLOB")]
    include_cgroup: Vec<String>,
    /// No agents in or below this control group; can be repeated
    #[arg(long, value_name = "GLOB")]
    exclude_cgroup: Vec<String>,
    /// Only agents with this program's name or command line; can be repeated
    #[arg(long, value_name = "GLOB")]
    include_command: Vec<String>,
    /// No processes with this program's name or command line; can be repeated
    #[arg(long, value_name = "GLOB")]
    exclude_command: Vec<String>,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux selects processes"))]
impl SelectionArgs {
    #[cfg(target_os = "linux")]
    pub(crate) fn users(&self) -> anyhow::Result<Users> {
        if self.all_users {
            return Ok(Users::All);
        }
        if self.users.is_empty() {
            return Ok(Users::Only(vec![Account::calling().uid]));
        }
        let uids = self.users.iter().map(|name| Ok(Account::named(name)?.uid));
        uids.collect::<anyhow::Result<_>>().map(Users::Only)
    }

    pub(crate) fn settings(&self) -> Layer {
        let trace = Tracing {
            include_cgroups: self.include_cgroup.clone(),
            exclude_cgroups: self.exclude_cgroup.clone(),
            include_commands: self.include_command.clone(),
            exclude_commands: self.exclude_command.clone(),
            ..Tracing::default()
        };
        Layer { trace, ..Layer::default() }
    }
}
