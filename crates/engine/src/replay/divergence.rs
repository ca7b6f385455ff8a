//! Why a replay cannot go on, in words.

use std::fmt::Display;

use wakeline_analyze::insights::changed_lines;

use super::passages::{Passage, Topic};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Divergence {
    /// The origin's.
    pub step: Option<usize>,
    pub sentence: String,
    /// What was recorded, after `- `, and what came now, after `+ `.
    pub lines: Vec<String>,
    /// Whether `--ignore-setup` would pass over it.
    pub is_of_setup: bool,
}

impl Divergence {
    pub(super) fn at(step: usize, what: impl Display) -> Self {
        let sentence = format!("The replay diverged at step {step}: {what}");
        Self { step: Some(step), sentence, ..Self::default() }
    }

    /// Of the first passages that differ.
    pub(super) fn between(step: usize, recorded: &[Passage], live: &[Passage]) -> Self {
        let same = recorded.iter().zip(live).take_while(|(then, now)| then == now).count();
        let (recorded, live) = (&recorded[same..], &live[same..]);
        let is_among = |passages: &[Passage], it: &Passage| passages.contains(it);
        let (what, old, new) = match (recorded.first(), live.first()) {
            (Some(then), Some(now)) if is_among(live, then) => (added(now), "", &*now.text),
            (Some(then), Some(now)) if then.topic == now.topic && !is_among(recorded, now) => {
                (format!("{} differs", name(&then.topic)), &*then.text, &*now.text)
            }
            (Some(then), now) => {
                let instead = now.filter(|now| !is_among(recorded, now)).map_or("", |it| &it.text);
                (format!("{} is missing", name(&then.topic)), &*then.text, instead)
            }
            (None, Some(now)) => (added(now), "", &*now.text),
            (None, None) => ("the call goes to another API".to_owned(), "", ""),
        };
        let is_of_setup =
            recorded.first().into_iter().chain(live.first()).any(|it| it.topic.is_setup());
        Self { lines: changed_lines(old, new), is_of_setup, ..Self::at(step, what) }
    }

    /// `last` is the step of the recording's last call.
    pub(super) fn beyond(last: usize, is_cut_short: bool, live: &[Passage]) -> Self {
        if is_cut_short {
            return Self::stopped(Some(last), "the recording ends there, as its run was cut short");
        }
        let sentence = format!(
            "The replay diverged after step {last}: the agent makes more calls than were recorded"
        );
        let lines = changed_lines("", live.last().map_or("", |it| &it.text));
        Self { step: Some(last), sentence, lines, is_of_setup: false }
    }

    pub(super) fn unasked() -> Self {
        let sentence = "The replay diverged at its start: the agent made no call through Wakeline. \
            If it has an address of its own for the model, its calls were live and unguarded";
        Self { sentence: sentence.to_owned(), ..Self::default() }
    }

    /// For a replay that is faithful so far.
    pub(super) fn stopped(step: Option<usize>, why: impl Display) -> Self {
        let place = step.map(|step| format!(" at step {step}")).unwrap_or_default();
        Self { step, sentence: format!("The replay stopped{place}: {why}"), ..Self::default() }
    }
}

fn added(passage: &Passage) -> String {
    format!("{} is new", name(&passage.topic))
}

fn name(topic: &Topic) -> String {
    match topic {
        Topic::Model => "the model".to_owned(),
        Topic::Instructions => "the system prompt".to_owned(),
        Topic::Tool(name) => format!("the definition of the tool {name}"),
        Topic::Injection => "a text that the agent adds to the prompt".to_owned(),
        Topic::Continuation => "the reply that it continues".to_owned(),
        Topic::Prompt => "the prompt".to_owned(),
        Topic::Reply => "an earlier reply".to_owned(),
        Topic::Call(name) => format!("an earlier call of {name}"),
        Topic::Result(Some(step)) => format!("the result of step {step}"),
        Topic::Result(None) => "a tool's result".to_owned(),
    }
}
