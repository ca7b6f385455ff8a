use http::Uri;
use serde_json::{Value, json};
use wakeline_decode::{Anchor, Annotated};
use wakeline_model::Api;

const NOTE: &str = "A \"note\"";

fn read(api: Api, body: &str) -> Annotated<'_> {
    Annotated::new(api, &Uri::from_static("/"), body.as_bytes()).unwrap()
}

fn anchor(api: Api, body: &Value) -> Anchor {
    read(api, &body.to_string()).latest().unwrap()
}

/// Also checks that the client's bytes are all still there, in their order.
fn with_note(api: Api, body: &Value, anchor: &Anchor) -> Option<Value> {
    let text = format!("{body:#}");
    let mut annotated = read(api, &text);
    let is_added = annotated.add(anchor, NOTE);
    let edited = annotated.into_body();
    assert_eq!(is_added, edited.is_some());
    let edited = edited?;
    let mut rest = edited.iter();
    assert!(text.bytes().all(|byte| rest.any(|it| *it == byte)));
    Some(serde_json::from_slice(&edited).unwrap())
}

fn user(content: impl Into<Value>) -> Value {
    json!({"role": "user", "content": content.into()})
}

#[test]
fn a_note_joins_the_users_message_in_each_api() {
    let prefixed = format!("{NOTE}\n\nhi");
    let blocks = |kind: &str| ["hi", NOTE].map(|text| json!({"type": kind, "text": text}));
    let (text, input) = (blocks("text"), blocks("input_text"));
    let bare = [json!({"text": "hi"}), json!({"text": NOTE})];
    for (api, key, sent, expected) in [
        (Api::Anthropic, "messages", json!([user(&text[..1])]), json!([user(&text[..])])),
        (Api::Anthropic, "messages", json!([user(&text[..0])]), json!([user(&text[1..])])),
        (Api::OpenaiChat, "messages", json!([user(&text[..1])]), json!([user(&text[..])])),
        (Api::OpenaiChat, "messages", json!([user("hi")]), json!([user(&*prefixed)])),
        (Api::OpenaiChat, "prompt", json!("hi"), json!(prefixed)),
        (Api::OpenaiResponses, "input", json!([user(&input[..1])]), json!([user(&input[..])])),
        (Api::OpenaiResponses, "input", json!("hi"), json!(prefixed)),
        (Api::BedrockConverse, "messages", json!([user(&bare[..1])]), json!([user(&bare[..])])),
        (Api::Gemini, "contents", json!([{"parts": bare[..1]}]), json!([{"parts": bare}])),
        (Api::Gemini, "contents", json!({"parts": bare[0]}), json!({"parts": bare})),
        (Api::Ollama, "messages", json!([user("hi")]), json!([user(&*prefixed)])),
        (Api::Ollama, "prompt", json!("hi"), json!(prefixed)),
    ] {
        let body = json!({key: sent, "model": "m"});
        let edited = with_note(api, &body, &anchor(api, &body));
        assert_eq!(edited, Some(json!({key: expected, "model": "m"})), "{api:?}");
    }
}

#[test]
fn after_a_tools_own_message_it_is_a_message_of_the_user() {
    let result = json!({"role": "tool", "tool_call_id": "a", "content": "ok"});
    let reminder = json!({"role": "system", "content": "Be brief"});
    let body = json!({"messages": [user("hi"), result, reminder]});
    let edited = with_note(Api::OpenaiChat, &body, &anchor(Api::OpenaiChat, &body)).unwrap();
    assert_eq!(edited["messages"], json!([user("hi"), result, user(NOTE), reminder]));
}

#[test]
fn a_message_in_no_list_gets_no_other_beside_it() {
    for message in [json!({"role": "tool", "content": "ok"}), json!({"role": "user"})] {
        let body = json!({"messages": message});
        assert_eq!(with_note(Api::OpenaiChat, &body, &anchor(Api::OpenaiChat, &body)), None);
    }
}

#[test]
fn it_keeps_its_place_as_the_conversation_grows_and_stays_out_of_others() {
    let marked = json!({"type": "text", "text": "hi", "cache_control": {"type": "ephemeral"}});
    let anchor = anchor(Api::Anthropic, &json!({"messages": [user(json!([marked]))]}));
    let (plain, reply) =
        (json!({"type": "text", "text": "hi"}), json!({"role": "assistant", "content": "Yes?"}));
    let later = json!({"messages": [user(json!([plain])), reply, user("more")]});

    let edited = with_note(Api::Anthropic, &later, &anchor).unwrap();
    let noted = user(json!([plain, {"type": "text", "text": NOTE}]));
    assert_eq!(edited["messages"], json!([noted, reply, user("more")]));
    assert!(read(Api::Anthropic, &later.to_string()).goes_on_after(&anchor));
    assert_eq!(with_note(Api::Anthropic, &json!({"messages": [user("bye")]}), &anchor), None);
}

#[test]
fn what_is_no_conversation_takes_no_note() {
    for (api, body) in [
        (Api::Embeddings, json!({"input": "hi"})),
        (Api::OpenaiChat, json!({"prompt": [1, 2]})),
        (Api::OpenaiChat, json!({"messages": [user(7)]})),
    ] {
        assert_eq!(with_note(api, &body, &anchor(api, &body)), None, "{body}");
    }
    let cut = br#"{"model":"m","messages":[{"role":"user","content":"hi"},"#;
    assert!(Annotated::new(Api::OpenaiChat, &Uri::from_static("/"), cut).is_err());
}
