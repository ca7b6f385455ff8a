//! Rows of `{id, messages}` in the form of OpenAI's Chat Completions, each a whole session.

use http::StatusCode;
use jiff::Timestamp;
use serde_json::{Value, json};
use wakeline_model::{Api, NameOrigin, Note, Part, Report, Role, SessionStatus};

use super::transcript::Transcript;
use super::{BadRecord, Decoder, Format, Record, fingerprint, time};
use crate::json::Read;
use crate::{providers, read_reply, read_tools};

pub(super) const FORMAT: Format = Format {
    name: "chat rows",
    // An event of that type has messages too.
    recognises: |record| {
        record["messages"][0]["role"].is_string() && record["type"] != "model_call"
    },
    decoder: |origin| Box::new(Rows { now: origin.written_at }),
};

struct Rows {
    /// Rows have no times, so each follows the last by nanoseconds.
    now: Timestamp,
}

impl Decoder for Rows {
    fn read(&mut self, record: &Record<'_>, out: &mut Vec<Report>) -> Result<(), BadRecord> {
        let row: Value = record.parse()?;
        let messages = row["messages"].as_array();
        let messages = messages.ok_or_else(|| record.bad("`messages` must be a list"))?;
        if let Some(place) = messages.iter().position(|it| it["role"].text().is_none()) {
            return Err(record.bad(format!("message {} has no `role`", place + 1)));
        }
        let id = row["id"].or(&row["session_id"]).filled();
        let id = id.map_or_else(|| fingerprint(&row["messages"]), Read::to_text);
        let start = messages.iter().find_map(|it| time(&it["timestamp"])).unwrap_or(self.now);
        let mut transcript =
            Transcript::new(row["agent"].text(), unique_name(&id, messages), start);
        let mut reports = Vec::new();
        transcript.prompt.tools = read_tools(Api::OpenaiChat, &row["tools"]);
        read_messages(&row, messages, &mut transcript, &mut reports);
        transcript.finish(&mut reports);
        reports.push(
            transcript.note("end", Note { verdict: Some(SessionStatus::Ended), ..Note::default() }),
        );
        out.extend(reports.into_iter().map(|report| report.named(NameOrigin::Row, &id)));
        self.now = transcript.now();
        Ok(())
    }

    fn replay(&mut self, _: &Record<'_>) {}
}

/// Ids such as `1` recur in other files. A row that grows keeps its opening.
fn unique_name(id: &str, messages: &[Value]) -> String {
    let opening = messages.split_inclusive(|it| it["role"] == "assistant").next();
    format!("{id}-{}", &fingerprint(&json!(opening))[..8])
}

fn read_messages(row: &Value, messages: &[Value], to: &mut Transcript, out: &mut Vec<Report>) {
    // Tags of reasoning are left for recording, which makes a thought of them.
    let read = providers::of(Api::OpenaiChat).read_message;
    // A row may have grown since it was last read.
    let mut so_far = json!(to.session);
    for logged in messages {
        so_far = fingerprint(&json!([so_far, logged])).into();
        let (message, at) = (read(logged), time(&logged["timestamp"]));
        match message.role {
            Role::System if to.latest_call().is_none() && !to.has_heard() => {
                to.prompt.system.extend(message.parts);
            }
            Role::Assistant => {
                let billed = json!({"usage": logged["usage"]});
                let call = &mut to.begin(format!("chat:{}", so_far.to_text()), at, out).call;
                // No parts would mean that the reply is not known.
                call.output =
                    if message.parts.is_empty() { vec![Part::text("")] } else { message.parts };
                call.summary.model = logged["model"].or(&row["model"]).string();
                call.summary.passes = read_reply(Api::OpenaiChat, StatusCode::OK, &billed).passes;
            }
            _ => to.hear(message, at),
        }
    }
}
