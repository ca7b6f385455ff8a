//! One pass over a destination's queue.

use anyhow::Result;
use jiff::Timestamp;
use wakeline_model::SessionId;
use wakeline_store::Delivery;

use super::client::Client;
use super::queue::{Queue, Waiting};
use super::readiness::{Moment, SETTLING};
use crate::read::{Reader, SessionFilter, SpanBatch};

pub(super) struct Round<'a> {
    pub(super) reader: &'a mut Reader,
    pub(super) client: &'a mut Client,
    pub(super) queue: &'a mut Queue,
    /// When the command wants to exit, if it does.
    pub(super) deadline: Option<Timestamp>,
    pub(super) batch: SpanBatch,
    /// Sessions that are dealt with once the batch is, and whether each has steps that must wait.
    pub(super) batched: Vec<(SessionId, bool)>,
}

impl Round<'_> {
    /// Returns whether it got through all that is due.
    pub(super) fn run(&mut self) -> Result<bool> {
        let (now, is_closing) = (Timestamp::now(), self.deadline.is_some());
        let mut due = Vec::from_iter(self.queue.waiting.clone());
        due.retain(|(_, waiting)| is_closing || waiting.due_at <= now);
        due.sort_by_key(|(_, waiting)| waiting.due_at);
        for (session, waiting) in due {
            if !self.add_session(session, waiting, now)? {
                return Ok(false);
            }
        }
        let rest = std::mem::take(&mut self.batch);
        self.send(rest)
    }

    fn add_session(&mut self, id: SessionId, waiting: Waiting, now: Timestamp) -> Result<bool> {
        let filter = SessionFilter { session: Some(id.clone()), ..SessionFilter::default() };
        // One that has a better name by now waits under that too.
        let found = self.reader.matching(filter)?.pop();
        let is_twin = |own: &SessionId| *own != id && self.queue.waiting.contains_key(own);
        let Some(session) = found.filter(|session| !is_twin(&session.id)) else {
            self.queue.waiting.remove(&id);
            return Ok(true);
        };
        let (destination, content) =
            (self.client.destination.mark(), self.client.destination.content);
        let is_closing = self.deadline.is_some();
        let is_quiet = is_closing || now.duration_since(waiting.changed_at) >= SETTLING;
        let moment = Moment { session: &session, now, is_quiet, is_closing };
        let (ready, has_more) = moment.ready(self.reader.unsent(&session, destination)?);
        for (step, place) in ready {
            let span = self.reader.span(&session, &step, &place, content)?;
            if let Some(full) = self.batch.add(span, place)
                && !self.send(full)?
            {
                return Ok(false);
            }
        }
        self.batched.push((id, has_more));
        Ok(true)
    }

    /// Returns `false` if the round has to make way for the command's exit.
    fn send(&mut self, mut batch: SpanBatch) -> Result<bool> {
        let mut done = 0;
        while done < batch.spans.len() {
            if self.client.link.is_out_of_time(self.deadline) {
                return Ok(false);
            }
            let taken = self.client.send_some(&mut batch.spans[done..])?;
            let places = batch.places[done..][..taken].iter().cloned();
            let deliveries =
                Vec::from_iter(places.map(|it| Delivery { step: it.id, root: it.root }));
            self.reader.store.note_deliveries(self.client.destination.mark(), &deliveries)?;
            done += taken;
        }
        for (session, has_more) in self.batched.drain(..) {
            if has_more {
                self.queue.put_off(&session, Timestamp::now());
            } else {
                self.queue.waiting.remove(&session);
            }
        }
        Ok(true)
    }
}
