//! Goes through a session's steps, and fills in its sheet.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::{Decision, Detail, Digest, Step, StepId, StepKind, StepStatus, ThreadKind};

use super::tries::{Denials, Efforts, thread};
use super::{Deliveries, Place, Pulse, Row, Sheet, Spend, Time, WordingId};
use crate::ancestry::upwards;
use crate::arguments;

const SIDE_CALLS: &str = "side calls";
const SUB_AGENT: &str = "sub-agent";

/// What steps do not hold themselves.
pub trait Lookup {
    type Error;

    fn spend(&mut self, call: &Step) -> Result<Spend, Self::Error>;

    /// Null if they were not kept.
    fn arguments(&mut self, tool: &Step) -> Result<Value, Self::Error>;

    /// The wording by which to part the rows of this call, or of a tool that it asked for, and
    /// where that is stored.
    fn wording(
        &mut self,
        call: &Step,
        tool: Option<&str>,
    ) -> Result<Option<(WordingId, Vec<Digest>)>, Self::Error>;
}

/// `steps` are all of a session's, arranged. Those count whose start `counts`.
pub fn survey<L: Lookup>(
    steps: &[Step],
    counts: impl Fn(Timestamp) -> bool,
    lookup: &mut L,
) -> Result<Sheet, L::Error> {
    let mut survey = Survey::new(steps);
    for step in steps {
        if step.kind() == StepKind::Model {
            survey.latest_calls.insert(thread(step), step);
        }
        match step.detail {
            _ if !counts(step.started_at) => {}
            Detail::Model { .. } => survey.call(step, lookup)?,
            Detail::Tool(_) => survey.tool(step, lookup)?,
            Detail::Approval { decision, .. } => survey.approval(step, decision, lookup)?,
            _ => {}
        }
    }
    let [rows, replayed_rows] = [survey.rows, survey.replayed_rows].map(|mut rows| {
        rows.values_mut().for_each(|row| row.figures.compact());
        rows.into_values().collect()
    });
    let counted = steps.iter().filter(|step| counts(step.started_at));
    let time = Time::of(counted.clone().filter(|step| !step.is_replayed()));
    Ok(Sheet {
        rows,
        replayed_rows,
        time,
        pulse: survey.pulse,
        deliveries: Deliveries::of(counted),
    })
}

struct Survey<'a> {
    steps: HashMap<&'a StepId, &'a Step>,
    denials: Denials<'a>,
    latest_calls: HashMap<Option<&'a StepId>, &'a Step>,
    /// Each call with the tools that its cost was counted for.
    charged: HashSet<(&'a StepId, &'a str)>,
    /// The calls that asked for any tool.
    callers: HashSet<&'a StepId>,
    efforts: Efforts<'a, ()>,
    rows: BTreeMap<Place, Row>,
    replayed_rows: BTreeMap<Place, Row>,
    pulse: Pulse,
}

impl<'a> Survey<'a> {
    fn new(steps: &'a [Step]) -> Self {
        Self {
            steps: steps.iter().map(|step| (&step.id, step)).collect(),
            denials: Denials::among(steps),
            latest_calls: HashMap::new(),
            charged: HashSet::new(),
            callers: HashSet::new(),
            efforts: Efforts::default(),
            rows: BTreeMap::new(),
            replayed_rows: BTreeMap::new(),
            pulse: Pulse::default(),
        }
    }

    fn call<L: Lookup>(&mut self, step: &'a Step, lookup: &mut L) -> Result<(), L::Error> {
        let spend = lookup.spend(step)?;
        self.row(step, Some(step), None, lookup)?.figures.count_call(step, spend);
        self.pulse.count(step, spend.totals);
        Ok(())
    }

    fn tool<L: Lookup>(&mut self, step: &'a Step, lookup: &mut L) -> Result<(), L::Error> {
        let has_run = self.denials.has_run(step);
        let is_retry = has_run && self.try_again(step, lookup)?;
        let to_charge = self.caller(step).filter(|it| self.charged.insert((&it.id, &step.name)));
        let is_first = to_charge.is_some_and(|caller| self.callers.insert(&caller.id));
        let row = self.row(step, self.call_behind(step), Some(&step.name), lookup)?;
        row.figures.tool_calls += 1;
        if has_run {
            row.figures.count_result(step, is_retry);
        }
        if let Some(caller) = to_charge {
            let spend = lookup.spend(caller)?;
            row.callers += spend;
            row.own_callers += if is_first { spend } else { Spend::default() };
        }
        Ok(())
    }

    fn approval<L: Lookup>(
        &mut self,
        step: &'a Step,
        decision: Option<Decision>,
        lookup: &mut L,
    ) -> Result<(), L::Error> {
        let tool = self.parent(step).filter(|it| it.kind() == StepKind::Tool).unwrap_or(step);
        let row = self.row(step, self.call_behind(tool), Some(&tool.name), lookup)?;
        row.figures.count_approval(step, decision);
        Ok(())
    }

    /// Whether this takes up an earlier failure. Arguments are slow to read, and matter only near one.
    fn try_again<L: Lookup>(&mut self, step: &'a Step, lookup: &mut L) -> Result<bool, L::Error> {
        let agent = self.agent(step).map(|agent| &agent.id);
        let (effort, has_failed) = (self.efforts.at(step, agent), step.status == StepStatus::Error);
        if !has_failed && !effort.awaits_retry() {
            return Ok(false);
        }
        let command = arguments::command(&arguments::spaced(&step.name), &lookup.arguments(step)?);
        let is_retry = effort.take_up(command.as_deref()).is_some();
        if has_failed {
            effort.fail(command, ());
        }
        Ok(is_retry)
    }

    fn row<L: Lookup>(
        &mut self,
        step: &Step,
        call: Option<&'a Step>,
        tool: Option<&str>,
        lookup: &mut L,
    ) -> Result<&mut Row, L::Error> {
        let wording = call.map(|call| lookup.wording(call, tool)).transpose()?.flatten();
        let (wording, pieces) = wording.unzip();
        let place = Place {
            model: call.and_then(|step| step.call()?.model.clone()),
            tool: tool.map(str::to_owned),
            wording,
            role: wording.and_then(|_| self.role(call?)).map(str::to_owned),
        };
        let at = step.started_at.as_millisecond();
        let is_replayed = call.is_some_and(Step::is_replayed);
        let rows = if is_replayed { &mut self.replayed_rows } else { &mut self.rows };
        let row = rows.entry(place).or_insert_with_key(|place| Row {
            place: place.clone(),
            pieces: pieces.unwrap_or_default(),
            seen: (at, at),
            ..Row::default()
        });
        row.seen.1 = at;
        Ok(row)
    }

    fn role(&self, call: &'a Step) -> Option<&'a str> {
        match call.thread.as_ref()?.kind {
            ThreadKind::Main => None,
            ThreadKind::Side => Some(SIDE_CALLS),
            ThreadKind::SubAgent => Some(self.agent(call).map_or(SUB_AGENT, |agent| &agent.name)),
        }
    }

    fn agent(&self, step: &'a Step) -> Option<&'a Step> {
        let mut ancestors = upwards(Some(step), |step| self.parent(step));
        ancestors.find(|step| step.kind() == StepKind::Agent)
    }

    /// The call that asked for a tool, or else the last before it.
    fn call_behind(&self, tool: &'a Step) -> Option<&'a Step> {
        self.caller(tool).or_else(|| self.latest_calls.get(&thread(tool)).copied())
    }

    fn caller(&self, tool: &Step) -> Option<&'a Step> {
        let caller = self.steps.get(tool.tool_use()?.caller.as_ref()?).copied();
        caller.filter(|step| step.kind() == StepKind::Model)
    }

    fn parent(&self, step: &Step) -> Option<&'a Step> {
        self.steps.get(step.parent_id.as_ref()?).copied()
    }
}
