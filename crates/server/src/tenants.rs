//! What the server keeps for each project. A request reaches only that of its caller's.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::debug;
use wakeline_engine::Home;
use wakeline_engine::config::Settings;
use wakeline_engine::read::catalogue::Catalogue;
use wakeline_model::Project;

use crate::agentops::AgentNames;
use crate::receiver::Receiver;

pub(crate) struct Tenant {
    /// In the project.
    pub(crate) home: Home,
    pub(crate) settings: Settings,
    pub(crate) catalogue: Catalogue,
    pub(crate) receiver: Arc<Receiver>,
    pub(crate) agent_names: AgentNames,
}

pub(crate) struct Tenants {
    /// Of the project that the server was started in.
    own: Arc<Tenant>,
    /// Each is made when it is first asked for.
    others: Mutex<HashMap<Project, Arc<Tenant>>>,
}

impl Tenants {
    /// Its own warms up on a thread, which the process does not wait for when it ends.
    pub(crate) fn new(home: &Home, settings: &Settings, receiver: Arc<Receiver>) -> Self {
        let own = Tenant::new(home.clone(), settings, receiver);
        let warming = Arc::clone(&own);
        std::thread::spawn(move || {
            let outcome = warming.catalogue.warm_up();
            outcome.inspect_err(|error| debug!(%error, "the first request will try again"))
        });
        Self { own, others: Mutex::default() }
    }

    pub(crate) fn own_project(&self) -> &Project {
        self.own.home.project()
    }

    /// Of trouble that belongs to no project.
    pub(crate) fn warn(&self, message: &str) {
        self.own.receiver.warnings.about(message);
    }

    pub(crate) fn of(&self, project: &Project) -> Arc<Tenant> {
        if project == self.own_project() {
            return Arc::clone(&self.own);
        }
        let Tenant { home, settings, receiver, .. } = &*self.own;
        let new = || {
            let receiver = Arc::new(receiver.in_project(project.clone()));
            Tenant::new(home.in_project(project.clone()), settings, receiver)
        };
        Arc::clone(self.others.lock().entry(project.clone()).or_insert_with(new))
    }
}

impl Tenant {
    fn new(home: Home, settings: &Settings, receiver: Arc<Receiver>) -> Arc<Self> {
        let catalogue = Catalogue::new(home.clone(), settings.clone());
        let (settings, agent_names) = (settings.clone(), AgentNames::default());
        Arc::new(Self { home, settings, catalogue, receiver, agent_names })
    }
}
