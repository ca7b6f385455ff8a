//! One session's calls, put together from the pieces on its shelves.

use std::iter::successors;
use std::rc::Rc;

use anyhow::{Context as _, Result};
use hashlink::LruCache;
use wakeline_analyze::insights::{Call, Forebears, Outline, Piece, Prompt};
use wakeline_decode::read_message;
use wakeline_model::{Api, Event, ModelCall, PartRef, Source, ToolUse};

use super::shelves::Shelves;
use crate::read::Reader;
use crate::record::reply_message;

/// Each thread needs only its last few. One that is forgotten is put together again.
const RECENT_CALLS: usize = 128;
/// How many failed calls may stand between a call and the one that it continues.
const MOST_RETRIES: usize = 16;

pub(super) struct Library<'a> {
    reader: &'a Reader,
    outline: &'a Outline<'a>,
    shelves: Shelves<'a>,
    recent: LruCache<usize, Rc<Call<'a>>>,
}

/// A message, and the position in it of a tool's call or result.
type Located = Option<(Rc<Piece>, usize)>;
type Family<'a> = (Rc<Call<'a>>, Forebears<Rc<Call<'a>>>);
/// What each source saw of a call, the most trusted first.
type Sightings = Vec<(Source, Box<ModelCall>)>;

impl<'a> Library<'a> {
    pub(super) fn new(reader: &'a Reader, outline: &'a Outline<'a>) -> Self {
        let shelves = Shelves::new(reader.contents(), outline);
        Self { reader, outline, shelves, recent: LruCache::new(RECENT_CALLS) }
    }

    /// `None` for a step that has no context of its own.
    pub(super) fn call_with_forebears(&mut self, step: usize) -> Result<Option<Family<'a>>> {
        let Some(forebears) = self.outline.forebears(step) else { return Ok(None) };
        let earlier = forebears.try_map(|step| self.call(step))?;
        Ok(Some((self.call(step)?, earlier)))
    }

    /// Where its arguments are, and where its result is.
    pub(super) fn of_tool(&mut self, tool: &ToolUse) -> Result<(Located, Located)> {
        let mut locate = |at: Option<PartRef>, read| -> Result<Located> {
            at.map(|at| Ok((self.shelves.piece(at.document, read)?, at.position))).transpose()
        };
        Ok((locate(tool.arguments, reply_message)?, locate(tool.result, read_message)?))
    }

    /// Where the provider keeps the history, that takes all the calls which this one continues.
    fn call(&mut self, step: usize) -> Result<Rc<Call<'a>>> {
        let (mut unread, mut next, mut call) = (Vec::new(), Some(step), None);
        while let Some(step) = next {
            call = self.recent.get(&step).cloned();
            if call.is_some() {
                break;
            }
            let sightings = self.sightings(step)?;
            next = self.continued_by_id(step, &sightings)?;
            unread.push((step, sightings));
        }
        for (step, sightings) in unread.into_iter().rev() {
            let read = Rc::new(self.read(step, &sightings, call.as_deref())?);
            self.recent.insert(step, Rc::clone(&read));
            call = Some(read);
        }
        call.context("a call is missing")
    }

    fn read(
        &mut self,
        step: usize,
        sightings: &Sightings,
        continued: Option<&Call<'_>>,
    ) -> Result<Call<'a>> {
        let summary = self.outline.steps[step].call().context("not a model call")?;
        let mut prompt = self.prompt(sightings)?;
        if let Some((prompt, continued)) = prompt.as_mut().zip(continued) {
            let messages = continued.prompt.iter().flat_map(|it| &it.pieces[it.system_blocks..]);
            let history = messages.chain(&continued.reply).cloned();
            prompt.pieces.splice(prompt.system_blocks..prompt.system_blocks, history);
        }
        let reply = sightings.iter().find_map(|(_, call)| call.reply);
        let reply = reply.map(|digest| self.shelves.piece(digest, reply_message)).transpose()?;
        Ok(Call { step, summary, rates: self.reader.prices.input_rates(summary), prompt, reply })
    }

    /// That of the first sighting to have one, with the rest of it if it came in fragments.
    fn prompt(&mut self, sightings: &Sightings) -> Result<Option<Prompt>> {
        let mut whole: Option<Prompt> = None;
        let mut is_in_fragments = false;
        for (source, call) in sightings {
            if whole.is_some() && !is_in_fragments {
                break;
            }
            match (&mut whole, self.shelves.prompt(*source, call)?) {
                (Some(begun), Some(more)) => begun.pieces.extend(more.pieces),
                (None, first) => (whole, is_in_fragments) = (first, call.is_fragment),
                (Some(_), None) => {}
            }
        }
        Ok(whole.filter(|prompt| !prompt.pieces.is_empty()))
    }

    /// The call whose reply this one names in `previous_response_id`.
    fn continued_by_id(&self, step: usize, sightings: &Sightings) -> Result<Option<usize>> {
        let follows = match sightings.first() {
            Some((_, call)) if call.summary.api == Some(Api::OpenaiResponses) => {
                call.lineage.follows.as_slice()
            }
            _ => &[],
        };
        let [id] = follows else { return Ok(None) };
        let has_id = |(_, call): &(Source, Box<ModelCall>)| {
            call.ids.response.is_some() && call.lineage.offers.last() == Some(id)
        };
        let before = |step: &usize| self.outline.forebears(*step)?.in_thread;
        for earlier in successors(before(&step), before).take(MOST_RETRIES) {
            if self.sightings(earlier)?.iter().any(has_id) {
                return Ok(Some(earlier));
            }
        }
        Ok(None)
    }

    fn sightings(&self, step: usize) -> Result<Sightings> {
        let seen = self.reader.sightings(self.outline.steps[step].observations())?;
        let calls = seen.into_iter().filter_map(|seen| match seen.event {
            Event::ModelCall(call) => Some((seen.source, call)),
            _ => None,
        });
        Ok(calls.collect())
    }
}
