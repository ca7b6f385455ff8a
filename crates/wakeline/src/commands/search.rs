use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;
use wakeline_engine::read::{Hit, Reader, Search, SessionFilter, Snippet, TextKind};

use super::Context;
use crate::args::{FilterArgs, ListArgs, PeriodArgs, one_of};
use crate::ui::style::{self, paint};
use crate::ui::{self, format, text};

const INDENT: &str = "  ";
/// With less to index, the wait is too short to explain.
const LONG_BACKLOG: u64 = 4_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to find, as it is written: case and line breaks aside, no character is special
    #[arg(required = true)]
    text: Vec<String>,
    /// Only in these kinds of text
    #[arg(long = "in", value_name = "KIND", value_delimiter = ',', value_parser = one_of::<TextKind>())]
    kinds: Vec<TextKind>,
    /// Only in this session
    #[arg(long)]
    session: Option<String>,
    #[command(flatten)]
    list: ListArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    time: PeriodArgs,
}

pub(super) fn execute(context: &Context, args: Args) -> Result<()> {
    let filter = args.filter.during(args.time.or_all_time()?)?;
    let mut reader = context.reader()?;
    let session = args.session.map(|it| reader.resolve(&it, &context.workspace)).transpose()?;
    let (session, limit) = (session.map(|session| session.id), args.list.to_fetch());
    let filter = SessionFilter { session, limit, ..filter };
    catch_up(&mut reader)?;
    let mut hits =
        reader.search(&Search { text: args.text.join(" "), kinds: args.kinds, filter })?;
    args.list.cut(&mut hits);
    if args.list.json {
        return ui::print_json(&hits);
    }
    if hits.is_empty() {
        ui::note("Nothing matches.");
    }
    ui::print(&hits.iter().map(render).collect::<String>())
}

fn catch_up(reader: &mut Reader) -> Result<()> {
    let spinner = ProgressBar::new_spinner();
    let caught_up = reader.catch_up_index(|left| {
        if left >= LONG_BACKLOG || !spinner.message().is_empty() {
            spinner.set_message(format!("Indexing, {} to go", format::count(left, "record")));
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
    });
    spinner.finish_and_clear();
    caught_up?;
    if let left @ LONG_BACKLOG.. = reader.unindexed()? {
        ui::warn(format!("the latest {} cannot be searched yet", format::count(left, "record")));
    }
    Ok(())
}

fn render(hit: &Hit) -> String {
    let place = format!("{} --step {}", format::short_id(&hit.session_id), hit.step_number);
    let about = [
        Some(format!("{} of {}", hit.kind, hit.step_name)),
        hit.agent.clone(),
        Some(format::time(hit.at)),
    ];
    let about = Vec::from_iter(about.into_iter().flatten()).join(" · ");
    format!(
        "{}  {}\n{INDENT}{}\n",
        paint(style::ACCENT, text::line(&place)),
        paint(style::FAINT, text::line(&about)),
        highlighted(&hit.snippet, ui::terminal_width().saturating_sub(INDENT.len())),
    )
}

/// What was found is shown whole. The text around it shares the room that is left.
fn highlighted(snippet: &Snippet, room: usize) -> String {
    let [before, found, after] =
        [&snippet.before, &snippet.found, &snippet.after].map(|it| text::line(it));
    let room = room.saturating_sub(found.width());
    let before = match (room / 2).max(room.saturating_sub(after.width())) {
        share if before.width() <= share => before,
        share => format!("…{}", before.unicode_truncate_start(share.saturating_sub(1)).0),
    };
    let after = match room.saturating_sub(before.width()) {
        share if after.width() <= share => after,
        share => format!("{}…", after.unicode_truncate(share.saturating_sub(1)).0),
    };
    format!("{before}{}{after}", paint(style::FOUND, found))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_still_shows_what_was_found() {
        let [before, found, after] =
            ["很长的一段前文", "错误", " and what follows it"].map(String::from);
        let line = highlighted(&Snippet { before, found, after }, 20);
        assert_eq!(anstream::adapter::strip_str(&line).to_string(), "…段前文错误 and wha…");
    }
}
