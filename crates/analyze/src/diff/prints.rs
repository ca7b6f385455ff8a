//! What steps are compared by, so that no content need be held.

use std::borrow::Cow;
use std::hash::Hash;

use serde::Serialize;
use strum::{EnumCount, VariantArray};

use crate::fingerprint::fingerprint;
use crate::likeness::Likeness;

/// What two steps can differ in, in the order in which it comes about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, utoipa::ToSchema)]
#[derive(strum::Display, EnumCount, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Aspect {
    Model,
    #[strum(to_string = "system prompt")]
    SystemPrompt,
    #[strum(to_string = "tool definitions")]
    ToolDefinitions,
    /// What is new since the last reply, but for tools' results.
    Prompt,
    /// Its text. The tools that it calls are steps of their own.
    Reply,
    Arguments,
    Result,
    Status,
}

/// Stands for one aspect of one step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Print {
    text: Option<u64>,
    mark: Option<u64>,
}

#[derive(Debug, Clone, Default)]
pub struct Prints([Print; Aspect::COUNT]);

impl Aspect {
    /// Without what always varies. The date in a model's name is no such thing.
    pub fn as_compared<'t>(self, text: &'t str, likeness: &Likeness) -> Cow<'t, str> {
        if self == Self::Model { text.into() } else { likeness.text(text) }
    }
}

impl Print {
    /// Of a text that was kept, [as it is compared](Aspect::as_compared).
    pub fn of_text(text: &str) -> Self {
        Self { text: Some(fingerprint(text)), mark: None }
    }

    /// With what was noted of it while recording, which is there whether or not the text is.
    #[must_use]
    pub fn marked(self, mark: Option<impl Hash>) -> Self {
        Self { mark: mark.map(|mark| fingerprint(&mark)), ..self }
    }

    /// `None` if that cannot be told.
    fn is_like(self, other: Self, share_folder: bool) -> Option<bool> {
        match (self.text.zip(other.text), self.mark.zip(other.mark)) {
            (Some((own, other)), _) => Some(own == other),
            (_, Some((own, other))) => (own == other || share_folder).then_some(own == other),
            _ => (self == other).then_some(true),
        }
    }
}

impl Prints {
    pub fn set(&mut self, aspect: Aspect, print: Print) {
        self.0[aspect as usize] = print;
    }

    /// The same for steps that are alike in this aspect.
    pub(super) fn key(&self, aspect: Aspect) -> Option<u64> {
        let print = self.0[aspect as usize];
        print.text.or(print.mark)
    }

    /// The aspects that have changed, and those of which it is not known.
    pub(super) fn compare(&self, other: &Self, share_folder: bool) -> (Vec<Aspect>, Vec<Aspect>) {
        let those = |verdict| {
            let all = Aspect::VARIANTS.iter().zip(self.0.iter().zip(other.0));
            let found =
                all.filter(|(_, (own, other))| own.is_like(*other, share_folder) == verdict);
            found.map(|(aspect, _)| *aspect).collect()
        };
        (those(Some(false)), those(None))
    }
}

/// Without the texts of an aspect that one session has none of, so that both are keyed by marks.
pub(super) fn comparable(both: [&[Prints]; 2]) -> [Vec<Prints>; 2] {
    let mut comparable = both.map(<[Prints]>::to_vec);
    for aspect in 0..Aspect::COUNT {
        if both.iter().any(|all| all.iter().all(|prints| prints.0[aspect].text.is_none())) {
            let prints = comparable.iter_mut().flatten().map(|prints| &mut prints.0[aspect]);
            prints.filter(|print| print.mark.is_some()).for_each(|print| print.text = None);
        }
    }
    comparable
}
