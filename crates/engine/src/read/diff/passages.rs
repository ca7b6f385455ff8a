//! How two steps differ, line by line.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_analyze::diff::{Aspect, Line, compare_lines};
use wakeline_model::{Observation, Session, Step};

use crate::read::Reader;

const MOST_LINES: usize = 300;
/// What a step that has no counterpart is shown by.
const OWN_ASPECTS: [Aspect; 4] = [Aspect::Prompt, Aspect::Reply, Aspect::Arguments, Aspect::Result];

/// One aspect in which two steps differ, and of which both texts were kept.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = DiffPassage)]
pub struct Passage {
    pub aspect: Aspect,
    /// As they were compared, with a word such as `<time>` for what always varies.
    pub lines: Vec<Line>,
    /// Whether there are more than these 300.
    pub is_cut: bool,
}

impl Reader {
    pub(in crate::read) fn diff_steps(
        &self,
        sessions: [&Session; 2],
        [a, b]: [Option<&Step>; 2],
    ) -> Result<Vec<Passage>> {
        let (likeness, texts) = (super::likeness(sessions), [self.texts(a)?, self.texts(b)?]);
        let passage = |&aspect: &Aspect| {
            let [a, b] =
                texts.each_ref().map(|it| Some(aspect.as_compared(it.get(&aspect)?, &likeness)));
            let (a, b) = a.zip(b).filter(|(a, b)| a != b)?;
            let mut lines = compare_lines([&a, &b]);
            let is_cut = lines.len() > MOST_LINES;
            lines.truncate(MOST_LINES);
            Some(Passage { aspect, lines, is_cut })
        };
        Ok(texts[0].keys().filter_map(passage).collect())
    }

    /// Those that were kept. Where there is no step, they are empty.
    fn texts(&self, step: Option<&Step>) -> Result<BTreeMap<Aspect, String>> {
        let Some(step) = step else { return Ok(OWN_ASPECTS.map(|it| (it, String::new())).into()) };
        let seen = self.sightings(step.observations())?;
        let calls = Vec::from_iter(seen.iter().filter_map(Observation::model_call));
        let texts = self.contents().texts(step, &calls)?.all;
        Ok(texts.into_iter().filter_map(|(aspect, text)| Some((aspect, text?))).collect())
    }
}
