//! Small programs on the providers' SDKs, from the `clients` folder.

use std::process::Command;

use serde_json::json;

use crate::agents::sdk::{node, python};
use crate::lab::{Lab, scenario};
use crate::provider::{Route, Script, Turn};
use crate::recording::record;
use crate::task::{ANSWER, PROMPT, WRITE};
use crate::usage::Usage;

#[test]
fn openai_in_python() {
    assert_records_tool_call(python, "openai_client.py");
}

#[test]
fn anthropic_in_python() {
    assert_records_tool_call(python, "anthropic_client.py");
}

#[test]
fn google_in_python() {
    assert_records_tool_call(python, "google_client.py");
}

#[test]
fn openai_in_node() {
    assert_records_tool_call(node, "openai_client.mjs");
}

#[test]
fn anthropic_in_node() {
    assert_records_tool_call(node, "anthropic_client.mjs");
}

#[test]
fn google_in_node() {
    assert_records_tool_call(node, "google_client.mjs");
}

#[test]
fn langchain_keeps_asking_for_usage_when_the_user_set_no_base_url() {
    scenario(Script::asides_only(), |lab| {
        let recording = record(lab, python(lab, "langchain_client.py").arg(PROMPT));

        let [bill] = lab.provider.bills().try_into().unwrap();
        assert_eq!(recording.session.totals.usage, bill.usage);
    });
}

#[test]
fn langchain_under_a_base_url_gets_an_estimate_kept_apart() {
    scenario(Script::asides_only(), |lab| {
        let mut command = python(lab, "langchain_client.py");
        command.arg(PROMPT).env("OPENAI_BASE_URL", Route::BaseUrl.url() + "/v1");

        let recording = record(lab, &command);

        let [request] = lab.provider.model_requests().try_into().unwrap();
        assert_eq!(request.body.get("stream_options"), None);
        let [call] = recording.model_calls().collect::<Vec<_>>().try_into().unwrap();
        let estimate = call.estimated_usage.unwrap();
        assert!(estimate.input_tokens > Some(0) && estimate.output_tokens > Some(0));
        assert_eq!(call.usage.unwrap_or_default(), Usage::default());
        assert_eq!(recording.session.totals.usage, Usage::default());
    });
}

fn assert_records_tool_call(interpreter: fn(&Lab, &str) -> Command, client: &str) {
    let turns = [Turn::call("shell", json!({ "command": WRITE.line })), Turn::say(ANSWER)];

    scenario(Script::new(PROMPT, turns), |lab| {
        let recording = record(lab, interpreter(lab, client).arg(PROMPT));

        recording.assert_tree(
            "
            model
              shell
                files: A hello.txt
            model",
        );
        recording.audit(lab);
        assert!(recording.model_calls().all(|call| call.cost_usd > Some(0.0)));
    });
}
