//! Reads requests, recorded and live, into the form in which they are compared. Each piece is read
//! once, and known by a hash from then on.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use hashlink::LruCache;
use highway::HighwayBuildHasher;
use http::StatusCode;
use serde_json::Value;
use wakeline_decode::{Request, parse_json, read_reply};
use wakeline_model::Api;

use super::passages::{self, Passage, Slot, Topic};
use super::renames::without_fresh_ids;
use super::stage::Stage;
use super::tape::{Answer, Take, Tape};

/// Forgetting one costs only the time to read it again.
const REMEMBERED: usize = 16 * 1024;

pub(super) struct Readings {
    stage: Arc<Stage>,
    ignores_setup: bool,
    /// By the id of their call. `None` for an id that the provider gave more than once.
    tool_steps: HashMap<String, Option<usize>>,
    /// By their place on the tape, for each slot.
    recorded: Vec<[Option<Arc<[Line]>>; 3]>,
    live: LruCache<(u64, Slot), Arc<[Line]>>,
    /// The last request's pieces. The next one mostly repeats them, and comparing beats hashing.
    latest: Vec<Seen>,
}

struct Seen {
    kind: (Api, Slot),
    raw: Box<str>,
    lines: Arc<[Line]>,
}

/// A request, as its pieces' lines.
pub(super) struct Reading(Api, Vec<Arc<[Line]>>);

pub(super) struct Line {
    /// Without what varies.
    pub(super) passage: Passage,
    /// The ids and temporary paths that were blanked.
    pub(super) names: Vec<String>,
    pub(super) key: Key,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Key {
    pub(super) alike: u64,
    /// Tells apart two calls that differ only in a date or an id.
    pub(super) exact: u64,
}

impl Readings {
    pub(super) fn new(stage: Arc<Stage>, tape: &Tape, ignores_setup: bool) -> Self {
        let mut tool_steps = HashMap::new();
        for take in &tape.takes {
            let Answer::Reply(body) = &take.answer else { continue };
            let reply = read_reply(take.api, StatusCode::OK, body);
            for (call, &step) in reply.tool_calls().zip(&take.tool_steps) {
                let Some(id) = call.id.clone() else { continue };
                tool_steps.entry(id).and_modify(|it| *it = None).or_insert(Some(step));
            }
        }
        let (recorded, live) =
            (vec![Default::default(); tape.pieces.len()], LruCache::new(REMEMBERED));
        Self { stage, ignores_setup, tool_steps, recorded, live, latest: Vec::new() }
    }

    pub(super) fn of_take(&mut self, tape: &Tape, take: &Take) -> Reading {
        self.of_pieces(tape, take, &tape.history(take))
    }

    /// As if the call had only these messages.
    pub(super) fn of_pieces(&mut self, tape: &Tape, take: &Take, messages: &[usize]) -> Reading {
        let mut pieces = vec![self.settings(take.model.as_deref(), take.continues.as_deref())];
        for (slot, &place) in slots(&take.system, &take.tools, messages) {
            let known = self.recorded[place][slot as usize].clone();
            pieces.push(known.unwrap_or_else(|| {
                let lines = self.lines(self.passages(take.api, slot, &tape.pieces[place]));
                self.recorded[place][slot as usize] = Some(Arc::clone(&lines));
                lines
            }));
        }
        Reading(take.api, pieces)
    }

    pub(super) fn of_request(&mut self, api: Api, request: &Request<'_>) -> Reading {
        let continues = request.previous_response_id.as_deref().map(without_fresh_ids);
        let mut pieces = vec![self.settings(request.model.as_deref(), continues.as_deref())];
        let sent = slots(&request.system, &request.tools, &request.messages);
        for (place, (slot, &raw)) in sent.enumerate() {
            if self.latest.get(place).is_none_or(|it| (it.kind, &*it.raw) != ((api, slot), raw)) {
                let lines = self.of_raw(api, slot, raw);
                let replaced = place..self.latest.len().min(place + 1);
                self.latest.splice(replaced, [Seen { kind: (api, slot), raw: raw.into(), lines }]);
            }
            pieces.push(Arc::clone(&self.latest[place].lines));
        }
        Reading(api, pieces)
    }

    fn of_raw(&mut self, api: Api, slot: Slot, raw: &str) -> Arc<[Line]> {
        let sighting = (hash((api, raw)), slot);
        self.live.get(&sighting).cloned().unwrap_or_else(|| {
            let lines = self.lines(self.live_passages(api, slot, raw));
            self.live.insert(sighting, Arc::clone(&lines));
            lines
        })
    }

    fn live_passages(&self, api: Api, slot: Slot, raw: &str) -> Vec<Passage> {
        let mut piece = parse_json(raw).unwrap_or_else(|_| raw.into());
        self.stage.redactor.with(&[]).json(&mut piece);
        let (mut passages, renames) = (self.passages(api, slot, &piece), self.stage.renames.lock());
        passages.iter_mut().for_each(|it| it.text = renames.back.text(&it.text).into_owned());
        passages
    }

    fn passages(&self, api: Api, slot: Slot, piece: &Value) -> Vec<Passage> {
        passages::of_piece(api, slot, piece, |id| *self.tool_steps.get(id)?)
    }

    fn settings(&self, model: Option<&str>, continues: Option<&str>) -> Arc<[Line]> {
        self.lines(passages::of_settings(model, continues))
    }

    fn lines(&self, passages: Vec<Passage>) -> Arc<[Line]> {
        let compared =
            passages.into_iter().filter(|it| !(self.ignores_setup && it.topic.is_setup()));
        compared.filter_map(|passage| self.line(passage)).collect()
    }

    /// `None` if all of it is ignored.
    fn line(&self, Passage { topic, text }: Passage) -> Option<Line> {
        let (alike, names) = match topic {
            Topic::Model | Topic::Continuation => (text.clone(), Vec::new()),
            _ => self.stage.likeness.text_and_names(&text),
        };
        let alike = alike.trim().to_owned();
        let key = Key { alike: hash((&topic, &alike)), exact: hash(&text) };
        let counts = !alike.is_empty() || matches!(topic, Topic::Call(_) | Topic::Result(_));
        counts.then_some(Line { passage: Passage { topic, text: alike }, names, key })
    }
}

impl Key {
    pub(super) fn followed_by(self, line: &Line) -> Self {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        // Addition forgets the order.
        let is_ordered = !line.passage.topic.is_unordered();
        let before =
            if is_ordered { self.alike.rotate_left(29).wrapping_mul(ODD) } else { self.alike };
        Self {
            alike: before.wrapping_add(line.key.alike),
            exact: self.exact.wrapping_add(line.key.exact),
        }
    }
}

impl Reading {
    pub(super) fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.1.iter().flat_map(|piece| piece.iter())
    }

    pub(super) fn key(&self) -> Key {
        self.lines().fold(Key { alike: hash(self.0), exact: 0 }, Key::followed_by)
    }

    /// With those that may come in any order sorted.
    pub(super) fn sorted(&self) -> Vec<&Line> {
        let mut lines = Vec::from_iter(self.lines());
        let is_unordered = |line: &Line| line.passage.topic.is_unordered();
        for run in lines.chunk_by_mut(|one, next| is_unordered(one) && is_unordered(next)) {
            run.sort_by_key(|line| (&line.passage.topic, &line.passage.text));
        }
        lines
    }
}

fn slots<'a, T>(
    system: &'a [T],
    tools: &'a [T],
    messages: &'a [T],
) -> impl Iterator<Item = (Slot, &'a T)> {
    let slots = [(Slot::System, system), (Slot::Tools, tools), (Slot::Message, messages)];
    slots.into_iter().flat_map(|(slot, pieces)| pieces.iter().map(move |piece| (slot, piece)))
}

fn hash(value: impl Hash) -> u64 {
    HighwayBuildHasher::default().hash_one(value)
}
