//! What `run` and `proxy` share: the way from a proxy to the store.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use wakeline_model::{Labels, NameOrigin, SessionId, SessionName};
use wakeline_proxy::{Layers, Network, Proxy};

use crate::alert::Journal;
use crate::config::Settings;
use crate::courier::{Counter, Terms};
use crate::holder::Holder;
use crate::home::random;
use crate::pipeline::{Handle, Pipeline};
use crate::record::{Owner, Recorder, Stamp};
use crate::shared_store::SharedStore;
use crate::{Health, Home, Intake};

/// Variables that name CA files. A company's CA in any of them is trusted for upstreams too.
pub(crate) const CA_VARIABLES: &[&str] = &[
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "CODEX_CA_CERTIFICATE",
];

pub(crate) struct Recording {
    pub(crate) id: SessionId,
    /// They go on every session.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only a tracer asks"))]
    pub(crate) labels: Labels,
    /// For what other sources say of the same agent.
    pub(crate) intake: Intake,
    pipeline: Pipeline,
    /// Or why there is none.
    holder: Result<Holder, String>,
    counter: Option<Counter>,
}

pub(crate) enum Role {
    /// It records any number of sessions.
    Service,
    /// See [`Owner::shunned`].
    Run { shunned: Vec<SessionId> },
}

/// The way to upstreams, through the user's proxy and with their CAs.
pub fn network() -> Result<Network> {
    let ca_files = CA_VARIABLES.iter().filter_map(std::env::var_os).map(PathBuf::from);
    Ok(Network::from_env(&ca_files.filter(|it| it.is_file()).collect::<Vec<_>>())?)
}

pub fn new_session_id() -> SessionId {
    hex::encode(random::<8>()).into()
}

impl Recording {
    /// Fails only for bad settings. A home or a store that cannot be written shows in [`Health`].
    pub(crate) fn start(
        home: &Home,
        settings: &Settings,
        labels: Labels,
        role: Role,
        journal: Option<Journal>,
    ) -> Result<Self> {
        let rules = settings.redaction_rules()?;

        let (is_run, shunned) = match role {
            Role::Service => (false, Vec::new()),
            Role::Run { shunned } => (true, shunned),
        };
        let id = new_session_id();
        let mut all_labels = Labels { tags: settings.tags(), ..Labels::default() };
        all_labels.update(&labels);
        let store = Arc::new(SharedStore::new(home.clone()));
        journal.into_iter().for_each(|journal| store.keep_journal(journal));
        let run = is_run.then(|| SessionName { origin: NameOrigin::Run, id: id.clone() });
        let intake = Intake::through(
            Arc::clone(&store),
            settings,
            Stamp { run, labels: all_labels.clone(), shunned: shunned.clone() },
        );
        let owner = Owner { id: id.clone(), is_run, labels: all_labels.clone(), shunned };
        let (terms, settings) = (Terms::new(&owner, home, settings), settings.clone());
        let key = home.project_key_or_random();
        let pipeline = Pipeline::start(store, move || Recorder::new(owner, settings, rules, key));
        let holder = Holder::acquire(home, &id, pipeline.handle()).map_err(|error| {
            let home = home.path().display();
            format!("cannot write to {home}: {error}. A crash would not be recorded either")
        });
        let counter = (holder.as_ref().ok().filter(|_| is_run))
            .map(|holder| Counter::open(holder.folder(), &terms, intake.clone()));
        Ok(Self { id, labels: all_labels, intake, pipeline, holder, counter })
    }

    /// One whose traffic is recorded here. Shut it down before [`Self::finish`].
    pub(crate) fn proxy(&self, network: Network, layers: Layers) -> Proxy {
        Proxy::new(network, self.pipeline().tap(), layers)
    }

    pub(crate) fn pipeline(&self) -> Handle {
        self.pipeline.handle()
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder_or_why_not().ok()
    }

    pub(crate) fn folder_or_why_not(&self) -> Result<&Path, &str> {
        self.holder.as_ref().map(Holder::folder).map_err(String::as_str)
    }

    /// Does `last`, and stores everything. Calls that the result shows as waiting were left for the
    /// next command to store.
    pub(crate) async fn finish(self, last: impl FnOnce(&Handle)) -> Health {
        if let Some(counter) = self.counter {
            counter.close().await;
        }
        last(&self.pipeline.handle());
        let (unstored, mut health) = self.pipeline.close();
        let is_kept = self.holder.is_ok_and(|holder| holder.release(&unstored).is_ok());
        let kept_calls = if is_kept { unstored.model_calls() } else { 0 };
        health.dropped_calls += health.waiting_calls().saturating_sub(kept_calls);
        health
    }
}
