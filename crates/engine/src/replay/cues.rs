//! Finds which recorded call a request is, or where it parts from the recording.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use wakeline_decode::Request;
use wakeline_model::Api;

use super::Divergence;
use super::passages::Passage;
use super::reading::{Key, Line, Reading, Readings};
use super::stage::Stage;
use super::tape::{Answer, Take, Tape};

pub(super) struct Cues {
    tape: Arc<Tape>,
    stage: Arc<Stage>,
    readings: Readings,
    /// Of each call of the tape.
    keys: Vec<Key>,
    is_asked: Vec<bool>,
    /// The places of the calls that are alike.
    places: HashMap<u64, Vec<usize>>,
}

impl Cues {
    pub(super) const NONE_DUE: usize = usize::MAX;

    pub(super) fn new(tape: Arc<Tape>, stage: Arc<Stage>, ignores_setup: bool) -> Self {
        let mut readings = Readings::new(Arc::clone(&stage), &tape, ignores_setup);
        let keys = keys_of(&tape, &mut readings);
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        (0..).zip(&keys).for_each(|(place, key)| places.entry(key.alike).or_default().push(place));
        Self { is_asked: vec![false; keys.len()], tape, stage, readings, keys, places }
    }

    /// Returns the call's place on the tape. Each is found once, and parallel ones in any order.
    pub(super) fn find(&mut self, api: Api, request: &Request<'_>) -> Result<usize, Divergence> {
        let live = self.readings.of_request(api, request);
        let key = live.key();
        let alike = self.places.get(&key.alike).into_iter().flatten().copied();
        let found = alike.filter(|place| !self.is_asked[*place]).min_by_key(|&place| {
            let is_undelivered = matches!(self.tape.takes[place].answer, Answer::Undelivered);
            (is_undelivered, self.keys[place].exact != key.exact)
        });
        let place = found.ok_or_else(|| self.divergence(&live))?;
        self.is_asked[place] = true;
        if self.keys[place].exact != key.exact {
            self.learn_names(place, &live);
        }
        Ok(place)
    }

    /// The step of the first call that the agent has yet to make.
    pub(super) fn due(&self) -> usize {
        let mut unasked = self.unasked().map(|place| &self.tape.takes[place]);
        unasked.find(|take| !take.is_optional).map_or(Self::NONE_DUE, |take| take.step)
    }

    fn unasked(&self) -> impl Iterator<Item = usize> + use<'_> {
        (0..).zip(&self.is_asked).filter(|(_, is_asked)| !**is_asked).map(|(place, _)| place)
    }

    /// Only the messages that a call adds can have names that are not known yet.
    fn learn_names(&mut self, place: usize, live: &Reading) {
        let take = &self.tape.takes[place];
        let recorded = self.readings.of_pieces(&self.tape, take, &take.messages);
        let mut latest = Vec::from_iter(live.lines().rev().take(recorded.lines().count()));
        let mut renames = self.stage.renames.lock();
        for then in recorded.lines().rev() {
            if let Some(at) = latest.iter().position(|now| now.key.alike == then.key.alike) {
                renames.learn(&then.names, &latest.remove(at).names);
            }
        }
    }

    /// From the call whose conversation is the same for longest, or else the earliest.
    fn divergence(&mut self, live: &Reading) -> Divergence {
        let (tape, live) = (Arc::clone(&self.tape), live.sorted());
        let is_over = self.due() == Self::NONE_DUE;
        let open = Vec::from_iter(self.unasked().map(|place| &tape.takes[place]));
        let nearest = open.into_iter().min_by_key(|take| {
            let recorded = self.readings.of_take(&tape, take);
            Reverse(nearness(&recorded.sorted(), &live))
        });
        let last = tape.takes.last().map_or(0, |take| take.step);
        match nearest.filter(|take| !is_over || take.step == last) {
            Some(take) => {
                let recorded = self.readings.of_take(&tape, take);
                Divergence::between(take.step, &passages(&recorded.sorted()), &passages(&live))
            }
            None => Divergence::beyond(last, tape.is_cut_short, &passages(&live)),
        }
    }
}

/// Most calls only add messages to an earlier one, and so go on from its key.
fn keys_of(tape: &Tape, readings: &mut Readings) -> Vec<Key> {
    let length = |take: &Take| take.inherits.map_or(0, |it| it.messages) + take.messages.len();
    let (mut setups, mut keys) = (Vec::<Key>::new(), Vec::<Key>::new());
    for take in &tape.takes {
        let setup = readings.of_pieces(tape, take, &[]);
        let extended = take.inherits.filter(|it| {
            it.messages == length(&tape.takes[it.call]) && setups[it.call] == setup.key()
        });
        let key = match extended {
            Some(earlier) => {
                let own = readings.of_pieces(tape, take, &take.messages);
                own.lines().skip(setup.lines().count()).fold(keys[earlier.call], Key::followed_by)
            }
            None => readings.of_take(tape, take).key(),
        };
        setups.push(setup.key());
        keys.push(key);
    }
    keys
}

/// How many lines of the conversation agree, and then whether the setup does.
fn nearness(recorded: &[&Line], live: &[&Line]) -> (usize, bool) {
    fn keys(lines: &[&Line], of_setup: bool) -> impl Iterator<Item = u64> {
        let lines = lines.iter().filter(move |line| line.passage.topic.is_setup() == of_setup);
        lines.map(|line| line.key.alike)
    }
    let shared = keys(recorded, false).zip(keys(live, false)).take_while(|(then, now)| then == now);
    (shared.count(), keys(recorded, true).eq(keys(live, true)))
}

fn passages(lines: &[&Line]) -> Vec<Passage> {
    lines.iter().map(|line| line.passage.clone()).collect()
}
