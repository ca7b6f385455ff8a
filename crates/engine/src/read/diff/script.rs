//! A session's steps, with prints of what they say.

use std::collections::HashMap;
use std::hash::BuildHasher;

use anyhow::Result;
use wakeline_analyze::diff::{Aspect, Print, Prints, Side};
use wakeline_analyze::likeness::Likeness;
use wakeline_model::{Observation, Session, Step};

use super::marks::Marks;
use super::texts::Texts;
use crate::read::Reader;
use crate::read::gist::squeezed;

/// In characters.
const LONGEST_HEADLINE: usize = 120;

#[derive(Default)]
pub(super) struct Script {
    pub(super) steps: Vec<Step>,
    prints: Vec<Prints>,
    pub(super) headlines: Vec<Option<String>>,
    pub(super) has_content: bool,
}

pub(super) struct Printer<'a> {
    reader: &'a Reader,
    likeness: &'a Likeness,
    /// By a hash of the text, as blanking is slow and most texts recur.
    printed: HashMap<u64, Print>,
}

impl Script {
    pub(super) fn side(&self) -> Side<'_> {
        Side { steps: &self.steps, prints: &self.prints }
    }
}

impl<'a> Printer<'a> {
    pub(super) fn new(reader: &'a Reader, likeness: &'a Likeness) -> Self {
        Self { reader, likeness, printed: HashMap::new() }
    }

    pub(super) fn script(&mut self, session: &Session) -> Result<Script> {
        let steps = self.reader.steps(&session.id)?;
        let marks = Marks::new(self.reader, &self.reader.observations(&session.id)?);
        let (contents, mut script) = (self.reader.contents(), Script::default());
        for step in &steps {
            let seen = self.reader.sightings(step.observations())?;
            let calls = Vec::from_iter(seen.iter().filter_map(Observation::model_call));
            let Texts { all, headline } = contents.texts(step, &calls)?;
            let mut prints = Prints::default();
            for (aspect, text) in all {
                let print = text.map(|text| self.print(aspect, &text)).unwrap_or_default();
                prints.set(aspect, print.marked(marks.of(aspect, step, &calls)?));
            }
            script.has_content |= headline.is_some();
            let headline = headline.as_deref().or(step.error());
            script.headlines.push(headline.map(|it| squeezed(it.chars(), LONGEST_HEADLINE)));
            script.prints.push(prints);
        }
        Ok(Script { steps, ..script })
    }

    fn print(&mut self, aspect: Aspect, text: &str) -> Print {
        let hash = self.printed.hasher().hash_one((aspect as u8, text));
        let print = || Print::of_text(&aspect.as_compared(text, self.likeness));
        *self.printed.entry(hash).or_insert_with(print)
    }
}
