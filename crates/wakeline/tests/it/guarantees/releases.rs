//! What a release has stored opens whole in every later one.

use serde_json::{Value, json};

use crate::support::chat::{self, PICTURE, answer, assistant, call, delta, last_events, user};
use crate::support::endpoint::Endpoint;
use crate::support::events::{event, model_call, tool_call};
use crate::support::release::{CLICKHOUSE, HOME, Release};
use crate::support::{Answer, User};
use crate::{alerts, dialects, import, mcp};

/// Neither the passing of time nor new list prices may change an answer.
const SETTINGS: &str = "
retention.metadata_days = 0
prices.models.gpt-4o = { input = 2.5, output = 10 }
prices.models.claude-sonnet-4-5 = { input = 3, output = 15, cache_read = 0.3 }
";

#[test]
fn the_home_of_each_release_gives_the_answers_that_it_gave_then() {
    for release in Release::all() {
        let me = release.user();
        release.assert_answers(&me, "as it was");
        me.text(&["store", "rebuild"]);
        release.assert_answers(&me, "rebuilt");
    }
}

#[test]
fn the_home_of_each_release_takes_more_and_knows_what_it_has_and_has_erased() {
    for release in Release::all() {
        let me = release.user();
        me.text(&["store", "check"]);
        let calls = me.counts()[0].as_u64().unwrap();
        import_old_files(&me);
        assert_eq!(me.counts()[0], calls);

        let run = me.run(&[]);
        let (call, answer) = chat::hello();
        run.exchange(call, answer);
        run.stop();
        assert_eq!(me.counts()[0], calls + 1);
    }
}

#[test]
fn this_version_has_its_stores_among_them() {
    assert_eq!([HOME, CLICKHOUSE].map(|it| Release::of_this_version().has(it)), [true; 2]);
}

#[test]
#[ignore = "writes into the source tree, once for each release"]
fn keep_the_home_of_this_version() {
    let hook = Endpoint::start();
    let me = User::with_settings(
        &(SETTINGS.to_owned() + &alerts::settings(&hook, "type = 'llm_error'")),
    );
    record_runs(&me, &hook);
    import_old_files(&me);
    add_what_people_do(&me);
    me.sets(SETTINGS);

    let release = Release::of_this_version();
    release.keep_answers(&me, questions(&me));
    release.keep(HOME, &me.sandbox.wakeline_home());
}

fn record_runs(me: &User, hook: &Endpoint) {
    me.sh("echo old > kept.txt");
    me.has_agent_run(&["echo new > kept.txt", "echo more > added.txt"]);
    me.text(&["tag", "last", "changes-files"]);

    let run = me.run(&["--agent", "viewer", "--tag", "team=search"]);
    let picture = json!({"type": "image_url", "image_url": {"url": PICTURE}});
    let mut messages = vec![json!({"role": "user", "content": [picture]})];
    let stream = [&[delta("一个"), delta("像素")][..], &last_events()].concat();
    run.exchange(call(&messages), Answer::events(&stream));
    // Long enough to be stored as a tree.
    messages.extend((0..80).flat_map(|it| [assistant("Go on."), user(&format!("Line {it}"))]));
    run.exchange(call(&messages), answer(assistant("Seen.")));
    run.exchange(call(&[user("Fail")]), Answer::json(400, json!({"error": {"message": "no"}})));
    alerts::wait_for(hook, 1);
    run.stop();

    me.text(&["exec", "--content", "metadata", "--", "echo", "not kept"]);
    let script = mcp::server(&[mcp::answer(1, "four")]);
    let mut relay = mcp::wrap::wrap(me, &[], &script);
    mcp::wrap::converse(
        &mut relay,
        &mcp::call(1, "double", json!({"a": 2})),
        &mcp::answer(1, "four"),
    );
    relay.hang_up();
}

pub(crate) fn import_old_files(me: &User) {
    use import::claude_code::{block, prompt, text};
    let log = [prompt(0, "Where is the harbour?"), block(1, "a", text("To the north."), 5)];
    me.save("logs/claude.jsonl", import::jsonl(&log));
    let span = dialects::chat((1, 0), 0, (100, 10), json!({"gen_ai.prompt": "Count the boats"}));
    me.save("logs/spans.json", dialects::traces(&[span]).to_string());
    for session in ["events", "erased"] {
        let events = [
            model_call((0, 1), json!({"id": "call"})),
            event("thought", (1, 0), json!({"id": "thought", "text": "The tide is out"})),
            tool_call((2, 1), "moor", "error"),
        ];
        let named =
            events.map(|it| crate::support::events::with(it, json!({"session_id": session})));
        me.save(&format!("logs/{session}.jsonl"), import::jsonl(&named));
    }
    me.text(&["import", "logs"]);
}

fn add_what_people_do(me: &User) {
    me.text(&["note", "events", "Worth a look"]);
    me.text(&["pin", "events"]);
    me.text(&["interruption", "resolve", "--all", "--note", "Known"]);
    me.text(&["prune", "--session", "erased", "--yes"]);
    me.text(&["access", "create", "ci", "--role", "ingest"]);
    me.text(&["--project", "other", "import", "logs/claude.jsonl"]);
}

fn questions(me: &User) -> Vec<String> {
    let general = [
        "sessions --limit 0",
        "sessions --project other",
        "token --period all --by agent",
        "interruption list",
        "alert list",
        "access list",
        "audit --limit 0",
        "search harbour",
        "search 像素",
    ];
    let mut questions = Vec::from_iter(general.map(str::to_owned));
    for session in me.json(&["sessions"]).as_array().unwrap() {
        let id = session["id"].as_str().unwrap();
        questions.push(format!("show {id}"));
        let steps = me.json(&["show", id])["steps"].take();
        let step = |it: &Value| format!("show {id} --step {}", it["id"].as_str().unwrap());
        questions.extend(steps.as_array().unwrap().iter().map(step));
        if session["tags"].get("changes-files").is_some() {
            questions.push(format!("checkpoint diff --session {id}"));
        }
    }
    questions
}
