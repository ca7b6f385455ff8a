//! The other scenarios mean something only if the provider rejects a note in the wrong place.

use hyper::Request;
use serde_json::{Value, json};

use crate::lab::{scenario, send};
use crate::provider::{Route, Script};

#[test]
fn the_provider_names_each_flaw() {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let result = || json!({ "type": "tool_result", "tool_use_id": "a", "content": "out" });
    let user = |blocks: &[Value]| json!({ "role": "user", "content": blocks });
    let task = || user(&[text("Go")]);
    let call = || json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": "a" }] });
    let answer = json!({ "role": "assistant", "content": "Done" });
    let cases = [
        (json!([task(), call(), user(&[result(), text("Note")])]), Value::Null),
        (json!([task(), call(), user(&[text("Note"), result()])]), json!("ResultsNotFirst")),
        (json!([task(), call(), user(&[result(), text(" ")])]), json!("EmptyContent")),
        (json!([task(), user(&[result()])]), json!("ResultWithoutCall")),
        (json!([task(), call()]), json!("CallWithoutResult")),
        (json!([answer, task()]), json!("RolesOutOfOrder")),
    ];
    scenario(Script::asides_only(), |lab| {
        for (messages, flaw) in cases {
            let request = Request::post(format!("{}/v1/messages", Route::BaseUrl.url()));
            let (status, _) =
                send(request, json!({ "model": "any", "messages": messages }).to_string());
            assert_eq!(status, if flaw.is_null() { 200 } else { 400 });
            assert_eq!(json!(lab.provider.log().pop().unwrap().flaw), flaw, "{messages}");
        }
    });
}
