//! Messages in a form that belongs to no provider.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Message {
    pub role: Role,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// System and developer instructions.
    System,
    User,
    /// Everything that the model produced, reasoning and tool calls included.
    Assistant,
    /// A message that the API reserves for tool results. Some APIs put them in `User` messages.
    Tool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
    },
    /// The text is empty where the provider only sends reasoning encrypted.
    Reasoning {
        text: String,
    },
    /// A tool for the client to run. Tools that the provider runs itself are `Other`.
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    /// An image, sound or document. `source` is the provider's string: a URL, a file id or data.
    Media {
        media_type: Option<String>,
        source: String,
    },
    /// Anything else, under the provider's word for it.
    Other {
        kind: String,
        #[serde(serialize_with = "crate::nesting::value")]
        value: Value,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ToolCall {
    /// Providers reuse and omit ids; an empty one is `None`.
    pub id: Option<String>,
    pub name: String,
    /// Parsed JSON, or a string for free-form input and for JSON that does not parse.
    #[serde(serialize_with = "crate::nesting::value")]
    pub arguments: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ToolResult {
    pub call_id: Option<String>,
    pub name: Option<String>,
    /// A structured result is its JSON, as text.
    #[schema(no_recursion)]
    #[serde(serialize_with = "crate::nesting::content")]
    pub content: Vec<Part>,
    /// Whether the API's own error flag or field is set.
    pub is_error: bool,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ToolDefinition {
    pub name: String,
    pub description: Option<String>,
    #[serde(serialize_with = "crate::nesting::optional")]
    pub parameters: Option<Value>,
}

/// A prompt-cache marker, taken out of a message so that moving it changes no hash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CacheMarker {
    /// Where in the message it stood, as a JSON pointer.
    pub pointer: String,
    #[serde(serialize_with = "crate::nesting::value")]
    pub value: Value,
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text { text } => Some(text),
            _ => None,
        }
    }

    pub fn as_tool_call(&self) -> Option<&ToolCall> {
        match self {
            Self::ToolCall(call) => Some(call),
            _ => None,
        }
    }

    pub fn as_tool_result(&self) -> Option<&ToolResult> {
        match self {
            Self::ToolResult(result) => Some(result),
            _ => None,
        }
    }
}
