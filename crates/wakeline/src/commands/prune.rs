use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use wakeline_engine::config::{Layer, Retention, Settings};
use wakeline_engine::retention::{self, Notice, Whose};
use wakeline_engine::run::user_name;

use super::Context;
use crate::ui;

#[derive(clap::Args)]
#[command(after_help = KEPT)]
pub(crate) struct Args {
    /// Say what would go, and delete nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    erase: EraseArgs,
}

const KEPT: &str = "\
Pruning spares live, pinned and not yet forwarded sessions. Commands that record prune by \
themselves, to the limits under [retention] in your wakeline.toml.";

#[derive(clap::Args)]
#[command(next_help_heading = "Limits, for this time only; 0 is none")]
#[group(id = "limits", multiple = true)]
struct LimitArgs {
    /// The size of the store [default: 2048]
    #[arg(long, value_name = "N")]
    max_size_mb: Option<u32>,
    /// Prune the content of sessions that are older
    #[arg(long, value_name = "N")]
    content_days: Option<u32>,
    /// Remove sessions that are older, with their totals [default: 400]
    #[arg(long, value_name = "N")]
    metadata_days: Option<u32>,
    /// How many of each workspace's last checkpoints to keep [default: 1000]
    #[arg(long, value_name = "N")]
    keep_checkpoints: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Erasure")]
struct EraseArgs {
    /// Erase this session for good: an id, the start of one, or `last`
    #[arg(long, value_parser = NonEmptyStringValueParser::new(), conflicts_with_all = ["user", "limits"])]
    session: Option<String>,
    /// Erase all sessions of this user for good
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), conflicts_with = "limits")]
    user: Option<String>,
    /// Erase without asking
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn execute(context: &Context, args: &Args) -> Result<()> {
    let settings = context.settings()?.with_flags(args.limits.settings());
    retention::release_reserve(&context.home);
    // First, as finishing an erasure may change which session is `last`.
    let whose = args.erase.whose(context, &settings).transpose();
    let finished = if args.dry_run { Ok(()) } else { finish_erasure(context, &settings) };
    match whose {
        Some(whose) => finished.and_then(|()| erase(context, &settings, &whose?, args)),
        // An erasure that fails for lack of room must not keep the store full.
        None => prune(context, &settings, args).and(finished),
    }
}

fn finish_erasure(context: &Context, settings: &Settings) -> Result<()> {
    let finished = retention::finish_erasure(&context.home, settings)?;
    finished.map(Notice::Erased).into_iter().for_each(ui::retention::tell);
    Ok(())
}

fn prune(context: &Context, settings: &Settings, args: &Args) -> Result<()> {
    let round = if args.dry_run { retention::preview_pruning } else { retention::prune };
    let pruned = round(&context.home, settings)?;
    if args.json {
        ui::print_json(&pruned)
    } else {
        ui::print(&ui::retention::pruned(&pruned, args.dry_run))
    }
}

fn erase(context: &Context, settings: &Settings, whose: &Whose, args: &Args) -> Result<()> {
    let mut erasure = retention::preview_erasure(&context.home, settings, whose)?;
    if !args.dry_run {
        if !args.erase.yes {
            ui::aside(&ui::retention::erasure(&erasure, true));
            ui::ask("nothing was erased")?;
        }
        erasure = retention::erase(&context.home, settings, whose, user_name())?;
    }
    if args.json {
        ui::print_json(&erasure)
    } else {
        ui::print(&ui::retention::erasure(&erasure, args.dry_run))
    }
}

impl LimitArgs {
    fn settings(&self) -> Layer {
        let Self { max_size_mb, content_days, metadata_days, keep_checkpoints } = *self;
        let retention = Retention {
            max_size_mb,
            content_days,
            metadata_days,
            checkpoints: keep_checkpoints,
            sample_thoughts: None,
        };
        Layer { retention, ..Layer::default() }
    }
}

impl EraseArgs {
    fn whose(&self, context: &Context, settings: &Settings) -> Result<Option<Whose>> {
        // It also has live recorders store what they hold.
        let reader = context.reader_with(settings)?;
        let session = self.session.as_ref().map(|it| reader.resolve(it, &context.workspace));
        let session = session.transpose()?.map(|session| Whose::Session(session.id));
        Ok(session.or_else(|| self.user.clone().map(Whose::User)))
    }
}
