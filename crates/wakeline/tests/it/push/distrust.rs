//! What a sender cannot do to a server.

use serde_json::{Value, json};

use super::{Team, one_call, say, sessions};
use crate::support::chat::{answer, assistant, call, user};
use crate::support::server::Reply;
use crate::support::{User, column};

const PATH: &str = "/api/v1/observations";

fn post(team: &Team, token: &str, items: &[Value]) -> Reply {
    let lines = String::from_iter(items.iter().map(|item| format!("{item}\n")));
    team.server.post(PATH, &[("authorization", &format!("Bearer {token}"))], lines)
}

/// As it is stored.
fn first_call(of: &User) -> Value {
    let records = of.records();
    let starts = records.match_indices(r#"{"key":"#).map(|(at, _)| &records[at..]);
    let read = |rest| serde_json::Deserializer::from_str(rest).into_iter::<Value>().next()?.ok();
    starts.filter_map(read).find(|it| it["event"]["model_call"].is_object()).unwrap()
}

#[test]
fn a_sender_neither_reads_nor_plants_the_content_of_another_project() {
    let team = Team::start();
    let proxy = team.owner.proxy();
    say(&proxy, "theirs", "a private wish");
    proxy.stop();
    let theirs = first_call(&team.owner);
    let planted =
        json!({"neutral": {"role": "assistant", "parts": [{"type": "text", "text": "planted"}]}});
    let reply = &theirs["event"]["model_call"]["reply"];
    let items =
        [json!({"document": {"digest": reply, "body": planted}}), json!({"observation": theirs})];
    assert_eq!(
        post(&team, &team.token("red"), &items).json(),
        json!({"accepted": 1, "rejected": []})
    );

    let shown = |project| team.owner.text(&["show", "theirs", "--step", "1", "--project", project]);
    let (red, default) = (shown("red"), shown("default"));
    assert!(red.contains("planted") && !red.contains("private wish"), "{red}");
    assert!(default.contains("private wish") && !default.contains("planted"), "{default}");
}

#[test]
fn a_conversation_is_never_joined_across_projects() {
    let (team, me) = (Team::start(), User::new());
    let push_to = |project| {
        let mut push = me.command(&["push", "--all", "--team", &team.server.url]);
        assert!(push.env("WAKELINE_TEAM_TOKEN", team.token(project)).status().unwrap().success());
    };
    let (proxy, history) = (me.proxy(), [user("hi"), assistant("Hello!"), user("go on")]);
    proxy.exchange(call(&history[..1]), answer(history[1].clone()));
    proxy.exchange(call(&history), answer(assistant("Done.")));
    proxy.stop();
    for project in ["red", "default", "blue"] {
        push_to(project);
    }
    for project in ["red", "default", "blue"] {
        let listed = team.owner.json(&["sessions", "--project", project]);
        assert_eq!(column(&listed, "model_calls"), json!([2]), "{project}");
    }
}

#[test]
fn a_pushed_run_supplies_no_command_and_no_checkpoint() {
    let team = Team::start();
    let me = team.member("content = 'full'");
    let run = me.run(&[]);
    say(&run, "s", "hi");
    run.stop();
    for command in [&["resume", "s"][..], &["replay", "s"], &["replay", "s", "--", "true"]] {
        let (_, said) = team.owner.failure(command);
        assert!(said.contains("was pushed here"), "{command:?}: {said}");
    }
    assert!(team.owner.failure(&["rollback", "s", "--yes"]).1.contains("no checkpoints"));
}

#[test]
fn a_bad_line_is_rejected_alone_with_its_cause() {
    let (team, me) = (Team::start(), User::new());
    one_call(&me, "good");
    let good = first_call(&me);
    let changed = |field: &str, value: Value| {
        let mut observation = good.clone();
        observation[field] = value;
        json!({"observation": observation})
    };
    let digest = "00".repeat(16);
    let bad = [
        (json!({"novelty": {}}), "newer Wakeline"),
        (json!({"document": {"digest": digest, "body": "text"}}), "cannot be read"),
        (json!({"branch": {"digest": digest, "children": vec![&digest; 17]}}), "too many"),
        (json!({"media": {"digest": digest, "base64": "!"}}), "base64"),
        (changed("observed_at", "9999-01-01T00:00:00Z".into()), "out of range"),
        (changed("key", "".into()), "needs a key"),
        (changed("tuning", json!({"thresholds": {"same_calls": 0}})), "same_calls"),
    ];
    let mut items = Vec::from_iter(bad.iter().map(|(item, _)| item.clone()));
    items.push(json!({"observation": good}));
    let receipt = post(&team, &team.server.token, &items).json();
    for (place, (_, cause)) in bad.iter().enumerate() {
        let rejection = &receipt["rejected"][place];
        assert!(
            rejection["line"] == place + 1 && rejection["error"].to_string().contains(cause),
            "{receipt}"
        );
    }
    assert_eq!((&receipt["accepted"], sessions(&team.owner)), (&json!(1), vec!["good".to_owned()]));
    assert_eq!(post(&team, &team.server.token, &vec![json!(0); 101]).status, 400);
}
