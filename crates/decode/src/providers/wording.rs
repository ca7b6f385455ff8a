use serde_json::{Value, json};

/// How an API writes a user's text.
#[derive(Clone, Copy)]
pub(crate) struct Wording {
    /// The field of a message that holds its blocks.
    pub field: &'static str,
    pub block: fn(&str) -> Value,
    /// Whether a string may stand in place of the blocks.
    pub takes_bare_text: bool,
}

impl Wording {
    pub(super) const TYPED: Self = Self {
        field: "content",
        block: |text| json!({ "type": "text", "text": text }),
        takes_bare_text: true,
    };

    pub(super) const fn untyped(field: &'static str) -> Self {
        Self { field, block: |text| json!({ "text": text }), takes_bare_text: false }
    }
}
