//! Stores content that comes in no provider's form.

use serde_json::Value;
use wakeline_model::{
    Details, Digest, Document, Keep, Message, Part, PartRef, Role, ToolCall, ToolDefinition,
    ToolResult,
};

use crate::record::media;
use crate::record::pieces::{Facts, Form, Piece, Pieces, Slot};

impl Pieces<'_> {
    pub(super) fn message<'m>(&mut self, message: &'m Message) -> Piece<'m> {
        let facts = self.remembered(message, None, Slot::Message, |pieces| {
            Facts::of(pieces.neutral(message.clone()), message, pieces.key)
        });
        Piece { facts, form: Form::Neutral(message) }
    }

    pub(super) fn tools<'t>(&mut self, tools: &'t [ToolDefinition]) -> Option<Piece<'t>> {
        let learn = |pieces: &mut Self| {
            let mut tools = tools.to_vec();
            for tool in &mut tools {
                pieces.redaction.in_place(&mut tool.name);
                tool.description.iter_mut().for_each(|text| pieces.redaction.in_place(text));
                tool.parameters.iter_mut().for_each(|schema| pieces.redaction.json(schema));
            }
            Facts::of_tools(pieces.document_if(pieces.policy.tools, &Document::Tools(tools)), 0)
        };
        let facts =
            (!tools.is_empty()).then(|| self.remembered(tools, None, Slot::Tools, learn))?;
        Some(Piece { facts, form: Form::Tools(tools) })
    }

    pub(in crate::record) fn arguments(&mut self, arguments: Value) -> PartRef {
        let call = ToolCall { id: None, name: String::new(), arguments };
        self.part(Role::Assistant, Part::ToolCall(call))
    }

    pub(in crate::record) fn result(&mut self, result: ToolResult) -> PartRef {
        self.part(Role::Tool, Part::ToolResult(result))
    }

    /// Text in them can be of either kind, so it is kept only where both are.
    pub(in crate::record) fn details(&mut self, mut details: Details) -> Option<Digest> {
        if !self.policy.keeps_all() {
            details = details.without_text();
        }
        if details.is_empty() {
            return None;
        }
        let mut attributes = Value::Object(std::mem::take(&mut details.attributes));
        for json in [&mut details.input, &mut details.output, &mut attributes] {
            self.clean(json);
        }
        if let Value::Object(attributes) = attributes {
            details.attributes = attributes;
        }
        Some(self.put_document(&Document::Details(details)))
    }

    fn part(&mut self, role: Role, part: Part) -> PartRef {
        let message = Message { role, parts: vec![part] };
        PartRef { document: self.message(&message).facts.digest, position: 0 }
    }

    fn neutral(&mut self, message: Message) -> Digest {
        let mut allowed = self.policy.apply(message);
        allowed.parts.iter_mut().for_each(|part| self.clean_part(part));
        self.put_document(&Document::Neutral(allowed))
    }

    fn clean_part(&mut self, part: &mut Part) {
        match part {
            Part::Text { text } | Part::Reasoning { text } => self.redaction.in_place(text),
            Part::ToolCall(call) => {
                let names = call.id.iter_mut().chain([&mut call.name]);
                names.for_each(|name| self.redaction.in_place(name));
                self.clean(&mut call.arguments);
            }
            Part::ToolResult(result) => {
                let names = result.call_id.iter_mut().chain(&mut result.name);
                names.for_each(|name| self.redaction.in_place(name));
                result.content.iter_mut().for_each(|it| self.clean_part(it));
            }
            Part::Media { source, media_type } => {
                media_type.iter_mut().for_each(|name| self.redaction.in_place(name));
                media::extract_from("data", source, &mut |bytes| self.put_media(bytes));
                self.redaction.in_place(source);
            }
            Part::Other { kind, value } => {
                self.redaction.in_place(kind);
                self.clean(value);
            }
        }
    }

    fn document_if(&mut self, keep: Keep, document: &Document) -> Digest {
        match keep {
            Keep::Full => self.put_document(document),
            Keep::Metadata => self.withheld(document),
        }
    }
}
