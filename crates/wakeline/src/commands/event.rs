use std::io::{self, BufRead, BufReader, IsTerminal};

use anyhow::{Context as _, Result, anyhow, ensure};
use jiff::Timestamp;
use wakeline_decode::events::{Decoder, EventError, Rejection, is_unfinished};
use wakeline_decode::mend_utf8;
use wakeline_engine::Courier;
use wakeline_model::NameOrigin;

use super::Context;
use crate::args::{EventArgs, RecordArgs, session_name};
use crate::recording::janitor;
use crate::ui::{self, format};

/// A file on standard input is stored in batches of about this size.
const BATCH_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Such as thought, tool_call, tool_result, state_change, decision, action, compression,
    /// approval, tags or session_end [default: read events from standard input, one JSON object a
    /// line]
    #[arg(value_name = "TYPE")]
    event_type: Option<String>,
    /// The session of events that name none [default: that of the enclosing `wakeline run`]
    #[arg(long, value_name = "ID", env = "WAKELINE_SESSION", value_parser = session_name)]
    session: Option<String>,
    #[command(flatten)]
    record: RecordArgs,
    #[command(flatten)]
    fields: EventArgs,
}

struct Delivery {
    courier: Courier,
    decoder: Decoder,
    lines: usize,
    accepted: u64,
    rejected: u64,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<()> {
    let settings = context.settings()?.with_flags(args.record.settings());
    let courier = Courier::open(&context.home, &settings, args.record.labels());
    let _janitor = courier.run().is_none().then(|| janitor::quiet(context, &settings));
    let now = Timestamp::now();
    let decoder = Decoder::of_delivery(format!("{now}/{}", std::process::id()), now);
    let mut decoder = match (args.session.filter(|id| !id.trim().is_empty()), courier.run()) {
        (Some(id), _) => decoder.in_session(NameOrigin::Agent, id),
        (None, Some(run)) => decoder.in_session(NameOrigin::Run, run.clone()),
        (None, None) => decoder,
    };
    let given = args.event_type.filter(|it| it != "-");
    if let Some(event_type) = given.as_ref().filter(|it| !it.starts_with(['{', '['])) {
        let event = args.fields.event(event_type.clone())?;
        let reports = decoder.decode(event).map_err(|error| anyhow!(explain(&error)))?;
        return courier.take(reports).map(drop);
    }
    let mut delivery = Delivery { courier, decoder, lines: 0, accepted: 0, rejected: 0 };
    match given {
        Some(json) => delivery.take(&json)?,
        None => delivery.take_input()?,
    }
    let (rejected, accepted) = (format::count(delivery.rejected, "event"), delivery.accepted);
    ensure!(delivery.rejected == 0, "{rejected} refused, and {accepted} recorded");
    Ok(())
}

impl Delivery {
    /// Stores what has come whenever the sender pauses, so that a pipe is recorded live.
    fn take_input(&mut self) -> Result<()> {
        if io::stdin().is_terminal() {
            ui::note("Type one JSON event a line, and Ctrl-D to end. `--help` shows other ways.");
        }
        let mut input = BufReader::with_capacity(BATCH_BYTES, io::stdin().lock());
        let mut pending = Vec::new();
        loop {
            let line_start = pending.len();
            if input.read_until(b'\n', &mut pending).context("cannot read standard input")? == 0 {
                return self.take(&mend_utf8(&pending));
            }
            let is_pause = !input.buffer().contains(&b'\n');
            if is_pause && may_end_a_document(&pending, line_start) {
                let text = mend_utf8(&pending);
                if !is_unfinished(&text) {
                    self.take(&text)?;
                    pending.clear();
                }
            }
        }
    }

    fn take(&mut self, text: &str) -> Result<()> {
        self.decoder.advance_to(Timestamp::now());
        let decoded = self.decoder.decode_all(text);
        for Rejection { line, error } in decoded.rejected.iter() {
            ui::warn(format!("line {}: {}", self.lines + line, explain(error)));
        }
        self.lines += text.matches('\n').count();
        self.accepted += decoded.accepted as u64;
        self.rejected += decoded.rejected.total() as u64;
        self.courier.take(decoded.reports).map(drop)
    }
}

/// Spares a long, pretty-printed array from being parsed again for each piece that arrives.
fn may_end_a_document(pending: &[u8], last_line: usize) -> bool {
    pending.len() < BATCH_BYTES
        || !(pending[last_line..].starts_with(b" ") || pending.trim_ascii_end().ends_with(b","))
}

fn explain(error: &EventError) -> String {
    match error {
        EventError::Missing("session_id") => format!("{error}; --session gives it"),
        EventError::Missing(count @ ("tokens_before" | "tokens_after")) => {
            format!("{error}; --{} gives it", count.replace('_', "-"))
        }
        _ => error.to_string(),
    }
}
