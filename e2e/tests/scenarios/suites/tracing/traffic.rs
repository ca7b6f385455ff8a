//! Calls in every shape are read whole, and one with a hole in it is never guessed.

use serde_json::json;

use super::gate::{self, GATE};
use super::tracer::{Held, Tracer};
use super::{audit, record_from_kernel};
use crate::agents::shell_agent::{command, script, shell};
use crate::lab::scenario;
use crate::provider::{Route, Script, Turn};
use crate::task::{PROMPT, WRITE};
use crate::usage::Usage;

const MEGABYTE: usize = 1 << 20;

#[test]
fn a_stream_to_curl_over_http2() {
    let body = json!({
        "model": "gpt-4o",
        "messages": [{ "role": "user", "content": PROMPT }],
        "tools": [{ "type": "function", "function": { "name": "shell" } }],
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    scenario(script(&[]), |lab| {
        let mut curl = lab.command("curl");
        curl.args(["-sSf", "--http2", "--json", &body.to_string()]);

        let recording =
            record_from_kernel(lab, curl.arg("https://api.openai.com/v1/chat/completions"));

        assert_eq!(lab.provider.model_requests()[0].version, "HTTP/2.0");
        recording.audit_bills(lab);
        recording.assert_sources_are(&["ebpf"]);
    });
}

#[test]
fn plain_http_to_a_local_server() {
    scenario(script(&[WRITE.line]), |lab| {
        let address = Route::BaseUrl.address().to_string();

        audit(lab, &record_from_kernel(lab, command(lab).args(["--local", &address])));

        assert!(lab.provider.model_requests().iter().all(|it| it.route == Route::BaseUrl));
    });
}

#[test]
fn gzip_in_both_directions() {
    scenario(script(&[WRITE.line]), |lab| {
        audit(lab, &record_from_kernel(lab, command(lab).arg("--gzip")));
    });
}

#[test]
fn a_request_of_several_megabytes_in_one_write() {
    scenario(script(&[WRITE.line, "seq 600000"]), |lab| {
        let recording = record_from_kernel(lab, &command(lab));

        assert!(lab.provider.model_requests()[2].text.len() > 4 * MEGABYTE);
        audit(lab, &recording);
    });
}

#[test]
fn a_connection_that_was_open_before_the_tracer_came() {
    scenario(script(&[GATE, WRITE.line]), |lab| {
        let mut agent = Held::start(&mut command(lab));
        agent.release();
        gate::wait_for_agent(lab);

        let tracer = Tracer::follow(lab, &agent);
        gate::open(lab);
        agent.finish();

        let recording = tracer.finish();
        let billed = Vec::from_iter(lab.provider.bills().iter().map(|bill| bill.usage));
        assert_eq!(recording.usages(), billed[1..]);
        recording.assert_ran(WRITE);
        assert!(!recording.deeds().iter().any(|deed| deed.starts_with("connect")));
    });
}

#[test]
fn a_reply_that_overflows_the_ring_is_incomplete() {
    let flood = Turn::say(&"word ".repeat(MEGABYTE));
    scenario(Script::new(PROMPT, [shell(GATE), flood]), |lab| {
        lab.configure("trace.ring_mb = 1");
        let mut agent = Held::start(&mut command(lab));
        let tracer = Tracer::follow(lab, &agent);
        agent.release();
        gate::wait_for_agent(lab);

        tracer.frozen(|| {
            gate::open(lab);
            agent.finish();
        });

        let recording = tracer.finish();
        assert_eq!(recording.usages(), [lab.provider.bills()[0].usage, Usage::default()]);
        let cut = recording.model_steps().last().unwrap();
        assert!(cut.problem.is_some(), "{cut:#?}");
        assert_eq!(cut.as_model().unwrap().estimated_usage, None);
        assert!(recording.session.vitals["lost_events"].as_u64() > Some(0));
        assert_eq!(recording.count_of("agent_crash"), None);
    });
}
