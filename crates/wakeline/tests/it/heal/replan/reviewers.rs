use http::Response;
use serde_json::json;

use super::*;
use crate::support::endpoint::{Endpoint, status};
use crate::support::{is_running, wait_until};

const KEY: &str = "a-dummy-key-of-the-reviewer";

fn reviewed_by(reviewer: &str) -> User {
    User::with_settings(&format!("[heal.replan.reviewer]\n{reviewer}"))
}

/// It tells its pid in the file `asked`, and answers once there is a file `verdict`.
fn slowly_reviewed() -> User {
    reviewed_by(
        r#"command = ['sh', '-c', 'cd; echo $$ > asked; until cat verdict; do sleep 0.01; done']"#,
    )
}

fn pid_of_reviewer(me: &User) -> String {
    let read = || std::fs::read_to_string(me.sandbox.home().join("asked")).unwrap_or_default();
    wait_until(|| read().ends_with('\n'));
    read().trim().to_owned()
}

/// The notes that an agent gets for two failures.
fn notes_of(me: &User) -> Vec<String> {
    let mut command = me.command(&["proxy", "--heal", "--listen", "127.0.0.1:0"]);
    command.args(["--upstream", &me.upstream.url]).env("REVIEWER_KEY", KEY);
    let proxy = me.listening(command);
    let mut agent = Agent::new(&proxy);
    agent.runs("cat .env", &format!("TOKEN=ghp_{}", "a1B2".repeat(9)));
    agent.fails(2);
    let notes = agent.finishes();
    proxy.stop();
    notes
}

#[test]
fn a_model_reviews_a_redacted_summary_and_its_cost_is_recorded() {
    let endpoint = Endpoint::start();
    endpoint.answer_by(|request| {
        Response::new(match request.contains("max_tokens") {
            false => {
                r#"{"model": "gpt-4o", "usage": {"prompt_tokens": 1000, "completion_tokens": 100}, "choices": [{"finish_reason": "stop",
                "message": {"content": "{\"verdict\": \"change_course\", \"advice\": \"Use the mirror.\"}"}}]}"#
            }
            true => {
                r#"{"model": "claude-haiku-4-5", "usage": {"input_tokens": 1000, "output_tokens": 100}, "stop_reason": "end_turn",
                "content": [{"type": "text", "text": "{\"verdict\": \"change_course\", \"advice\": \"Use the mirror.\"}"}]}"#
            }
        })
    });
    for (api, path, header) in [
        ("openai", "/v1/chat/completions", "authorization"),
        ("anthropic", "/v1/messages", "x-api-key"),
    ] {
        let url = &endpoint.url;
        let me = reviewed_by(&format!(
            "url = '{url}/v1'\nmodel = 'm'\napi = '{api}'\nkey_env = 'REVIEWER_KEY'"
        ));
        assert!(notes_of(&me)[0].ends_with("says: Use the mirror."));

        let asked = endpoint.requests().pop().unwrap();
        assert!(asked.path == path && asked.headers[header].to_str().unwrap().ends_with(KEY));
        assert!(asked.body.contains("Fetch the report") && asked.body.contains("[redacted:"));
        assert!(!asked.body.contains("ghp_") && !me.all_stored().contains(KEY));
        let steps = me.steps();
        let calls = Vec::from_iter(steps.iter().filter(|it| it["kind"] == "model"));
        let [aside] = Vec::from_iter(calls.iter().filter(|it| it["thread"]["kind"] == "side"))[..]
        else {
            panic!("{calls:?}")
        };
        assert!(calls.len() == 5 && aside["cost_usd"].as_f64().unwrap() > 0.0, "{calls:?}");
        assert_eq!(actions(&me)[0]["attributes"]["verdict"], "change_course");
    }
}

#[test]
fn a_reviewer_that_fails_leaves_the_plain_note() {
    let endpoint = Endpoint::start();
    endpoint.answer_by(|_| status(500));
    let model = format!("url = '{}'\nmodel = 'm'", endpoint.url);
    for (reviewer, cause) in [
        (model.as_str(), "m gave no answer"),
        (&format!("{model}\nkey_env = 'UNSET'"), "UNSET is not set"),
        ("command = ['echo', 'give up']", "no verdict"),
        ("command = ['false']", "false failed"),
        ("command = ['sleep', '100']\ntimeout = '50ms'", "timed out"),
    ] {
        let me = reviewed_by(reviewer);
        assert!(notes_of(&me)[0].ends_with("A different approach may."));
        let error = &actions(&me)[0]["attributes"]["reviewer_error"];
        assert!(error.as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn a_reviewer_may_let_the_agent_go_on() {
    let me = reviewed_by(r#"command = ['echo', '{"verdict": "continue"}']"#);
    assert_eq!(notes_of(&me), [""; 0]);
    assert_eq!(
        actions(&me)[0]["attributes"],
        json!({"trigger": "repeated_error", "replan": 1, "verdict": "continue"})
    );
}

#[test]
fn the_example_reviewer_advises_and_then_gives_up() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/python/reviewer.py");
    let me = reviewed_by(&format!("command = ['python3', '{example}']"));
    let run = me.run(&["--heal"]);
    let mut agent = Agent::new(&run);
    agent.fails(2);
    assert!(agent.runs(FETCH, FORBIDDEN)[5]["content"].as_str().unwrap().contains("a local copy"));
    agent.fails(2);
    let said = agent.is_refused(&me);
    assert!(said.contains("Only a person can grant this access") && !said.contains(".."), "{said}");
    assert_eq!(run.process.hang_up().0, Some(123));
}

#[test]
fn a_request_that_is_sent_again_waits_for_the_review_under_way() {
    let me = slowly_reviewed();
    let proxy = me.proxy_with(&["--upstream", &me.upstream.url, "--heal"]);
    let mut agent = Agent::new(&proxy);
    agent.fails(2);
    let first = me.upstream.begin(&proxy.url, agent.call());
    pid_of_reviewer(&me);
    first.give_up();

    let second = me.upstream.begin(&proxy.url, agent.call());
    wait_until(|| actions(&me).len() == 1);
    me.sh(
        r#"cd; echo '{"verdict": "change_course", "advice": "Use the mirror."}' > v; mv v verdict"#,
    );
    assert!(me.upstream.answer_next(answer(assistant("Done."))).contains("Use the mirror."));
    assert_eq!(second.response().0, 200);
}

#[test]
fn a_stop_ends_the_review_under_way() {
    let me = slowly_reviewed();
    let run = me.run(&["--heal"]);
    let mut agent = Agent::new(&run);
    agent.fails(2);
    let waiting = me.upstream.begin(&run.url, agent.call());
    let reviewer = pid_of_reviewer(&me);
    me.text(&["steer", "last", "stop", "Enough."]);

    let (status, said) = waiting.response();
    assert!(status == 400 && said.contains(r#"it: Enough.""#), "{said}");
    assert_eq!(actions(&me)[0]["output"], "Called off, as the session was stopped");
    wait_until(|| !is_running(&reviewer));
}
