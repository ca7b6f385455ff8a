//! What a step says in each aspect.

use anyhow::Result;
use wakeline_analyze::diff::Aspect;
use wakeline_analyze::likeness::{spelt_out, text_of};
use wakeline_decode::{read_message, read_system};
use wakeline_model::{Context, Message, ModelCall, Part, Role, Step, ToolDefinition, ToolUse};

use crate::agents;
use crate::read::content::{Contents, contexts, definitions, neutral};
use crate::read::gist::gist;

/// A text is `None` if it was not kept.
#[derive(Default)]
pub(super) struct Texts {
    pub(super) all: Vec<(Aspect, Option<String>)>,
    pub(super) headline: Option<String>,
}

impl Contents<'_> {
    /// `sightings` are those of a model call.
    pub(super) fn texts(&self, step: &Step, sightings: &[&ModelCall]) -> Result<Texts> {
        let mut texts = match (step.call(), step.tool_use()) {
            (Some(call), _) => self.of_model(call.model.clone(), sightings)?,
            (_, Some(tool)) => self.of_tool(tool)?,
            _ => Texts::default(),
        };
        texts.all.push((Aspect::Status, Some(step.status.to_string())));
        Ok(texts)
    }

    fn of_model(&self, model: Option<String>, sightings: &[&ModelCall]) -> Result<Texts> {
        let (contexts, reply) = (contexts(sightings), self.reply(sightings)?);
        let (system, prompt) = self.instructions_and_news(&contexts)?;
        let [system, prompt] =
            [system, prompt].map(|it| said(&it).filter(|_| !contexts.is_empty()));
        let headline = first_words(&reply);
        let reply = said(&reply).filter(|_| sightings.iter().any(|call| call.reply.is_some()));
        let tools = contexts.first().map(|context| self.documents(&context.tools)).transpose()?;
        let all = vec![
            (Aspect::Model, model),
            (Aspect::SystemPrompt, system),
            (Aspect::ToolDefinitions, tools.and_then(|it| definitions(&it)).map(offered)),
            (Aspect::Prompt, prompt),
            (Aspect::Reply, reply),
        ];
        Ok(Texts { all, headline })
    }

    fn of_tool(&self, tool: &ToolUse) -> Result<Texts> {
        let arguments = Some(self.arguments(tool)?).filter(|it| !it.is_null());
        let result = self.result(tool)?;
        let all = vec![
            (Aspect::Arguments, arguments.as_ref().map(spelt_out)),
            (Aspect::Result, result.and_then(|result| said(&result.content))),
        ];
        Ok(Texts { all, headline: arguments.as_ref().and_then(gist) })
    }

    /// The system prompt, and all that has come since the last reply. The history between them
    /// is not read, so a call costs the same however long the session is.
    fn instructions_and_news(&self, contexts: &[&Context]) -> Result<(Vec<Part>, Vec<Part>)> {
        let mut system = Vec::new();
        for digest in contexts.iter().flat_map(|context| &context.system) {
            system.extend(neutral(&self.document(*digest)?, read_system).parts);
        }
        let digests = contexts.iter().flat_map(|it| it.messages.walk(|at| self.branch(at)));
        let read = |digest: Result<_>| anyhow::Ok(neutral(&self.document(digest?)?, read_message));
        let mut messages = digests.map(read).peekable();
        let has_role =
            |role| move |it: &Result<Message>| it.as_ref().is_ok_and(|it| it.role == role);
        while let Some(message) = messages.next_if(has_role(Role::System)) {
            system.extend(message?.parts);
        }
        let news = messages.rev().take_while(|message| !has_role(Role::Assistant)(message));
        let news: Vec<Message> = news.collect::<Result<_>>()?;
        Ok((system, news.into_iter().rev().flat_map(|message| message.parts).collect()))
    }
}

/// The words and media among the parts. `None` unless all were kept.
fn said(parts: &[Part]) -> Option<String> {
    let words = parts.iter().filter(|part| matches!(part, Part::Text { .. } | Part::Media { .. }));
    let words = words.filter_map(text_of).filter(|text| !agents::is_volatile_system(text));
    (!parts.iter().any(Part::is_withheld)).then(|| Vec::from_iter(words).join("\n"))
}

fn offered(mut tools: Vec<ToolDefinition>) -> String {
    tools.sort_by(|a, b| a.name.cmp(&b.name));
    String::from_iter(tools.into_iter().map(|ToolDefinition { name, description, parameters }| {
        let parameters = parameters.as_ref().map(spelt_out).unwrap_or_default();
        format!("{name}: {}\n{parameters}\n", description.unwrap_or_default())
    }))
}

fn first_words(reply: &[Part]) -> Option<String> {
    let reasoning = reply.iter().filter_map(|part| match part {
        Part::Reasoning { text } => Some(text.as_str()),
        _ => None,
    });
    let mut words = reply.iter().filter_map(Part::as_text).chain(reasoning).map(str::trim);
    words.find(|words| !words.is_empty()).map(str::to_owned)
}
