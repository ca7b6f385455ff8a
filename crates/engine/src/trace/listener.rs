//! The recorder's end of the link: has the tracer begin, and stores what it tells.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, bail};
use jiff::Timestamp;
use wakeline_ebpf::sighting::{Agent, AgentId, News, Sighting};
use wakeline_model::{SessionId, Vitals};
use wakeline_store::Batch;

use super::introduction::{Claim, Host};
use super::link::{self, Order, Report};
use crate::config::Settings;
use crate::pipeline::Handle;
use crate::record::Witness;
use crate::recording::{Recording, new_session_id};
use crate::retention::Lookout;

/// What a person may want to hear of.
#[derive(Debug)]
pub enum Notice {
    /// The probes are on.
    Ready,
    Following {
        session: SessionId,
        agent: String,
        pid: u32,
    },
    /// The held process may go on.
    Released,
    Warning(String),
}

pub(super) struct Listener {
    host: Host,
    witness: Witness,
    pipeline: Handle,
    agents: HashMap<AgentId, Met>,
    /// Those that another tracer has.
    ceded: HashMap<AgentId, Box<Agent>>,
    lookout: Lookout,
    calls: u64,
}

struct Met {
    _claim: Claim,
    pid: u32,
    has_lost_events: bool,
}

/// Waits until the probes are on.
pub(super) fn begin(
    settings: &Settings,
    orders: &mut impl Write,
    reports: &mut impl BufRead,
) -> Result<()> {
    let (rules, limits) = (settings.trace_rules(), settings.trace_limits());
    // If the tracer is gone, that shows below.
    let _ = link::send(orders, &Order::Begin { rules, limits });
    match link::receive(reports, u32::MAX) {
        Some(Report::Ready) => Ok(()),
        Some(Report::Failed(why)) => bail!(why),
        _ => bail!("the tracer ended before its probes were on"),
    }
}

impl Listener {
    /// In a run, every agent is the run's.
    pub(super) fn new(recording: &Recording, settings: &Settings, is_run: bool) -> Result<Self> {
        let host = Host::new(recording, is_run);
        let key = host.home().project_key_or_random();
        let rules = settings.redaction_rules()?;
        Ok(Self {
            witness: Witness::new(new_session_id(), settings.clone(), rules, key),
            pipeline: recording.pipeline(),
            agents: HashMap::new(),
            ceded: HashMap::new(),
            lookout: Lookout::default(),
            calls: 0,
            host,
        })
    }

    /// Until the tracer ends.
    pub(super) fn listen(&mut self, mut reports: impl BufRead, mut tell: impl FnMut(Notice)) {
        while let Some(report) = link::receive(&mut reports, u32::MAX) {
            let notice = match report {
                Report::Sighting(sighting) => self.take(sighting),
                Report::Followed => Some(Notice::Released),
                Report::Warning(text) | Report::Failed(text) => Some(Notice::Warning(text)),
                Report::Ready => None,
            };
            notice.map(&mut tell);
        }
    }

    /// How many model calls the tracer has told of.
    pub(super) fn calls(&self) -> u64 {
        self.calls
    }

    /// For a tracer that ended at `since`. Returns whether it left any agent.
    pub(super) fn mark_gaps(&mut self, since: Timestamp) -> bool {
        for agent in Vec::from_iter(self.agents.keys().copied()) {
            self.record(Sighting { agent, news: News::Gap(since, Timestamp::now()) });
        }
        !self.agents.is_empty()
    }

    fn take(&mut self, sighting: Sighting) -> Option<Notice> {
        let id = sighting.agent;
        match sighting.news {
            News::Found(agent) => {
                let pid = agent.root.pid;
                let ceded = || Notice::Warning(format!("process {pid} is left to another tracer"));
                Some(self.meet(id, agent).unwrap_or_else(ceded))
            }
            News::Vitals(Vitals { processes: 1.., at, .. }) if self.ceded.contains_key(&id) => {
                let mut agent = self.ceded.remove(&id)?;
                agent.joined_at = Some(at);
                self.meet(id, agent)
            }
            _ => {
                let blind_spot = self.blind_spot(&sighting);
                self.record(sighting);
                blind_spot.map(Notice::Warning)
            }
        }
    }

    fn meet(&mut self, id: AgentId, agent: Box<Agent>) -> Option<Notice> {
        let pid = agent.root.pid;
        let Some(claim) = self.host.claim(&agent) else {
            self.ceded.insert(id, agent);
            return None;
        };
        self.agents.insert(id, Met { _claim: claim, pid, has_lost_events: false });
        let introduction = self.host.introduce(&agent);
        let session = introduction.session.clone();
        let batch = self.witness.meet(id, introduction);
        self.store(batch);
        Some(Notice::Following { session, agent: agent.name.unwrap_or(agent.program), pid })
    }

    fn blind_spot(&mut self, Sighting { agent, news }: &Sighting) -> Option<String> {
        let met = self.agents.get_mut(agent)?;
        match news {
            News::Unread(unread) => Some(unread.to_string()),
            News::Vitals(vitals) if vitals.lost_events > 0 && !met.has_lost_events => {
                met.has_lost_events = true;
                Some(format!(
                    "the tracer has lost events of process {}; its session counts them, and \
                     [trace] in wakeline.toml has the sizes of its buffers",
                    met.pid
                ))
            }
            _ => None,
        }
    }

    /// A bug that one sighting sets off costs that sighting, and not every later one.
    fn record(&mut self, Sighting { agent, news }: Sighting) {
        if let Some(room) = self.lookout.news(self.host.home()) {
            self.witness.start_afresh(room);
        }
        if matches!(news, News::Gone) {
            self.agents.remove(&agent);
            self.ceded.remove(&agent);
        }
        let recorded = catch_unwind(AssertUnwindSafe(|| self.witness.record(agent, news)));
        let batch = recorded.unwrap_or_else(|_| {
            self.witness.forget_content();
            self.witness.record(agent, News::Missed(1))
        });
        self.store(batch);
    }

    fn store(&mut self, batch: Batch) {
        self.calls += batch.model_calls();
        self.pipeline.store(batch);
    }
}
