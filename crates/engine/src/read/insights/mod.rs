//! Reads sessions for [`wakeline_analyze::insights`].

mod library;
mod shelves;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;
pub use wakeline_analyze::insights::{
    CacheMiss, CacheReport, CallInsight, Cause, CauseTotal, Change, ChangeKind, Component,
    CostlyResult, Coverage, Difference, Dollars, ErrorGroup, Insights, Invisible, InvisibleKind,
    Link, Method, Place, Reduction, RepeatedRead, RetriedTool, Saving, Savings, Share, ToolChanges,
};
use wakeline_analyze::insights::{Outline, SessionSurvey, Survey};
use wakeline_model::{Detail, SessionId, Step, StepKind};

use self::library::Library;
use super::stats::Plans;
use super::{Period, Reader, SessionFilter, find_step};

#[derive(Debug, Serialize)]
pub struct SessionInsights {
    pub session_id: SessionId,
    #[serde(flatten)]
    pub insights: Insights,
    /// All of them, in order of start.
    pub calls: Vec<CallInsight>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct PeriodInsights {
    pub period: Period,
    #[serde(flatten)]
    pub insights: Insights,
}

impl Reader {
    /// Of the steps in the filter's period. Its limit applies to each list, and scripted sessions
    /// are left out.
    pub fn insights(&self, filter: SessionFilter) -> Result<PeriodInsights> {
        let (period, limit) = (filter.period, filter.limit);
        let filter = SessionFilter { scripted: Some(false), limit: None, ..filter };
        let mut survey = Survey::new(limit);
        let listings = self.listings(&filter)?;
        self.store.read_ahead(&Vec::from_iter(listings.iter().map(|listing| listing.edition)))?;
        for listing in listings {
            self.survey(&mut survey, &listing.session.id, period, drop)?;
        }
        Ok(PeriodInsights { period, insights: survey.finish() })
    }

    pub fn session_insights(&self, id: SessionId, limit: Option<usize>) -> Result<SessionInsights> {
        let (mut survey, mut calls) = (Survey::new(limit), Vec::new());
        self.survey(&mut survey, &id, Period::default(), |call| calls.push(call))?;
        Ok(SessionInsights { session_id: id, insights: survey.finish(), calls })
    }

    /// Of the model call that has this id or number. It reads only the few contexts that it needs.
    pub fn call_insight(&self, session: &SessionId, reference: &str) -> Result<CallInsight> {
        let steps = self.steps(session)?;
        let index = find_step(&steps, session, reference)?;
        let outline = Outline::new(session, &steps);
        if let Some(insight) = self.explain(&outline, index)? {
            return Ok(insight);
        }
        let calls = || (0..steps.len()).filter(|step| outline.forebears(*step).is_some());
        let nearest = calls().find(|step| *step > index).or_else(|| calls().next_back());
        let hint = nearest.map(|step| format!("; step {} is one", step + 1)).unwrap_or_default();
        bail!("step {} is not a model call with a context of its own{hint}", index + 1)
    }

    /// The same, but `None` for a step that has no context of its own.
    pub fn context_of(&self, session: &SessionId, reference: &str) -> Result<Option<CallInsight>> {
        let steps = self.steps(session)?;
        self.explain(&Outline::new(session, &steps), find_step(&steps, session, reference)?)
    }

    pub(super) fn explain(
        &self,
        outline: &Outline<'_>,
        step: usize,
    ) -> Result<Option<CallInsight>> {
        let found = Library::new(self, outline).call_with_forebears(step)?;
        Ok(found.map(|(call, earlier)| CallInsight::new(&call, &earlier, outline)))
    }

    pub(super) fn survey(
        &self,
        survey: &mut Survey,
        id: &SessionId,
        period: Period,
        mut keep: impl FnMut(CallInsight),
    ) -> Result<()> {
        let steps = self.steps(id)?;
        let (outline, plans) = (Outline::new(id, &steps), self.plans(&steps)?);
        let (mut library, mut session) = (Library::new(self, &outline), survey.session(&outline));
        for (index, step) in steps.iter().enumerate() {
            let is_replayed =
                step.tool_use().map_or(step.is_replayed(), |it| outline.is_replayed(it));
            if period.contains(step.started_at) && !is_replayed {
                self.visit(index, step, &plans, &mut library, &mut session)?
                    .into_iter()
                    .for_each(&mut keep);
            }
        }
        session.finish();
        Ok(())
    }

    fn visit(
        &self,
        index: usize,
        step: &Step,
        plans: &Plans,
        library: &mut Library<'_>,
        session: &mut SessionSurvey<'_, '_>,
    ) -> Result<Option<CallInsight>> {
        match &step.detail {
            Detail::Model { .. } => {
                session.count(self.spend(step, plans));
                let found = library.call_with_forebears(index)?;
                return Ok(found.map(|(call, earlier)| session.call(&call, &earlier)));
            }
            Detail::Tool(tool) => {
                let (reply, message) = library.of_tool(tool)?;
                let call = reply.as_ref().and_then(|(it, position)| it.tool_call(*position));
                let result = message.as_ref().and_then(|(it, position)| it.tool_result(*position));
                session.tool(index, call.map_or(&Value::Null, |call| &call.arguments), result);
            }
            Detail::Plain(StepKind::Other) => {
                let details = self.contents().details(&step.remarks.details)?;
                session.other(index, &details.attributes);
            }
            _ => {}
        }
        Ok(None)
    }
}
