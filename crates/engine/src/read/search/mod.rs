//! Finds text: the index gives candidates, and each is checked against what is stored.

mod tree;

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use serde::{Serialize, Serializer};
use wakeline_model::{Digest, Mark, Session, SessionId, Step, StepId};
use wakeline_store::{Candidates, Listing, Mention, SessionKey, Stretch};

use self::tree::Tree;
use super::gist::squeezed;
use super::{Reader, SessionFilter};
use crate::index::{Form, Passage, Terms, TextKind};

const MENTIONS_AT_ONCE: usize = 64;
/// In characters, on either side of what was found.
const CONTEXT: usize = 80;

pub struct Search {
    /// Taken literally, but for case and the amount of white space.
    pub text: String,
    /// Any of these.
    pub kinds: Vec<TextKind>,
    /// Its period and its limit apply to the hits.
    pub filter: SessionFilter,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub session_id: SessionId,
    pub session_title: Option<String>,
    pub agent: Option<String>,
    pub step_id: StepId,
    pub step_number: usize,
    pub step_name: String,
    pub at: Timestamp,
    #[serde(rename = "in")]
    pub kind: TextKind,
    pub snippet: Snippet,
}

/// On one line.
#[derive(Debug)]
pub struct Snippet {
    pub before: String,
    pub found: String,
    pub after: String,
}

type StepsOf<'a> = &'a dyn Fn(&Listing) -> Result<Arc<[Step]>>;

/// A search that is under way.
struct Hunt<'a> {
    reader: &'a Reader,
    search: &'a Search,
    steps_of: StepsOf<'a>,
    pattern: Regex,
    /// The passages that are known not to have the pattern.
    misses: HashSet<Mark>,
    /// `None` for a session that the filter does not take.
    listings: HashMap<SessionKey, Option<Rc<Listing>>>,
    trees: HashMap<SessionKey, Tree>,
    told: HashSet<(SessionKey, usize, TextKind, Option<Digest>)>,
    hits: Vec<Hit>,
}

impl Reader {
    /// The latest first, as far as [`Self::catch_up_index`] has come.
    pub fn search(&self, search: &Search) -> Result<Vec<Hit>> {
        let steps_of = |it: &Listing| Ok(self.steps(&it.session.id)?.into());
        self.search_back(search, u32::MAX, &steps_of)
    }

    /// Goes back through the index, at first by `blocks`, until it has enough. A short stride is
    /// quick for a common word, and favours what was recorded last over what happened last.
    pub(super) fn search_back(
        &self,
        search: &Search,
        blocks: u32,
        steps_of: StepsOf<'_>,
    ) -> Result<Vec<Hit>> {
        let (terms, mut hunt) = (Terms::of(search.text.trim()), Hunt::new(self, search, steps_of)?);
        let mut next = Some(Stretch { before: i64::MAX, blocks });
        while let Some(stretch) = next.filter(|_| !hunt.has_enough()) {
            let Candidates { mentions, stopped_at } = self.store.candidates(&terms, stretch)?;
            let since = search.filter.period.since;
            let within = mentions.partition_point(|it| Some(it.observed_at) >= since);
            for mentions in mentions[..within].chunks(MENTIONS_AT_ONCE) {
                hunt.follow_all(mentions)?;
            }
            next = stopped_at
                .map(|before| Stretch { before, blocks: stretch.blocks.saturating_mul(2) });
        }
        hunt.hits.sort_by_key(|hit| Reverse((hit.at, hit.step_number)));
        Ok(hunt.hits)
    }
}

impl<'a> Hunt<'a> {
    fn new(reader: &'a Reader, search: &'a Search, steps_of: StepsOf<'a>) -> Result<Self> {
        Ok(Self {
            reader,
            search,
            steps_of,
            pattern: pattern(&search.text)?,
            misses: HashSet::new(),
            listings: HashMap::new(),
            trees: HashMap::new(),
            told: HashSet::new(),
            hits: Vec::new(),
        })
    }

    fn has_enough(&self) -> bool {
        self.search.filter.limit.is_some_and(|limit| self.hits.len() >= limit)
    }

    /// Until it has enough.
    fn follow_all(&mut self, mentions: &[Mention]) -> Result<()> {
        if !self.has_enough() {
            self.look_up_sessions(mentions)?;
            self.reader.store.expect_mentions(mentions);
        }
        mentions.iter().try_for_each(|it| if self.has_enough() { Ok(()) } else { self.follow(it) })
    }

    fn follow(&mut self, mention: &Mention) -> Result<()> {
        let Some(listing) = self.listings.get(&mention.session).cloned().flatten() else {
            return Ok(());
        };
        let Search { kinds, filter, .. } = self.search;
        for (passage, found) in self.check(mention)? {
            if !kinds.is_empty() && !kinds.contains(&passage.kind) {
                continue;
            }
            let tree = match self.trees.entry(mention.session) {
                Entry::Occupied(tree) => tree.into_mut(),
                Entry::Vacant(tree) => tree.insert(Tree::new((self.steps_of)(&listing)?)),
            };
            let by = self.reader.store.mentioner(mention)?;
            let Some(place) = tree.place_of(&by, mention, &passage) else { continue };
            let step = &tree.steps[place];
            // A step has one reply and one result, but its history has many messages.
            let is_history = mention.form == Form::History as u8 && step.call().is_some();
            let message = is_history.then_some(mention.document);
            if filter.period.contains(step.started_at)
                && self.told.insert((mention.session, place, passage.kind, message))
            {
                self.hits.push(Hit::new(&listing.session, step, place + 1, &passage, found));
            }
        }
        Ok(())
    }

    fn look_up_sessions(&mut self, mentions: &[Mention]) -> Result<()> {
        let mut new = Vec::new();
        for mention in mentions {
            if let Entry::Vacant(place) = self.listings.entry(mention.session) {
                place.insert(None);
                new.push(mention.session);
            }
        }
        let filter = SessionFilter {
            now: self.reader.now,
            limit: None,
            ..self.reader.scoped(&self.search.filter)
        };
        let taken = self.reader.store.listings_at(&new, &filter)?;
        let editions = Vec::from_iter(new.iter().filter_map(|key| Some(taken.get(key)?.edition)));
        self.listings.extend(taken.into_iter().map(|(key, listing)| (key, Some(Rc::new(listing)))));
        Ok(self.reader.store.read_ahead(&editions)?)
    }

    /// Where the mentioned passage has the pattern.
    fn check(&mut self, mention: &Mention) -> Result<Vec<(Passage, Range<usize>)>> {
        let Self { reader, pattern, misses, .. } = self;
        let form = Form::from_repr(mention.form).filter(|_| !misses.contains(&mention.passage));
        let Some(form) = form else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for passage in form.passages(reader.store.as_ref(), mention.document)? {
            match pattern.find(&passage.text).map(|it| it.range()) {
                Some(range) if passage.mark() == mention.passage => found.push((passage, range)),
                Some(_) => {}
                None => drop(misses.insert(passage.mark())),
            }
        }
        Ok(found)
    }
}

fn pattern(text: &str) -> Result<Regex> {
    let words = Vec::from_iter(text.split_whitespace().map(regex::escape));
    ensure!(!words.is_empty(), "there is nothing to search for");
    let pattern = RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build();
    pattern.context("the text is too long to search for")
}

impl Hit {
    fn new(
        session: &Session,
        step: &Step,
        step_number: usize,
        passage: &Passage,
        found: Range<usize>,
    ) -> Self {
        Self {
            session_id: session.id.clone(),
            session_title: session.title.clone(),
            agent: session.labels.agent_name().map(str::to_owned),
            step_id: step.id.clone(),
            step_number,
            step_name: step.name.clone(),
            at: step.started_at,
            kind: passage.kind,
            snippet: Snippet::new(&passage.text, found),
        }
    }
}

impl Snippet {
    fn new(text: &str, found: Range<usize>) -> Self {
        let before = squeezed(text[..found.start].trim_start().chars().rev(), CONTEXT);
        Self {
            before: before.chars().rev().collect(),
            after: squeezed(text[found.end..].trim_end().chars(), CONTEXT),
            found: squeezed(text[found].chars(), usize::MAX),
        }
    }
}

impl Serialize for Snippet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}{}{}", self.before, self.found, self.after))
    }
}
