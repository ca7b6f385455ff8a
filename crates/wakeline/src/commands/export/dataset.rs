//! `--format openai` and `--format atif`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde_json::Value;
use wakeline_engine::read::dataset::{Attachments, DataSet, LeftOut};
use wakeline_model::{Session, SessionId};

use super::{Export, write_line};
use crate::ui;
use crate::ui::format::count;

const LONGEST_STEM: usize = 100;

pub(super) fn write_examples(export: &Export<'_>, out: &mut impl Write) -> Result<()> {
    let (mut set, sessions) = survey(export)?;
    let mut written = 0;
    for session in &sessions {
        for example in set.examples(session)? {
            write_line(out, &example.to_string())?;
            written += 1;
        }
    }
    ui::note(format!("Wrote {}.", count(written, "example")));
    tell_of_left_out(&set);
    Ok(())
}

pub(super) fn write_trajectories(export: &Export<'_>, out: &mut impl Write) -> Result<()> {
    let (mut set, sessions) = survey(export)?;
    let folder = export.args.output.as_deref();
    let mut attachments = Attachments { files: folder.map(|_| BTreeMap::new()), omitted: 0 };
    let mut written = 0;
    for session in &sessions {
        let Some(document) = set.trajectory(session, &mut attachments)? else { continue };
        match folder.zip(attachments.files.as_mut()) {
            Some((folder, media)) => save(folder, &document, std::mem::take(media))?,
            None => write_line(out, &document.to_string())?,
        }
        written += 1;
    }
    let place = folder.map(|folder| format!(" to {}", folder.display())).unwrap_or_default();
    ui::note(format!("Wrote {}{place}.", count(written, "session")));
    tell_of_left_out(&set);
    if attachments.omitted > 0 {
        let files = count(attachments.omitted, "media file");
        ui::note(format!(
            "Left out {files}, which ATIF keeps beside a document; use --output DIR."
        ));
    }
    Ok(())
}

fn survey<'a>(export: &'a Export<'_>) -> Result<(DataSet<'a>, Vec<Session>)> {
    let Export { context, args, settings, reader, .. } = export;
    let mut sessions = export.sessions()?;
    let demos =
        sessions.extract_if(.., |it| it.labels.scripted && args.sessions.is_empty()).count();
    let mut set = DataSet::survey(reader, &context.home, settings, &sessions)?;
    set.leave_out(LeftOut::Demo, demos as u64);
    Ok((set, sessions))
}

fn tell_of_left_out(set: &DataSet<'_>) {
    for (why, number) in &set.left_out {
        let noun = if *why == LeftOut::DuplicateConversation { "conversation" } else { "session" };
        ui::note(format!("Left out {} {why}.", count(*number, noun)));
    }
}

fn save(folder: &Path, document: &Value, mut files: BTreeMap<String, Vec<u8>>) -> Result<()> {
    let json = ui::text::json(&serde_json::to_string_pretty(document)?) + "\n";
    files.insert(
        format!("{}.json", stem(document["session_id"].as_str().unwrap_or_default())),
        json.into(),
    );
    for (name, bytes) in files {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// An id is recorded text. One that has to be changed gets a digest, to stay unlike any other.
fn stem(id: &str) -> String {
    let plain = |it: char| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' };
    let stem = String::from_iter(id.chars().map(plain).take(LONGEST_STEM));
    if stem == id { stem } else { format!("{stem}-{}", SessionId::generated(&id.into())) }
}
