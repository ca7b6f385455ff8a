use serde_json::json;

use super::Key;
use crate::support::chat::{self, hello};
use crate::support::server::request;
use crate::support::{User, column};

#[test]
fn a_guarded_proxy_takes_only_its_projects_senders_and_keeps_their_token_to_itself() {
    let me = User::new();
    let flags = ["--require-token", "--project", "shop", "--upstream", &me.upstream.url];
    let (_, said) = me.failure(&[&["proxy", "--listen", "127.0.0.1:0"], &flags[..]].concat());
    assert!(said.contains("access create NAME --role ingest --project shop"), "{said}");

    let ([Key(ingest), Key(read)], Key(others)) =
        (me.keys(["ingest", "read"], "shop"), me.key("other", "ingest", "lab"));
    let proxy = me.proxy_with(&flags);
    let status = |path: &str, header: (&str, &str)| {
        request(http::Method::GET, &format!("{}{path}", proxy.url), &[header], Vec::new()).status
    };
    let shown = |secret| status(chat::PATH, ("x-wakeline-token", secret));
    assert_eq!(["guess", &read, &others].map(shown), [401, 403, 403]);
    assert_eq!(status(chat::PATH, ("authorization", &format!("Bearer {ingest}"))), 401);
    assert_eq!(status("/healthz", ("accept", "*/*")), 200);

    // The upstream checks that it gets no header of Wakeline's.
    let (call, answer) = hello();
    proxy.exchange(call.header("x-wakeline-token", &ingest), answer);
    me.text(&["access", "revoke", "shop-ingest"]);
    assert_eq!(shown(&ingest), 401);
    proxy.stop();
    assert_eq!(column(&me.json(&["sessions", "--project", "shop"]), "model_calls"), json!([1]));
    assert!(!me.all_stored().contains(&ingest));
}
