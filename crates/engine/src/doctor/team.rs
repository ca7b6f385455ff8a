//! The team server of the settings, and what waits for any.

use std::path::Path;

use super::Check;
use crate::Home;
use crate::config::{Settings, Team};
use crate::forward::team::{self, Backlog};

/// What is wrong with the settings' files or the store is for other checks to say.
pub fn team(home: &Home, workspace: &Path, flags: Team) -> Vec<Check> {
    let named = Settings::load(home, workspace).map(|settings| settings.team(flags, None));
    let mut checks = match named {
        Ok(Err(error)) => vec![Check::broken("server", format!("{error:#}"), "Correct its URL.")],
        Ok(Ok(Some(server))) if server.is_exposed() => {
            let found = format!("{server} gets its token and your records unencrypted");
            vec![Check::warning("server", found, "Serve it with TLS, and name it with https://.")]
        }
        Ok(Ok(Some(server))) => vec![Check::ok("server", server.to_string())],
        Ok(Ok(None)) | Err(_) => Vec::new(),
    };
    let store = home.store_identity().and_then(|_| home.open_store().ok());
    let backlogs = store.and_then(|store| team::backlogs(home, store.as_ref()).ok());
    checks.extend(backlogs.iter().flatten().flat_map(queue));
    checks
}

fn queue(backlog: &Backlog) -> impl Iterator<Item = Check> {
    let Backlog { server, waiting_sessions, rejected, .. } = backlog;
    let from = backlog.folder.as_ref().map(|it| format!(" from {it}")).unwrap_or_default();
    let waiting = format!("sessions{from} that wait for {server}: {waiting_sessions}");
    let waiting = match &backlog.error {
        None => Check::ok("queue", waiting),
        Some(error) => Check::warning(
            "queue",
            format!("{waiting}; {error}"),
            "Run `wakeline push` there once it works, or `wakeline push --forget` if it is gone.",
        ),
    };
    let rejected = backlog.rejection.as_ref().map(|reason| {
        Check::warning(
            "queue",
            format!("records that {server} rejected: {rejected}; {reason}"),
            "Upgrade the server or raise its limit, then run `wakeline push --all`.",
        )
    });
    [waiting].into_iter().chain(rejected)
}
