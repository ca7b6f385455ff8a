//! The last event normally holds the whole response. The items are still built up on the way, for
//! a stream that is cut, and for Codex's backend, which ends with an empty `output`.

use serde_json::Value;

use super::delta::Delta;
use crate::json::{Grow, Read};
use crate::providers::assembler::{Assembler, Blocks};
use crate::wire::Event;

#[derive(Default)]
pub(super) struct Events {
    response: Value,
    items: Blocks<Item>,
    ended: bool,
}

#[derive(Default)]
struct Item {
    value: Value,
    done: bool,
}

impl Assembler for Events {
    fn push(&mut self, event: Event) {
        let kind = event.kind().trim_start_matches("response.").to_owned();
        let mut data = event.data;
        let index = data["output_index"].count();
        match kind.as_str() {
            "output_item.added" => self.items.open(index).value = data.remove("item"),
            "output_item.done" => {
                *self.unfinished_item(index) = Item { value: data.remove("item"), done: true };
            }
            "completed" | "incomplete" | "failed" | "cancelled" | "done" => {
                self.ended = true;
                self.response.overlay(data.remove("response"));
                self.settle_status(&kind);
            }
            _ => match kind.strip_suffix(".delta").and_then(Delta::named) {
                Some(delta) => delta.apply(&data, &mut self.unfinished_item(index).value),
                None => self.response.overlay(data.remove("response")),
            },
        }
    }

    fn carries_output(&self, event: &Event) -> bool {
        let item = &event.data["item"];
        event.data["delta"].text().is_some()
            || self.carries_tool_call(event)
            || !item["content"].or(&item["summary"]).is_blank()
    }

    fn carries_tool_call(&self, event: &Event) -> bool {
        event.data["item"]["type"].as_str().is_some_and(|kind| kind.ends_with("_call"))
    }

    fn may_end_tool_call(&self, event: &Event) -> bool {
        event.kind().ends_with(".done")
    }

    fn is_complete(&self) -> bool {
        self.ended
    }

    fn finish(self: Box<Self>) -> Value {
        let mut response = self.response;
        if response["output"].is_blank() {
            let items = self.items.into_vec().into_iter().map(|item| item.value);
            *response.field("output") = items.filter(Value::is_object).collect();
        }
        response
    }
}

impl Events {
    fn unfinished_item(&mut self, index: Option<u64>) -> &mut Item {
        if self.items.at(index).done { self.items.open(index) } else { self.items.at(index) }
    }

    /// Sparse servers leave the status out of the last event, whose name says it anyway.
    fn settle_status(&mut self, last_event: &str) {
        let status = self.response.field("status");
        if status.is_blank() || *status == "in_progress" {
            *status = if last_event == "done" { "completed" } else { last_event }.into();
        }
    }
}
