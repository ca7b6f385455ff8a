//! One file for each tool. A variant's comment is the description that a model reads.

mod diff;
mod interruptions;
mod search;
mod session;
mod sessions;
mod step;
mod steps;
mod usage;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use serde_json::Value;

use super::ledger::{Ledger, SessionArg};

#[derive(Parser)]
#[command(rename_all = "snake_case", disable_help_flag = true, disable_help_subcommand = true)]
pub(super) enum Question {
    /// List recorded sessions (runs and conversations of AI agents), the latest first, with their
    /// status, tokens and cost. Covers all time unless given a period.
    ListSessions(sessions::Args),
    /// Sum up one session: its task, how it ended and why it failed, its tokens and cost, its
    /// gravest interruptions, its last failed steps and its last reply. Begin here for "why did my
    /// last run fail?", or with session `current` to review your own work.
    GetSession(SessionArg),
    /// List a session's steps (model calls, tool calls, checks and more) in order, each with its
    /// number, its status and how its text begins. get_step gives one in full.
    ListSteps(steps::Args),
    /// Read one step in full, as text: a model's reasoning and reply, or a tool's arguments, its
    /// result and the files that it changed. Long text comes in pages.
    GetStep(step::Args),
    /// Add up tokens and cost, in total and in groups, for questions such as "how many tokens did I
    /// use today?". Covers today unless given a period or a session. Costs are list prices in US
    /// dollars, and leave out any `unpriced_calls` and `calls_without_usage`. Sessions with a
    /// `scripted_model` do not count.
    GetUsage(usage::Args),
    /// List the failures that were detected across sessions, such as errors of a model or a tool,
    /// loops, crashes and claims that were never verified, the latest first. Covers all time unless
    /// given a period.
    ListInterruptions(interruptions::Args),
    /// Find text in recorded prompts, reasoning, replies and tools' arguments and results. Gives the
    /// session, the step and a snippet of each hit, the latest first.
    Search(search::Args),
    /// Compare two sessions, such as a run that worked and one that failed: the step at which they
    /// part, and the change in tools, tokens, cost, time, interruptions, files and checks.
    DiffSessions(diff::Args),
}

impl Question {
    /// Each is a subcommand.
    pub(super) fn tools() -> clap::Command {
        let mut tools = Self::command();
        tools.build();
        tools
    }

    pub(super) fn answer(self, ledger: &mut Ledger) -> Result<Value> {
        match self {
            Self::ListSessions(args) => sessions::answer(ledger, &args),
            Self::GetSession(args) => session::answer(ledger, &args),
            Self::ListSteps(args) => steps::answer(ledger, &args),
            Self::GetStep(args) => step::answer(ledger, &args),
            Self::GetUsage(args) => usage::answer(ledger, &args),
            Self::ListInterruptions(args) => interruptions::answer(ledger, args),
            Self::Search(args) => search::answer(ledger, args),
            Self::DiffSessions(args) => diff::answer(ledger, &args),
        }
    }
}
