//! What a person says of a session afterwards: tags, notes and a pin.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::redact::Redaction;
use crate::{StepId, Tags, is_default};

/// One change to a session's tags, notes and pin. What it leaves out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct Annotation {
    /// They win over what any source says.
    #[serde(skip_serializing_if = "is_default")]
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub tags: Tags,
    /// The names of tags to remove, which no source can bring back.
    #[serde(skip_serializing_if = "is_default")]
    pub untag: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub note: Option<String>,
    /// The id of a note.
    #[serde(skip_serializing_if = "is_default")]
    pub remove_note: Option<StepId>,
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub author: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DatedAnnotation {
    /// Of the observation that tells of it, and of its note.
    pub id: StepId,
    pub at: Timestamp,
    pub annotation: Annotation,
}

impl Annotation {
    pub fn changes_nothing(&self) -> bool {
        *self == Self { author: self.author.clone(), ..Self::default() }
    }

    pub fn apply_to(&self, tags: &mut Tags) {
        tags.retain(|name, _| !self.untag.contains(name));
        tags.extend(self.tags.clone());
    }

    pub fn redact(&mut self, redaction: Redaction<'_>) {
        redaction.tags(&mut self.tags);
        self.note.iter_mut().for_each(|note| redaction.in_place(note));
        let names = self.untag.iter_mut().chain(&mut self.author);
        names.for_each(|name| redaction.name_in_place(name));
    }
}
