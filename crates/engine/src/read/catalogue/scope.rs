//! The filters that every question about many sessions takes.

use jiff::Timestamp;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;
use wakeline_model::parse_tag;

use super::card::Card;
use crate::read::{InterruptionView, Period, SessionFilter};

/// Which sessions, and which of their steps, a question is about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Scope {
    pub since: Option<Timestamp>,
    /// Up to this time, and not including it.
    pub until: Option<Timestamp>,
    pub agent: Option<String>,
    /// Its exact name.
    pub model: Option<String>,
    /// `name=value`, or `name` for any value.
    #[param(value_type = Option<String>)]
    pub tag: Option<Tag>,
    /// Takes the sessions of a scripted model, such as the demo's, in place of all others.
    #[serde(default)]
    pub scripted: bool,
}

/// A name, and the value that it must have if any is given.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Tag(String, Option<String>);

impl Scope {
    pub(super) fn period(&self) -> Period {
        Period { since: self.since, until: self.until }
    }

    pub(super) fn during(&self, Period { since, until }: Period) -> Self {
        Self { since, until, ..self.clone() }
    }

    /// For the questions that go to the store.
    pub(super) fn filter(&self) -> SessionFilter {
        SessionFilter {
            agent: self.agent.clone(),
            model: self.model.clone(),
            tags: Vec::from_iter(self.tag.clone().map(|Tag(name, value)| (name, value))),
            period: self.period(),
            scripted: Some(self.scripted),
            ..SessionFilter::default()
        }
    }

    pub(super) fn overlaps(&self, first: Timestamp, last: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= last) && self.until.is_none_or(|until| first < until)
    }

    /// Of an interruption of a card that it takes.
    pub(super) fn shows(&self, found: &InterruptionView) -> bool {
        self.overlaps(found.interruption.at, found.interruption.last_at)
    }

    /// Whether it asks for anything that a shelf does not say of all its cards.
    pub(super) fn looks_at_cards(&self) -> bool {
        self.model.is_some() || self.tag.is_some()
    }

    /// Of a card on a shelf that is in scope.
    pub(super) fn takes(&self, card: &Card) -> bool {
        let session = card.session();
        let has_tag = |Tag(name, value): &Tag| {
            session
                .labels
                .tags
                .get(name)
                .is_some_and(|own| value.as_ref().is_none_or(|it| it == own))
        };
        self.overlaps(session.started_at, session.last_seen_at)
            && self.model.as_ref().is_none_or(|model| card.models.contains(model))
            && self.tag.as_ref().is_none_or(has_tag)
    }
}

impl TryFrom<String> for Tag {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (name, value) = parse_tag(&text).ok_or("write `name` or `name=value`")?;
        Ok(Self(name, text.contains('=').then_some(value)))
    }
}

/// Reads words with commas between them.
pub(super) fn listed<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    let text = String::deserialize(from)?;
    let words = text.split(',').map(str::trim).filter(|word| !word.is_empty());
    words.map(|word| T::deserialize(word.into_deserializer())).collect()
}
