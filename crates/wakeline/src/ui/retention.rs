//! What pruning and erasure have done, or are about to.

use wakeline_engine::retention::{Erasure, Fill, Notice, Pruned, Spared};
use wakeline_model::{Session, SessionId};

use super::format::{count, short_id, size};
use super::{note, text, warn};

const MOST_IDS: usize = 5;
const WAY_OUT: &str =
    "Raise retention.max_size_mb in your wakeline.toml, or unpin or erase sessions.";

pub(crate) fn tell(notice: Notice) {
    match notice {
        Notice::Nearing(fill) => warn(format!(
            "{}. From {}% on, the content of the oldest sessions is deleted; their steps and totals \
             stay. To keep more, use `wakeline pin`, or raise retention.max_size_mb in your \
             wakeline.toml. `wakeline prune --dry-run` shows what would go.",
            taken(fill),
            Fill::PRUNED_AT,
        )),
        Notice::Pruned(pruned) => note(format!("Deleted {}.", losses(&pruned).join(", "))),
        Notice::Erased(subject) => note(format!("Finished the earlier erasure of {subject}.")),
        Notice::Full(fill) => warn(format!(
            "{}, and none of that can be pruned, so only metadata is recorded. {WAY_OUT}",
            taken(fill)
        )),
        Notice::Relieved => note("The store has room again, and content is recorded."),
        Notice::Lingering => note("wakeline: pruning the store, which is over its size limit"),
        Notice::Failed(error) => warn(format!("cannot prune the store: {error:#}")),
    }
}

/// For a command that reads their content.
pub(crate) fn about_pruned<'a>(sessions: impl IntoIterator<Item = &'a Session>) {
    let pruned = sessions.into_iter().filter(|session| session.pruned_until.is_some());
    let ids = Vec::from_iter(pruned.map(|session| session.id.clone()));
    if !ids.is_empty() {
        note(format!("The content of {} was pruned; steps and totals are whole.", listed(&ids)));
    }
}

pub(crate) fn pruned(pruned: &Pruned, is_dry_run: bool) -> String {
    let limit =
        pruned.limit_bytes.map_or("no limit".to_owned(), |it| format!("a limit of {}", size(it)));
    let (before, after) = (size(pruned.bytes_before), size(pruned.bytes_after));
    let mut lines = match (pruned.is_nothing(), is_dry_run) {
        (true, _) => vec![format!("Nothing to prune. The store takes {after}, with {limit}.")],
        (false, true) => vec![format!(
            "This would take the store from {before} to about {after}, with {limit}, and delete:"
        )],
        (false, false) => {
            vec![format!("The store went from {before} to {after}, with {limit}. Deleted:")]
        }
    };
    lines.extend(losses(pruned).iter().map(|loss| format!("  {loss}")));
    lines.extend(spared(pruned.kept_sessions).filter(|_| pruned.is_full || !pruned.is_nothing()));
    if pruned.is_full {
        let is = if is_dry_run { "would be" } else { "is" };
        lines.push(format!(
            "What must stay passes the limit, so only metadata {is} recorded. {WAY_OUT}"
        ));
    }
    lines.join("\n") + "\n"
}

pub(crate) fn erasure(erasure: &Erasure, is_preview: bool) -> String {
    let Erasure { sessions, pinned, forks, checkpoints } = erasure;
    let verb = if is_preview { "This erases for good" } else { "Erased" };
    let checkpoints = count(*checkpoints as u64, "checkpoint");
    let mut lines = vec![format!("{verb} {}, with {checkpoints}.", listed(sessions))];
    if erasure.checkpoints > 0 {
        lines.push("A checkpoint that `rollback --undo` needs is never erased.".to_owned());
    }
    if !pinned.is_empty() {
        lines.push(format!("Pinned among them: {}.", listed(pinned)));
    }
    if !forks.is_empty() {
        lines.push(format!("A copy of their history stays in the forks: {}.", listed(forks)));
    }
    lines.join("\n") + "\n"
}

fn taken(Fill { bytes, limit }: Fill) -> String {
    format!("the store takes {} of its limit of {}", size(bytes), size(limit))
}

fn losses(pruned: &Pruned) -> Vec<String> {
    let Pruned { pruned_sessions, removed_sessions, content_bytes, checkpoints, .. } = pruned;
    let content = size(*content_bytes);
    let content = match (pruned_sessions.is_empty(), content_bytes) {
        (true, 0) => None,
        (true, _) => Some(format!("{content} of content that no session needs")),
        (false, _) => Some(format!("{content} of content, of {}", listed(pruned_sessions))),
    };
    let whole =
        (!removed_sessions.is_empty()).then(|| format!("all of {}", listed(removed_sessions)));
    let checkpoints = (*checkpoints > 0).then(|| count(*checkpoints as u64, "checkpoint"));
    [content, whole, checkpoints].into_iter().flatten().collect()
}

fn spared(Spared { live, pinned, unforwarded }: Spared) -> Option<String> {
    let all = [(live, "live"), (pinned, "pinned"), (unforwarded, "not yet forwarded")];
    let some = all.iter().filter(|(number, _)| *number > 0);
    let some = Vec::from_iter(some.map(|(number, why)| format!("{number} {why}")));
    (!some.is_empty()).then(|| format!("Sessions that are kept whole: {}.", some.join(", ")))
}

pub(crate) fn listed(sessions: &[SessionId]) -> String {
    let mut ids = Vec::from_iter(sessions.iter().take(MOST_IDS).map(|id| text::line(short_id(id))));
    ids.extend((sessions.len() > MOST_IDS).then(|| "…".to_owned()));
    format!("{} ({})", count(sessions.len() as u64, "session"), ids.join(", "))
}
