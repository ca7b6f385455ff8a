use serde_json::json;

use super::{RULES, command, delivered, task};
use crate::support::{Answer, Call, User, chat, column, wait_until};

#[test]
fn a_call_waits_under_its_tool_and_passes_unchanged_once_approved() {
    let user = User::with_settings(RULES);
    let mut run = user.run(&["--heal"]);
    let waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(command("c1", "rm -r out\x1b[2J"));
    run.process.wait_for_notice("shell waits for you");

    let listed = user.text(&["approve"]);
    assert!(listed.contains("rm -r out\\u{1b}[2J") && listed.contains("deleting"), "{listed}");
    let asked = &user.steps_of_kind("approval")[0];
    assert_eq!(asked["status"], "unanswered");
    assert_eq!(asked["parent_id"], user.steps_of_kind("tool")[0]["id"]);

    user.answer_approval(&[]);
    assert_eq!(waiting.response(), delivered(command("c1", "rm -r out\x1b[2J")));
    assert_eq!(column(&user.steps_of_kind("approval"), "decision"), json!(["approved"]));
    assert_eq!(user.json(&["approve"]), json!([]));
}

#[test]
fn what_no_rule_holds_passes_byte_for_byte_and_so_does_an_error() {
    let user = User::with_settings(RULES);
    let run = user.run(&["--heal"]);
    let stream =
        || Answer::events(&[[chat::delta("Hi")].as_slice(), &chat::last_events()].concat());
    for answer in [stream as fn() -> Answer, || command("c1", "ls")] {
        let waiting = user.upstream.begin(&run.url, task());
        assert_eq!(user.upstream.answer_next(answer()).as_bytes(), task().body);
        assert_eq!(waiting.response(), delivered(answer()));
    }
    let waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(Answer::json(401, "no key"));
    assert_eq!(waiting.response(), (401, "no key".to_owned()));
}

#[test]
fn after_a_denial_the_model_is_asked_again_in_one_thread_and_keeps_the_note() {
    let user = User::with_settings(RULES);
    let run = user.run(&["--heal"]);
    let waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(command("c1", "rm -r src"));
    user.answer_approval(&["--deny", "--reason", "we need src"]);
    let again = user.upstream.answer_next(command("c2", "ls"));
    assert!(again.contains("rm -r src") && again.contains("we need src"), "{again}");
    assert_eq!(waiting.response(), delivered(command("c2", "ls")));

    let history =
        [chat::user("tidy up"), chat::tool_call("c2", "ls"), chat::tool_result("c2", "a")];
    let waiting = user.upstream.begin(&run.url, chat::call(&history));
    let later = user.upstream.answer_next(chat::answer(chat::assistant("Done.")));
    assert_eq!((waiting.response().0, later.matches("we need src").count()), (200, 1));

    let threads = column(&user.steps_of_kind("model"), "thread");
    assert_eq!(threads, json!([threads[0], threads[0], threads[0]]));
    assert_eq!(threads[0]["kind"], "main");
    assert_eq!(column(&user.steps_of_kind("tool"), "status"), json!(["cancelled", "ok"]));
}

#[test]
fn a_time_out_denies_and_a_model_that_insists_is_stopped() {
    let user =
        User::with_settings(&format!("[heal.approve]\ntimeout = '10ms'\ndenials = 2\n{RULES}"));
    let run = user.run(&["--heal"]);
    let waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(command("c1", "rm a"));
    assert!(user.upstream.answer_next(command("c2", "rm a")).contains("Nobody approved it"));
    let (status, refusal) = waiting.response();
    assert!(status == 400 && refusal.contains("denial 2 in a row"), "{refusal}");
    assert_eq!(run.process.hang_up().0, Some(123));
    assert_eq!(column(&user.steps_of_kind("approval"), "decision"), json!(["denied", "denied"]));
}

#[test]
fn an_agent_that_tires_of_waiting_and_tries_again_asks_nobody_twice() {
    let user = User::with_settings(RULES);
    let proxy = user.proxy_with(&["--heal", "--upstream", &user.upstream.url]);
    let waiting = user.upstream.begin(&proxy.url, task());
    user.upstream.answer_next(command("c1", "rm a"));
    user.approval();
    waiting.give_up();
    user.answer_approval(&[]);
    assert_eq!(
        user.upstream.begin(&proxy.url, task()).response(),
        delivered(command("c1", "rm a"))
    );

    let waiting = user.upstream.begin(&proxy.url, task());
    user.upstream.answer_next(command("c2", "ls"));
    assert_eq!(waiting.response(), delivered(command("c2", "ls")), "an approval is used once");
}

#[test]
fn each_form_of_reply_is_read_and_one_that_cannot_be_is_held() {
    let user = User::with_settings(RULES);
    let proxy = user.proxy_with(&["--heal", "--upstream", &user.upstream.url]);
    let tool_use =
        json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "rm a"}});
    let choices =
        [chat::assistant("No."), chat::tool_call("c", "rm a")].map(|it| json!({"message": it}));
    let messages = || Call::new("/v1/messages", json!({"messages": [chat::user("tidy up")]}));
    for (call, answer, tool) in [
        (messages(), Answer::json(200, json!({"content": [tool_use]})), "Bash"),
        (task(), chat::answer(chat::assistant("Tidying.\n```sh\nrm a\n```")), "sh"),
        (task(), Answer::json(200, json!({"choices": choices})), "shell"),
        (task(), Answer::json(200, json!({"run": "anything"})), "unreadable reply"),
    ] {
        let waiting = user.upstream.begin(&proxy.url, call);
        user.upstream.answer_next(answer);
        assert_eq!(user.approval()["tool"], tool);
        user.answer_approval(&[]);
        assert_eq!(waiting.response().0, 200);
    }
}

#[test]
fn a_dry_run_records_and_rules_without_healing_are_said_to_be_idle() {
    let user = User::with_settings(RULES);
    let run = user.run(&["--heal=dry-run"]);
    run.exchange(task(), command("c1", "rm a"));
    wait_until(|| column(&user.steps_of_kind("heal"), "name") == json!(["hold"]));
    assert_eq!(user.steps_of_kind("approval"), json!([]));

    let run = user.run(&[]);
    run.exchange(task(), command("c1", "rm a"));
    assert!(run.process.hang_up().1.contains("hold nothing without `--heal`"));
}

#[test]
fn the_model_is_not_asked_again_beyond_a_limit() {
    let user = User::with_settings(RULES);
    let run = user.run(&["--heal", "--max-steps", "1"]);
    let waiting = user.upstream.begin(&run.url, task());
    user.upstream.answer_next(command("c1", "rm -r src"));
    user.answer_approval(&["--deny"]);
    let (status, body) = waiting.response();
    assert!(status == 400 && body.contains("has reached its"), "{body}");
}
