//! Tells each prompt by how it differs from an earlier one, so that an export grows with what is
//! new, and not with the square of a conversation's length.

use std::collections::{HashMap, VecDeque};
use std::iter::zip;
use std::ops::Range;

use wakeline_model::{Digest, StepId};

use crate::read::content::Sent;

/// How many conversations may go on side by side.
const BASES: usize = 64;
/// Half as many calls as the intake keeps at hand.
const OLDEST_BASE: usize = 256;
/// A system prompt, or a list of tools, is taken to be as long as this many messages.
const SETUP_WEIGHT: usize = 4;

pub(super) struct Difference {
    pub(super) after: Option<StepId>,
    /// `None` if it is the same.
    pub(super) system: Option<Vec<Digest>>,
    pub(super) tools: Option<Vec<Digest>>,
    pub(super) messages: Vec<Edit>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Edit {
    New(Digest),
    Repeat(Range<usize>),
}

#[derive(Default)]
pub(super) struct History {
    /// The oldest first.
    bases: VecDeque<Base>,
    calls: usize,
}

/// An earlier call, with its reply as the last message.
struct Base {
    step: StepId,
    number: usize,
    sent: Sent,
    /// Where each message first stands.
    places: HashMap<Digest, usize>,
}

impl History {
    pub(super) fn tell(
        &mut self,
        step: &StepId,
        mut sent: Sent,
        reply: Option<Digest>,
    ) -> Difference {
        self.calls += 1;
        let oldest = self.calls.saturating_sub(OLDEST_BASE);
        self.bases.retain(|base| base.step != *step && base.number >= oldest);
        let shares = self.bases.iter().enumerate().map(|(place, base)| (base.share(&sent), place));
        let best = shares.max().filter(|(share, _)| *share > 0).map(|(_, place)| place);
        let base = best.map(|place| &self.bases[place]);
        let difference = Difference::between(base, &sent);

        let continued = best.filter(|place| self.bases[*place].is_continued_by(&sent));
        let continued = continued.and_then(|place| self.bases.remove(place));
        let (mut places, placed) = continued.map(Base::into_places).unwrap_or_default();
        self.bases.drain(..self.bases.len().saturating_sub(BASES));
        sent.messages.extend(reply);
        for (place, digest) in sent.messages.iter().enumerate().skip(placed) {
            places.entry(*digest).or_insert(place);
        }
        self.bases.push_back(Base { step: step.clone(), number: self.calls, sent, places });
        difference
    }
}

impl Base {
    fn share(&self, sent: &Sent) -> usize {
        let setup = [(&self.sent.system, &sent.system), (&self.sent.tools, &sent.tools)];
        let same_setup = setup.into_iter().filter(|(own, it)| own == it && !it.is_empty()).count();
        // Comparing beats hashing, and most of a history is where it was.
        let unmoved = zip(&self.sent.messages, &sent.messages).take_while(|(a, b)| a == b).count();
        let moved = sent.messages[unmoved..].iter().filter(|it| self.places.contains_key(it));
        SETUP_WEIGHT * same_setup + unmoved + moved.count()
    }

    /// The reply is left out of account, as a provider writes it otherwise than its clients do.
    fn is_continued_by(&self, sent: &Sent) -> bool {
        let Sent { system, tools, messages } = &self.sent;
        let asked = messages.split_last().map_or(&[][..], |(_, asked)| asked);
        *system == sent.system && *tools == sent.tools && sent.messages.starts_with(asked)
    }

    /// Those of the messages that a call which continues it begins with, and how many they are.
    fn into_places(self) -> (HashMap<Digest, usize>, usize) {
        let Self { sent: Sent { mut messages, .. }, mut places, .. } = self;
        if let Some(reply) = messages.pop()
            && places.get(&reply) == Some(&messages.len())
        {
            places.remove(&reply);
        }
        (places, messages.len())
    }
}

impl Difference {
    fn between(base: Option<&Base>, sent: &Sent) -> Self {
        let nothing = Sent::default();
        let earlier = base.map_or(&nothing, |base| &base.sent);
        let mut messages = Vec::new();
        for digest in &sent.messages {
            if let Some(Edit::Repeat(run)) = messages.last_mut()
                && earlier.messages.get(run.end) == Some(digest)
            {
                run.end += 1;
            } else if let Some(&place) = base.and_then(|base| base.places.get(digest)) {
                messages.push(Edit::Repeat(place..place + 1));
            } else {
                messages.push(Edit::New(*digest));
            }
        }
        Self {
            after: base.map(|base| base.step.clone()),
            system: (sent.system != earlier.system).then(|| sent.system.clone()),
            tools: (sent.tools != earlier.tools).then(|| sent.tools.clone()),
            messages,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Edit::{New, Repeat};
    use super::*;

    fn digest(byte: u8) -> Digest {
        Digest([byte; Digest::LEN])
    }

    /// Each letter is a message, and the reply is the last.
    fn tell(history: &mut History, letters: &str) -> (String, Vec<Edit>) {
        let mut messages: Vec<_> = letters.bytes().map(digest).collect();
        let reply = messages.pop();
        let told = history.tell(&letters.into(), Sent { messages, ..Sent::default() }, reply);
        (told.after.map(|step| step.to_string()).unwrap_or_default(), told.messages)
    }

    #[test]
    fn a_sliding_window_and_an_edit_cost_only_what_is_new() {
        let mut history = History::default();
        tell(&mut history, "abcdef");
        assert_eq!(
            tell(&mut history, "acdefgh").1,
            [Repeat(0..1), Repeat(2..6), New(digest(b'g'))]
        );
        assert_eq!(
            tell(&mut history, "acXefghi").1,
            [Repeat(0..2), New(digest(b'X')), Repeat(3..7)]
        );
    }

    #[test]
    fn a_reply_that_came_back_reworded_is_forgotten() {
        let mut history = History::default();
        tell(&mut history, "ab");
        tell(&mut history, "aBcd");
        assert_eq!(tell(&mut history, "aBcbe").1, [Repeat(0..3), New(digest(b'b'))]);
    }

    #[test]
    fn branches_of_one_history_each_go_on_from_their_own_last_call() {
        let mut history = History::default();
        for letters in ["abcd", "abcdef", "abcdEF"] {
            tell(&mut history, letters);
        }
        assert_eq!(tell(&mut history, "abcdefgh").0, "abcdef");
        assert_eq!(tell(&mut history, "abcdEFGH").0, "abcdEF");
        assert_eq!(tell(&mut history, "xy"), (String::new(), vec![New(digest(b'x'))]));
    }
}
