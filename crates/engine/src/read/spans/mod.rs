//! The ledger as OTLP spans.

mod traces;

use anyhow::Result;
use wakeline_decode::otlp::encode::{self, Content, Facts, Place, Span};
use wakeline_model::{Keep, Mark, Observation, Prompt, Session, Step, StepId};

use self::traces::Sent;
pub(crate) use self::traces::Trace;
use super::Reader;
use super::content::Contents;

/// Well within the 4 MiB that gRPC receivers take by default.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_SPANS: usize = 512;

/// Spans for one request.
#[derive(Default)]
pub struct SpanBatch {
    pub spans: Vec<Span>,
    /// Of each span.
    pub(crate) places: Vec<Place>,
    bytes: usize,
}

impl Reader {
    /// Hands over all of the sessions' spans, a few at a time.
    pub fn export_spans(
        &self,
        sessions: &[Session],
        content: Keep,
        write: &mut dyn FnMut(SpanBatch) -> Result<()>,
    ) -> Result<()> {
        let mut batch = SpanBatch::default();
        for session in sessions {
            let (steps, contents) = (self.steps(&session.id)?, self.contents());
            for (step, place) in traces::lay_out(session, steps, &Sent::new()).into_iter().flatten()
            {
                let span = self.span_from(&contents, session, &step, &place, content)?;
                batch.add(span, place).map_or(Ok(()), &mut *write)?;
            }
        }
        if batch.spans.is_empty() { Ok(()) } else { write(batch) }
    }

    /// The session's traces, each with only the steps that `destination` has not taken.
    pub(crate) fn unsent(&self, session: &Session, destination: Mark) -> Result<Vec<Trace>> {
        let taken = |ids: Vec<&StepId>| -> Result<Sent> {
            let deliveries = self.store.deliveries(destination, &ids)?;
            Ok(deliveries.into_iter().map(|it| (it.step, it.root)).collect())
        };
        let steps = self.steps(&session.id)?;
        let mut sent =
            taken(steps.iter().flat_map(|step| step.aliases.iter().chain([&step.id])).collect())?;
        let mut traces = traces::lay_out(session, steps, &sent);
        sent.extend(taken(traces.iter().filter_map(|it| Some(&it.first()?.1.root)).collect())?);
        for trace in &mut traces {
            trace.retain(|(_, place)| !sent.contains_key(&place.id));
        }
        Ok(traces)
    }

    pub(crate) fn span(
        &self,
        session: &Session,
        step: &Step,
        place: &Place,
        keep: Keep,
    ) -> Result<Span> {
        self.span_from(&self.contents(), session, step, place, keep)
    }

    fn span_from(
        &self,
        contents: &Contents<'_>,
        session: &Session,
        step: &Step,
        place: &Place,
        keep: Keep,
    ) -> Result<Span> {
        let sightings = self.sightings(step.observations())?;
        let calls: Vec<_> = sightings.iter().filter_map(Observation::model_call).collect();
        let read_content = || -> Result<Content> {
            let tool = step.tool_use().cloned().unwrap_or_default();
            let prompt = contents.request(&calls)?.map(|request| Prompt {
                system: request.system,
                tools: request.tools.unwrap_or_default(),
                messages: request.messages,
            });
            Ok(Content {
                prompt: prompt.unwrap_or_default(),
                reply: contents.reply(&calls)?,
                arguments: contents.arguments(&tool)?,
                result: contents.result(&tool)?.map(|result| result.content),
            })
        };
        let facts = Facts {
            response_id: calls.iter().find_map(|call| call.ids.response.clone()),
            cost_usd: self.totals(step).cost_usd,
            details: contents.details(&step.remarks.details)?,
            content: (keep == Keep::Full).then(read_content).transpose()?,
        };
        Ok(encode::span(session, step, place, facts))
    }
}

impl SpanBatch {
    /// Returns the spans before this one, if it does not fit among them.
    pub(crate) fn add(&mut self, span: Span, place: Place) -> Option<Self> {
        let bytes = span.encoded_len();
        let fits = self.bytes + bytes <= BATCH_BYTES && self.spans.len() < BATCH_SPANS;
        let full = (!fits && !self.spans.is_empty()).then(|| std::mem::take(self));
        self.bytes += bytes;
        self.spans.push(span);
        self.places.push(place);
        full
    }
}
