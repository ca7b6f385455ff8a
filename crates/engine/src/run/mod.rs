//! Supervises one run: starts a proxy, points the agent at it, and sees how the agent ends.

mod base_urls;
mod child;
mod environment;
mod halt;
mod program;
mod roots;
mod telemetry;
mod workspace;

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep_until};
use wakeline_model::{Event, Exit, Labels, Launch, SessionId};
pub use wakeline_proxy::Unrecorded;
use wakeline_proxy::{Authority, Entrance, HostList, Proxy};

pub use self::base_urls::BaseUrls;
use self::base_urls::Plan;
pub(crate) use self::child::has_piped_input;
pub use self::child::{Child, Ending, is_ignored};
pub use self::environment::Environment;
pub(crate) use self::program::Program;
pub use self::telemetry::Collector;
pub use self::workspace::labels as workspace_labels;
use crate::alert::Journal;
use crate::checkpoints::{Baseline, Keeper, Kept};
use crate::config::Settings;
use crate::heal::{Course, Healer};
use crate::layers::HoldForCheckpoints;
use crate::pipeline::Handle;
use crate::record::Start;
use crate::recording::{Recording, network};
use crate::resume::{Resumption, Way};
use crate::{Appended, Health, Home};

/// How long calls may go on that the agent's own children left open.
const STRAGGLER_PATIENCE: Duration = Duration::from_secs(5);

pub struct Run {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub workspace: PathBuf,
    /// All that the agent gets, before Wakeline adds to it.
    pub environment: Environment,
    pub base_urls: BaseUrls,
    /// Whether to point the agent's OTLP exporter at the run.
    pub collects_telemetry: bool,
    pub labels: Labels,
    /// Whether a person is at the agent's terminal.
    pub is_attended: bool,
    pub resumption: Option<Resumption>,
    /// With none, no checkpoints are taken.
    pub baseline: Option<Baseline>,
}

pub struct Finished {
    pub session: SessionId,
    pub exit: Exit,
    pub health: Health,
    /// What the agent's own telemetry added.
    pub reported: Appended,
    pub unrecorded: Unrecorded,
    /// Why a note for the model never reached it.
    pub undelivered: Option<String>,
    pub checkpoints: Kept,
    /// Why Wakeline stopped the run, or holds it to have failed.
    pub halted: Option<String>,
}

struct Started<C> {
    child: Child,
    collector: Option<C>,
    _ca_files: TempDir,
}

impl Run {
    /// Fails only if the agent could not be started. A `journal` tells an alerter what is stored.
    pub async fn record<C: Collector>(
        mut self,
        home: &Home,
        settings: &Settings,
        journal: Option<Journal>,
    ) -> Result<Finished> {
        let program = Program::of(&self.words(), &self.environment, &self.workspace);
        let mut labels = workspace::labels(&self.workspace);
        labels.agent = program.agent.map(|agent| agent.name.to_owned());
        labels.guessed_agent = Some(program.name.clone());
        labels.update(&self.labels);

        let network = network()?;
        let recording = Recording::start(home, settings, labels.clone(), true, journal)?;
        let healer = Healer::of_run(settings, &recording.intake, labels, self.is_attended);
        healer.open_control(recording.folder());
        let subject = healer.subjects.run().context("a run is its own subject")?;
        let notes = &subject.notes;
        self.resumption.iter().flat_map(|it| it.note.clone()).for_each(|it| notes.post(it));
        let keeper = self.baseline.take().map(|baseline| {
            let (run, environment) = (recording.id.clone(), self.environment.clone());
            Keeper::start(baseline, run, environment, recording.pipeline())
        });
        let mut layers = healer.layers();
        if let Some(keeper) = &keeper {
            *subject.memory().lock() = Some(keeper.bell());
            layers.before_tap.insert(0, Arc::new(HoldForCheckpoints(keeper.bell())));
        }
        let proxy = recording.proxy(network, layers);
        let started = self.start::<C>(&program, settings, &recording, &proxy).await;
        let Started { child, collector, _ca_files } = match started {
            Ok(started) => started,
            Err(error) => {
                recording.finish(|_| {}).await;
                return Err(error);
            }
        };
        recording.pipeline().record_start(self.start_of(&child));
        let halt = halt::enforce(subject, child.id());
        let exit = tokio::select! {
            exit = tokio::task::spawn_blocking(|| child.supervise().exit) => exit?,
            never = halt => match never {},
        };
        let (exit, halted) = match subject.course() {
            Course::Stopped(why) => (exit.code().map_or(exit, Exit::Stopped), Some(why)),
            _ => (exit, None),
        };
        let checkpoints = match keeper {
            Some(keeper) => keeper.finish().await,
            None => Kept::default(),
        };

        let (session, unrecorded) = (recording.id.clone(), proxy.unrecorded());
        let deadline = Instant::now() + STRAGGLER_PATIENCE;
        let reported = match collector {
            Some(collector) => collector.stop(sleep_until(deadline)).await,
            None => Appended::default(),
        };
        let end = |pipeline: &Handle| pipeline.record(Event::RunEnded(exit));
        proxy.shutdown(sleep_until(deadline)).await;
        let health = recording.finish(end).await;
        let undelivered = notes.undelivered();
        Ok(Finished {
            session,
            exit,
            health,
            reported,
            unrecorded,
            undelivered,
            checkpoints,
            halted,
        })
    }

    async fn start<C: Collector>(
        &mut self,
        program: &Program,
        settings: &Settings,
        recording: &Recording,
        proxy: &Proxy,
    ) -> Result<Started<C>> {
        let plan = Plan::new(program, self.base_urls, &self.environment, &self.workspace)?;
        for gateway in plan.gateways {
            let address = serve(proxy, Entrance::Gateway(gateway.routes.clone())).await?;
            self.environment.set(gateway.variable, gateway.url_at(address));
        }

        let authority = Arc::new(Authority::generate()?);
        let ca_files = roots::add(authority.certificate_pem(), &mut self.environment)
            .context("cannot write the run's CA certificate to the folder for temporary files")?;
        let hosts = [settings.model_hosts(), plan.hosts].concat();
        let (diversions, listed) = (plan.diversions, HostList::new(&hosts)?);
        let entrance = Entrance::Intercept { authority, hosts: listed, diversions };
        self.environment.use_proxy(serve(proxy, entrance).await?, &hosts);
        if let Some(folder) = recording.folder() {
            self.environment.set("WAKELINE_RUN", folder);
        }

        let mut arguments = self.arguments.clone();
        let collector = self.collect(program, recording, &mut arguments).await?;

        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(&self.workspace);
        command.env_clear().envs(self.environment.iter());
        let child = Child::spawn(command);
        let child = child.with_context(|| format!("cannot start {}", self.program.display()))?;
        Ok(Started { child, collector, _ca_files: ca_files })
    }

    async fn collect<C: Collector>(
        &mut self,
        program: &Program,
        recording: &Recording,
        arguments: &mut Vec<OsString>,
    ) -> Result<Option<C>> {
        let plan =
            || telemetry::Plan::new(program, &self.words(), &self.environment, &self.workspace);
        let Some(plan) = self.collects_telemetry.then(plan).flatten() else { return Ok(None) };
        let listener = listen().await?;
        plan.apply(listener.local_addr()?, &mut self.environment, arguments);
        Ok(Some(C::start(listener, recording.intake.clone())))
    }

    fn start_of(&self, child: &Child) -> Start {
        let (command, has_piped_input) = (self.words(), has_piped_input());
        let is_rewritten = self.resumption.as_ref().is_some_and(|it| it.way == Way::Conversation);
        Start {
            launch: Launch { command, has_piped_input, is_rewritten, withheld_arguments: None },
            pid: child.pid(),
            earlier_run: self.resumption.as_ref().map(|it| it.earlier_run.clone()),
        }
    }

    fn words(&self) -> Vec<String> {
        let words = [&self.program].into_iter().chain(&self.arguments);
        words.map(|word| word.to_string_lossy().into_owned()).collect()
    }
}

async fn serve(proxy: &Proxy, entrance: Entrance) -> Result<SocketAddr> {
    let listener = listen().await?;
    let address = listener.local_addr()?;
    proxy.serve(listener, entrance);
    Ok(address)
}

async fn listen() -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen on 127.0.0.1")
}
