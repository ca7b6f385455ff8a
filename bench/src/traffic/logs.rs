//! Claude Code's logs, with the proportions of real ones: about 13 KB for each call, half of it a
//! second copy of the tool's result.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp, Zoned};
use serde_json::{Value, json};

use super::text::Writer;

const STEPS: u64 = 80;
const STEPS_IN_A_TASK: u64 = 10;
const RESULT_BYTES: usize = 5_000;
const OUTPUT_TOKENS: u64 = 150;

#[derive(Default)]
pub(crate) struct Logs {
    pub(crate) bytes: u64,
    pub(crate) files: u64,
    pub(crate) calls: u64,
    pub(crate) output_tokens: u64,
}

struct Session {
    id: String,
    writer: Writer,
    file: BufWriter<File>,
    last_line: Option<String>,
    now: Timestamp,
}

impl Logs {
    /// Fills the home folder's `.claude/projects` with at least `bytes`.
    pub(crate) fn write(home: &Path, bytes: u64) -> io::Result<Self> {
        let mut logs = Self::default();
        while logs.bytes < bytes {
            let folder = home.join(format!(".claude/projects/-src-project-{}", logs.files % 10));
            fs::create_dir_all(&folder)?;
            let mut session = Session::new(&folder, logs.files)?;
            (0..STEPS).try_for_each(|step| session.step(step))?;
            logs.bytes += session.file.into_inner()?.metadata()?.len();
            logs.files += 1;
            logs.calls += STEPS;
            logs.output_tokens += STEPS * OUTPUT_TOKENS;
        }
        Ok(logs)
    }

    /// One log, directly in the folder.
    pub(crate) fn write_one(folder: &Path, calls: u64) -> io::Result<()> {
        let mut session = Session::new(folder, 0)?;
        (0..calls).try_for_each(|step| session.step(step))?;
        session.file.flush()
    }
}

impl Session {
    fn new(folder: &Path, number: u64) -> io::Result<Self> {
        let mut writer = Writer::new(number);
        let id = writer.id() + &writer.id();
        let file = BufWriter::new(File::create(folder.join(&id).with_extension("jsonl"))?);
        // Every sixth goes on past midnight, whenever this runs.
        let midnight = Zoned::now().start_of_day().map_err(io::Error::other)?.timestamp();
        let now = midnight - SignedDuration::from_mins(1 + 4 * 60 * (6 + number as i64));
        Ok(Self { id, writer, file, last_line: None, now })
    }

    fn step(&mut self, step: u64) -> io::Result<()> {
        if step.is_multiple_of(STEPS_IN_A_TASK) {
            let prompt = json!({"role": "user", "content": self.writer.prose(200)});
            self.line(json!({"type": "user", "message": prompt}))?;
        }
        let (id, command) = (self.writer.id(), self.writer.command());
        let remark = json!({"type": "text", "text": self.writer.prose(300)});
        let call = json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": "Bash", "input": {"command": command}});
        for (block, output_tokens) in [(remark, 9), (call, OUTPUT_TOKENS)] {
            let usage = json!({
                "input_tokens": 4, "cache_creation_input_tokens": 1500,
                "cache_read_input_tokens": 15_000 + 1500 * step, "output_tokens": output_tokens,
            });
            let message = json!({
                "model": "claude-sonnet-4-5-20250929", "id": format!("msg_{id}"), "type": "message",
                "role": "assistant", "content": [block], "usage": usage,
            });
            self.line(
                json!({"type": "assistant", "message": message, "requestId": format!("req_{id}")}),
            )?;
        }
        let output = self.writer.prose(RESULT_BYTES);
        let result =
            json!({"type": "tool_result", "tool_use_id": format!("toolu_{id}"), "content": output});
        let message = json!({"role": "user", "content": [result]});
        self.line(json!({"type": "user", "message": message, "toolUseResult": {"stdout": output, "stderr": ""}}))
    }

    fn line(&mut self, mut line: Value) -> io::Result<()> {
        let uuid = self.writer.id() + &self.writer.id();
        self.now += SignedDuration::from_secs(2);
        line["parentUuid"] = self.last_line.replace(uuid.clone()).into();
        line["uuid"] = uuid.into();
        line["sessionId"] = self.id.as_str().into();
        line["timestamp"] = format!("{:.3}", self.now).into();
        line["isSidechain"] = false.into();
        for (field, value) in [("cwd", "/src/project"), ("version", "2.1.0"), ("gitBranch", "main")]
        {
            line[field] = value.into();
        }
        writeln!(self.file, "{line}")
    }
}
