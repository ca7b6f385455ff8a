//! Live sessions that wait for a person, and how that person goes on.

use std::io::{self, Write};

use wakeline_engine::config::Settings;
use wakeline_engine::control::{Approval, LiveCourse, LiveState, Notice};
use wakeline_heal::Mode;
use wakeline_model::SessionId;

use super::page::Page;
use super::style::{self, paint};
use super::{format, text};

pub(crate) fn approvals(approvals: &[Approval]) -> String {
    Vec::from_iter(approvals.iter().map(approval)).join("\n")
}

pub(crate) fn state(session: &SessionId, live: &LiveState) -> String {
    let mut page = Page::default();
    let course = live.state.map_or("not live".to_owned(), |course| course.to_string());
    let reason = live.reason.as_ref().map(|why| format!(" {why}.")).unwrap_or_default();
    page.line(&text::line(&format!("Session {session} is {course}.{reason}")));
    if live.state == Some(LiveCourse::Paused) {
        page.line(&way_on(session));
    }
    page.0 + &approvals(&live.approvals)
}

/// As a `run` or a `proxy` starts.
pub(crate) fn about_rules(settings: &Settings, is_attended: bool) {
    match settings.healing(|it| &it.mode) {
        _ if !settings.healing(|it| &it.approve).has_rules() => {}
        Mode::Off => super::warn("the rules for approval hold nothing without `--heal`"),
        Mode::On if is_attended => super::note(
            "If the agent seems stuck, a call may wait for you: see `wakeline approve` in another terminal.",
        ),
        _ => {}
    }
}

/// An agent's screen is written on only for a pause, which would otherwise last for ever.
pub(crate) fn announce(notice: &Notice, is_attended: bool) {
    match notice {
        Notice::Waiting(_) if is_attended => ring("a call waits for `wakeline approve`"),
        Notice::Waiting(waiting) => super::aside(&approval(waiting)),
        Notice::Paused { session, why } => {
            let message = format!("paused. {}. {}", text::line(why), way_on(session));
            if is_attended {
                ring(&message);
                // The terminal may be raw, and the agent redraws its last lines.
                super::aside(&format!("\r\nwakeline: {message}{}", "\r\n".repeat(8)));
            } else {
                super::warn(message);
            }
        }
        Notice::Unreachable(why) => {
            super::warn(format!("nothing can be approved or steered: {why}"))
        }
    }
}

fn approval(approval: &Approval) -> String {
    let (mut page, id) = (Page::default(), &approval.id);
    let title = format!("Approval {id}: {} waits for you", text::line(&approval.tool));
    page.line(&paint(style::STRONG, title));
    page.fact("session", Some(&approval.session_id));
    page.fact("agent", approval.agent.as_ref());
    page.fact("rule", Some(&approval.rule));
    page.fact("expires", Some(format::time(approval.expires_at)));
    page.section("Command", &approval.command);
    page.line(&format!("\n`wakeline approve {id}` lets it run, and `--deny` does not."));
    page.0
}

fn way_on(session: &SessionId) -> String {
    let quoted = shlex::try_quote(session.as_str()).unwrap_or("SESSION".into());
    format!(
        "In another terminal, `wakeline steer {} continue` goes on, and `stop` ends it.",
        text::line(&quoted)
    )
}

/// The terminal's own notification, and its bell. Neither moves the cursor.
fn ring(message: &str) {
    let _ = write!(io::stderr(), "\x1b]9;Wakeline: {message}\x07\x07");
}
