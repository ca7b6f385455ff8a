//! How the bodies of a few steps begin: as much as a row shows.

use anyhow::Result;
use serde::Serialize;
use utoipa::ToSchema;
use wakeline_decode::read_message;
use wakeline_model::{
    Detail, Details, ModelCall, Observation, Part, Role, SessionId, Step, StepId, StepKind,
    StepStatus, ToolUse,
};

use crate::agents::user_words;
use crate::read::Reader;
use crate::read::catalogue::Catalogue;
use crate::read::content::{Contents, neutral};
use crate::read::gist::{gist, of_traced, squeezed, text};
use crate::read::views::as_text;

/// In characters.
const LONGEST_HEADLINE: usize = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct Excerpt {
    pub id: StepId,
    pub kind: StepKind,
    pub name: String,
    pub status: StepStatus,
    /// One line: a tool's command or path, a reply's first words, or else its error.
    pub headline: Option<String>,
    /// What the person, or the agent that delegates, newly said to this call.
    pub prompt: Option<Clip>,
    pub reasoning: Option<Clip>,
    pub text: Option<Clip>,
    /// Also a plain step's input, such as a state's old value.
    pub arguments: Option<Clip>,
    /// Also a plain step's output, such as a state's new value.
    pub result: Option<Clip>,
    pub images: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Clip {
    pub text: String,
    pub is_cut: bool,
}

#[derive(Default)]
struct Bodies {
    headline: Option<String>,
    prompt: Option<String>,
    reasoning: Option<String>,
    text: Option<String>,
    arguments: Option<String>,
    result: Option<String>,
    images: usize,
}

impl Catalogue {
    /// Each body has at most `length` characters. An id that names no stored step is passed over.
    pub fn excerpts(
        &self,
        session: &SessionId,
        ids: &[StepId],
        length: usize,
    ) -> Result<Vec<Excerpt>> {
        let reader = self.readers.lend()?;
        let edition = reader.listing(session)?.edition;
        let excerpt =
            |step| Bodies::of(&reader, &step).map(|bodies| Excerpt::new(step, bodies, length));
        reader.store.steps_among(edition, ids)?.into_iter().map(excerpt).collect()
    }
}

impl Excerpt {
    fn new(step: Step, bodies: Bodies, length: usize) -> Self {
        let clip = |text: Option<String>| Clip::new(text?, length);
        let headline = bodies.headline.as_deref().or(step.error()).map(str::trim);
        let headline = headline.filter(|text| !text.is_empty());
        let headline = headline.map(|text| squeezed(text.chars(), LONGEST_HEADLINE));
        Self {
            kind: step.kind(),
            id: step.id,
            name: step.name,
            status: step.status,
            headline,
            prompt: clip(bodies.prompt),
            reasoning: clip(bodies.reasoning),
            text: clip(bodies.text),
            arguments: clip(bodies.arguments),
            result: clip(bodies.result),
            images: bodies.images,
        }
    }
}

impl Clip {
    /// `None` for blank text.
    fn new(mut text: String, length: usize) -> Option<Self> {
        let end = text.char_indices().nth(length).map(|(at, _)| at);
        let is_blank = text.trim().is_empty();
        text.truncate(end.unwrap_or(text.len()));
        (!is_blank).then_some(Self { text, is_cut: end.is_some() })
    }
}

impl Bodies {
    fn of(reader: &Reader, step: &Step) -> Result<Self> {
        let contents = reader.contents();
        match &step.detail {
            Detail::Model { observations, .. } => {
                Self::of_call(&contents, &reader.sightings(observations)?)
            }
            Detail::Tool(tool) => Self::of_tool(&contents, tool),
            Detail::Approval { decision, .. } => {
                let asked = Self::of_plain(step, &contents.details(&step.remarks.details)?);
                Ok(Self { headline: decision.map(|it| it.to_string()), ..asked })
            }
            _ => Ok(Self::of_plain(step, &contents.details(&step.remarks.details)?)),
        }
    }

    fn of_call(contents: &Contents<'_>, sightings: &[Observation]) -> Result<Self> {
        let calls = Vec::from_iter(sightings.iter().filter_map(Observation::model_call));
        let reply = contents.reply(&calls)?;
        let reasoning = joined(reply.iter().filter_map(|part| match part {
            Part::Reasoning { text } => Some(text.as_str()),
            _ => None,
        }));
        let text = joined(reply.iter().filter_map(Part::as_text));
        let opener = calls.iter().find(|call| call.lineage.turn.is_some());
        Ok(Self {
            headline: text.as_ref().or(reasoning.as_ref()).cloned(),
            prompt: opener.map(|call| prompt(contents, call)).transpose()?.flatten(),
            reasoning,
            text,
            images: images(&reply),
            ..Self::default()
        })
    }

    fn of_tool(contents: &Contents<'_>, tool: &ToolUse) -> Result<Self> {
        let arguments = contents.arguments(tool)?;
        let parts = contents.result(tool)?.map(|result| result.content).unwrap_or_default();
        let texts = Vec::from_iter(parts.iter().filter(|part| !part.is_withheld()).map(as_text));
        Ok(Self {
            headline: gist(&arguments),
            arguments: text(&arguments),
            result: Some(texts.join("\n")),
            images: images(&parts),
            ..Self::default()
        })
    }

    fn of_plain(step: &Step, details: &Details) -> Self {
        let Details { input, output, .. } = details;
        let bodies = || Self { arguments: text(input), result: text(output), ..Self::default() };
        match step.kind() {
            _ if step.process().is_some() => Self { headline: of_traced(details), ..bodies() },
            _ if step.is_blind_spot() => {
                Self { headline: step.remarks.problem.clone(), ..bodies() }
            }
            StepKind::Check => {
                let headline = (step.status == StepStatus::Ok).then(|| "passes".to_owned());
                Self { headline, ..bodies() }
            }
            // Its outcome would be cut off, and shows in its node.
            StepKind::Heal => Self { headline: text(input), ..bodies() },
            StepKind::Thought => {
                Self { headline: text(output), reasoning: text(output), ..Self::default() }
            }
            _ => Self {
                headline: [gist(input), gist(output)]
                    .into_iter()
                    .flatten()
                    .reduce(|a, b| a + " → " + &b),
                ..bodies()
            },
        }
    }
}

/// The user's last words in the context, or else the title that was made of them.
fn prompt(contents: &Contents<'_>, call: &ModelCall) -> Result<Option<String>> {
    let history = call.context.as_ref().map(|context| contents.messages(context)).transpose()?;
    for digest in history.into_iter().flatten().rev() {
        let message = neutral(&contents.document(digest)?, read_message);
        let words = message.parts.iter().rev().filter_map(Part::as_text).find_map(user_words);
        match (message.role, words) {
            (Role::Assistant, _) => break,
            (Role::User, Some(words)) => return Ok(Some(words.to_owned())),
            _ => {}
        }
    }
    Ok(call.lineage.turn.as_ref().and_then(|turn| turn.prompt.clone()))
}

fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    Some(Vec::from_iter(texts).join("\n\n")).filter(|text| !text.trim().is_empty())
}

fn images(parts: &[Part]) -> usize {
    parts.iter().filter(|part| matches!(part, Part::Media { .. })).count()
}
