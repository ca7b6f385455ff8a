//! The steps of one agent, and through them those of its sub-agents.

use std::collections::{BTreeSet, HashMap, VecDeque};

use jiff::Timestamp;
use serde_json::{Value, json};
use wakeline_model::{Api, Message, Part, Report, Role, SubAgent, ToolResult};

use super::reports::KEY;
use super::step;
use crate::json::Read;
use crate::logs::transcript::Transcript;
use crate::logs::{Origin, fingerprint, time};
use crate::providers::parts;
use crate::read_tools;

pub(super) struct Trajectory<'a> {
    run: &'a Value,
    to: Transcript,
    origin: &'a Origin,
    out: &'a mut Vec<Report>,
    /// `None` once a result has named it.
    sub_runs: Vec<Option<&'a Value>>,
    /// Their indexes, by their id.
    sub_run_indexes: HashMap<&'a str, Vec<usize>>,
    /// Calls that an export lists beside its steps, and that are still to come.
    other_calls: VecDeque<&'a Value>,
    /// The files of a continued run share a session, and each numbers its steps from 1.
    so_far: Value,
    /// Whether a system step is still part of the system prompt.
    is_opening: bool,
}

impl<'a> Trajectory<'a> {
    pub(super) fn new(
        run: &'a Value,
        to: Transcript,
        origin: &'a Origin,
        out: &'a mut Vec<Report>,
    ) -> Self {
        let listed = run["subagent_trajectories"].items();
        let mut sub_run_indexes = HashMap::<_, Vec<_>>::new();
        for (index, sub_run) in listed.iter().enumerate() {
            if let Some(id) = id_of(sub_run) {
                sub_run_indexes.entry(id).or_default().push(index);
            }
        }
        let sub_runs = listed.iter().map(Some).collect();
        let other_calls = run["extra"]["wakeline"]["other_calls"].items().iter().collect();
        let so_far = json!([to.session, run["trajectory_id"]]);
        Self {
            run,
            to,
            origin,
            out,
            sub_runs,
            sub_run_indexes,
            other_calls,
            so_far,
            is_opening: true,
        }
    }

    pub(super) fn read(mut self) -> Transcript {
        self.to.prompt.tools = read_tools(Api::OpenaiChat, &self.run["agent"]["tool_definitions"]);
        for step in self.run["steps"].items() {
            self.read_step(step);
            step["observation"]["results"].items().iter().for_each(|it| self.read_result(it, step));
        }
        for sub_run in std::mem::take(&mut self.sub_runs).into_iter().flatten() {
            self.read_sub_run(sub_run, None);
        }
        self.read_other_calls(Timestamp::MAX);
        self.to.finish(self.out);
        self.to
    }

    fn read_step(&mut self, step: &Value) {
        let said = [&self.so_far, &step["timestamp"], &step["message"], &step["tool_calls"]];
        self.so_far = fingerprint(&json!(said)).into();
        let (said, at) = (step::content(&step["message"], self.origin), time(&step["timestamp"]));
        let is_boundary = step["extra"]["context_management"]["boundary"] == "replace";
        match step["source"].as_str() {
            Some("agent") => self.read_reply(step, step::output(step, said)),
            Some("system") if is_boundary => self.to.restart(Vec::new(), self.out),
            Some("system") if self.is_opening => return self.to.prompt.system.extend(said),
            _ => self.to.hear(Message { role: parts::role(&step["source"]), parts: said }, at),
        }
        self.is_opening = is_boundary;
    }

    fn read_reply(&mut self, step: &Value, output: Vec<Part>) {
        let at = time(&step["timestamp"]);
        if step["is_copied_context"] == true && step["extra"]["replayed"] != true {
            return self.to.hear(Message { role: Role::Assistant, parts: output }, at);
        }
        if let Some(started_at) = time(&step["extra"]["started_at"]) {
            self.read_other_calls(started_at);
            self.to.set_clock(started_at);
        }
        let draft = self.to.begin(format!("{KEY}{}", self.so_far.to_text()), at, self.out);
        step::describe(step, &mut draft.call.summary);
        draft.call.summary.model = step["model_name"].or(&self.run["agent"]["model_name"]).string();
        draft.call.output = output;
    }

    fn read_other_calls(&mut self, until: Timestamp) {
        while let Some(call) = self.other_calls.pop_front_if(|it| step::start(it) < Some(until)) {
            let key = format!(
                "{KEY}{}",
                fingerprint(&json!([self.so_far, self.other_calls.len(), call]))
            );
            let started_at = step::start(call).unwrap_or(self.to.now());
            let mut aside = (call["extra"]["is_side_call"] == true).then(|| self.beside());
            aside.iter_mut().for_each(|aside| aside.is_side = true);
            let to = aside.as_mut().unwrap_or(&mut self.to);
            to.set_clock(started_at);
            step::describe(
                call,
                &mut to.begin(key, time(&call["timestamp"]), self.out).call.summary,
            );
            aside.iter_mut().for_each(|aside| aside.finish(self.out));
        }
    }

    fn read_result(&mut self, result: &Value, step: &Value) {
        let (call_id, extra) = (result["source_call_id"].string(), &result["extra"]);
        for sub_run in self.take_sub_runs(&result["subagent_trajectory_ref"]) {
            self.read_sub_run(sub_run, call_id.clone());
        }
        let content = step::content(&result["content"], self.origin);
        if step["tool_calls"].is_blank() {
            // What the harness says between replies, such as a terminal's screen.
            self.to.hear(Message { role: Role::System, parts: content }, None);
        } else if extra["is_unanswered"] != true {
            let is_error = extra["is_error"] == true;
            let result = ToolResult { call_id, name: None, content, is_error };
            self.to.hear_result(result, time(&extra["ended_at"]));
        }
    }

    /// In the order in which the trajectory lists them.
    fn take_sub_runs(&mut self, references: &Value) -> Vec<&'a Value> {
        let ids = references.items().iter().filter_map(id_of);
        let indexes: BTreeSet<usize> =
            ids.filter_map(|id| self.sub_run_indexes.remove(id)).flatten().collect();
        indexes.into_iter().filter_map(|index| self.sub_runs[index].take()).collect()
    }

    fn read_sub_run(&mut self, run: &Value, caller: Option<String>) {
        let id = id_of(run).map_or_else(|| fingerprint(run), str::to_owned);
        let mut own = self.beside();
        own.sub_agent = Some(SubAgent { id, caller });
        let own = Trajectory::new(run, own, self.origin, self.out).read();
        self.to.wait_until(own.now());
    }

    /// Another line of conversation in the same session.
    fn beside(&self) -> Transcript {
        Transcript::new(None, self.to.session.clone(), self.to.now())
    }
}

fn id_of(run: &Value) -> Option<&str> {
    run["trajectory_id"].or(&run["session_id"]).text()
}
