//! Reads a tape out of the store.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::{Context as _, Result, bail};
use http::Uri;
use serde_json::Value;
use wakeline_decode::split_request;
use wakeline_model::{
    Api, Context, Decision, Detail, Digest, ModelCall, Outcome, Source, Step, StepId, ThreadKind,
};

use super::renames::without_fresh_ids;
use super::tape::{Answer, Inheritance, Take, Tape};
use crate::read::Reader;

const NOT_KEPT: &str = "its content was not kept; record with `--content full`";
const NOT_FROM_WIRE: &str = "it lacks the provider's own request and reply, which logs and \
    telemetry do not have; record with `wakeline run`, `proxy` or `trace`";

struct Splicer<'a> {
    reader: &'a Reader,
    tape: Tape,
    places: HashMap<Digest, usize>,
    branches: HashMap<Digest, Vec<u8>>,
    /// The place and the history of each thread's last call.
    latest: HashMap<Option<&'a StepId>, (usize, Vec<Digest>)>,
}

/// What a session's other steps say of its calls.
struct Surroundings<'a> {
    /// With their numbers.
    calls: Vec<(usize, &'a Step)>,
    /// By the call that asked for them.
    tools: HashMap<&'a StepId, Vec<(usize, &'a Step)>>,
    /// The ids of the tool calls that Wakeline kept from the agent.
    kept_back: HashSet<Option<&'a str>>,
}

impl Tape {
    /// `steps` are a session's first, in order.
    pub(super) fn read(reader: &Reader, steps: &[Step]) -> Result<Self> {
        let (around, tape) = (Surroundings::of(steps), Self::default());
        let (places, branches, latest) = Default::default();
        let mut splicer = Splicer { reader, tape, places, branches, latest };
        for &(number, step) in &around.calls {
            splicer.add(number, step, &around).with_context(|| format!("step {number}"))?;
        }
        Ok(splicer.tape)
    }
}

impl<'a> Surroundings<'a> {
    fn of(steps: &'a [Step]) -> Self {
        let numbered = || (1..).zip(steps);
        let mut calls = Vec::from_iter(numbered().filter(|(_, step)| step.call().is_some()));
        // The others are Wakeline's own, or were never sent the proxy's way.
        let is_tapped = |(_, step): &(_, &Step)| step.sources.iter().any(|it| it.is_tap());
        if calls.iter().any(is_tapped) {
            calls.retain(is_tapped);
        }
        let mut tools: HashMap<_, Vec<_>> = HashMap::new();
        for (number, step) in numbered() {
            let caller = step.tool_use().and_then(|tool| tool.caller.as_ref());
            caller.into_iter().for_each(|it| tools.entry(it).or_default().push((number, step)));
        }
        tools
            .values_mut()
            .for_each(|it| it.sort_by_key(|(_, it)| it.tool_use().map(|it| it.position)));
        let kept_back = steps.iter().filter(|step| is_kept_back(step)).map(Step::call_id).collect();
        Self { calls, tools, kept_back }
    }

    fn tools_of(&self, call: &Step) -> impl Iterator<Item = &(usize, &'a Step)> {
        self.tools.get(&call.id).into_iter().flatten()
    }

    fn last_begun_during(&self, call: &Step) -> usize {
        let end = call.ended_at.unwrap_or(call.started_at);
        let begun = self.calls.partition_point(|(_, other)| other.started_at < end);
        self.calls[..begun].last().map_or(0, |(number, _)| *number)
    }
}

impl<'a> Splicer<'a> {
    fn add(&mut self, number: usize, step: &'a Step, around: &Surroundings<'_>) -> Result<()> {
        let (api, call, context) = self.sighting(step)?;
        let settings = self.document(context.settings.context(NOT_FROM_WIRE)?)?.to_string();
        let url: Uri =
            call.summary.url.as_deref().and_then(|it| it.parse().ok()).unwrap_or_default();
        let request = split_request(api, &url, settings.as_bytes())?;
        let is_denied =
            around.tools_of(step).any(|(_, it)| around.kept_back.contains(&it.call_id()));
        let answer = if is_denied { Answer::Undelivered } else { self.answer(&call)? };
        let is_side = step.thread.as_ref().is_some_and(|it| it.kind == ThreadKind::Side);
        let (inherits, messages) = self.messages(step, &context)?;
        let take = Take {
            step: number,
            api,
            model: request.model,
            is_optional: is_side || matches!(answer, Answer::Undelivered),
            overlaps: around.last_begun_during(step),
            continues: request.previous_response_id.map(|id| without_fresh_ids(&id).into_owned()),
            system: self.pieces(&context.system)?,
            tools: self.pieces(&context.tools)?,
            inherits,
            messages,
            answer,
            tool_steps: around.tools_of(step).map(|(number, _)| *number).collect(),
        };
        self.tape.takes.push(take);
        Ok(())
    }

    fn sighting(&self, step: &Step) -> Result<(Api, ModelCall, Context)> {
        for sighting in self.reader.sightings(step.observations())? {
            if let Some(call) = sighting.model_call()
                && let Some((api, context)) = call.summary.api.zip(call.context.clone())
            {
                return Ok((api, call.clone(), context));
            }
        }
        match step.call().and_then(|call| call.problem.as_ref()) {
            Some(problem) => bail!("it could not be read: {problem}"),
            None => bail!(NOT_FROM_WIRE),
        }
    }

    fn answer(&self, call: &ModelCall) -> Result<Answer> {
        let body = || call.reply.map(|reply| self.document(reply)).transpose();
        Ok(match (&call.summary.outcome, call.summary.http_status) {
            (Outcome::Complete, _) => Answer::Reply(body()?.context("its reply was not read")?),
            (Outcome::Failed(_), Some(status @ 400..)) => {
                Answer::Refusal { status, body: body()?.unwrap_or_default() }
            }
            (Outcome::Failed(error), _) => Answer::Failure(error.message.clone()),
            (Outcome::Cancelled | Outcome::Incomplete, _) => Answer::Undelivered,
        })
    }

    fn messages(
        &mut self,
        step: &'a Step,
        of: &Context,
    ) -> Result<(Option<Inheritance>, Vec<usize>)> {
        let (history, thread) =
            (self.reader.history(of, &mut self.branches)?, step.thread.as_ref().map(|it| &it.id));
        let inherits = self.latest.get(&thread).map(|(call, earlier)| {
            let shared = history.iter().zip(earlier).take_while(|(now, then)| now == then);
            Inheritance { call: *call, messages: shared.count() }
        });
        let own = self.pieces(&history[inherits.map_or(0, |it| it.messages)..])?;
        self.latest.insert(thread, (self.tape.takes.len(), history));
        Ok((inherits, own))
    }

    fn pieces(&mut self, digests: &[Digest]) -> Result<Vec<usize>> {
        digests.iter().map(|digest| self.piece(*digest)).collect()
    }

    fn piece(&mut self, digest: Digest) -> Result<usize> {
        let Self { reader, tape, places, .. } = self;
        Ok(match places.entry(digest) {
            Entry::Occupied(place) => *place.get(),
            Entry::Vacant(place) => {
                tape.pieces.push(reader.native(digest)?.context(NOT_KEPT)?);
                *place.insert(tape.pieces.len() - 1)
            }
        })
    }

    fn document(&self, digest: Digest) -> Result<Value> {
        self.reader.native(digest)?.context(NOT_KEPT)
    }
}

/// An agent's own approvals are its own business, and come again.
fn is_kept_back(step: &Step) -> bool {
    let Detail::Approval { decision, .. } = step.detail else { return false };
    step.sources.contains(&Source::Run) && decision != Some(Decision::Approved)
}
