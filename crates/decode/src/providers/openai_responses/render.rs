use serde_json::{Value, json};

use super::delta::Delta;
use crate::json::{Grow, Read};
use crate::wire::Event;

/// An event's name without `response.`, and its fields.
type Draft = (String, Value);

/// A list of parts in an item.
struct List {
    key: &'static str,
    index_key: &'static str,
    event: &'static str,
}

const LISTS: [List; 2] = [
    List { key: "summary", index_key: "summary_index", event: "reasoning_summary_part" },
    List { key: "content", index_key: "content_index", event: "content_part" },
];

pub(super) fn events(response: &Value) -> Vec<Event> {
    let opening = response.masked(&json!({"status": "in_progress", "output": [], "usage": null}));
    let ending = response["status"].as_str().filter(|it| matches!(*it, "incomplete" | "failed"));
    let items = response["output"].items().iter().enumerate();
    let mut drafts = vec![draft("created", "response", opening)];
    drafts.extend(items.flat_map(|(index, item)| placed(item_events(item), "output_index", index)));
    drafts.push(draft(ending.unwrap_or("completed"), "response", response.clone()));

    let event = |(number, (name, fields)): (usize, Draft)| {
        Event::typed(&format!("response.{name}"), fields.with("sequence_number", number))
    };
    drafts.into_iter().enumerate().map(event).collect()
}

fn item_events(item: &Value) -> Vec<Draft> {
    let mut start = emptied(item).masked(&json!({"status": "in_progress"}));
    let mut growth = text_events(item);
    for list in LISTS.iter().filter(|list| item[list.key].is_array()) {
        *start.field(list.key) = json!([]);
        for (index, part) in item[list.key].items().iter().enumerate() {
            growth.extend(placed(part_events(list, part), list.index_key, index));
        }
    }
    let mut drafts = vec![draft("output_item.added", "item", start)];
    drafts.extend(placed(growth, "item_id", item["id"].clone()));
    drafts.push(draft("output_item.done", "item", item.clone()));
    drafts
}

fn part_events(list: &List, part: &Value) -> Vec<Draft> {
    let annotations = part["annotations"].items().iter().enumerate().map(|(index, annotation)| {
        let fields = json!({"annotation_index": index, "annotation": annotation});
        ("output_text.annotation.added".to_owned(), fields)
    });
    let start = emptied(part).masked(&json!({"annotations": []}));
    let mut drafts = vec![draft(format!("{}.added", list.event), "part", start)];
    drafts.extend(text_events(part).into_iter().chain(annotations));
    drafts.push(draft(format!("{}.done", list.event), "part", part.clone()));
    drafts
}

fn text_events(holder: &Value) -> Vec<Draft> {
    let Some(&Delta { name, key, .. }) = Delta::filling(holder) else { return Vec::new() };
    let delta = holder.only(&["logprobs"]).with("delta", holder[key].clone());
    let done = holder.only(&[key, "logprobs", "name"]);
    vec![(format!("{name}.delta"), delta), (format!("{name}.done"), done)]
}

/// An item or part before its delta.
fn emptied(holder: &Value) -> Value {
    holder.masked(&Delta::filling(holder).map(|delta| (delta.key, "")).into_iter().collect())
}

fn draft(name: impl Into<String>, key: &str, value: Value) -> Draft {
    (name.into(), Value::Null.with(key, value))
}

/// Says in each event where it belongs.
fn placed(drafts: Vec<Draft>, key: &str, place: impl Into<Value>) -> impl Iterator<Item = Draft> {
    let place = place.into();
    drafts.into_iter().map(move |(name, fields)| (name, fields.with(key, place.clone())))
}
