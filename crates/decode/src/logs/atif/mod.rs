//! The Agent Trajectory Interchange Format, version 1: one document for each run.

mod reports;
mod step;
mod trajectory;

use serde_json::Value;
use wakeline_model::{Note, Report, SessionStatus};

pub use self::reports::{exported_session, is_of_trajectory, missing_media};
use self::trajectory::Trajectory;
use super::transcript::Transcript;
use super::{BadRecord, Decoder, Format, Origin, Record, fingerprint};
use crate::json::Read;

pub(super) const FORMAT: Format = Format {
    name: "ATIF",
    recognises: |record| version(record).is_some_and(|version| version.starts_with("ATIF-")),
    decoder: |origin| Box::new(Runs { origin: origin.clone(), is_refused: false }),
};

struct Runs {
    origin: Origin,
    /// Whether the file has turned out to be of a later version, whose other lines follow.
    is_refused: bool,
}

fn version(record: &Value) -> Option<&str> {
    record["schema_version"].or(&record["meta"]["schema_version"]).text()
}

impl Decoder for Runs {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord> {
        let run: Value = record.parse()?;
        match version(&run) {
            Some(version) if !version.starts_with("ATIF-v1") => {
                self.is_refused = true;
                return Err(record.bad(format!("{version} is not supported; save it as ATIF-v1.8")));
            }
            None if self.is_refused => return Ok(()),
            _ if !run["steps"].is_array() => return Err(record.bad("`steps` must be a list")),
            _ => check_sources(&run).map_err(|cause| record.bad(cause))?,
        }
        let id = run["session_id"].or(&run["trajectory_id"]).string();
        let id = id.unwrap_or_else(|| fingerprint(&run["steps"]));
        let first_time = run["steps"].items().iter().find_map(step::start);
        let (agent, ours) = (&run["agent"], &run["extra"]["wakeline"]);
        let mut main =
            Transcript::new(agent["name"].text(), id, first_time.unwrap_or(self.origin.written_at));
        main.labels.folder = agent["extra"]["cwd"].or(&agent["extra"]["cwds"][0]).string();
        main.labels.tags = serde_json::from_value(ours["tags"].clone()).unwrap_or_default();
        main.labels.replay_of = ours["replay_of"].text().map(Into::into);
        main.labels.scripted = ours["scripted"] == true;
        let main = Trajectory::new(&run, main, &self.origin, out).read();
        let note =
            Note { title: ours["title"].string(), verdict: Some(verdict(ours)), ..Note::default() };
        let mut end = main.note("end", note);
        if ours.is_object() {
            end.key = reports::export_key(&main.session);
        }
        out.push(end);
        Ok(())
    }
}

/// Replies under another name would pass for what the model was told.
fn check_sources(run: &Value) -> Result<(), String> {
    for (number, step) in (1..).zip(run["steps"].items()) {
        let source = &step["source"];
        if !matches!(source.as_str(), Some("system" | "user" | "agent")) {
            return Err(format!(
                "the `source` of step {number} is {source}; ATIF has system, user and agent"
            ));
        }
    }
    let mut sub_runs = run["subagent_trajectories"].items().iter();
    sub_runs.try_for_each(check_sources).map_err(|cause| format!("in a sub-agent, {cause}"))
}

/// The format has none, so it is known only of Wakeline's own exports.
fn verdict(ours: &Value) -> SessionStatus {
    match ours["status"].text().and_then(|status| status.parse().ok()) {
        None | Some(SessionStatus::Running | SessionStatus::Idle) => SessionStatus::Ended,
        Some(status) => status,
    }
}
