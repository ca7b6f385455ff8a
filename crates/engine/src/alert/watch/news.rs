//! What this process has added to each session.

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::Result;
use wakeline_model::{Session, Source, Step, Totals};

use crate::alert::journal::Arrival;
use crate::read::Reader;

pub(super) struct News<'l> {
    pub(super) session: Rc<Session>,
    pub(super) arrivals: Vec<&'l Arrival>,
    /// Those of the arrivals that are model calls.
    pub(super) calls: Vec<NewCall<'l>>,
}

pub(super) struct NewCall<'l> {
    pub(super) step: &'l Step,
    pub(super) source: Source,
    /// Pricing takes a while, so it is done once, and only if a rule asks.
    totals: OnceCell<Totals>,
}

impl<'l> News<'l> {
    /// In the reader's project.
    pub(super) fn of(arrivals: &'l [Arrival], reader: &Reader) -> Result<Vec<Self>> {
        let arrivals = Vec::from_iter(arrivals.iter().filter(|it| it.project == *reader.project()));
        let keys = Vec::from_iter(arrivals.iter().map(|arrival| &arrival.key));
        let news = |(session, mut positions): (Session, Vec<usize>)| {
            positions.sort_unstable();
            let arrivals =
                Vec::from_iter(positions.iter().filter_map(|at| arrivals.get(*at).copied()));
            let calls = arrivals.iter().copied().filter_map(NewCall::of).collect();
            Self { session: Rc::new(session), arrivals, calls }
        };
        Ok(reader.store.sessions_of(reader.project(), &keys)?.into_iter().map(news).collect())
    }
}

impl<'l> NewCall<'l> {
    fn of(arrival: &'l Arrival) -> Option<Self> {
        let step = arrival.call.as_deref()?;
        Some(Self { step, source: arrival.source, totals: OnceCell::new() })
    }

    pub(super) fn totals(&self, reader: &Reader) -> &Totals {
        self.totals.get_or_init(|| reader.totals(self.step))
    }
}
