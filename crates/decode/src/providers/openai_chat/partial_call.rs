//! Where one streamed tool call ends and the next begins. Some providers give every call the
//! index 0, or none, and some give no id either.

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::brackets::Brackets;
use crate::json::Read;

#[derive(Default)]
pub(super) struct PartialCall {
    pub(super) json: Value,
    /// Of the arguments, in bytes. Parsing them anew for each fragment would take quadratic time.
    scanned: usize,
    brackets: Brackets,
    /// Known once their brackets have closed.
    are_arguments_whole: Option<bool>,
}

impl PartialCall {
    /// Whether a fragment under the same index starts another call.
    pub(super) fn ends_before(&mut self, fragment: &Value) -> bool {
        let (old, new) = (&self.json["function"], &fragment["function"]);
        if old["name"].is_blank() || new["name"].is_blank() {
            return false;
        }
        let ids = self.json["id"].text().zip(fragment["id"].text());
        if ids.is_some_and(|(old, new)| old != new) || old["name"] != new["name"] {
            return true;
        }
        !new["arguments"].is_blank() && self.has_whole_arguments()
    }

    fn has_whole_arguments(&mut self) -> bool {
        let arguments = &self.json["function"]["arguments"];
        let Some(text) = arguments.as_str() else { return arguments.is_object() };
        let unseen = text.as_bytes().get(self.scanned..).unwrap_or_default();
        unseen.iter().for_each(|byte| self.brackets.track(*byte));
        self.scanned = text.len();
        if self.brackets.are_closed() && unseen.trim_ascii_end().ends_with(b"}") {
            let parses = || serde_json::from_str::<IgnoredAny>(text).is_ok();
            return *self.are_arguments_whole.get_or_insert_with(parses);
        }
        self.are_arguments_whole == Some(true)
    }
}
