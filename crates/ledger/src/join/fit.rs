//! Whether sightings are of the same step, and how sure that is.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::{CallSummary, Detail, Source, Step, StepId, StepKind};

use super::{Sighting, Telling};
use crate::MEMORY;

/// How far apart two sources may put the same moment.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// How often one lane may tell of one tool call or approval. Every sighting is held against every
/// other, so spans that nest without end must not all be one step.
const MOST_REPEATS: usize = 16;

/// The evidence, whether they overlap in time, and how near they are. The surer, the greater.
pub(super) type Fit = (Evidence, bool, Reverse<SignedDuration>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Time alone, of calls whose models have different names.
    Coincidence,
    Time,
    /// Usage, a request, or arguments.
    Substance,
    Id,
    /// One is an exported copy of the other.
    Identity,
}

/// `None` if they cannot be one step.
pub(super) fn between(these: &[Sighting], those: &[Sighting]) -> Option<Fit> {
    if are_too_many(these, those) {
        return None;
    }
    let pairs = || these.iter().flat_map(|this| those.iter().map(move |that| (this, that)));
    if pairs().any(|(a, b)| is_copy(a, b) || is_copy(b, a)) {
        return Some((Evidence::Identity, true, Reverse(SignedDuration::ZERO)));
    }
    if pairs().any(|(a, b)| is_nested_twin(a, b)) {
        return Some((Evidence::Id, true, Reverse(SignedDuration::ZERO)));
    }
    if pairs().any(|(a, b)| are_apart(a, b)) {
        return None;
    }
    // A call's beginning does not say when it ended, nor its result which tool it was.
    let needs_id = these[0].step.call().is_none() && !is_same_occasion(these, those);
    let fit = |(a, b): (&Sighting, &Sighting)| {
        let evidence = evidence(a, b).filter(|it| *it >= Evidence::Id || !needs_id)?;
        Some((evidence, overlap(&a.step, &b.step), Reverse(distance(a, b, evidence))))
    };
    pairs().filter_map(fit).max()
}

/// Lanes count apart, so that it does not matter which of them is ahead.
fn are_too_many(these: &[Sighting], those: &[Sighting]) -> bool {
    // A model call may come as one fragment for each message.
    let most = if these[0].step.call().is_some() { MEMORY } else { MOST_REPEATS };
    let in_lane_of =
        |one: &Sighting| these.iter().chain(those).filter(|it| it.lane == one.lane).count();
    these.len() + those.len() > most && these.iter().any(|it| in_lane_of(it) > most)
}

fn is_copy(copy: &Sighting, original: &Sighting) -> bool {
    let Step { id, aliases, .. } = &copy.step;
    copy.is_exported && (*id == original.step.id || aliases.contains(&original.step.id))
}

/// A framework's tool span, the MCP client's inside it and the server's inside that are one call.
fn is_nested_twin(a: &Sighting, b: &Sighting) -> bool {
    let is_inside = |child: &Sighting, parent: &Sighting| {
        child.has_told_parent
            && !child.is_exported
            && child.step.parent_id.as_ref() == Some(&parent.step.id)
    };
    a.step.kind() == StepKind::Tool
        && (is_inside(a, b) || is_inside(b, a))
        && are_named_alike(&a.step, &b.step)
}

fn are_apart(a: &Sighting, b: &Sighting) -> bool {
    let may_repeat = || match a.step.kind() {
        _ if a.is_exported => false,
        StepKind::Approval => are_same(a.step.call_id(), b.step.call_id()),
        StepKind::Tool => is_held_over(a, b),
        _ => a.telling == Telling::Fragment && a.ids.span == b.ids.span,
    };
    let is_whole_story = a.step.is_presumed_approval() || b.step.is_presumed_approval();
    (a.speaks_as(b) && !may_repeat())
        || (a.lane == b.lane && is_whole_story)
        || (a.step.id != b.step.id
            && (differ(a.ids.response.as_ref(), b.ids.response.as_ref())
                || differ(a.ids.request.as_ref(), b.ids.request.as_ref())))
}

/// A tool call that waits for approval begins again in the trace that brings the answer.
fn is_held_over(a: &Sighting, b: &Sighting) -> bool {
    a.telling == Telling::Begin
        && a.step.sources == [Source::Otlp]
        && are_same(a.step.call_id(), b.step.call_id())
        && differ(task(a), task(b))
}

fn evidence(a: &Sighting, b: &Sighting) -> Option<Evidence> {
    if a.step.id == b.step.id || are_same(a.step.call_id(), b.step.call_id()) {
        return Some(Evidence::Id);
    }
    match (&a.step.detail, &b.step.detail) {
        (Detail::Model { call: x, .. }, Detail::Model { call: y, .. }) => of_calls((a, x), (b, y)),
        (Detail::Tool(x), Detail::Tool(y)) => {
            // A framework may give its own id to what the model called.
            let is_renamed = (a.telling == Telling::Inferred) != (b.telling == Telling::Inferred);
            let has_same_arguments = are_same(x.arguments_mark, y.arguments_mark);
            let may_be = !differ(x.call_id.as_ref(), y.call_id.as_ref())
                || (is_renamed && has_same_arguments);
            let evidence = if has_same_arguments { Evidence::Substance } else { Evidence::Time };
            may_be.then_some(evidence)
        }
        _ => (!differ(a.step.call_id(), b.step.call_id())).then_some(Evidence::Time),
    }
}

fn of_calls(
    (a, x): (&Sighting, &CallSummary),
    (b, y): (&Sighting, &CallSummary),
) -> Option<Evidence> {
    let [these, those] = [&a.ids, &b.ids].map(|ids| [&ids.response, &ids.request, &ids.span]);
    if these.into_iter().zip(those).any(|(a, b)| are_same(a.as_ref(), b.as_ref())) {
        return Some(Evidence::Id);
    }
    if are_same(a.history, b.history) && overlap(&a.step, &b.step) {
        return Some(Evidence::Substance);
    }
    // Some of a span's messages are of that span, and of no other.
    let has_fragment = a.telling == Telling::Fragment || b.telling == Telling::Fragment;
    if has_fragment && differ(a.ids.span.as_ref(), b.ids.span.as_ref()) {
        return None;
    }
    let sums_up = |outer: &Sighting, outer_call: &CallSummary, inner: &CallSummary| {
        outer.telling == Telling::RollUp
            && (outer_call.started_at..=outer_call.ended_at).contains(&midpoint(inner))
    };
    if a.telling == Telling::RollUp || b.telling == Telling::RollUp {
        let is_related = a.lane != b.lane || is_under(a, b) || is_under(b, a);
        return (is_related && (sums_up(a, x, y) || sums_up(b, y, x))).then_some(Evidence::Time);
    }
    let is_same_time = x.ended_at.duration_since(y.ended_at).abs() <= SLACK;
    // A gateway's alias, or a deployment's name, says nothing of the model that answers.
    if !are_models_alike(x, y) {
        let counts =
            |call: &CallSummary| call.usage().map(|it| (it.input_tokens, it.output_tokens));
        let is_alike = !differ(counts(x), counts(y)) && x.error().is_some() == y.error().is_some();
        return (is_alike && is_same_time && overlap(&a.step, &b.step))
            .then_some(Evidence::Coincidence);
    }
    // Neither when nor how such a call ended is known.
    if a.step.is_incomplete() || b.step.is_incomplete() {
        let is_same_start = x.started_at.duration_since(y.started_at).abs() <= SLACK;
        let may_be = (is_same_start || is_same_time) && !differ(a.history, b.history);
        return may_be.then_some(Evidence::Time);
    }
    let Some((x, y)) = x.usage().zip(y.usage()) else {
        return (is_same_time && x.error().is_some() == y.error().is_some())
            .then_some(Evidence::Time);
    };
    // Sources disagree on whether cached input and reasoning are counted in.
    match (are_same(x.input_tokens, y.input_tokens), are_same(x.output_tokens, y.output_tokens)) {
        (true, true) => Some(Evidence::Substance),
        (false, false) => None,
        _ => is_same_time.then_some(Evidence::Time),
    }
}

/// Within one lane, a roll-up is of a call in its own task.
fn is_under(roll_up: &Sighting, call: &Sighting) -> bool {
    call.telling != Telling::RollUp && task(roll_up) == task(call)
}

fn task(sighting: &Sighting) -> Option<&StepId> {
    sighting.step.task.as_ref().map(|task| &task.id)
}

fn distance(a: &Sighting, b: &Sighting, evidence: Evidence) -> SignedDuration {
    let is_end = a.telling == Telling::End || b.telling == Telling::End;
    match (a.step.call(), b.step.call()) {
        (Some(a), Some(b)) => a.ended_at.duration_since(b.ended_at).abs(),
        // Results with no id come in the order of their calls.
        _ if is_end && evidence == Evidence::Time => SignedDuration::ZERO,
        _ => a.step.started_at.duration_since(b.step.started_at).abs(),
    }
}

fn overlap(a: &Step, b: &Step) -> bool {
    let lasts_until = |step: &Step, at| step.ended_at.is_none_or(|end| end >= at);
    lasts_until(a, b.started_at) && lasts_until(b, a.started_at)
}

fn is_same_occasion(these: &[Sighting], those: &[Sighting]) -> bool {
    fn named(sightings: &[Sighting]) -> impl Iterator<Item = &Step> {
        sightings.iter().map(|it| &it.step).filter(|step| !step.name.is_empty())
    }
    let is_over_before = |earlier: &[Sighting], later: &[Sighting]| {
        let end = earlier.iter().filter_map(|it| it.step.ended_at).max();
        end.is_some_and(|end| later.iter().all(|it| it.step.started_at.duration_since(end) > SLACK))
    };
    let likenesses = named(these).flat_map(|a| named(those).map(move |b| are_named_alike(a, b)));
    !is_over_before(these, those)
        && !is_over_before(those, these)
        && likenesses.max() != Some(false)
}

/// Agents put the name of an MCP server before that of its tool, and change its punctuation.
fn are_named_alike(a: &Step, b: &Step) -> bool {
    fn backwards(name: &str) -> impl Iterator<Item = char> {
        name.chars().rev().map(|it| if it.is_alphanumeric() { it } else { '_' })
    }
    let ends_in = |long: &str, short: &str| {
        let mut long = backwards(long);
        backwards(short).all(|it| long.next() == Some(it)) && long.next().is_none_or(|it| it == '_')
    };
    let (a, b) = (a.name.as_str(), b.name.as_str());
    a.is_empty() || b.is_empty() || ends_in(a, b) || ends_in(b, a)
}

/// One source has the name that was asked for, and another the release that answered.
fn are_models_alike(a: &CallSummary, b: &CallSummary) -> bool {
    let names = a.model.as_deref().zip(b.model.as_deref());
    names.is_none_or(|(a, b)| a.contains(b) || b.contains(a))
}

fn midpoint(call: &CallSummary) -> Timestamp {
    call.started_at + call.ended_at.duration_since(call.started_at) / 2
}

fn are_same<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.is_some() && a == b
}

fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.is_some() && b.is_some() && a != b
}
