use anyhow::{Result, bail};
use wakeline_engine::checkpoints::{Aim, Checkpoints, Choices, Preview, Rollback};

use super::Context;
use crate::ui;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("aim").required(true).multiple(true))]
pub(crate) struct Args {
    /// Undo what this session changed: an id, the start of one, or `last`
    #[arg(group = "aim")]
    session: Option<String>,
    /// Keep what it had changed up to this step. A number or an id
    #[arg(long, value_name = "N", requires = "session", conflicts_with = "undo")]
    step: Option<String>,
    /// Restore all of this checkpoint instead, whoever changed what since
    #[arg(long, value_name = "CHECKPOINT", group = "aim", conflicts_with_all = ["session", "undo"])]
    to: Option<String>,
    /// Take back the last rollback in this folder, or in the session's
    #[arg(long, group = "aim")]
    undo: bool,
    #[command(flatten)]
    consent: Consent,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct Consent {
    /// Only say what would happen
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Also undo changes that may not be the session's, such as those made while an approval waited
    #[arg(long)]
    include_unsure: bool,
    /// Leave the files in conflict as they are, and undo the rest
    #[arg(long)]
    skip_conflicts: bool,
    /// Go ahead though the git branch was switched
    #[arg(long)]
    any_branch: bool,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<()> {
    let settings = context.settings()?;
    let (checkpoints, reader) =
        (Checkpoints::open(&context.home, &settings)?, context.reader_with(&settings)?);
    let session = args.session.map(|it| reader.resolve(&it, &context.workspace)).transpose()?;
    let aim = match (session, args.to) {
        (Some(session), _) if args.undo => {
            Aim::Undo(checkpoints.history(&reader, session)?.folder().to_owned())
        }
        (Some(session), _) => Aim::Session { session, step: args.step },
        (None, Some(checkpoint)) => Aim::Checkpoint(checkpoints.resolve(&checkpoint)?),
        (None, None) => Aim::Undo(context.workspace.clone()),
    };
    let rollback = checkpoints.rollback(&reader, aim, args.consent.choices())?;
    let preview = rollback.preview()?;
    let shown = ui::rollback::preview(&preview, args.consent.choices());
    match args.json {
        true if args.consent.will_ask(&preview) => ui::aside(&shown),
        true => {}
        false => ui::print(&shown)?,
    }
    let outcome = args.consent.carry_out(&rollback, &preview);
    let done = outcome.as_ref().ok().and_then(Option::as_ref);
    done.into_iter().for_each(|done| ui::rollback::about_done(done, &context.workspace, args.undo));
    if args.json {
        ui::print_json(done.unwrap_or(&preview))?;
    }
    outcome.map(drop)
}

impl Consent {
    pub(super) fn choices(&self) -> Choices {
        let Self { include_unsure, skip_conflicts, any_branch, .. } = *self;
        Choices { include_unsure, skip_conflicts, any_branch }
    }

    /// Once the user has seen the preview. `None` for a dry run, and if there is nothing to do.
    pub(super) fn carry_out(
        &self,
        rollback: &Rollback<'_>,
        preview: &Preview,
    ) -> Result<Option<Preview>> {
        if self.choices().is_stopped_by(preview) {
            bail!(ui::rollback::obstacle(preview, self.choices()));
        }
        if self.will_ask(preview) {
            ui::ask("nothing was changed")?;
        }
        (preview.can_apply && !self.dry_run)
            .then(|| rollback.apply_by_hand(&preview.fingerprint))
            .transpose()
    }

    fn will_ask(&self, preview: &Preview) -> bool {
        preview.can_apply && !self.dry_run && !self.yes
    }
}
