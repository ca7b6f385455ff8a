use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use super::{picture, record_rich_run};
use crate::support::chat::{assistant, user};
use crate::support::events::pick;
use crate::support::{User, column};

/// Exports the sessions into a folder, and returns another user who has imported that.
pub(super) fn copied(me: &User, sessions: &[&str]) -> User {
    let other = User::new();
    let folder = other.sandbox.workspace();
    me.data_set("atif", &[sessions, &["--output", folder.to_str().unwrap()]].concat());
    let said = other.import();
    assert!(!said.contains("wakeline: ") && !said.contains("Passed over"), "{said}");
    other
}

/// What ATIF holds of the calls, tools and sub-agents, each with its parent's name.
pub(super) fn steps(me: &User, session: &str) -> Vec<Value> {
    let steps: Vec<Value> =
        serde_json::from_value(me.json(&["show", session])["steps"].take()).unwrap();
    let names = BTreeMap::from_iter(steps.iter().map(|it| (it["id"].as_str(), &it["name"])));
    let gist = |step: &Value| {
        let fields = match step["kind"].as_str()? {
            "model" => "name status usage cost_usd finish_reason error",
            "tool" => "name status arguments result",
            "agent" => "name",
            _ => return None,
        };
        Some(json!([pick(step, fields), names.get(&step["parent_id"].as_str())]))
    };
    steps.iter().filter_map(gist).collect()
}

#[test]
fn a_run_with_parallel_calls_errors_reasoning_and_an_image_imports_to_the_same_steps() {
    let me = User::new();
    record_rich_run(&me);
    let other = copied(&me, &[]);
    assert_eq!(steps(&other, "rich"), steps(&me, "rich"));
    assert_eq!(steps(&other, "rich").len(), 6);
    for field in ["started_at", "ended_at", "call_id"] {
        assert_eq!(column(&other.steps().into(), field), column(&me.steps().into(), field));
    }
    assert_eq!(other.examples(&[]), me.examples(&[]));
    let first = other.json(&["show", "rich", "--step", "1"]);
    assert_eq!(
        first["steps"][0]["output"][0],
        json!({"type": "reasoning", "text": "Both at once."})
    );

    let (documents, said) = me.data_set("atif", &[]);
    assert_eq!(
        column(&documents[0]["steps"], "source"),
        json!(["system", "user", "agent", "agent"])
    );
    assert!(
        said.contains("Left out 1 media file") && !documents[0].to_string().contains(&picture())
    );
}

#[test]
fn a_sub_agent_is_embedded_and_is_an_example_of_its_own() {
    let me = User::new();
    me.text(&["demo"]);
    let id = me.json(&["show", "last"])["session"]["id"].as_str().unwrap().to_owned();
    let other = copied(&me, &[&id]);
    assert_eq!(steps(&other, &id), steps(&me, &id));
    assert_eq!(other.json(&["show", &id])["session"]["scripted"], true);

    let [document] = me.data_set("atif", &[&id]).0.try_into().unwrap();
    let embedded = &document["subagent_trajectories"][0]["trajectory_id"];
    let reference = json!({"subagent_trajectory_ref": [{"trajectory_id": embedded}]}).to_string();
    assert!(document["steps"].to_string().contains(reference.trim_matches(['{', '}'])));
    assert_eq!(me.examples(&[&id]).len(), 2);
}

#[test]
fn a_history_that_starts_anew_does_so_again_after_an_import() {
    let me = User::new();
    let call = |id, messages: Value| json!({"type": "model_call", "id": id, "system": id, "messages": messages, "output": id});
    let compacted = json!([user("So far"), assistant("first"), user("Go on")]);
    me.report(
        "s",
        "coder",
        &[
            call("first", json!([user("A"), assistant("B"), user("C"), assistant("D"), user("E")])),
            call("second", compacted),
        ],
    );
    assert_eq!(me.examples(&[]).len(), 2);
    assert_eq!(copied(&me, &[]).examples(&[]), me.examples(&[]));
}

#[test]
fn a_rewind_is_still_one_after_an_import() {
    let me = User::new();
    let call = |id, messages: &[Value]| json!({"type": "model_call", "id": id, "messages": messages, "output": id});
    let after_one = |prompt| [user("A"), assistant("one"), user(prompt)];
    let calls =
        [call("one", &[user("A")]), call("two", &after_one("B")), call("three", &after_one("C"))];
    me.report("s", "coder", &calls);
    assert_eq!(me.examples(&[]).len(), 2);
    assert_eq!(copied(&me, &[]).examples(&[]), me.examples(&[]));
}

#[test]
fn an_export_adds_to_an_earlier_one_and_nothing_to_its_original() {
    let (me, other) = (User::new(), User::new());
    let mut messages = Vec::new();
    for (calls, id) in [(1, "one"), (2, "two")] {
        messages.push(user("Next"));
        me.report(
            "s",
            "coder",
            &[json!({"type": "model_call", "id": id, "messages": messages, "output": id})],
        );
        messages.push(assistant(id));
        let export = me.data_set("atif", &[]).0[0].to_string();
        for (user, is_skipped) in [(&me, true), (&other, false)] {
            user.save("s.json", &export);
            assert_eq!(user.import().contains("Passed over 1 exported session"), is_skipped);
            assert_eq!(user.json(&["show", "s"])["session"]["model_calls"], calls);
        }
    }
}

#[test]
fn an_id_names_no_file_outside_the_folder() {
    let me = User::new();
    let row = |id: &str| json!({"id": id, "messages": [user(id), assistant("Hi")]});
    me.import_rows(&[row("../up"), row("___up")]);
    let other = copied(&me, &[]);
    assert_eq!(fs::read_dir(other.sandbox.workspace()).unwrap().count(), 2);
    assert_eq!(other.json(&["sessions"]).as_array().unwrap().len(), 2);
    assert!(me.failure(&["export", "--format", "openai", "--output", "x"]).1.contains("--output"));
}

#[test]
fn an_import_takes_only_media_and_only_from_the_documents_folder() {
    let me = User::new();
    let png = [&b"\x89PNG\r\n\x1a\n"[..], &[7; 80]].concat();
    me.save("outside.png", &png);
    me.save("run/inside.png", &png);
    me.save("run/notes.png", "not a picture");
    let paths = ["inside.png", "../outside.png", "notes.png"];
    let images = paths
        .map(|path| json!({"type": "image", "source": {"media_type": "image/png", "path": path}}));
    let steps =
        json!([{"source": "user", "message": images}, {"source": "agent", "message": "Nice"}]);
    me.save("run/run.json", json!({"schema_version": "ATIF-v1.8", "steps": steps}).to_string());
    let said = String::from_utf8(me.output(&["import", "run/run.json"]).stderr).unwrap();
    assert!(said.contains("without 2 media files") && said.contains("../outside.png"), "{said}");
    assert_eq!(
        column(&me.examples(&[])[0][0]["content"], "type"),
        json!(["image_url", "text", "text"])
    );
}
