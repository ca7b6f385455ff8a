use std::ops::RangeInclusive;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantArray;

use super::Trigger;
use crate::{Length, ModelEndpoint};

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

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Reviewer {
    Model(ModelEndpoint),
    Program(Program),
}

/// It reads a summary on standard input, and writes a review.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    #[serde(serialize_with = "without_arguments")]
    pub command: Vec<String>,
    #[serde(default = "a_minute")]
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

/// Unlike an untagged enum's, its errors name the key that is wrong.
impl<'de> Deserialize<'de> for Reviewer {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let table = serde_json::Value::deserialize(from)?;
        let reviewer = match table.get("command") {
            None => ModelEndpoint::deserialize(table).map(Self::Model),
            Some(command) if command.get(0).is_some() => {
                Program::deserialize(table).map(Self::Program)
            }
            Some(_) => Err(Error::custom("`command` is a list: a program and its arguments")),
        };
        reviewer.map_err(Error::custom)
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
