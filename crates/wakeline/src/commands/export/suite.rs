//! `--format suite`: a folder with a case for each session.

use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use wakeline_engine::checkpoints::Checkpoints;
use wakeline_engine::replay::Origin;
use wakeline_engine::replay::suite::{Draft, Writer};
use wakeline_model::Session;

use super::Export;
use crate::ui::{self, format, text};

const DEFAULT_FOLDER: &str = "wakeline-suite";

pub(super) fn write(export: &Export<'_>, out: &mut impl Write) -> Result<()> {
    let Export { context, args, settings, reader, .. } = export;
    let folder = args.output.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
    let checkpoints = Checkpoints::open(&context.home, settings)?;
    let writer = Writer::new(folder, &context.home, settings, &args.excluded)?;
    let draft = |session: Session| {
        let origin = Origin::find(reader, session)?;
        let mut case = origin.case(reader, &checkpoints)?;
        case.setup.command = origin.command()?;
        origin.warnings().iter().for_each(ui::warn);
        writer.draft(case)
    };

    let (mut drafts, is_chosen_by_name) = (Vec::new(), !args.sessions.is_empty());
    for session in export.sessions()? {
        if session.labels.replay_of.is_some() && !is_chosen_by_name {
            continue;
        }
        let id = format::short_id(&session.id).to_owned();
        match draft(session) {
            Ok(draft) => {
                let refusal = || format!("nothing is written, as session {id} cannot be shared");
                writer.refuse_secrets(&draft).with_context(refusal)?;
                drafts.push(draft);
            }
            Err(error) if is_chosen_by_name => return Err(error),
            Err(error) => ui::warn(format!("left out: {error:#}")),
        }
    }
    ensure!(!drafts.is_empty(), "there is no case to write");
    drafts.iter().try_for_each(|draft| draft.write().and_then(|()| list(draft, out)))?;
    out.flush()?;
    let (cases, folder) = (format::count(drafts.len() as u64, "case"), folder.display());
    ui::note(format!(
        "Wrote {cases}. Read them before you commit, and run them with: wakeline replay --suite {folder}"
    ));
    Ok(())
}

fn list(draft: &Draft, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{}", text::line(&draft.folder.to_string_lossy()))?;
    let files = draft.files().map(ToString::to_string);
    let lacks = draft.lacks().iter().map(|lack| format!("without {lack}"));
    let current =
        draft.current().iter().map(|path| format!("{path} runs as it is in the checkout"));
    Ok(files
        .chain(lacks)
        .chain(current)
        .try_for_each(|line| writeln!(out, "  {}", text::line(&line)))?)
}
