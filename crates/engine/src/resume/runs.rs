//! The runs of a session, as `run` itself recorded them. Nothing here comes from ingested data.

use anyhow::{Result, bail};
use jiff::Timestamp;
use wakeline_model::{Event, Exit, Labels, Launch, ModelCall, Observation, SessionId, Source};

pub(crate) struct EarlierRun {
    pub(crate) id: SessionId,
    pub(crate) started_at: Timestamp,
    pub(crate) launch: Launch,
    pub(crate) labels: Labels,
    pub(crate) exit: Exit,
    /// What its proxy, its tracer and its collector saw.
    pub(super) seen: Vec<Observation>,
}

impl EarlierRun {
    /// The earliest first. Fails for a session that was pushed here: its sender could have put any
    /// command in its runs, or in its replies.
    pub(crate) fn all(observations: Vec<Observation>) -> Result<Vec<Self>> {
        if let Some(sender) = observations.iter().find_map(|it| it.forwarded_by.as_ref()) {
            bail!(
                "the session was pushed here by `{sender}`; only the machine that ran it can run it again"
            );
        }
        let mut runs = Vec::from_iter(observations.iter().filter_map(Self::begun_by));
        for observation in observations {
            let is_named = |run: &&mut Self| observation.names.iter().any(|it| it.id == run.id);
            let Some(run) = runs.iter_mut().find(is_named) else { continue };
            match (observation.source, &observation.event) {
                (Source::Run, Event::RunEnded(exit)) => run.exit = *exit,
                (Source::Proxy | Source::Ebpf | Source::Otlp, _) => run.seen.push(observation),
                _ => {}
            }
        }
        Ok(runs)
    }

    fn begun_by(observation: &Observation) -> Option<Self> {
        let (Source::Run, Event::RunStarted(launch)) = (observation.source, &observation.event)
        else {
            return None;
        };
        Some(Self {
            id: observation.names.first()?.id.clone(),
            started_at: observation.observed_at,
            launch: launch.clone(),
            labels: observation.labels.clone(),
            exit: Exit::Unseen,
            seen: Vec::new(),
        })
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = &ModelCall> {
        self.seen.iter().filter(|it| it.source.is_tap()).filter_map(Observation::model_call)
    }

    /// Before a run said so itself, only its prompts showed it.
    pub(super) fn withheld_messages(&self) -> bool {
        let mut turns = self.calls().filter_map(|call| call.lineage.turn.as_ref());
        self.launch.withheld_arguments.is_some() || turns.any(|turn| turn.prompt.is_none())
    }

    pub(super) fn is_command_cut(&self) -> bool {
        self.launch.withheld_arguments != Some(0) && self.withheld_messages()
    }
}
