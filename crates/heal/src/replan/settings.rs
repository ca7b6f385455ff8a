use std::ops::RangeInclusive;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantArray;

use super::Trigger;
use crate::{BaseUrl, Length, ModelEndpoint, Protocol};

/// The table `[heal.replan]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Replan {
    pub enabled: bool,
    pub triggers: Vec<Trigger>,
    /// The trouble that follows so many replans, with no let-up, is left to a person.
    #[serde(deserialize_with = "within::<_, 0, 20>")]
    pub max_replans: u32,
    /// How many turns after a note set off no other.
    #[serde(deserialize_with = "within::<_, 0, 15>")]
    pub cool_down: u32,
    #[serde(deserialize_with = "within::<_, 500, 100_000>")]
    pub summary_tokens: u32,
    pub reviewer: Option<Reviewer>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "ReviewerTable")]
pub enum Reviewer {
    Model(ModelEndpoint),
    Program(Program),
}

/// The keys of both kinds. Unlike an untagged enum's, its errors keep their key and their line.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReviewerTable {
    #[serde(deserialize_with = "words")]
    command: Option<Vec<String>>,
    url: Option<BaseUrl>,
    model: Option<String>,
    api: Option<Protocol>,
    key_env: Option<String>,
    timeout: Option<Length>,
}

/// It reads a summary on standard input, and writes a review.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Program {
    #[serde(serialize_with = "without_arguments")]
    pub command: Vec<String>,
    pub timeout: Length,
}

impl Default for Replan {
    fn default() -> Self {
        Self {
            enabled: true,
            triggers: Trigger::VARIANTS.to_vec(),
            max_replans: 3,
            cool_down: 2,
            summary_tokens: 3_000,
            reviewer: None,
        }
    }
}

impl TryFrom<ReviewerTable> for Reviewer {
    type Error = &'static str;

    fn try_from(table: ReviewerTable) -> Result<Self, Self::Error> {
        let ReviewerTable { command, url, model, api, key_env, timeout } = table;
        let Some(command) = command else {
            return Ok(Self::Model(ModelEndpoint {
                url: url.ok_or("a reviewer needs `command`, or `url` and `model`")?,
                model: model.ok_or("missing field `model`")?,
                api: api.unwrap_or_default(),
                key_env,
                timeout,
            }));
        };
        if url.is_some() || model.is_some() || api.is_some() || key_env.is_some() {
            return Err("a `command` takes no `url`, `model`, `api` or `key_env`");
        }
        Ok(Self::Program(Program { command, timeout: timeout.unwrap_or_else(a_minute) }))
    }
}

/// Its error quotes nothing, as any argument may be a key.
fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    match Vec::<String>::deserialize(from) {
        Ok(words) if !words.is_empty() => Ok(Some(words)),
        _ => Err(Error::custom("`command` is a list: a program and its arguments")),
    }
}

fn a_minute() -> Length {
    Length::from_secs(60)
}

/// Settings are written out only to be shown, and any argument may be a key.
fn without_arguments<S: Serializer>(words: &[String], out: S) -> Result<S::Ok, S::Error> {
    let arguments = words.iter().skip(1).map(|_| "(hidden)");
    out.collect_seq(words.first().map(String::as_str).into_iter().chain(arguments))
}

fn within<'de, D: Deserializer<'de>, const LEAST: u32, const MOST: u32>(
    from: D,
) -> Result<u32, D::Error> {
    let number = u32::deserialize(from)?;
    let number = RangeInclusive::new(LEAST, MOST).contains(&number).then_some(number);
    number.ok_or_else(|| Error::custom(format!("expected a number from {LEAST} to {MOST}")))
}
