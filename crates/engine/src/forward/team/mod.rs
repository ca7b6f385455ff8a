//! Pushes observations to a team's `serve`, which folds them as its own. They have keys, so
//! whatever is sent twice counts once.

mod arrival;
mod item;
mod packer;
mod pusher;
mod queue;
mod server;

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use wakeline_store::Store;

pub use self::arrival::{NoPush, Receipt, Rejection};
pub(super) use self::pusher::Pusher;
pub(crate) use self::queue::REGISTER as QUEUES;
pub(super) use self::queue::queues;
pub use self::server::{PATH, Server};
use super::{Tally, worker};
use crate::Home;
use crate::config::Settings;
use crate::read::Reader;

/// How long `push` goes on with a server that keeps taking what it is sent.
const PATIENCE: Duration = Duration::from_hours(24);
/// The longest that it waits for a busy server at one time, unless told to.
const LONGEST_PAUSE: Duration = Duration::from_mins(2);

/// How a server's queue stands.
#[derive(Debug, Clone, Serialize)]
pub struct Backlog {
    pub server: String,
    /// Only the sessions of this folder go there.
    pub folder: Option<String>,
    pub waiting_sessions: usize,
    /// Why the last try failed.
    pub error: Option<String>,
    /// Records that the server would not take.
    pub rejected: u64,
    /// The last reason for that.
    pub rejection: Option<String>,
}

/// Sends all that is queued for each of `servers`, which differ only in their reach. For `wait`, it
/// tries again whatever the trouble.
pub fn push(home: &Home, settings: &Settings, servers: &[Server], wait: Duration) -> Result<Tally> {
    // Also stores what live and dead recorders hold.
    let reader = Reader::open(home, settings)?;
    let queues = queues(reader.store.as_ref(), home.project())?;
    let has_queue = |server: &&Server| queues.iter().any(|queue| queue.is_for(server));
    let queued = Vec::from_iter(servers.iter().filter(has_queue));
    ensure!(
        !queued.is_empty(),
        "nothing has been queued for this server from this folder yet; `wakeline push --all` sends all that is stored"
    );
    let (started_at, mut all) = (Timestamp::now(), Tally::default());
    for server in queued {
        let pusher = Pusher::new(home, server.clone())?.continuing(all);
        all = worker::drain(pusher, started_at + PATIENCE, |setback, link| {
            let is_brief = setback.pause < LONGEST_PAUSE && !link.is_worn_out();
            (setback.is_passing && is_brief) || Timestamp::now() + setback.pause < started_at + wait
        });
        if all.trouble.is_some() {
            break;
        }
    }
    Ok(all)
}

/// Queues all that is stored, whether or not the server has had it.
pub fn queue_all(home: &Home, server: &Server) -> Result<()> {
    let _lock = worker::lock(home, server.mark())?;
    Ok(home.open_store()?.enter(&queue::Queue::new(server, home.project()))?)
}

/// Gives up every queue of the server. Returns whether there was any.
pub fn forget(home: &Home, server: &Server) -> Result<bool> {
    let _lock = worker::lock(home, server.mark())?;
    let mut store = home.open_store()?;
    let mut own = queues(store.as_ref(), home.project())?;
    own.retain(|queue| queue.server == server.to_string());
    for queue in &mut own {
        queue.is_forgotten = true;
        store.enter(queue)?;
    }
    Ok(!own.is_empty())
}

/// One for each queue, whichever settings have named its server.
pub(crate) fn backlogs(home: &Home, store: &dyn Store) -> Result<Vec<Backlog>> {
    queues(store, home.project())?.into_iter().map(|queue| queue.backlog(home, store)).collect()
}

/// The server's queues that still have sessions after a try that failed.
pub fn stuck(home: &Home, server: &Server) -> Result<Vec<Backlog>> {
    let mut all = backlogs(home, home.open_store()?.as_ref())?;
    all.retain(|it| {
        it.server == server.to_string() && it.error.is_some() && it.waiting_sessions > 0
    });
    Ok(all)
}
