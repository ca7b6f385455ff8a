//! `retention.sample_thoughts`.

use serde_json::{Value, json};

use crate::support::User;
use crate::support::events::event;

fn events() -> Vec<Value> {
    let of_kind = |(kind, number): (&str, i64)| {
        let id = format!("{kind}-{number}");
        event(kind, (number, 0), json!({"id": id, "name": id, "text": "hm", "result": "ok"}))
    };
    let kinds = ["thought", "tool_result", "state_change"];
    kinds.into_iter().flat_map(|kind| (0..200).map(move |it| (kind, it))).map(of_kind).collect()
}

/// The ids of the steps of each kind, and how many thoughts were left out.
fn outcome(me: &User) -> ([Vec<Value>; 3], u64) {
    let shown = me.json(&["show", "s"]);
    let ids = ["thought", "tool", "state_change"].map(|kind| {
        let steps = shown["steps"].as_array().unwrap().iter().filter(|step| step["kind"] == kind);
        steps.map(|step| step["id"].clone()).collect()
    });
    (ids, shown["session"]["skipped_thoughts"].as_u64().unwrap())
}

#[test]
fn only_thoughts_are_sampled_the_same_ones_everywhere_and_each_is_counted_once() {
    let [me, other] = [(); 2].map(|()| User::with_settings("retention.sample_thoughts = 0.25"));
    me.report("s", "coder", &events());
    for part in events().chunks(150).rev().chain([&events()[..]]) {
        other.report("s", "coder", part);
    }
    let ([thoughts, tools, changes], skipped) = outcome(&me);
    assert!((30..70).contains(&thoughts.len()), "{}", thoughts.len());
    assert_eq!([thoughts.len() + skipped as usize, tools.len(), changes.len()], [200; 3]);
    assert_eq!(outcome(&other), outcome(&me));
    assert!(me.text(&["show", "s"]).contains(&format!("{skipped} thoughts sampled out")));
}
