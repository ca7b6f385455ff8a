//! The socket over which a run takes reports. Each line is a JSON list of them, and is answered
//! by a line once they are stored.

use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::net::UnixStream;
use tokio::sync::watch;
use tracing::debug;

use super::Terms;
use super::signpost::Signpost;
use crate::socket::{self, Line};
use crate::{Appended, Intake};

const SOCKET: &str = "reports";
/// For a run that is suspended.
const RECEIPT_PATIENCE: Duration = Duration::from_secs(15);
/// How long a run that has ended waits for its children's last reports.
const CLOSING_PATIENCE: Duration = Duration::from_secs(1);

pub(super) type Receipt = Result<Appended, String>;

/// The run's end of the socket.
pub(crate) struct Counter {
    /// Has a receiver for each courier that is connected.
    couriers: watch::Sender<()>,
    _signpost: Option<Signpost>,
}

impl Counter {
    /// Whatever fails here, couriers can still store their reports themselves.
    pub(crate) fn open(folder: &Path, terms: &Terms, intake: Intake) -> Self {
        let couriers = watch::Sender::new(());
        match terms.write(folder).and_then(|()| socket::listen(folder, SOCKET)) {
            Ok(listener) => {
                let couriers = couriers.clone();
                socket::serve(listener, move |courier| {
                    serve(courier, intake.clone(), couriers.subscribe())
                });
            }
            Err(error) => debug!(%error, "no socket for reports"),
        }
        let signpost = Signpost::put_up(folder).inspect_err(|error| debug!(%error, "no signpost"));
        Self { couriers, _signpost: signpost.ok() }
    }

    /// MCP servers end just after their client, and what they cut short belongs in the summary.
    pub(crate) async fn close(self) {
        let _ = tokio::time::timeout(CLOSING_PATIENCE, self.couriers.closed()).await;
    }
}

async fn serve(
    courier: UnixStream,
    intake: Intake,
    _presence: watch::Receiver<()>,
) -> io::Result<()> {
    let store = |line: String| {
        let intake = intake.clone();
        let take = move || -> io::Result<Receipt> {
            Ok(intake.take(serde_json::from_str(&line)?).map_err(|error| format!("{error:#}")))
        };
        async { tokio::task::spawn_blocking(take).await? }
    };
    socket::answer_lines(courier, store).await
}

/// The courier's end.
pub(super) fn connect(folder: &Path) -> io::Result<Line> {
    Line::connect(folder, SOCKET, RECEIPT_PATIENCE)
}
