//! A session's steps, and what fills them in.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, anyhow};
use wakeline_model::{Observation, ObservationKey, Session, SessionId, Step, StepId, StepKind};

use super::{InterruptionView, Reader, StepDetail, StepView, Trace};

impl Reader {
    pub(crate) fn steps(&self, session: &SessionId) -> Result<Vec<Step>> {
        Ok(self.store.steps(&self.project, session)?)
    }

    /// By each step's id and aliases.
    pub fn step_numbers(&self, session: &SessionId) -> Result<HashMap<StepId, usize>> {
        let numbered = |(step, number): (Step, usize)| {
            step.aliases.into_iter().chain([step.id]).map(move |id| (id, number))
        };
        Ok(self.steps(session)?.into_iter().zip(1..).flat_map(numbered).collect())
    }

    /// A session with its steps, but not yet their content: see [`Self::fill_in`].
    pub fn trace(&self, session: Session) -> Result<Trace> {
        // First, so that in a live session their evidence is among the steps.
        let interruptions = self.interruptions_of(&session.id)?;
        let steps = self.steps(&session.id)?;
        let sums = self.sum_up(&steps);
        let view = |(step, number)| StepView::new(self.totals(&step), step, number);
        let steps = steps.into_iter().zip(1..).map(view).collect();
        Ok(Trace { session: sums.view(session, self.now), steps, interruptions })
    }

    /// Reads the tools' arguments and results, and the details of all but model steps.
    pub fn fill_in(&self, trace: &mut Trace) -> Result<()> {
        let contents = self.contents();
        let mut calls_by_model_step: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for step in &mut trace.steps {
            // A provider returned no call for a step that was derived.
            if let Some((position, call)) = step.fill_in_tool(&contents)?.filter(|_| !step.derived)
            {
                calls_by_model_step
                    .entry(step.caller().cloned())
                    .or_default()
                    .insert((position, step.number), call);
            }
            if step.kind != StepKind::Model {
                step.details = contents.details(&step.stored_details)?;
            }
        }
        for step in &mut trace.steps {
            if let StepDetail::Model(model) = &mut step.detail {
                let calls = calls_by_model_step.remove(&Some(step.id.clone()));
                model.tool_calls = calls.unwrap_or_default().into_values().collect();
            }
        }
        Ok(())
    }

    /// Leaves only the step of this id or number, with all that it was sent and answered.
    pub fn narrow_to_step(&self, trace: &mut Trace, reference: &str) -> Result<()> {
        let names = trace.steps.iter().map(|step| (&step.id, step.aliases.as_slice()));
        let index = find_among(names, &trace.session.id, reference)?;
        let id = trace.steps[index].id.clone();
        trace.interruptions.retain(|found| found.interruption.steps.contains(&id));
        trace.steps.retain(|step| step.id == id || step.caller() == Some(&id));
        self.fill_in(trace)?;
        trace.steps.retain(|step| step.id == id);
        trace.steps.iter_mut().try_for_each(|step| self.fill_in_call(step))
    }

    /// The steps that an interruption rests on, with their content.
    pub fn evidence(&self, found: &InterruptionView) -> Result<Vec<StepView>> {
        let Some(session) = self.session_named(&found.session_id)? else { return Ok(Vec::new()) };
        let mut trace = self.trace(session)?;
        trace.steps.retain(|step| found.interruption.steps.contains(&step.id));
        self.fill_in(&mut trace).map(|()| trace.steps)
    }

    /// Reads all that a model step was sent and answered.
    fn fill_in_call(&self, step: &mut StepView) -> Result<()> {
        let StepDetail::Model(model) = &mut step.detail else { return Ok(()) };
        let contents = self.contents();
        let sightings = self.sightings(&model.observations)?;
        let calls: Vec<_> = sightings.iter().filter_map(Observation::model_call).collect();
        model.content = Some(contents.of_sightings(&calls)?);
        step.details = contents.details(&step.stored_details)?;
        Ok(())
    }

    pub(crate) fn observations(&self, session: &SessionId) -> Result<Vec<Observation>> {
        Ok(self.store.observations(&self.project, session)?)
    }

    /// What each source saw of a call, the most trusted first.
    pub(crate) fn sightings(&self, keys: &[ObservationKey]) -> Result<Vec<Observation>> {
        let find = |key| self.store.observation(&self.project, key).transpose();
        Ok(keys.iter().filter_map(find).collect::<Result<_, _>>()?)
    }
}

/// The index of the step that has this id, alias or number.
pub(crate) fn find_step(steps: &[Step], session: &SessionId, reference: &str) -> Result<usize> {
    find_among(steps.iter().map(|step| (&step.id, step.aliases.as_slice())), session, reference)
}

/// `steps` are the id and the aliases of all of the session's, in order.
fn find_among<'a>(
    steps: impl ExactSizeIterator<Item = (&'a StepId, &'a [StepId])>,
    session: &SessionId,
    reference: &str,
) -> Result<usize> {
    let (count, number) = (steps.len(), reference.parse::<usize>().ok());
    let found = steps.enumerate().position(|(index, (id, aliases))| {
        number == Some(index + 1) || aliases.iter().chain([id]).any(|id| id.as_str() == reference)
    });
    found.ok_or_else(|| match count {
        0 => anyhow!("session {session} has no steps"),
        last => anyhow!("session {session} has no step `{reference}`; its steps are 1 to {last}"),
    })
}
