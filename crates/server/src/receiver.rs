//! The way from a request's body into the store, for every format.

use std::borrow::Cow;
use std::sync::Arc;

use axum::body::Body;
use http::HeaderMap;
use parking_lot::Mutex;
use wakeline_decode::decompress_within;
use wakeline_engine::forward::team::{NoPush, Receipt};
use wakeline_engine::{Appended, Intake, Recorded};
use wakeline_model::{Project, Report};

use crate::admission::Admission;
use crate::refusal::Refusal;
use crate::warnings::Warnings;

/// Of a name that is sent once, and copied to each record of a request.
pub(crate) const LONGEST_NAME: usize = 1 << 10;

pub(crate) struct Receiver {
    intake: Intake,
    admission: Arc<Admission>,
    stored: Arc<Mutex<Appended>>,
    pub(crate) warnings: Warnings,
}

impl Receiver {
    pub(crate) fn new(intake: Intake, most_mib: u8, warn: fn(&str)) -> Self {
        let (admission, warnings) = (Arc::new(Admission::new(most_mib)), Warnings::new(warn));
        Self { intake, admission, stored: Arc::default(), warnings }
    }

    /// It shares this one's budget and totals, and not its warnings, which readers are shown.
    pub(crate) fn in_project(&self, project: Project) -> Self {
        Self {
            intake: self.intake.in_project(project),
            admission: Arc::clone(&self.admission),
            stored: Arc::clone(&self.stored),
            warnings: Warnings::new(self.warnings.tell),
        }
    }

    /// Runs `work` on a blocking thread, to [`store`](Self::store) what it finds in the body. It
    /// gets the body as it was sent: see [`unpack`](Self::unpack).
    pub(crate) async fn take<T: Send + 'static>(
        self: &Arc<Self>,
        body: Body,
        work: impl FnOnce(&Self, Vec<u8>) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let taken = async {
            let (bytes, ticket) = self.admission.admit(body).await?;
            let this = Arc::clone(self);
            let done = tokio::task::spawn_blocking(move || {
                // The work goes on if the sender leaves, and so must its ticket.
                let _ticket = ticket;
                work(&this, bytes)
            });
            done.await?
        };
        taken.await.inspect_err(|refusal| {
            self.warnings.about(&format!("refused a request: {}", refusal.message));
            // A sender tries again after any other.
            if refusal.status.is_client_error() {
                self.intake.note_loss(format!("A request was refused: HTTP {}", refusal.status));
            }
        })
    }

    /// Undoes a body's `Content-Encoding`.
    pub(crate) fn unpack(&self, headers: &HeaderMap, body: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        Ok(match decompress_within(self.admission.most_bytes, headers, &body)? {
            Cow::Owned(plain) => plain,
            Cow::Borrowed(_) => body,
        })
    }

    /// Waits for the requests that are being stored. Returns all that this receiver stored.
    pub(crate) async fn finish(&self) -> Appended {
        self.admission.close().await;
        *self.stored.lock()
    }

    /// Stores all of the parts or none.
    pub(crate) fn store(
        &self,
        parts: impl IntoIterator<Item = Vec<Report>>,
    ) -> Result<(), Refusal> {
        self.intake.make_room();
        let mut recorded = Recorded::default();
        for reports in parts.into_iter().filter(|reports| !reports.is_empty()) {
            self.warnings.about_agent_names(&reports);
            recorded = self.intake.record(recorded, reports).map_err(for_now)?;
        }
        self.count(self.intake.store(recorded, Vec::new()).map_err(for_now)?);
        Ok(())
    }

    /// `sender` is the name of its token.
    pub(crate) fn store_pushed(&self, body: &[u8], sender: &str) -> Result<Receipt, Refusal> {
        let refusal = |error: anyhow::Error| match error.downcast::<NoPush>() {
            Ok(mistake) => Refusal::malformed(mistake),
            Err(error) => for_now(error),
        };
        let (receipt, appended) = self.intake.take_pushed(body, sender).map_err(refusal)?;
        self.count(appended);
        Ok(receipt)
    }

    fn count(&self, appended: Appended) {
        let mut stored = self.stored.lock();
        stored.observations += appended.observations;
        stored.model_calls += appended.model_calls;
    }
}

fn for_now(error: anyhow::Error) -> Refusal {
    Refusal::for_now(format!("{error:#}"))
}
