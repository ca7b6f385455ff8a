//! `tag`, `note`, `pin` and `unpin`.

use anyhow::{Result, bail};
use clap::builder::NonEmptyStringValueParser;
use wakeline_model::{Annotation, Session, StepId};

use super::Context;
use crate::args::tag;
use crate::ui;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add tags to a session, or remove some
    Tag {
        #[command(flatten)]
        target: Target,
        /// The tags to add [default: show the session's]
        #[arg(value_name = "KEY[=VALUE]", value_parser = tag)]
        tags: Vec<(String, String)>,
        /// Remove the tag of this name; can be repeated
        #[arg(long, value_name = "KEY", value_parser = tag_name)]
        remove: Vec<String>,
    },
    /// Write a note on a session, or remove one
    Note {
        #[command(flatten)]
        target: Target,
        /// The note [default: show the session's]
        text: Vec<String>,
        /// Remove the note that has this id, or one that starts so
        #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
        remove: Option<String>,
    },
    /// Keep a session and its checkpoints from being pruned
    Pin(Target),
    /// Let a pinned session be pruned again
    Unpin(Target),
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// An id, the start of one, or `last`
    session: String,
    /// Print the session as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(context: &Context, command: &Command) -> Result<()> {
    let (Command::Tag { target, .. }
    | Command::Note { target, .. }
    | Command::Pin(target)
    | Command::Unpin(target)) = command;
    let settings = context.settings()?;
    let reader = context.reader_with(&settings)?;
    let session = reader.resolve(&target.session, &context.workspace)?;
    let annotation = command.annotation(&session)?;
    if !annotation.changes_nothing() {
        wakeline_engine::annotate(&context.home, &settings, &session, annotation)?;
    }
    let session = reader.session(&session.id)?;
    if target.json { ui::print_json(&session) } else { ui::print(&ui::marks::render(&session)) }
}

impl Command {
    fn annotation(&self, session: &Session) -> Result<Annotation> {
        let none = Annotation::default();
        Ok(match self {
            Self::Tag { tags, remove, .. } => {
                for name in remove.iter().filter(|name| !session.labels.tags.contains_key(*name)) {
                    ui::warn(format!("session {} has no tag `{name}`", session.id));
                }
                Annotation { tags: tags.iter().cloned().collect(), untag: remove.clone(), ..none }
            }
            Self::Note { text, remove, .. } => Annotation {
                note: (!text.is_empty()).then(|| text.join(" ")),
                remove_note: remove
                    .as_deref()
                    .map(|start| find_note(session, start))
                    .transpose()?,
                ..none
            },
            Self::Pin(_) => Annotation { pinned: Some(true), ..none },
            Self::Unpin(_) => Annotation { pinned: Some(false), ..none },
        })
    }
}

fn tag_name(text: &str) -> Result<String, &'static str> {
    if text.contains('=') {
        return Err("give only the tag's name, as it is removed whatever its value");
    }
    tag(text).map(|(name, _)| name)
}

fn find_note(session: &Session, start: &str) -> Result<StepId> {
    let mut found = session.note_ids().filter(|id| id.as_str().starts_with(start));
    match (found.next(), found.next()) {
        (Some(id), None) => Ok(id.clone()),
        (Some(_), Some(_)) => bail!("several notes start with `{start}`; give more of the id"),
        (None, _) => bail!("no note starts with `{start}`; `wakeline note SESSION` lists them"),
    }
}
