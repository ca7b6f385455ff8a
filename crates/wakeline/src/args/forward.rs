//! Flags that name an OTLP endpoint or a team server.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::Args;
use wakeline_engine::config::{Forward, Protocol, Team};
use wakeline_model::Keep;

use super::one_of;

#[derive(Args)]
#[command(next_help_heading = "Forwarding")]
pub(crate) struct ForwardArgs {
    /// Send what is recorded to this OTLP endpoint too; '' turns off the one in the settings
    #[arg(long, value_name = "URL", env = "WAKELINE_FORWARD", hide_env_values = true)]
    forward: Option<String>,
    /// How to send it [default: http/protobuf]
    #[arg(long, value_name = "PROTOCOL", env = "WAKELINE_FORWARD_PROTOCOL", value_parser = one_of::<Protocol>())]
    forward_protocol: Option<Protocol>,
    /// A header for the endpoint; can be repeated
    #[arg(
        long,
        value_name = "NAME=VALUE",
        env = "WAKELINE_FORWARD_HEADER",
        hide_env_values = true,
        value_delimiter = '\n'
    )]
    forward_header: Vec<String>,
    /// Send prompts, replies and tool results, or only names, counts and times [default: metadata]
    #[arg(long, value_name = "CONTENT", env = "WAKELINE_FORWARD_CONTENT", value_parser = one_of::<Keep>())]
    forward_content: Option<Keep>,
    #[command(flatten)]
    pub(crate) team: TeamArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Team server")]
pub(crate) struct TeamArgs {
    /// Push what is recorded to this `wakeline serve`, with the token in WAKELINE_TEAM_TOKEN; ''
    /// turns off the one in the settings
    #[arg(long, value_name = "URL", env = "WAKELINE_TEAM", hide_env_values = true)]
    team: Option<String>,
    /// Push prompts, replies and tool results, or only names, counts and times [default: metadata]
    #[arg(long, value_name = "CONTENT", env = "WAKELINE_TEAM_CONTENT", value_parser = one_of::<Keep>())]
    team_content: Option<Keep>,
}

/// Where one export goes.
#[derive(Args)]
#[command(next_help_heading = "OTLP")]
pub(crate) struct EndpointArgs {
    /// Send it to this OTLP endpoint instead of standard output
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// How to send it [default: http/protobuf]
    #[arg(long, requires = "endpoint", value_parser = one_of::<Protocol>())]
    protocol: Option<Protocol>,
    /// A header for the endpoint; can be repeated
    #[arg(long = "header", value_name = "NAME=VALUE", requires = "endpoint")]
    headers: Vec<String>,
    /// Include prompts, replies and tool results
    #[arg(long, num_args = 0..=1, default_missing_value = "full", value_parser = one_of::<Keep>())]
    content: Option<Keep>,
}

impl EndpointArgs {
    pub(crate) fn settings(&self) -> Result<Forward> {
        Ok(Forward {
            endpoint: self.endpoint.clone(),
            protocol: self.protocol,
            content: self.content,
            headers: headers(&self.headers)?,
        })
    }
}

impl ForwardArgs {
    pub(crate) fn settings(&self) -> Result<Forward> {
        Ok(Forward {
            endpoint: self.forward.clone(),
            protocol: self.forward_protocol,
            content: self.forward_content,
            headers: headers(&self.forward_header)?,
        })
    }
}

impl TeamArgs {
    /// The token has no flag, as other users can read a command line.
    pub(crate) fn settings(&self) -> Team {
        Team::new(self.team.clone(), std::env::var("WAKELINE_TEAM_TOKEN").ok(), self.team_content)
    }
}

/// Each is `NAME=VALUE`, or as curl takes it. Clap would repeat a bad one in its error.
fn headers(given: &[String]) -> Result<BTreeMap<String, String>> {
    let split = |header: &String| {
        let (name, value) =
            header.split_once(['=', ':']).context("write a header as NAME=VALUE")?;
        Ok((name.to_owned(), value.to_owned()))
    };
    given.iter().filter(|header| !header.trim().is_empty()).map(split).collect()
}
