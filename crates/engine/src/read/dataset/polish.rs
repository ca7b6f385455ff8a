//! Makes stored content fit to leave: redacted by today's rules too, and with its media in place.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wakeline_decode::dataset::{Actor, Conversation, Reply, Turn};
use wakeline_model::redact::Redaction;
use wakeline_model::{CallSummary, Outcome, Part, Session};

use crate::read::Reader;
use crate::record::media;

/// An address gives no other hint of what is there.
const IMAGE_ENDINGS: [(&str, &str); 5] = [
    (".png", "image/png"),
    (".jpg", "image/jpeg"),
    (".jpeg", "image/jpeg"),
    (".webp", "image/webp"),
    (".gif", "image/gif"),
];

pub(super) struct Polish<'a> {
    pub(super) reader: &'a Reader,
    pub(super) redaction: Redaction<'a>,
}

impl Polish<'_> {
    pub(super) fn session(&self, mut session: Session) -> Session {
        let (labels, text) = (&mut session.labels, |it: &str| self.redaction.text(it).into_owned());
        for told in [&mut session.title, &mut labels.folder, &mut labels.agent] {
            *told = told.as_deref().map(text);
        }
        self.redaction.tags(&mut labels.tags);
        for id in labels.replay_of.iter_mut().chain([&mut session.id]) {
            *id = text(id.as_str()).into();
        }
        session
    }

    pub(super) fn actor(&self, actor: &mut Actor) -> Result<()> {
        actor.name.iter_mut().for_each(|name| self.redaction.in_place(name));
        actor.other_calls.iter_mut().for_each(|call| self.summary(&mut call.summary));
        actor.conversations.iter_mut().try_for_each(|it| self.conversation(it))
    }

    pub(super) fn conversation(&self, conversation: &mut Conversation) -> Result<()> {
        for tool in &mut conversation.tools {
            self.redaction.in_place(&mut tool.name);
            tool.description.iter_mut().for_each(|text| self.redaction.in_place(text));
            tool.parameters.iter_mut().for_each(|schema| self.redaction.json(schema));
        }
        self.parts(&mut conversation.system)?;
        conversation.turns.iter_mut().try_for_each(|turn| match turn {
            Turn::Heard(message) => self.parts(&mut message.parts),
            Turn::Reply(reply) => self.reply(reply),
        })
    }

    fn summary(&self, summary: &mut CallSummary) {
        let of_passes = summary.passes.iter_mut().flat_map(|pass| &mut pass.model);
        let names = summary.model.iter_mut().chain(&mut summary.provider).chain(of_passes);
        names.for_each(|name| self.redaction.in_place(name));
        if let Outcome::Failed(error) = &mut summary.outcome {
            self.redaction.in_place(&mut error.message);
        }
    }

    fn reply(&self, reply: &mut Reply) -> Result<()> {
        reply.call.iter_mut().for_each(|call| self.summary(&mut call.summary));
        for tool in &mut reply.tools {
            self.redaction.in_place(&mut tool.call.name);
            tool.call.id.iter_mut().for_each(|id| self.redaction.in_place(id));
            self.json(&mut tool.call.arguments);
            let Some(result) = &mut tool.result else { continue };
            // The formats drop what they have no word for, but a model has read all of a result.
            for part in &mut result.content {
                if let Part::Other { value, .. } = part {
                    self.redaction.json(value);
                    *part = Part::text(value.to_string());
                }
            }
            self.parts(&mut result.content)?;
        }
        self.parts(&mut reply.parts)
    }

    fn parts(&self, parts: &mut [Part]) -> Result<()> {
        for part in parts {
            match part {
                Part::Text { text } | Part::Reasoning { text } => self.redaction.in_place(text),
                Part::Media { media_type, source } => self.media(media_type, source)?,
                Part::ToolCall(_) | Part::ToolResult(_) | Part::Other { .. } => {}
            }
        }
        Ok(())
    }

    fn json(&self, value: &mut Value) {
        media::restore(value, &mut |digest| self.reader.media(digest).ok()?);
        self.redaction.json(value);
    }

    /// Stored bytes become a `data:` URL.
    fn media(&self, media_type: &mut Option<String>, source: &mut String) -> Result<()> {
        let Some(digest) = media::referred_to(source) else {
            self.redaction.in_place(source);
            *media_type = media_type.take().or_else(|| type_by_ending(source));
            return Ok(());
        };
        let bytes = self.reader.media(digest)?.unwrap_or_default();
        *source = match infer::get(&bytes) {
            Some(kind) => {
                let kind = media_type.insert(kind.mime_type().to_owned());
                format!("data:{kind};base64,{}", BASE64_STANDARD.encode(&bytes))
            }
            None => String::new(),
        };
        Ok(())
    }
}

fn type_by_ending(address: &str) -> Option<String> {
    let path = address.split(['?', '#']).next()?.to_lowercase();
    let known = IMAGE_ENDINGS.iter().find(|(ending, _)| path.ends_with(ending));
    known.map(|(_, media_type)| (*media_type).to_owned())
}
