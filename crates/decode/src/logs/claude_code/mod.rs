//! Claude Code's `projects/FOLDER/SESSION.jsonl`, and the files of its sub-agents.

mod compaction;
mod line;
mod reply;

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;
use wakeline_model::{Note, ObservationKey, Report, SubAgent};

use self::line::Line;
use super::transcript::Transcript;
use super::{BadRecord, Decoder, Format, Record};
use crate::events::is_event;
use crate::json::Read;

pub(super) const FORMAT: Format = Format {
    name: "Claude Code",
    recognises,
    decoder: |origin| Box::new(Log { written_at: origin.written_at, ..Log::default() }),
};

#[derive(Default)]
struct Log {
    written_at: Timestamp,
    threads: Vec<Thread>,
    /// The index of each thread, by its session and its agent.
    thread_indexes: HashMap<(String, Option<String>), usize>,
    /// By the uuid of each line so far.
    places: HashMap<String, Place>,
    /// By session.
    titles: HashMap<String, Title>,
}

struct Thread {
    /// That of a sub-agent or a side call.
    agent: Option<String>,
    transcript: Transcript,
}

/// Where a line stands.
#[derive(Clone)]
struct Place {
    thread: usize,
    latest_call: Option<ObservationKey>,
}

#[derive(Default)]
struct Title {
    text: String,
    is_custom: bool,
    changes: u32,
}

fn recognises(record: &Value) -> bool {
    let is_message = matches!(record["type"].as_str(), Some("user" | "assistant"))
        && record["message"].is_object();
    let has_id = ["sessionId", "leafUuid", "messageId"].iter().any(|key| record[key].is_string());
    is_message || (has_id && record["type"].is_string() && !is_event(record))
}

impl Decoder for Log {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord> {
        let line: Line = record.parse()?;
        let is_message = matches!(line.kind.as_str(), "user" | "assistant");
        if is_message && line.message.is_blank() {
            return Err(record.bad("a Claude Code message with no `message`"));
        }
        self.retitle(&line);
        let is_repeat = line.uuid.as_ref().is_some_and(|uuid| self.places.contains_key(uuid));
        if is_repeat || !(is_message || line.uuid.is_some() || line.shape.is_object()) {
            return Ok(());
        }
        let parent = line.parent_uuid.as_ref().and_then(|uuid| self.places.get(uuid)).cloned();
        let Some(place) = self.thread_of(&line, parent.as_ref()) else {
            return Err(record.bad("a Claude Code message with no `sessionId`"));
        };
        let thread = &mut self.threads[place].transcript;
        apply(&line, parent, thread, out);
        if let Some(uuid) = line.uuid {
            let latest_call = thread.latest_call().cloned();
            self.places.insert(uuid, Place { thread: place, latest_call });
        }
        Ok(())
    }

    fn flush(&self, out: &mut Vec<Report>) {
        for Thread { agent, transcript } in &self.threads {
            transcript.flush(out);
            let title = self.titles.get(transcript.session.as_str()).filter(|_| agent.is_none());
            out.extend(title.map(|title| {
                let note = Note { title: Some(title.text.clone()), ..Note::default() };
                Report { revision: title.changes - 1, ..transcript.note("title", note) }
            }));
        }
    }
}

fn apply(line: &Line, parent: Option<Place>, thread: &mut Transcript, out: &mut Vec<Report>) {
    if let Some(message) = line.input() {
        let is_prompt = message.parts.iter().all(|part| part.as_tool_result().is_none());
        let follows = parent.filter(|_| is_prompt).map(|parent| parent.latest_call);
        if let Some(call) = follows.filter(|call| call.as_ref() != thread.latest_call()) {
            thread.rewind(call, out);
        }
        return thread.hear(message, line.at());
    }
    match (line.kind.as_str(), line.subtype.as_deref()) {
        ("assistant", _) => reply::read(line, thread, out),
        ("api-request-shape", _) => line.set_up(&mut thread.prompt),
        ("system", Some("api_error")) => reply::read_retry(line, thread, out),
        ("system", Some("compact_boundary")) => compaction::read(line, thread, out),
        _ => {}
    }
}

impl Log {
    fn thread_of(&mut self, line: &Line, parent: Option<&Place>) -> Option<usize> {
        let session = line.forked_from["sessionId"].text().or(line.session_id.as_deref());
        let session = session.or_else(|| Some(self.threads.last()?.transcript.session.as_str()))?;
        // Early versions log a sub-agent among the main lines, and with no id.
        let of_parent = || self.threads[parent?.thread].agent.as_ref();
        let agent = line.agent_id.as_ref().or_else(of_parent).or(line.uuid.as_ref());
        let agent = agent.filter(|_| line.is_sidechain.unwrap_or(line.agent_id.is_some()));
        let name = (session.to_owned(), agent.cloned());
        if let Some(&known) = self.thread_indexes.get(&name) {
            return Some(known);
        }
        let index = self.threads.len();
        self.threads.push(Thread::new(&name.0, name.1.clone(), line, self.written_at));
        self.thread_indexes.insert(name, index);
        Some(index)
    }

    fn retitle(&mut self, line: &Line) {
        let given = line.custom_title.as_ref().or(line.ai_title.as_ref());
        let Some((session, text)) = line.session_id.as_ref().zip(given) else { return };
        let (title, is_custom) =
            (self.titles.entry(session.clone()).or_default(), line.custom_title.is_some());
        if title.changes == 0 || (title.text != *text && is_custom >= title.is_custom) {
            *title = Title { text: text.clone(), is_custom, changes: title.changes + 1 };
        }
    }
}

impl Thread {
    fn new(session: &str, agent: Option<String>, first: &Line, written_at: Timestamp) -> Self {
        let mut transcript =
            Transcript::new(Some("claude-code"), session, first.at().unwrap_or(written_at));
        match &agent {
            // Later lines have wherever the agent's shell has gone since.
            None => {
                transcript.labels.folder.clone_from(&first.cwd);
                transcript.labels.branch = first.git_branch.clone().filter(|it| !it.is_empty());
            }
            Some(_) if first.opens_side_thread() => transcript.is_side = true,
            Some(id) => transcript.sub_agent = Some(SubAgent { id: id.clone(), caller: None }),
        }
        Self { agent, transcript }
    }
}
