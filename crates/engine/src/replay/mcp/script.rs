//! Finds the recorded answer to a client's request.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};
use wakeline_analyze::insights::changed_lines;
use wakeline_analyze::likeness::spelt_out;

use super::exchange::{Answer, Exchange};
use crate::record::redact_script;
use crate::replay::Divergence;
use crate::replay::stage::Stage;

const TOOL_CALL: &str = "tools/call";
/// Each of these is an event, and is served in its turn. Any other request asks how things stand.
const WORK: [&str; 3] = [TOOL_CALL, "resources/read", "prompts/get"];
/// These say how a request travels, and not what it asks.
const INCIDENTAL: [&str; 4] = ["_meta", "task", "inputResponses", "requestState"];
const METHOD_NOT_FOUND: i64 = -32_601;

pub(super) struct Script {
    stage: Arc<Stage>,
    /// In order of step.
    lines: Vec<Line>,
    /// The places of the lines whose wording is alike.
    places: HashMap<String, Vec<usize>>,
    /// Those of the tool calls that are yet to be served.
    open: BTreeSet<usize>,
}

struct Line {
    exchange: Exchange,
    wording: Wording,
    is_served: bool,
}

/// A request's parameters, as they are compared.
struct Wording {
    alike: String,
    /// Tells apart two calls that differ only in a date or an id.
    exact: String,
}

pub(super) enum Found {
    Answer(Answer),
    /// A fork is past its recording.
    Live,
    Divergence(Divergence),
}

impl Script {
    pub(super) fn new(exchanges: Vec<Exchange>, stage: Arc<Stage>) -> Self {
        let line = |exchange: Exchange| {
            let wording = Wording::of(&exchange.method, exchange.params.clone(), &stage);
            Line { exchange, wording, is_served: false }
        };
        let lines = Vec::from_iter(exchanges.into_iter().map(line));
        let mut places = HashMap::<_, Vec<_>>::new();
        for (place, line) in lines.iter().enumerate() {
            places.entry(line.wording.alike.clone()).or_default().push(place);
        }
        let open = (0..lines.len()).filter(|it| lines[*it].exchange.method == TOOL_CALL).collect();
        Self { stage, lines, places, open }
    }

    /// What the recording calls the server that is now found by `locator`.
    pub(super) fn server(&self, locator: &str) -> Option<String> {
        let mut locator = locator.to_owned();
        redact_script(&mut locator, self.stage.redactor.with(&[]));
        let (locator, likeness) = (self.as_recorded(locator.into()), &self.stage.likeness);
        let (locator, servers) =
            (locator.as_str()?, self.lines.iter().map(|it| &it.exchange.server));
        let alike = || servers.clone().find(|it| likeness.text(it) == likeness.text(locator));
        servers.clone().find(|it| *it == locator).or_else(alike).cloned()
    }

    /// Tells the stage which calls will never reach this server.
    pub(super) fn stand_in_for(&self, server: &str) {
        let calls = self.open_calls().filter(|line| line.exchange.server == server);
        let served = calls.map(|line| line.exchange.step).filter(|it| !self.stage.is_live_at(*it));
        self.stage.served_steps.lock().extend(served);
    }

    pub(super) fn find(&mut self, server: &str, method: &str, params: Value) -> Found {
        let tool = params["name"].as_str().unwrap_or_default().to_owned();
        let wording = Wording::of(method, self.as_recorded(params), &self.stage);
        match (self.place(server, method, &wording), method) {
            (Some(place), _) => self.serve(place),
            (None, TOOL_CALL) => Found::Divergence(self.divergence(server, &tool, &wording)),
            (None, "ping") => Found::Answer(Answer::Result(json!({}))),
            (None, _) => Found::Answer(refusal("The recording has no answer to this request")),
        }
    }

    fn as_recorded(&self, mut json: Value) -> Value {
        self.stage.redactor.with(&[]).json(&mut json);
        self.stage.renames.lock().back.everything(&mut json);
        json
    }

    fn place(&self, server: &str, method: &str, wording: &Wording) -> Option<usize> {
        let is_alike = |(_, line): &(usize, &Line)| {
            (&*line.exchange.server, &*line.exchange.method) == (server, method)
        };
        let places = self.places.get(&wording.alike)?.iter();
        let mut alike = places.map(|&place| (place, &self.lines[place])).filter(is_alike);
        let found = if WORK.contains(&method) {
            let unserved = alike.clone().filter(|(_, line)| !line.is_served);
            let next = unserved
                .min_by_key(|(_, it)| (!it.is_answered(), it.wording.exact != wording.exact));
            next.or_else(|| alike.next_back().filter(|_| method != TOOL_CALL))
        } else {
            let due = self.open_calls().next().map_or(usize::MAX, |line| line.exchange.step);
            let latest = alike.clone().rfind(|(_, it)| it.is_answered() && it.exchange.step < due);
            latest.or_else(|| alike.next())
        };
        found.map(|(place, _)| place)
    }

    fn open_calls(&self) -> impl Iterator<Item = &Line> + Clone {
        self.open.iter().map(|place| &self.lines[*place])
    }

    fn serve(&mut self, place: usize) -> Found {
        self.open.remove(&place);
        let line = &mut self.lines[place];
        line.is_served = true;
        let Exchange { step, method, answer, .. } = &line.exchange;
        if WORK.contains(&method.as_str()) && self.stage.is_live_at(*step) {
            return Found::Live;
        }
        // Whatever made the client give up then may never happen now.
        if method == TOOL_CALL && !line.is_answered() {
            let why = "the recorded agent never got a result from that MCP tool";
            return Found::Divergence(Divergence::stopped(Some(*step), why));
        }
        let mut answer = answer.clone();
        answer.json().into_iter().for_each(|it| self.stage.renames.lock().there.everything(it));
        Found::Answer(answer)
    }

    /// From the next call of that tool, or else of any.
    fn divergence(&self, server: &str, tool: &str, wording: &Wording) -> Divergence {
        let mut open = self.open_calls().filter(|line| line.exchange.server == server);
        let nearest = open.clone().find(|line| line.exchange.params["name"] == tool);
        let what = format!("the call of the MCP tool {tool} is not in the recording");
        let Some(Line { exchange, wording: recorded, .. }) = nearest.or_else(|| open.next()) else {
            let lines = changed_lines("", &wording.alike);
            return Divergence {
                sentence: format!("The replay diverged: {what}"),
                lines,
                ..Divergence::default()
            };
        };
        let lines = changed_lines(&recorded.alike, &wording.alike);
        Divergence { lines, ..Divergence::at(exchange.step, what) }
    }
}

impl Line {
    fn is_answered(&self) -> bool {
        !matches!(self.exchange.answer, Answer::None)
    }
}

impl Wording {
    fn of(method: &str, params: Value, stage: &Stage) -> Self {
        let exact = match params {
            // A newer client gets the same handshake.
            Value::Object(mut fields) if method != "initialize" => {
                fields.retain(|name, it| !it.is_null() && !INCIDENTAL.contains(&name.as_str()));
                spelt_out(&fields.into())
            }
            _ => String::new(),
        };
        Self { alike: stage.likeness.text(&exact).into_owned(), exact }
    }
}

pub(super) fn refusal(sentence: &str) -> Answer {
    Answer::Error(json!({"code": METHOD_NOT_FOUND, "message": format!("Wakeline: {sentence}.")}))
}
