//! Bounds the memory that requests take, by letting their senders wait.
//!
//! A body is charged to a shared budget as it arrives, so a slow sender holds only what it has
//! sent. Once the budget is spent, one body at a time may go on without it. That one can always
//! finish, so a crowd of half-read bodies cannot block itself.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use futures_util::StreamExt;
use http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::refusal::Refusal;

/// As it is sent, and also unpacked.
pub const MOST_REQUEST_MIB: u8 = 64;
const BUDGET_BYTES: usize = 8 << 20;
/// Three bodies are worked on at a time, as decoding, recording and storing can overlap. Of those
/// that outgrow the budget, only two are.
const SEATS: u32 = 6;
const SEATS_OF_SMALL_BODY: u32 = 2;
const SEATS_OF_LARGE_BODY: u32 = 3;
/// Exporters give up after ten seconds, and should hear "try again" before that.
const PATIENCE: Duration = Duration::from_secs(8);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub(crate) struct Admission {
    pub(crate) most_bytes: usize,
    budget: Arc<Semaphore>,
    overdraft: Arc<Semaphore>,
    seats: Arc<Semaphore>,
}

/// The right to a body's memory and to a thread, for as long as it is held.
#[derive(Default)]
pub(crate) struct Ticket {
    budget: Option<OwnedSemaphorePermit>,
    overdraft: Option<OwnedSemaphorePermit>,
    _seats: Option<OwnedSemaphorePermit>,
}

impl Admission {
    pub(crate) fn new(most_mib: u8) -> Self {
        let [budget, overdraft, seats] =
            [BUDGET_BYTES, 1, SEATS as usize].map(|permits| Arc::new(Semaphore::new(permits)));
        Self { most_bytes: usize::from(most_mib) << 20, budget, overdraft, seats }
    }

    /// Reads a whole body, and waits for its turn.
    pub(crate) async fn admit(&self, body: Body) -> Result<(Vec<u8>, Ticket), Refusal> {
        // Room takes no memory until it is filled, and growing would copy.
        let announced = body.size_hint().lower().min(self.most_bytes as u64) as usize;
        let (mut bytes, mut ticket) = (Vec::with_capacity(announced), Ticket::default());
        let mut chunks = body.into_data_stream();
        while let Some(chunk) =
            timeout(LONGEST_SILENCE, chunks.next()).await.map_err(|_| silent())?
        {
            let chunk = chunk.map_err(Refusal::malformed)?;
            if bytes.len() + chunk.len() > self.most_bytes {
                drop((bytes, ticket));
                let _ = timeout(LONGEST_SILENCE, discard(chunks)).await;
                return Err(too_large(self.most_bytes));
            }
            self.charge(&mut ticket, chunk.len()).await?;
            bytes.extend_from_slice(&chunk);
        }
        let needed = ticket.overdraft.as_ref().map_or(SEATS_OF_SMALL_BODY, |_| SEATS_OF_LARGE_BODY);
        let seats = patiently(&self.seats, needed).await?;
        // The next body can be read while this one is worked on.
        Ok((bytes, Ticket { budget: ticket.budget, overdraft: None, _seats: Some(seats) }))
    }

    /// Waits for the tickets that are out, and gives no more.
    pub(crate) async fn close(&self) {
        let _all = self.seats.acquire_many(SEATS).await;
        self.seats.close();
    }

    async fn charge(&self, ticket: &mut Ticket, bytes: usize) -> Result<(), Refusal> {
        if ticket.overdraft.is_none() {
            tokio::select! {
                biased;
                permit = patiently(&self.budget, bytes as u32) => ticket.add(permit?),
                permit = patiently(&self.overdraft, 1) => ticket.overdraft = Some(permit?),
            }
        }
        Ok(())
    }
}

impl Ticket {
    fn add(&mut self, more: OwnedSemaphorePermit) {
        match &mut self.budget {
            Some(held) => held.merge(more),
            None => self.budget = Some(more),
        }
    }
}

async fn patiently(wanted: &Arc<Semaphore>, count: u32) -> Result<OwnedSemaphorePermit, Refusal> {
    let permit = timeout(PATIENCE, Arc::clone(wanted).acquire_many_owned(count)).await;
    permit.ok().and_then(Result::ok).ok_or_else(|| Refusal::for_now("Wakeline is overloaded"))
}

fn silent() -> Refusal {
    Refusal::new(StatusCode::REQUEST_TIMEOUT, "the rest of the body did not come")
}

/// A sender that is cut off as it sends never hears why, and would send the same again.
async fn discard(mut chunks: BodyDataStream) {
    let mut room = usize::from(MOST_REQUEST_MIB) << 20;
    while let Some(Ok(chunk)) = chunks.next().await
        && let Some(left) = room.checked_sub(chunk.len())
    {
        room = left;
    }
}

fn too_large(most_bytes: usize) -> Refusal {
    let message = format!("the body is over {} MiB; send smaller batches", most_bytes >> 20);
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

#[cfg(test)]
mod tests {
    use std::io;

    use bytes::Bytes;
    use futures_util::future::join_all;
    use futures_util::stream;

    use super::*;

    /// Its chunks take turns with those of other bodies.
    fn body(mebibytes: usize) -> Body {
        let chunks = stream::repeat(Bytes::from(vec![0; 1 << 20])).take(mebibytes);
        Body::from_stream(chunks.then(async |chunk| {
            tokio::task::yield_now().await;
            Ok::<_, io::Error>(chunk)
        }))
    }

    async fn status(admission: &Admission, body: Body) -> u16 {
        admission.admit(body).await.map_or_else(|refusal| refusal.status.as_u16(), |_| 200)
    }

    #[tokio::test(start_paused = true)]
    async fn bodies_that_outgrow_the_budget_together_all_get_through() {
        let admission = Admission::new(MOST_REQUEST_MIB);
        assert_eq!(join_all([10; 8].map(|size| status(&admission, body(size)))).await, [200; 8]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_sender_that_finds_no_room_is_told_to_retry() {
        for held in [&[1, 1, 1][..], &[17, 17]] {
            let admission = Admission::new(MOST_REQUEST_MIB);
            let tickets = join_all(held.iter().map(|size| admission.admit(body(*size)))).await;
            assert_eq!(status(&admission, body(1)).await, 503);
            drop(tickets);
            assert_eq!(status(&admission, body(1)).await, 200);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_that_stalls_or_never_ends_is_given_up() {
        let stalled = Body::from_stream(stream::pending::<io::Result<Bytes>>());
        assert_eq!(status(&Admission::new(MOST_REQUEST_MIB), stalled).await, 408);
        assert_eq!(status(&Admission::new(MOST_REQUEST_MIB), body(usize::MAX)).await, 413);
    }
}
