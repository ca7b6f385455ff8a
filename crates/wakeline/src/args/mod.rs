//! Flags that several commands share.

mod event;
mod forward;
mod heal;
mod limits;
mod period;
mod selection;
mod tls;
mod values;
mod verify;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use wakeline_engine::config::Layer;
use wakeline_engine::read::{Checks, Period, SessionFilter};
use wakeline_model::{BadProjectName, Keep, Labels, Project, SessionStatus, parse_tag};

pub(crate) use self::event::EventArgs;
pub(crate) use self::forward::{EndpointArgs, ForwardArgs, TeamArgs};
pub(crate) use self::heal::{HealArgs, ModeArg};
pub(crate) use self::period::{PeriodArgs, Preset, Window};
pub(crate) use self::selection::SelectionArgs;
pub(crate) use self::tls::TlsArgs;
pub(crate) use self::values::{address, one_of, session_name, wait};
pub(crate) use self::verify::VerifyArgs;

/// How to label and what to keep of what is recorded.
#[derive(Args)]
pub(crate) struct RecordArgs {
    /// The agent's name [default: guessed]
    #[arg(long, value_name = "NAME", env = "WAKELINE_AGENT")]
    agent: Option<String>,
    /// Tag the session; can be repeated
    #[arg(long = "tag", value_name = "KEY=VALUE", env = "WAKELINE_TAG", value_parser = tag)]
    tags: Vec<(String, String)>,
    /// Keep prompts, replies and tool results, or only names, counts and times [default: full]
    #[arg(long, env = "WAKELINE_CONTENT", value_parser = one_of::<Keep>())]
    content: Option<Keep>,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterArgs {
    /// Only sessions of this agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only sessions with this tag; can be repeated
    #[arg(long = "tag", value_name = "KEY[=VALUE]", value_parser = tag)]
    tags: Vec<(String, String)>,
    /// Only sessions with one of these statuses
    #[arg(long = "status", value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<SessionStatus>())]
    statuses: Vec<SessionStatus>,
    /// Only sessions that called this model; `*` matches anything
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Only sessions in this folder or below it
    #[arg(long, value_name = "PATH")]
    folder: Option<PathBuf>,
    /// Only sessions of this user
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only pinned sessions
    #[arg(long)]
    pinned: bool,
    /// Only sessions whose hard checks all passed in the end, or of which one failed
    #[arg(long, value_name = "OUTCOME", value_parser = one_of::<Checks>())]
    checks: Option<Checks>,
}

#[derive(Args)]
pub(crate) struct ListArgs {
    /// List at most this many; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl RecordArgs {
    pub(crate) fn is_any_given(&self) -> bool {
        self.agent.is_some() || !self.tags.is_empty() || self.content.is_some()
    }

    pub(crate) fn labels(&self) -> Labels {
        let tags = self.tags.iter().cloned().collect();
        Labels {
            agent: self.agent.clone().filter(|name| !name.is_empty()),
            tags,
            ..Labels::default()
        }
    }

    pub(crate) fn settings(&self) -> Layer {
        Layer { content: self.content, ..Layer::default() }
    }
}

impl FilterArgs {
    pub(crate) fn during(&self, period: Period) -> Result<SessionFilter> {
        // A folder that is gone can still have sessions.
        let resolve = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path));
        let folder = self.folder.as_ref().map(resolve).transpose()?;
        let wanted =
            |(name, value): (String, String)| (name, Some(value).filter(|it| !it.is_empty()));
        Ok(SessionFilter {
            agent: self.agent.clone(),
            user: self.user.clone(),
            folder: folder.map(|path| path.to_string_lossy().into_owned()),
            model: self.model.clone(),
            tags: self.tags.iter().cloned().map(wanted).collect(),
            statuses: self.statuses.clone(),
            pinned: self.pinned.then_some(true),
            checks: self.checks,
            period,
            ..SessionFilter::default()
        })
    }
}

impl ListArgs {
    /// One more than is shown, to learn whether there are more.
    pub(crate) fn to_fetch(&self) -> Option<usize> {
        (self.limit > 0).then(|| self.limit.saturating_add(1))
    }

    /// Cuts the list to the limit, and says so.
    pub(crate) fn cut<T>(&self, list: &mut Vec<T>) {
        if self.limit > 0 && list.len() > self.limit {
            list.truncate(self.limit);
            crate::ui::note(format!("These are the latest {}; --limit 0 lists all.", self.limit));
        }
    }
}

pub(crate) fn tag(text: &str) -> Result<(String, String), &'static str> {
    parse_tag(text).ok_or("a tag needs a name, as in team=search")
}

/// An empty variable counts as none.
pub(crate) fn project(name: &str) -> Result<Project, BadProjectName> {
    if name.is_empty() { Ok(Project::default()) } else { Project::named(name) }
}
