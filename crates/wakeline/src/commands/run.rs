use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use wakeline_engine::checkpoints::{Baseline, Checkpoints};
use wakeline_engine::config::{Layer, Settings};
use wakeline_engine::read::Reader;
use wakeline_engine::run::{BaseUrls, Environment, Finished, Run};
use wakeline_heal::Mode;
use wakeline_model::Project;
use wakeline_server::RunCollector;

use super::alert::{Alerting, Terminal};
use super::{Context, block_on};
use crate::args::{ForwardArgs, HealArgs, RecordArgs, VerifyArgs, one_of};
use crate::recording::forwarding::{Beside, Forwarding};
use crate::recording::{janitor, stand_in};
use crate::ui;

pub(super) const EXIT_CODES: &str = "Exits with the agent's code (128 + n after signal n), 123 if Wakeline stopped it or a hard check fails, or 125 if it could not be started.";

const HALTED: u8 = 123;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(crate) struct Args {
    /// The agent and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    flags: Flags,
    /// Also watch from the kernel: processes, files, connections and TLS. Needs Linux and root
    #[arg(long, help_heading = "Tracing")]
    ebpf: bool,
    /// Only watch from the kernel, and leave the agent's environment as it is
    #[arg(long, requires = "ebpf", help_heading = "Tracing")]
    no_proxy: bool,
}

/// How a run is recorded.
#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    pub(super) record: RecordArgs,
    /// Record this model host as well as the known ones; can be repeated
    #[arg(
        long = "model-host",
        value_name = "HOST",
        env = "WAKELINE_MODEL_HOST",
        value_delimiter = ','
    )]
    hosts: Vec<String>,
    /// When to set OPENAI_BASE_URL and the like; `auto` does where HTTPS_PROXY may be ignored
    #[arg(long, value_name = "WHEN", env = "WAKELINE_BASE_URLS", default_value = "auto", value_parser = one_of::<BaseUrls>())]
    base_urls: BaseUrls,
    /// Do not point the agent's OTLP exporter at the run, nor switch its telemetry on
    #[arg(long, env = "WAKELINE_NO_OTLP", value_parser = clap::builder::FalseyValueParser::new())]
    no_otlp: bool,
    /// Take no checkpoints of the folder, so that the run cannot be rolled back
    #[arg(long, env = "WAKELINE_NO_CHECKPOINTS", value_parser = clap::builder::FalseyValueParser::new())]
    no_checkpoints: bool,
    #[command(flatten)]
    forward: ForwardArgs,
    #[command(flatten)]
    heal: HealArgs,
    #[command(flatten)]
    verify: VerifyArgs,
}

impl Flags {
    pub(super) fn settings(&self) -> Layer {
        let mut layer = self.record.settings();
        layer.proxy.extra_hosts.clone_from(&self.hosts);
        layer.checkpoints.enabled = self.no_checkpoints.then_some(false);
        layer.heal = self.heal.settings();
        layer.heal.demands = Some(self.verify.demands());
        layer
    }

    /// `command` is not empty.
    pub(super) fn run(&self, context: &Context, mut command: Vec<OsString>) -> Run {
        Run {
            program: command.remove(0),
            arguments: command,
            workspace: context.workspace.clone(),
            environment: Environment::inherited(),
            base_urls: self.base_urls,
            collects_telemetry: !self.no_otlp,
            labels: self.record.labels(),
            is_attended: std::io::stdin().is_terminal() && ui::is_watched(),
            herald: ui::steering::announce,
            resumption: None,
            replay: None,
            baseline: None,
            escort: None,
            uses_proxy: true,
        }
    }
}

pub(super) fn execute(
    project: &Project,
    Args { command, flags, ebpf, no_proxy }: Args,
) -> Result<ExitCode> {
    // First, as this may change whose home and settings they are.
    let escort = ebpf.then(super::trace::hire_escort).transpose()?;
    let context = &Context::new(project)?;
    let settings = context.settings()?.with_flags(flags.settings());
    let run = Run { escort, uses_proxy: !no_proxy, ..flags.run(context, command) };
    record(context, &settings, &flags, run)
}

pub(super) fn record(
    context: &Context,
    settings: &Settings,
    flags: &Flags,
    run: Run,
) -> Result<ExitCode> {
    supervise(context, settings, flags, run).map(|finished| conclude(&finished))
}

pub(super) fn supervise(
    context: &Context,
    settings: &Settings,
    flags: &Flags,
    mut run: Run,
) -> Result<Finished> {
    ui::steering::about_rules(settings, run.is_attended);
    if settings.healing(|it| &it.mode) == Mode::DryRun {
        ui::note(
            "wakeline: this is a dry run of healing, so limits and checks are only recorded too",
        );
    }
    let _janitor = janitor::quiet(context, settings);
    let _forwarding = Forwarding::start(context, settings, &flags.forward, Beside::Run)?;
    let alerting = Alerting::start(context, settings, Terminal::LentToAgent)?;
    let uses_proxy = run.uses_proxy;
    run.labels.push_limits = settings.push_limits(&flags.forward.team.settings());
    let run = Run { baseline: baseline(context, settings), ..run };
    let mut finished =
        block_on(run.record::<RunCollector>(&context.home, settings, alerting.journal()))?;
    if let Err(error) = summarize(context, settings, &mut finished, uses_proxy) {
        ui::warn(format!("cannot sum up the run: {error:#}"));
    }
    finished.findings.iter().for_each(ui::healing::about_finding);
    finished.warnings.iter().for_each(ui::warn);
    Ok(finished)
}

/// The folder as it is before a run. Where it cannot be had, the run goes on without.
fn baseline(context: &Context, settings: &Settings) -> Option<Baseline> {
    let take = || Checkpoints::open(&context.home, settings)?.baseline(&context.workspace);
    let taken = settings.takes_checkpoints().then(|| ui::checkpoints::patiently(take))?;
    taken.inspect_err(|error| ui::warn(format!("this run has no checkpoints: {error:#}"))).ok()
}

/// Says why the run was stopped, if it was.
pub(super) fn conclude(finished: &Finished) -> ExitCode {
    let Some(why) = &finished.halted else { return stand_in::exit_code(finished.exit) };
    ui::warn(why);
    HALTED.into()
}

/// Also gives `finished` the name that its session is shown under.
fn summarize(
    context: &Context,
    settings: &Settings,
    finished: &mut Finished,
    uses_proxy: bool,
) -> Result<()> {
    ui::notices::about_ended_recording(&finished.health);
    if let Some(why) = &finished.undelivered {
        ui::warn(format!("the model did not get Wakeline's note: {why}"));
    }
    ui::checkpoints::about_kept(&finished.checkpoints);
    let saw_no_call = finished.health.seen_calls == 0 && finished.reported.model_calls == 0;
    if uses_proxy && saw_no_call && finished.played.is_none() {
        ui::notices::about_no_calls(&finished.unrecorded);
    } else if finished.health.store_error.is_none() {
        let reader = Reader::open(&context.home, settings)?;
        let session = reader.resolve(finished.session.as_str(), &context.workspace)?;
        finished.session = session.id.clone();
        // Its interruptions and its actions would only tell of the divergence again.
        if finished.divergence().is_some() {
            return Ok(());
        }
        let trace = reader.trace(session)?;
        let proxied_calls = finished.health.stored_calls.saturating_sub(finished.traced_calls);
        ui::notices::about_run(&trace, proxied_calls.max(finished.traced_calls));
        if finished.played.is_none() {
            ui::checkpoints::about_changes(&finished.checkpoints, &trace.session);
        }
        ui::healing::about_actions(&reader, trace)?;
    }
    Ok(())
}
