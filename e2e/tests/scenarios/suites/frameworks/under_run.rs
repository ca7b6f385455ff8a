//! Under `wakeline run` the proxy and the spans tell of the same calls, which count once.

use std::process::Command;

use super::{AGENT, TREE, script};
use crate::agents::framework::{python, python_beside_crewai};
use crate::lab::{Lab, scenario};
use crate::recording::{Counts, record};
use crate::task::{FAIL, WRITE};

#[test]
fn pydantic_ai_is_joined_by_response_ids() {
    assert_one_session(|lab| python(lab, "pydantic_ai_client.py", &[]));
}

#[test]
fn llama_index_is_joined_with_no_ids() {
    assert_one_session(|lab| python(lab, "llama_index_client.py", &[]));
}

#[test]
fn langgraph_is_joined_with_its_mcp_tool() {
    assert_one_session(|lab| python(lab, "langgraph_client.py", &[]));
}

#[test]
fn crewai_is_joined_with_tools_that_have_no_ids() {
    assert_one_session(|lab| {
        let mut client = python_beside_crewai(lab, "crewai_client.py", &[]);
        client.env("CREWAI_DISABLE_TELEMETRY", "true");
        client
    });
}

#[test]
fn the_wire_gives_the_counts_that_spans_lack() {
    assert_one_session(|lab| python(lab, "opentelemetry_client.py", &["openai_v2"]));
}

fn assert_one_session(client: fn(&Lab) -> Command) {
    scenario(script(), |lab| {
        let recording = record(lab, &client(lab));

        recording.assert_tree(&TREE.replacen("shell", "shell\n        files: A hello.txt", 1));
        recording.audit_report(lab, Counts::All, &["proxy", "otlp"]);
        recording.assert_printed(WRITE);
        recording.assert_failed(FAIL);
        assert_eq!([recording.session.agent, recording.session.status], [AGENT, "succeeded"]);
    });
}
