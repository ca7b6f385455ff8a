//! A notification on the desktop, through the system's own command.

use wakeline_model::Severity;

use super::Program;
use super::chat::escape_markup;
use crate::alert::Alert;

pub(super) const NOTIFIER: &str = if cfg!(target_os = "macos") { OSASCRIPT } else { NOTIFY_SEND };
const OSASCRIPT: &str = "osascript";
const NOTIFY_SEND: &str = "notify-send";

pub(super) fn notifier(alert: &Alert) -> Program {
    let body = [alert.lines(), Vec::from_iter(alert.url.clone())].concat().join("\n");
    if cfg!(target_os = "macos") { osascript(alert, &body) } else { notify_send(alert, &body) }
}

/// The body is markup, and before that `notify-send` reads C's escapes in it.
fn notify_send(alert: &Alert, body: &str) -> Program {
    let urgency = if alert.severity == Severity::Critical { "critical" } else { "normal" };
    let body = escape_markup(body).replace('\\', "\\\\");
    program(NOTIFY_SEND, &["-a", "Wakeline", "-u", urgency, "--", &alert.title(), &body])
}

/// The text is an argument of the script, and no part of it.
fn osascript(alert: &Alert, body: &str) -> Program {
    let show = "display notification (item 2 of argv) with title (item 1 of argv)";
    program(
        OSASCRIPT,
        &["-e", "on run argv", "-e", show, "-e", "end run", "--", &alert.title(), body],
    )
}

fn program(name: &str, arguments: &[&str]) -> Program {
    let arguments = arguments.iter().map(|it| (*it).to_owned()).collect();
    Program { path: name.into(), arguments, folder: None }
}
