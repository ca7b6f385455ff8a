//! What is stored by its digest: messages, replies and media, all redacted.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Api, CacheMarker, Details, Digest, Message, Sequence, ToolDefinition};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BlobKind {
    /// A [`Document`], as JSON.
    Document,
    /// An inner node of a [`Sequence`].
    Branch,
    /// The decoded bytes of an image, sound or file that a document refers to.
    Media,
}

/// A message, a system prompt, a list of tools, a request's settings or a reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Document {
    /// The provider's own JSON, from which the call can be made or served again.
    Native {
        api: Api,
        #[serde(serialize_with = "crate::nesting::value")]
        json: Value,
    },
    /// From another source than the wire, or what the payload policy leaves of a native one.
    Neutral(Message),
    Tools(Vec<ToolDefinition>),
    Details(Details),
}

/// Everything that a model was sent. Each part is kept apart from the others, so that a change
/// in one costs nothing in the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Context {
    /// Only the wire has them.
    pub settings: Option<Digest>,
    pub system: Vec<Digest>,
    pub tools: Vec<Digest>,
    pub messages: Sequence,
    /// By the place of their piece, counting through the system prompt, tools and messages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cache_markers: Vec<(usize, Vec<CacheMarker>)>,
}

/// The `position`th tool call, or tool result, of a document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PartRef {
    pub document: Digest,
    pub position: usize,
}
