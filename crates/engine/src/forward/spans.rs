//! Sends steps to an OTLP endpoint.

use anyhow::Result;
use jiff::Timestamp;

use super::answer::Failure;
use super::link::Link;
use super::queue::Queue;
use super::round::Round;
use super::worker::{Sender, Setback, try_lock};
use super::{Client, Destination, Tally};
use crate::Home;
use crate::config::Settings;
use crate::read::{Reader, SpanBatch};

pub(super) struct SpanSender {
    home: Home,
    settings: Settings,
    client: Client,
}

impl SpanSender {
    pub(super) fn new(home: &Home, settings: &Settings, destination: Destination) -> Result<Self> {
        let client = Client::new(destination)?;
        Ok(Self { home: home.clone(), settings: settings.clone(), client })
    }
}

impl Sender for SpanSender {
    fn take_turn(&mut self, deadline: Option<Timestamp>) -> Result<Option<Setback>> {
        let destination = self.client.destination.clone();
        let Some(_lock) = try_lock(&self.home, destination.mark())? else {
            return Ok(Setback::unfinished(Setback::BUSY, deadline));
        };
        let mut reader = Reader::as_stored(&self.home, &self.settings)?;
        let saved = Queue::load(reader.store.as_mut(), &destination)?;
        if let Some(pause) = Setback::until(saved.not_before) {
            return Ok(Some(pause));
        }
        let mut queue = saved.clone();
        queue.catch_up(
            reader.store.as_ref(),
            &destination.project,
            &destination.reach,
            Timestamp::now(),
        )?;
        let (client, batch, batched) = (&mut self.client, SpanBatch::default(), Vec::new());
        let outcome =
            Round { reader: &mut reader, client, queue: &mut queue, deadline, batch, batched }
                .run();
        let setback = match outcome.map_err(|error| error.downcast::<Failure>()) {
            Ok(true) => None,
            Ok(false) => Setback::unfinished(Setback::NO_TIME, deadline),
            Err(Err(error)) => return Err(error),
            Err(Ok(failure)) => {
                queue.not_before = failure.not_before();
                Some(Setback::after(failure, &mut self.client.link))
            }
        };
        if queue != saved {
            queue.save(reader.store.as_mut(), &destination)?;
        }
        Ok(setback)
    }

    fn link(&self) -> &Link {
        &self.client.link
    }

    fn tally(&mut self) -> &mut Tally {
        &mut self.client.tally
    }
}
