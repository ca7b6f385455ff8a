//! Drives the fold over any database.
//!
//! A session's fold stays in memory and takes each new observation in constant time. When one
//! comes out of order or is revised, sessions merge or another process has folded in between, that
//! session is folded again from its observations, which gives the same result.

use std::collections::BTreeMap;

use hashlink::LinkedHashMap;
use wakeline_analyze::{Spell, Watch};
use wakeline_ledger::{Change, Directory, SessionFold, SessionKey, fold_order, route};
use wakeline_model::{Interruption, InterruptionId, Observation, Session, Step, StepId};

use crate::{Result, StoreError};

/// The folds in memory may stand for this many observations, of about a kilobyte each.
const CACHE_WEIGHT: usize = 14_000;
/// That grows up to this, for as long as it holds long sessions that have come back.
const GROWN_CACHE_WEIGHT: usize = 128_000;
/// A fold forgets old steps, so beyond about this many it grows no more.
const HEAVIEST_FOLD: usize = 512;
const EMPTY_FOLD: usize = 24;

/// An observation's place in the order of arrival at one store.
pub(crate) type Seq = i64;

/// The derived tables, within one transaction.
pub(crate) trait Books: Directory<Error = StoreError> {
    fn file(&mut self, seq: Seq, observation: &Observation, session: SessionKey) -> Result<()>;

    /// Takes out an earlier revision, and returns its session, which is then stale.
    fn unfile_revised(&mut self, revision: &Observation) -> Result<Option<SessionKey>>;

    /// The session that `session` is now part of, and how far that is folded.
    fn progress(&mut self, session: SessionKey) -> Result<(SessionKey, Progress)>;

    /// In fold order.
    fn filed(&mut self, session: SessionKey) -> Result<Vec<Seq>>;

    /// `None` for a damaged one, which the fold goes on without.
    fn observation(&mut self, seq: Seq) -> Result<Option<Observation>>;

    /// Removes the session's other steps.
    fn keep_steps(&mut self, session: SessionKey, steps: &[&StepId]) -> Result<()>;

    fn clear_findings(&mut self, session: SessionKey) -> Result<()>;

    /// If the step is new or different, it has changed as of `folded`.
    fn put_step(&mut self, session: SessionKey, step: &Step, folded: Seq) -> Result<()>;

    fn remove_step(&mut self, session: SessionKey, step: &StepId) -> Result<()>;

    /// `None` removes it.
    fn put_interruption(
        &mut self,
        session: SessionKey,
        id: &InterruptionId,
        found: Option<&Interruption>,
    ) -> Result<()>;

    /// `None` removes it.
    fn put_spell(
        &mut self,
        session: SessionKey,
        first: &StepId,
        spell: Option<&Spell>,
    ) -> Result<()>;

    fn put_session(&mut self, key: SessionKey, session: &Session, folded: Seq) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    New,
    Upto(Seq),
    /// Another session was merged into it, or one of its observations was revised.
    Stale,
}

pub(crate) struct Folder {
    /// The least recently used first.
    live: LinkedHashMap<SessionKey, Live>,
    weight: usize,
    /// The part of it that has room of its own.
    returned_weight: usize,
    most_weight: usize,
}

struct Live {
    fold: SessionFold,
    watch: Watch,
    last_seq: Seq,
    observations: usize,
    /// Whether it is long, and was folded again as it had been forgotten. It then has room of its
    /// own, or such sessions that take turns would push each other out at each.
    has_returned: bool,
}

/// The last state of each step that has changed. Most change more than once.
#[derive(Default)]
struct Unwritten(LinkedHashMap<StepId, Box<Step>>);

impl Default for Folder {
    fn default() -> Self {
        Self::holding(CACHE_WEIGHT)
    }
}

impl Folder {
    pub(crate) fn holding(most_weight: usize) -> Self {
        Self { live: LinkedHashMap::new(), weight: 0, returned_weight: 0, most_weight }
    }

    /// After an error the books roll back, and this folder must be dropped.
    pub(crate) fn fold(
        &mut self,
        books: &mut impl Books,
        arrived: &[(Seq, &Observation)],
    ) -> Result<()> {
        let mut routed: BTreeMap<SessionKey, Vec<_>> = BTreeMap::new();
        for &(seq, observation) in arrived {
            let revised = match observation.revision {
                0 => None,
                _ => books.unfile_revised(observation)?,
            };
            let session = revised.map_or_else(|| route(books, observation), Ok)?;
            books.file(seq, observation, session)?;
            routed.entry(session).or_default().push((seq, observation));
        }
        let mut merged: BTreeMap<SessionKey, (Progress, Vec<_>)> = BTreeMap::new();
        for (session, new) in routed {
            let (session, progress) = books.progress(session)?;
            merged.entry(session).or_insert((progress, Vec::new())).1.extend(new);
        }
        for (session, (progress, mut new)) in merged {
            new.sort_by_cached_key(|(_, observation)| fold_order(observation));
            self.fold_session(books, session, progress, &new)?;
        }
        Ok(())
    }

    fn fold_session(
        &mut self,
        books: &mut impl Books,
        session: SessionKey,
        progress: Progress,
        new: &[(Seq, &Observation)],
    ) -> Result<()> {
        let has_returned = match self.live.get(&session) {
            Some(live) => live.has_returned,
            None => matches!(progress, Progress::Upto(_)),
        };
        let live = match (progress, new) {
            (Progress::New, [(_, first), ..]) => {
                let fold = SessionFold::starting_with(first);
                let is_wire_only = new.iter().all(|(_, it)| it.source.is_in_line());
                Some(Live::new(if is_wire_only { fold.wire_only() } else { fold }))
            }
            _ => self.take(session).filter(|live| {
                progress == Progress::Upto(live.last_seq)
                    && new.iter().all(|(_, it)| live.accepts(it))
            }),
        };
        let live = match live {
            Some(mut live) => {
                let mut steps = Unwritten::default();
                for &(seq, observation) in new {
                    steps.add(books, session, live.advance(seq, observation))?;
                }
                steps.write(books, session, live.last_seq)?;
                Some(live)
            }
            None => Live::refold(books, session)?,
        };
        if let Some(mut live) = live {
            live.write_findings(books, session)?;
            books.put_session(session, &live.fold.session(), live.last_seq)?;
            live.has_returned = has_returned && live.observations >= HEAVIEST_FOLD;
            self.keep(session, live);
        }
        Ok(())
    }

    fn take(&mut self, session: SessionKey) -> Option<Live> {
        self.live.remove(&session).inspect(|live| self.let_go(live))
    }

    fn keep(&mut self, session: SessionKey, live: Live) {
        self.weight += live.weight();
        self.returned_weight += live.own_room();
        self.live.insert(session, live);
        while self.weight > self.room()
            && let Some((_, oldest)) = self.live.pop_front()
        {
            self.let_go(&oldest);
        }
    }

    fn let_go(&mut self, live: &Live) {
        self.weight -= live.weight();
        self.returned_weight -= live.own_room();
    }

    fn room(&self) -> usize {
        let most_growth = GROWN_CACHE_WEIGHT.saturating_sub(self.most_weight);
        self.most_weight + self.returned_weight.min(most_growth)
    }
}

impl Live {
    fn new(fold: SessionFold) -> Self {
        Self { fold, watch: Watch::default(), last_seq: 0, observations: 0, has_returned: false }
    }

    /// Steps that come out as before are left alone, so that followers are not sent them again.
    fn refold(books: &mut impl Books, session: SessionKey) -> Result<Option<Self>> {
        books.clear_findings(session)?;
        let (mut live, mut steps) = (None, Unwritten::default());
        for seq in books.filed(session)? {
            let Some(observation) = books.observation(seq)? else { continue };
            let live =
                live.get_or_insert_with(|| Self::new(SessionFold::starting_with(&observation)));
            steps.add(books, session, live.advance(seq, &observation))?;
        }
        books.keep_steps(session, &Vec::from_iter(steps.0.keys()))?;
        steps.write(books, session, live.as_ref().map_or(0, |live| live.last_seq))?;
        Ok(live)
    }

    fn advance(&mut self, seq: Seq, observation: &Observation) -> Vec<Change> {
        self.last_seq = self.last_seq.max(seq);
        self.observations += 1;
        let changes = self.fold.apply(observation);
        self.watch.see(observation, &changes);
        changes
    }

    fn accepts(&self, observation: &Observation) -> bool {
        self.fold.accepts(observation) && self.watch.remembers(observation.observed_at)
    }

    fn write_findings(&mut self, books: &mut impl Books, session: SessionKey) -> Result<()> {
        let news = self.watch.take_news();
        for (id, found) in &news.interruptions {
            books.put_interruption(session, id, found.as_ref())?;
        }
        news.spells.iter().try_for_each(|(first, it)| books.put_spell(session, first, it.as_ref()))
    }

    fn weight(&self) -> usize {
        let for_joining = if self.fold.is_wire_only() { 1 } else { 2 };
        EMPTY_FOLD + for_joining * self.observations.min(HEAVIEST_FOLD)
    }

    fn own_room(&self) -> usize {
        if self.has_returned { self.weight() } else { 0 }
    }
}

impl Unwritten {
    fn add(
        &mut self,
        books: &mut impl Books,
        session: SessionKey,
        changes: Vec<Change>,
    ) -> Result<()> {
        for change in changes {
            match change {
                Change::Step(step) => drop(self.0.insert(step.id.clone(), step)),
                Change::Removed(step) => {
                    self.0.remove(&step);
                    books.remove_step(session, &step)?;
                }
                Change::Crash(_) | Change::NoCrash(_) => {}
            }
        }
        Ok(())
    }

    fn write(self, books: &mut impl Books, session: SessionKey, folded: Seq) -> Result<()> {
        self.0.values().try_for_each(|step| books.put_step(session, step, folded))
    }
}
