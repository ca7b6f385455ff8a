//! Records what the tracer has seen.

mod acts;
mod causes;

use std::collections::HashMap;

use jiff::Timestamp;
use wakeline_ebpf::sighting::{Act, AgentId, News, Unread};
use wakeline_model::redact::Rule;
use wakeline_model::{
    ActivitySummary, Details, Event, Exchange, Labels, Note, Observation, PayloadPolicy, SessionId,
    Source, Step, StepKind, Vitals,
};
use wakeline_store::Batch;

use self::causes::Causes;
use super::attribution::{Attribution, Owner};
use super::clerk::Clerk;
use crate::config::Settings;
use crate::projects::ProjectKey;

const GAP: &str = "the agent ran while it was not traced, so calls and processes may be missing";

pub(crate) struct Witness {
    clerk: Clerk,
    agents: HashMap<AgentId, Followed>,
}

/// What is known of an agent as it is taken up.
pub(crate) struct Introduction {
    pub(crate) session: SessionId,
    pub(crate) labels: Labels,
    /// From when to when it was not traced.
    pub(crate) gap: Option<(Timestamp, Timestamp)>,
    /// The last that an earlier tracer told.
    pub(crate) vitals: Option<Vitals>,
}

struct Followed {
    attribution: Attribution,
    earlier_vitals: Vitals,
    causes: Causes,
}

impl Witness {
    pub(crate) fn new(
        id: SessionId,
        settings: Settings,
        rules: Vec<Rule>,
        key: ProjectKey,
    ) -> Self {
        Self { clerk: Clerk::new(id, settings, rules, key), agents: HashMap::new() }
    }

    pub(crate) fn meet(&mut self, id: AgentId, introduction: Introduction) -> Batch {
        let Introduction { session, labels, gap, vitals } = introduction;
        let agent = Followed {
            attribution: Attribution::new(Owner {
                id: session,
                is_run: true,
                labels,
                shunned: Vec::new(),
            }),
            earlier_vitals: vitals.unwrap_or_default(),
            causes: Causes::default(),
        };
        let labels = agent.attribution.own_labels(self.clerk.redactor.with(&[]));
        let note = self.clerk.event(Source::Ebpf, &agent.attribution, Event::Note(Note::default()));
        let mut batch = Batch::of(Observation { labels, ..note });
        self.agents.insert(id, agent);
        batch
            .extend(gap.map(|(from, to)| self.record(id, News::Gap(from, to))).unwrap_or_default());
        batch
    }

    /// Nothing comes of an agent that was not met.
    pub(crate) fn record(&mut self, id: AgentId, news: News) -> Batch {
        let (clerk, Some(agent)) = (&mut self.clerk, self.agents.get_mut(&id)) else {
            return Batch::default();
        };
        let event = match news {
            News::Call(exchange) => return agent.call(clerk, &exchange),
            News::Act(act) => return agent.act(clerk, act),
            News::Unread(unread) => return agent.mark(clerk, unread_marker(&unread)),
            News::Gap(from, to) => {
                return agent.mark(clerk, marker(Step::GAP, GAP.into(), from, to));
            }
            News::Missed(calls) => Event::Loss { calls },
            News::Vitals(vitals) => {
                Event::Note(Note { vitals: Some(agent.carry_on(vitals)), ..Note::default() })
            }
            News::Ended(exit) => Event::RunEnded(exit),
            News::Found(_) => return Batch::default(),
            News::Gone => {
                self.agents.remove(&id);
                return Batch::default();
            }
        };
        Batch::of(clerk.event(Source::Ebpf, &agent.attribution, event))
    }

    /// See [`Lookout::news`](crate::retention::Lookout::news).
    pub(crate) fn start_afresh(&mut self, room: PayloadPolicy) {
        self.clerk.start_afresh(room);
    }

    /// For when the store may not hold the content of earlier batches.
    pub(crate) fn forget_content(&mut self) {
        self.clerk.forget_content();
    }
}

impl Followed {
    fn call(&mut self, clerk: &mut Clerk, exchange: &Exchange) -> Batch {
        let (mut batch, reply) = clerk.exchange(Source::Ebpf, &mut self.attribution, exchange);
        let recorded = batch.observations.first();
        let call = recorded.and_then(|it| Some((it.step_id(), it.model_call()?)));
        let explained = call.map(|(step, call)| self.causes.learn(&step, call, &reply));
        for act in explained.unwrap_or_default() {
            batch.extend(self.act(clerk, act));
        }
        batch
    }

    fn act(&mut self, clerk: &mut Clerk, act: Act) -> Batch {
        let session = self.attribution.own_name().id;
        let step = acts::step(&act, &session, clerk.redactor.with(&[]));
        let (id, parent) = (acts::id(&act, &session), self.causes.place(act));
        clerk.step(Source::Ebpf, &self.attribution, step, |observation| {
            (observation.placement.id, observation.placement.parent) = (Some(id), parent);
        })
    }

    fn mark(&self, clerk: &mut Clerk, marker: ActivitySummary) -> Batch {
        clerk.step(Source::Ebpf, &self.attribution, (marker, Details::default()), |_| {})
    }

    fn carry_on(&self, vitals: Vitals) -> Vitals {
        let earlier = &self.earlier_vitals;
        Vitals {
            cpu_ms: vitals.cpu_ms.max(earlier.cpu_ms),
            peak_memory_bytes: vitals.peak_memory_bytes.max(earlier.peak_memory_bytes),
            lost_events: vitals.lost_events + earlier.lost_events,
            ..vitals
        }
    }
}

fn unread_marker(unread: &Unread) -> ActivitySummary {
    let marker = marker(Step::UNREAD, unread.to_string(), unread.at, unread.at);
    ActivitySummary { pid: Some(unread.pid), ..marker }
}

fn marker(name: &str, problem: String, from: Timestamp, to: Timestamp) -> ActivitySummary {
    let step = ActivitySummary::new(StepKind::Other, Some(name.to_owned()), from, to);
    ActivitySummary { problem: Some(problem), ..step }
}
