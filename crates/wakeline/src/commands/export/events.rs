//! `--format jsonl`.

use std::io::Write;

use anyhow::Result;
use wakeline_engine::read::EventFeed;

use super::{Export, write_line};
use crate::ui;

pub(super) fn write(export: &Export<'_>, out: &mut impl Write) -> Result<()> {
    for session in export.sessions()? {
        export.reader.export_events(&session, &mut |event| write_line(out, &event.to_string()))?;
    }
    Ok(())
}

pub(super) fn follow(export: Export<'_>, out: &mut impl Write) -> Result<()> {
    let Export { context, args, reader, filter, .. } = export;
    let name = |reference: &String| match reader.resolve(reference, &context.workspace) {
        Err(error) if args.follow && reference != "last" => {
            ui::warn(format!("{error}. Waiting for a session of exactly that id"));
            Ok(reference.into())
        }
        found => found.map(|session| session.id),
    };
    let names = args.sessions.iter().map(name).collect::<Result<_>>()?;
    let mut feed = EventFeed::open(reader, names, filter, args.after.unwrap_or_default())?;
    loop {
        feed.poll(&mut |event| write_line(out, &event.to_string()))?;
        if !args.follow {
            return Ok(());
        }
        out.flush()?;
        std::thread::sleep(EventFeed::INTERVAL);
    }
}
