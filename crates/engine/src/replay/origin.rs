//! Makes a case of a stored session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use http::Uri;
use wakeline_checkpoint::{Checkpoint, Entry, RelPath};
use wakeline_model::redact::has_placeholder;
use wakeline_model::{Exit, Observation, Session, SessionStatus, Source, Step};

use super::case::Files;
use super::clone::Git;
use super::{Case, Setup, Tape, mcp};
use crate::checkpoints::{Checkpoints, Note};
use crate::read::{Reader, find_step};
use crate::resume::{EarlierRun, recorded_command};

/// Replays of replays, as far as they are followed.
const MOST_ANCESTORS: usize = 64;

/// A stored session, of which the first run can be replayed.
pub struct Origin {
    session: Session,
    steps: Vec<Step>,
    /// Empty unless `run` recorded it.
    runs: Vec<EarlierRun>,
    /// What the MCP relays saw.
    relayed: Vec<Observation>,
}

impl Origin {
    pub fn find(reader: &Reader, session: Session) -> Result<Self> {
        let observations = reader.observations(&session.id)?;
        let relayed = observations.iter().filter(|it| it.source == Source::Mcp).cloned().collect();
        let runs = EarlierRun::all(observations)?;
        Ok(Self { steps: reader.steps(&session.id)?, session, runs, relayed })
    }

    pub fn step_number(&self, reference: &str) -> Result<usize> {
        Ok(find_step(&self.steps, &self.session.id, reference)? + 1)
    }

    /// Only `run` supplies one, never ingested data.
    pub fn command(&self) -> Result<Vec<String>> {
        let id = &self.session.id;
        let run = self.runs.first().with_context(|| {
            format!(
                "session {id} was not recorded by `wakeline run`, so its command is not known; \
                 give it, as in `wakeline replay SESSION -- CMD`"
            )
        })?;
        recorded_command(run, "replay")
    }

    pub fn warnings(&self) -> Vec<String> {
        let lost = self.session.dropped_calls;
        let warnings = [
            (self.runs.len() > 1)
                .then(|| "only the first run is replayed, not its resumption".into()),
            (lost > 0).then(|| format!("the recording lacks {lost} of the session's calls")),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// Without its command. Fails if the recording lacks content.
    pub fn case(&self, reader: &Reader, checkpoints: &Checkpoints) -> Result<Case> {
        let (session, run) = (&self.session, self.runs.first());
        ensure!(
            session.pruned_until.is_none(),
            "session {} cannot be replayed, as its content was pruned; `wakeline pin` keeps a session whole",
            session.id
        );
        let end = self.runs.get(1).map(|next| next.started_at);
        let steps = self.steps.partition_point(|step| end.is_none_or(|end| step.started_at < end));
        let tape = self.tape(reader, &self.steps[..steps]);
        let mut tape =
            tape.with_context(|| format!("session {} cannot be replayed", session.id))?;
        ensure!(!tape.takes.is_empty(), "session {} has no model calls to replay", session.id);
        tape.is_cut_short = match run {
            Some(run) => !matches!(run.exit, Exit::Code(_)),
            None => session.verdict != Some(SessionStatus::Succeeded),
        };

        let (launch, labels) = run.map(|it| (it.launch.clone(), &it.labels)).unzip();
        let (launch, ancestors) = (launch.unwrap_or_default(), self.ancestors(reader)?);
        let names = ancestors.iter().map(|session| reader.names(&session.id));
        let workspace = ancestors.last().and_then(|first| first.labels.folder.as_ref());
        let terms = launch.terms.as_deref().map(toml::from_str).transpose();
        let setup = Setup {
            session: session.id.to_string(),
            title: session.title.clone(),
            has_piped_input: launch.has_piped_input,
            agent: labels.and_then(|it| it.agent.clone()),
            folder: labels.unwrap_or(&session.labels).folder.clone(),
            names: names.collect::<Result<Vec<_>>>()?.concat(),
            hosts: hosts(&self.steps),
            keys: launch.keys,
            heal: terms.context("the recorded checks cannot be read")?.unwrap_or_default(),
            ..Setup::default()
        };
        let workspace = workspace.map(PathBuf::from);
        let (checkout, repositories) = (workspace.clone(), Vec::from_iter(workspace.clone()));
        let mut case =
            Case { setup, tape, files: Files::Unknown, workspace, checkout, repositories };
        if let Some(first) = run.map(|run| checkpoints.first_of(&run.id)).transpose()?.flatten() {
            case.start_from(checkpoints, &first)?;
        }
        Ok(case)
    }

    fn tape(&self, reader: &Reader, steps: &[Step]) -> Result<Tape> {
        let tape = Tape::read(reader, steps)?;
        let exchanges = mcp::recorded(reader, &self.relayed, steps)?;
        Ok(Tape { exchanges, ..tape })
    }

    /// Itself, then what it is a replay of, and so on.
    fn ancestors(&self, reader: &Reader) -> Result<Vec<Session>> {
        let mut all = vec![self.session.clone()];
        while let Some(id) = all.last().and_then(|last| last.labels.replay_of.as_ref())
            && let Some(earlier) = reader.session_named(id)?.filter(|_| all.len() < MOST_ANCESTORS)
        {
            all.push(earlier);
        }
        Ok(all)
    }
}

impl Case {
    fn start_from(&mut self, checkpoints: &Checkpoints, first: &Checkpoint) -> Result<()> {
        let (vault, snapshot, setup) = (checkpoints.vault(), &first.snapshot, &mut self.setup);
        let entries = vault.entries(snapshot.tree)?;
        let lack =
            |(path, entry): &(RelPath, Entry)| Some(format!("{path} ({})", entry.skipped()?));
        setup.lacks = entries.iter().filter_map(lack).collect();
        setup.variables = of_provider(Note::of(first)?.environment);
        let workspace = self.workspace.as_deref().unwrap_or(Path::new(&first.folder));
        setup.git =
            snapshot.git.clone().and_then(|it| Git::new(it, snapshot.started_at, workspace));
        self.files = Files::Checkpoint(vault.clone(), entries);
        Ok(())
    }
}

fn of_provider(mut variables: BTreeMap<String, String>) -> BTreeMap<String, String> {
    let chooses =
        |name: &str| ["_BASE_URL", "_MODEL", "OLLAMA_HOST"].iter().any(|it| name.ends_with(it));
    variables.retain(|name, value| chooses(name) && !has_placeholder(value));
    variables
}

/// A call to one of these that passed the proxy by would be live.
fn hosts(steps: &[Step]) -> Vec<String> {
    let urls = steps.iter().filter_map(|step| step.call()?.url.as_deref()?.parse::<Uri>().ok());
    let hosts = urls.filter_map(|url| {
        let host = url.authority().filter(|_| url.scheme_str() == Some("https"))?;
        Some(host.to_string())
    });
    BTreeSet::from_iter(hosts).into_iter().collect()
}
