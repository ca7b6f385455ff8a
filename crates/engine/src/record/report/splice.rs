//! Puts together a prompt that is told by how it differs from an earlier call's.

use anyhow::Result;
use hashlink::LruCache;
use wakeline_model::{
    Context, Digest, Input, ObservationKey, Project, Report, Splice, SplicedPrompt,
};
use wakeline_store::Store;

use crate::record::pieces::Pieces;

/// Of one batch's calls, a later one can continue only so many. The store has those of others.
const RECENT_CALLS: usize = 512;
/// Of all of those together: 64 MB.
const RECENT_DIGESTS: usize = 4_000_000;
/// Repeating could otherwise double a history with every call.
const LONGEST_HISTORY: usize = 100_000;

pub(crate) struct Transcripts {
    recent: LruCache<ObservationKey, Transcript>,
    digests: usize,
}

/// What a call was sent, with its reply as the last message.
#[derive(Default)]
pub(super) struct Transcript {
    pub(super) system: Vec<Digest>,
    pub(super) tools: Vec<Digest>,
    pub(super) messages: Vec<Digest>,
}

impl Default for Transcripts {
    fn default() -> Self {
        Self { recent: LruCache::new_unbounded(), digests: 0 }
    }
}

impl Transcripts {
    pub(super) fn has(&self, call: &ObservationKey) -> bool {
        self.recent.peek(call).is_some()
    }

    /// The earlier call that the report continues, if only the store can know it.
    pub(crate) fn lacking<'r>(&self, report: &'r Report) -> Option<&'r ObservationKey> {
        let Input::Spliced(prompt) = &report.call()?.input else { return None };
        prompt.after.as_ref().filter(|after| !self.has(after))
    }

    pub(crate) fn recall(
        &mut self,
        project: &Project,
        key: &ObservationKey,
        store: &dyn Store,
    ) -> Result<()> {
        let observation = store.observation(project, key)?;
        let Some(call) = observation.as_ref().and_then(|it| it.model_call()) else { return Ok(()) };
        let Some(Context { system, tools, messages, .. }) = call.context.clone() else {
            return Ok(());
        };
        let mut is_whole = true;
        let mut messages = messages.leaves(|branch| {
            let bytes = store.content(branch).inspect(|bytes| is_whole &= bytes.is_some());
            bytes.map(Option::unwrap_or_default)
        })?;
        // A history that was pruned is as good as never stored.
        if !is_whole {
            return Ok(());
        }
        messages.extend(call.reply);
        self.remember(key, Transcript { system, tools, messages });
        Ok(())
    }

    /// The context of a call, from the stored pieces of all that `prompt` does not repeat.
    pub(super) fn splice(
        &mut self,
        key: &ObservationKey,
        prompt: &SplicedPrompt,
        new: Transcript,
        reply: Option<Digest>,
        pieces: &mut Pieces<'_>,
    ) -> Context {
        let nothing = Transcript::default();
        let earlier = prompt.after.as_ref().and_then(|it| self.recent.get(it));
        let earlier = earlier.unwrap_or(&nothing);
        let system = if prompt.system.is_some() { new.system } else { earlier.system.clone() };
        let tools = match prompt.tools {
            _ if prompt.has_withheld_tools => vec![pieces.withheld(&"tools")],
            Some(_) => new.tools,
            None => earlier.tools.clone(),
        };
        let (mut messages, mut new_messages) = (Vec::new(), new.messages.into_iter());
        for splice in &prompt.messages {
            match splice {
                Splice::New(_) => messages.extend(new_messages.next()),
                Splice::Repeat(range) => {
                    let repeated = earlier.messages.iter().take(range.end).skip(range.start);
                    messages.extend(repeated.take(LONGEST_HISTORY.saturating_sub(messages.len())));
                }
            }
        }
        let context = Context {
            settings: None,
            system: system.clone(),
            tools: tools.clone(),
            messages: pieces.sequence(messages.clone()),
            cache_markers: Vec::new(),
        };
        messages.extend(reply);
        self.remember(key, Transcript { system, tools, messages });
        context
    }

    fn remember(&mut self, key: &ObservationKey, mut transcript: Transcript) {
        transcript.messages.shrink_to_fit();
        self.digests += transcript.digests();
        self.digests -= self.recent.insert(key.clone(), transcript).map_or(0, |it| it.digests());
        // The latest stays whatever its size, as the next call most likely continues it.
        while (self.recent.len() > RECENT_CALLS || self.digests > RECENT_DIGESTS)
            && self.recent.len() > 1
            && let Some((_, oldest)) = self.recent.remove_lru()
        {
            self.digests -= oldest.digests();
        }
    }
}

impl Transcript {
    fn digests(&self) -> usize {
        self.system.len() + self.tools.len() + self.messages.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_histories_are_remembered_by_their_weight() {
        let mut transcripts = Transcripts::default();
        for key in ["a", "b", "b", "c"] {
            let messages = vec![Digest([0; Digest::LEN]); RECENT_DIGESTS / 2];
            transcripts.remember(&key.into(), Transcript { messages, ..Transcript::default() });
        }
        assert_eq!(["a", "b", "c"].map(|key| transcripts.has(&key.into())), [false, true, true]);
    }
}
