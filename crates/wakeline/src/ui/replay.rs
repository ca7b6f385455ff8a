//! What a replay says before and after the agent runs.

use std::ffi::OsString;

use wakeline_engine::replay::{Case, Fork, Scratch};
use wakeline_engine::run::{Finished, has_piped_input};
use wakeline_model::{Exit, SessionId};

use super::format::{count, short_id};
use super::{aside, note, style, text, warn};

pub(crate) const NO_SANDBOX: &str = "This is no sandbox: the agent's commands and file tools run \
    again, with your rights and your network.";
const MOST_LACKS: usize = 12;

pub(crate) fn about_plan(case: &Case, copy: &Scratch, command: &[OsString], fork: Option<&Fork>) {
    let served = count(case.calls_before(fork.map_or(usize::MAX, |fork| fork.step)) as u64, "call");
    let live = fork.map(|it| format!(", then the live model from step {}", it.step));
    let origin = case.setup.session.as_str().into();
    let (id, live) = (short_id(&origin), live.unwrap_or_default());
    let words = Vec::from_iter(command.iter().map(|word| word.to_string_lossy()));
    let command = shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default();
    note(format!("Replaying session {id}: {served} from the recording{live}."));
    note(format!("  Command  {}\n  Copy     {}", text::line(&command), copy.folder().display()));
    about_copy(case, copy);
}

pub(crate) fn about_copy(case: &Case, copy: &Scratch) {
    if !copy.lacks.is_empty() {
        let (shown, others) = copy.lacks.split_at(copy.lacks.len().min(MOST_LACKS));
        let more = (!others.is_empty()).then(|| format!(" and {} more", others.len()));
        let (shown, more) = (shown.join(", "), more.unwrap_or_default());
        note(format!("The copy lacks {shown}{more}; --include PATH copies one as it is now."));
    }
    if !case.has_files() {
        warn("the session has no checkpoint, so the folder is empty");
    }
    if case.setup.has_piped_input && !has_piped_input() {
        warn(
            "standard input was a pipe or a file, and is not recorded; send it again if it mattered",
        );
    }
    copy.warnings.iter().for_each(warn);
}

pub(crate) fn about_end(finished: &Finished, origin: &SessionId) {
    let Some(played) = &finished.played else { return };
    let lines = played.divergence.iter().flat_map(|divergence| &divergence.lines);
    for line in lines.clone() {
        let style = if line.starts_with('-') { style::FAILURE } else { style::SUCCESS };
        aside(&format!("  {}\n", style::paint(style, text::line(line))));
    }
    if lines.count() > 0 {
        let is_of_setup = finished.divergence().is_some_and(|it| it.is_of_setup);
        let other =
            if is_of_setup { ", or compare only the conversation with --ignore-setup" } else { "" };
        note(format!(
            "`-` was recorded, and `+` came now. If that always varies, name it in --ignore REGEX{other}."
        ));
    } else if let (Some(_), Exit::Code(code @ 1..)) = (finished.divergence(), finished.exit) {
        note(format!("The agent exited with code {code}."));
    }
    let live = (played.live_calls > 0).then(|| format!(", and {} live", played.live_calls));
    let (served, live) = (count(played.served_calls, "call"), live.unwrap_or_default());
    let (origin, own) = (short_id(origin), short_id(&finished.session));
    note(format!("{served} from the recording{live}. Compare with: wakeline diff {origin} {own}"));
}

pub(crate) fn about_kept(copy: Scratch) {
    note(format!("The copy is kept in {}", copy.folder().display()));
    copy.keep();
}
