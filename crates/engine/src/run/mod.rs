//! Supervises one run: starts a proxy, points the agent at it, and sees how the agent ends.

mod attempts;
mod base_urls;
mod child;
mod environment;
mod family;
mod halt;
mod hooks;
mod input;
mod interrupts;
mod launch;
mod obstacle;
mod program;
mod roots;
mod telemetry;
#[cfg(not(target_os = "linux"))]
mod untraced;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};
use wakeline_heal::verify::Finding;
use wakeline_model::{Exit, Labels, SessionId};
pub use wakeline_proxy::Unrecorded;
use wakeline_proxy::{Layer, Layers};

use self::attempts::{Attempts, Outcome};
pub use self::base_urls::BaseUrls;
pub(crate) use self::base_urls::{is_loopback, parse as parse_base_url};
pub use self::child::{Child, Ending, has_piped_input, is_ignored};
pub use self::environment::Environment;
pub use self::obstacle::not_started;
pub(crate) use self::program::Program;
pub use self::telemetry::Collector;
#[cfg(not(target_os = "linux"))]
pub use self::untraced::Escort;
#[cfg(not(target_os = "linux"))]
use self::untraced::Escorting;
pub use self::workspace::labels as workspace_labels;
pub use self::workspace::user_name;
#[doc(hidden)]
pub use self::{base_urls::dot_env_name, family::parents_in};
use crate::alert::Journal;
use crate::checkpoints::{Baseline, Keeper, Kept};
use crate::config::Settings;
use crate::control::Herald;
use crate::heal::{Healer, verify};
use crate::layers::HoldForCheckpoints;
use crate::recording::{Recording, Role, network};
use crate::replay::{Divergence, Performance, Played, Replay, Terms};
use crate::resume::Resumption;
#[cfg(target_os = "linux")]
pub use crate::trace::Escort;
#[cfg(target_os = "linux")]
use crate::trace::Escorting;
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
    pub herald: Herald,
    pub resumption: Option<Resumption>,
    pub replay: Option<Replay>,
    /// With none, no checkpoints are taken.
    pub baseline: Option<Baseline>,
    /// A tracer, which watches the agent from the kernel.
    pub escort: Option<Escort>,
    /// Without it, the agent's environment and arguments are left as they are.
    pub uses_proxy: bool,
}

/// What a run's tracer added.
#[derive(Default)]
pub(crate) struct Traced {
    pub(crate) calls: u64,
    pub(crate) warnings: Vec<String>,
}

pub struct Finished {
    pub session: SessionId,
    pub exit: Exit,
    pub health: Health,
    /// What the agent's own telemetry added.
    pub reported: Appended,
    /// How many of the calls in `health` the tracer saw. The proxy may have seen them too.
    pub traced_calls: u64,
    pub unrecorded: Unrecorded,
    /// Why a note for the model never reached it.
    pub undelivered: Option<String>,
    pub checkpoints: Kept,
    /// Why Wakeline stopped the run, or holds it to have failed.
    pub halted: Option<String>,
    /// How its checks stand at its end.
    pub findings: Vec<Finding>,
    pub played: Option<Played>,
    /// What healing could not do as it was told.
    pub warnings: Vec<String>,
}

impl Finished {
    pub fn divergence(&self) -> Option<&Divergence> {
        self.played.as_ref()?.divergence.as_ref()
    }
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
        let (labels, network) = (self.all_labels(&program), network()?);
        let (checks, mut warnings) = verify::Plan::new(settings, &self)?;
        let shunned = self.replay.iter().flat_map(|it| it.setup.names.clone()).collect();
        let recording =
            Recording::start(home, settings, labels.clone(), Role::Run { shunned }, journal)?;
        let healer = Healer::of_run(settings, &recording, labels, self.herald, self.is_attended);
        let subject = healer.subjects.run().context("a run is its own subject")?;
        let keeper = self.baseline.take().map(|baseline| {
            let (run, environment) = (recording.id.clone(), self.environment.clone());
            Keeper::start(baseline, run, environment, recording.pipeline())
        });
        let verifier = checks.start(&healer, subject, self.site(home, &recording, keeper.as_ref()));
        let performance = self
            .replay
            .take()
            .map(|it| Performance::open(it, recording.folder(), &healer, subject));
        let performance = OptionFuture::from(performance).await.transpose()?;
        *subject.memory().lock() = keeper.as_ref().map(Keeper::bell);
        let layers = layers(&healer, keeper.as_ref(), performance.as_ref());
        let proxy = recording.proxy(network, layers);

        let mut escort = None;
        let attempted = async {
            ensure!(
                self.uses_proxy || !healer.needs_proxy(),
                "healing and limits act at the proxy, so they cannot go with --no-proxy"
            );
            escort = self.escort.take().map(|it| it.start(&recording, settings)).transpose()?;
            let mut wiring = self.wire::<C>(&program, settings, &recording, &proxy).await?;
            warnings.extend(wiring.shortfall(healer.needs_proxy() || performance.is_some())?);
            let (verifier, pipeline) = (verifier.as_deref(), recording.pipeline());
            let hooks = verifier.map(|it| hooks::pass(it, &program, &recording, &mut wiring));
            let (arguments, escort) = (&wiring.arguments, escort.as_ref());
            let terms = Terms::written(settings);
            let attempts = Attempts { run: &self, arguments, escort, subject, pipeline, terms };
            let outcome = attempts.make(verifier).await?;
            warnings.extend(hooks.zip(verifier).and_then(|(hooks, it)| hooks::warning(hooks, it)));
            Ok((outcome, wiring))
        };
        let attempted = attempted.await;
        let traced = OptionFuture::from(escort.map(Escorting::finish)).await.unwrap_or_default();
        let (mut outcome, wiring): (Outcome, _) = match attempted {
            Ok(attempted) => attempted,
            Err(error) => {
                recording.finish(|_| {}).await;
                return Err(error);
            }
        };
        let played = performance.map(|performance| outcome.of_replay(&performance));
        let checkpoints = OptionFuture::from(keeper.map(Keeper::finish)).await.unwrap_or_default();

        let (session, unrecorded) = (recording.id.clone(), proxy.unrecorded());
        let deadline = Instant::now() + STRAGGLER_PATIENCE;
        let reporting = wiring.collector.map(|collector| collector.stop(sleep_until(deadline)));
        let reported = OptionFuture::from(reporting).await.unwrap_or_default();
        proxy.shutdown(sleep_until(deadline)).await;
        let health = recording.finish(|it| outcome.events().for_each(|end| it.record(end))).await;
        let Outcome { exit, halted, findings, warning } = outcome;
        warnings.extend(warning);
        Ok(Finished {
            session,
            exit,
            health,
            reported,
            traced_calls: traced.calls,
            unrecorded,
            undelivered: subject.notes.undelivered().filter(|_| played.is_none()),
            checkpoints,
            halted,
            findings,
            played,
            warnings: [warnings, traced.warnings, healer.warnings()].concat(),
        })
    }

    fn all_labels(&self, program: &Program) -> Labels {
        let mut labels = workspace::labels(&self.workspace);
        labels.agent = program.agent.map(|agent| agent.name.to_owned());
        labels.guessed_agent = Some(program.name.clone());
        labels.update(&self.labels);
        labels
    }

    fn site(&self, home: &Home, recording: &Recording, keeper: Option<&Keeper>) -> verify::Site {
        verify::Site {
            home: home.clone(),
            run: recording.id.clone(),
            workspace: self.workspace.clone(),
            environment: self.environment.clone(),
            bell: keeper.map(Keeper::bell),
        }
    }
}

fn layers(healer: &Arc<Healer>, keeper: Option<&Keeper>, replay: Option<&Performance>) -> Layers {
    let mut layers = healer.layers();
    if let Some(keeper) = keeper {
        let hold: Arc<dyn Layer> = Arc::new(HoldForCheckpoints(keeper.bell()));
        layers.before_tap.insert(0, replay.map_or(hold.clone(), |it| it.when_live(hold)));
    }
    replay.into_iter().for_each(|replay| replay.join(&mut layers));
    layers
}
