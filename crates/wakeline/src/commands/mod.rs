//! One file for each command.

mod access;
mod alert;
mod approve;
mod audit;
mod checkpoint;
mod completions;
mod config;
mod demo;
mod diff;
mod discover;
mod doctor;
mod event;
mod exec;
mod export;
pub(crate) mod hook;
mod import;
mod insights;
mod interruption;
mod man_pages;
mod marks;
mod mcp;
mod open;
mod proxy;
mod prune;
mod push;
mod replay;
mod resume;
mod rollback;
mod run;
mod search;
mod serve;
mod sessions;
mod show;
mod stats;
mod status;
mod steer;
mod store;
mod token;
mod trace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Subcommand;
use wakeline_engine::Home;
use wakeline_engine::config::Settings;
use wakeline_engine::read::Reader;
use wakeline_model::Project;

use crate::ui;

/// As `env` and `timeout` exit when the fault is theirs and not the command's.
pub(crate) const COULD_NOT_START: u8 = 125;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run an agent, and record every model call and tool call that it makes
    Run(run::Args),
    /// Carry a session on after a crash, a time-out or Ctrl-C
    Resume(resume::Args),
    /// Run a session again from its recording, fork it, or run a suite of them
    Replay(Box<replay::Args>),
    /// Record services through a long-lived gateway
    Proxy(proxy::Args),
    /// Record your own events: thoughts, tool calls, decisions, changes of state
    Event(Box<event::Args>),
    /// Serve the dashboard, and receive OpenTelemetry, AgentOps and your own events
    Serve(serve::Args),
    /// Make, list and revoke the tokens with which a team uses `serve` and `proxy`
    #[command(subcommand)]
    Access(access::Command),
    /// Import agents' own logs, trajectories and saved telemetry
    Import(import::Args),
    /// Record an MCP server's traffic, or let an assistant read what is recorded
    #[command(subcommand)]
    Mcp(mcp::Command),
    /// Run a command, and record it as a tool call
    Exec(exec::Args),
    /// Record agents from the kernel, also those that already run; needs Linux and root
    Trace(trace::Args),
    /// List the agents that are running, and whether `trace` can read their traffic
    Discover(discover::Args),
    /// Record a small agent against a scripted model, with no key and no network
    Demo(demo::Args),
    /// Open the dashboard, and start its server if need be
    Open(open::Args),
    /// List sessions, the latest first
    Sessions(sessions::Args),
    /// Show a session as a tree, or one step in full
    Show(show::Args),
    #[command(flatten)]
    Marks(marks::Command),
    /// Compare two sessions: where they part, and what that changed
    Diff(diff::Args),
    /// Report tokens and cost
    Token(token::Args),
    /// Report cost, tools' success, waits and latency, by agent, model, tool, tag or prompt
    Stats(stats::Args),
    /// Say in one line what is running, what today cost and what went wrong
    Status(status::Args),
    /// Explain waste: what fills the context, why the cache missed, which tools struggle
    Insights(insights::Args),
    /// Find text in prompts, reasoning, replies and tools' arguments and results
    Search(search::Args),
    /// List who had which agent call which model, tool or process, and what people did
    Audit(audit::Args),
    /// List, explain and resolve what went wrong
    #[command(subcommand)]
    Interruption(interruption::Command),
    /// Try the destinations of alerts, and list what has fired
    #[command(subcommand)]
    Alert(alert::Command),
    /// Take, list and compare checkpoints of a folder
    #[command(subcommand)]
    Checkpoint(checkpoint::Command),
    /// Undo what a session changed, or restore a checkpoint
    Rollback(rollback::Args),
    /// List the tool calls that wait for you, and approve or deny one
    Approve(approve::Args),
    /// Pause, continue or stop a live session, or send it a note
    Steer(steer::Args),
    /// Write sessions out whole, or follow what is recorded
    Export(export::Args),
    /// Send a team server what is queued for it, as at the end of a CI job
    Push(push::Args),
    /// Bring the store within its limits now, or erase a session or a user for good
    Prune(prune::Args),
    /// Back up, copy, check or rebuild the store
    #[command(subcommand)]
    Store(store::Command),
    /// Show the settings, or trust a workspace's
    #[command(subcommand)]
    Config(config::Command),
    /// Check the store, the settings and what each source needs, and say how to fix them
    Doctor(doctor::Args),
    /// Print the script with which a shell completes commands and flags
    Completions(completions::Args),
    /// Write the manual's pages into a folder, for `cargo xtask dist`
    #[command(hide = true)]
    ManPages(man_pages::Args),
    /// The agent that `demo` records
    #[command(hide = true)]
    DemoAgent,
}

/// Where a command runs.
pub(crate) struct Context {
    pub(crate) home: Home,
    pub(crate) workspace: PathBuf,
}

impl Command {
    pub(crate) fn execute(self, project: &Project) -> Result<ExitCode> {
        let context = || Context::new(project);
        match self {
            Self::Run(args) => return run::execute(project, args),
            Self::Resume(args) => return resume::execute(&context()?, &args),
            Self::Replay(args) => return replay::execute(&context()?, &args),
            Self::Proxy(args) => proxy::execute(&context()?, args),
            Self::Event(args) => event::execute(&context()?, *args),
            Self::Export(args) => export::execute(&context()?, &args),
            Self::Push(args) => return push::execute(&context()?, &args),
            Self::Serve(args) => serve::execute(&context()?, &args),
            Self::Access(command) => access::execute(&context()?, command),
            Self::Import(args) => return import::execute(&context()?, args),
            Self::Mcp(command) => return mcp::execute(&context()?, command),
            Self::Exec(args) => return exec::execute(&context()?, args),
            Self::Discover(args) => discover::execute(project, &args),
            Self::Trace(args) => return trace::execute(project, &args),
            Self::Demo(args) => demo::execute(&context()?, &args),
            Self::Open(args) => open::execute(&context()?, &args),
            Self::Sessions(args) => sessions::execute(&context()?, &args),
            Self::Show(args) => show::execute(&context()?, &args),
            Self::Marks(command) => marks::execute(&context()?, &command),
            Self::Diff(args) => diff::execute(&context()?, &args),
            Self::Token(args) => token::execute(&context()?, &args),
            Self::Stats(args) => stats::execute(&context()?, &args),
            Self::Status(args) => status::execute(&context()?, &args),
            Self::Insights(args) => insights::execute(&context()?, &args),
            Self::Alert(command) => alert::execute(&context()?, command),
            Self::Search(args) => search::execute(&context()?, args),
            Self::Audit(args) => audit::execute(&context()?, args),
            Self::Interruption(command) => interruption::execute(&context()?, command),
            Self::Checkpoint(command) => checkpoint::execute(&context()?, command),
            Self::Rollback(args) => rollback::execute(&context()?, args),
            Self::Approve(args) => approve::execute(&context()?, args),
            Self::Steer(args) => steer::execute(&context()?, args),
            Self::Prune(args) => prune::execute(&context()?, &args),
            Self::Store(command) => store::execute(&context()?, &command),
            Self::Config(command) => config::execute(&context()?, &command),
            Self::Doctor(args) => return doctor::execute(project, &args),
            Self::Completions(args) => completions::execute(&args),
            Self::ManPages(args) => man_pages::execute(&args),
            Self::DemoAgent => block_on(crate::demo::agent::work()),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    pub(crate) fn failure_code(&self) -> ExitCode {
        match self {
            Self::Run(_)
            | Self::Resume(_)
            | Self::Replay(_)
            | Self::Exec(_)
            | Self::Mcp(mcp::Command::Wrap(_)) => COULD_NOT_START.into(),
            _ => ExitCode::FAILURE,
        }
    }
}

impl Context {
    fn new(project: &Project) -> Result<Self> {
        let workspace = std::env::current_dir().context("cannot read the current folder")?;
        Ok(Self { home: Home::locate()?.in_project(project.clone()), workspace })
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        let settings = Settings::load(&self.home, &self.workspace)?;
        for file in settings.files().iter().filter(|file| file.awaits_trust) {
            ui::warn(format!(
                "only the tags, protected paths, redaction rules and thresholds of {} apply; read it, then run `wakeline config trust`",
                file.path.display()
            ));
        }
        for file in settings.files() {
            for setting in &file.ignored {
                let path = file.path.display();
                ui::warn(format!(
                    "{setting} in {path} is ignored, as only your own settings have a say in it"
                ));
            }
        }
        Ok(settings)
    }

    fn reader(&self) -> Result<Reader> {
        self.reader_with(&self.settings()?)
    }

    fn reader_with(&self, settings: &Settings) -> Result<Reader> {
        let reader = Reader::open(&self.home, settings)?;
        reader.lagging.iter().for_each(ui::notices::about_live_recording);
        reader.queue()?.and_then(|queue| queue.trouble()).into_iter().for_each(ui::warn);
        if let skipped @ 1.. = reader.skipped_observations()? {
            let records = ui::format::count(skipped, "damaged record");
            ui::warn(format!("this leaves out {records}; run `wakeline store check`"));
        }
        for error in &reader.backlog_errors {
            ui::warn(format!("an earlier run is not stored whole yet: {error:#}"));
        }
        Ok(reader)
    }
}

/// One thread forwards fastest, and far more than the recorder can take.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A name look-up that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}
