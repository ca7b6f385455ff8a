//! `--format otlp`.

use std::io::Write;

use anyhow::{Context as _, Result, ensure};
use wakeline_decode::otlp::encode::Encoding;
use wakeline_engine::config::Forward;
use wakeline_engine::forward::Client;
use wakeline_model::{Keep, Session};

use super::{Export, write_line};
use crate::recording::forwarding::{self, Receiver};
use crate::ui;

pub(super) fn write(export: &Export<'_>, out: &mut impl Write) -> Result<()> {
    let (sessions, flags) = (export.sessions()?, export.args.otlp.settings()?);
    if flags.endpoint.is_some() {
        return send(export, &sessions, flags);
    }
    export.reader.export_spans(&sessions, flags.content.unwrap_or(Keep::Metadata), &mut |batch| {
        write_line(out, &String::from_utf8(Encoding::Json.request(&batch.spans))?)
    })
}

fn send(export: &Export<'_>, sessions: &[Session], flags: Forward) -> Result<()> {
    let Export { settings, reader, .. } = export;
    let destination = settings.destination(flags, None)?;
    let destination = destination.context("`--endpoint` needs a URL")?;
    let (name, content) = (destination.to_string(), destination.content);
    let receiver = Receiver::endpoint(&destination);
    let mut client = Client::new(destination)?;
    reader.export_spans(sessions, content, &mut |mut batch| client.send(&mut batch.spans))?;
    ui::note(format!("Sent {} to {name}.", ui::format::count(client.tally.sent, "span")));
    forwarding::about_shrunk(&client.tally);
    ensure!(client.tally.rejected == 0, receiver.rejection(&client.tally));
    Ok(())
}
