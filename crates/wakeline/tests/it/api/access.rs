use serde_json::json;

use crate::support::User;
use crate::support::events::model_call;

#[test]
fn every_route_refuses_a_missing_token_a_foreign_origin_and_a_foreign_host() {
    let me = User::new();
    let server = me.serve(&[]);
    let (description, bearer) = (server.read("openapi.json"), server.bearer());
    let token = ("authorization", bearer.as_str());
    let mut tried = 0;
    for (path, methods) in description["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let path = path.replace(['{', '}'], "");
            let status = |headers: &[(&str, &str)]| match method.as_str() {
                "get" => server.get(&path, headers).status,
                _ => server.post(&path, headers, "{}").status,
            };
            if method != "post" || !["/api/v1/events", "/api/v1/observations"].contains(&&*path) {
                assert_eq!(status(&[]), 401, "{path}");
                assert_eq!(status(&[("authorization", "Bearer guess")]), 401, "{path}");
            }
            assert_eq!(status(&[token, ("origin", "https://elsewhere.test")]), 403, "{path}");
            assert_eq!(status(&[token, ("origin", "null")]), 403, "{path}");
            assert_eq!(status(&[token, ("host", "rebound.test")]), 403, "{path}");
            tried += 1;
        }
    }
    assert!(tried >= 20, "{tried}");
}

#[test]
fn pages_hold_nothing_recorded_and_may_load_nothing_from_elsewhere() {
    let me = User::new();
    me.report("secret-name", "bot", &[model_call((0, 1), json!({}))]);
    let server = me.serve(&[]);
    for path in
        ["/", "/sessions/secret-name?step=1", "/sessions/a%2Fb", "/audit/", "/assets/app.js"]
    {
        let page = server.get(path, &[]);
        let policy = page.headers["content-security-policy"].to_str().unwrap();
        assert!(page.status == 200 && !page.says("secret-name"), "{path}");
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{policy}");
        assert!(!policy.contains("unsafe") && !policy.contains("http"), "{policy}");
        assert_eq!(server.get(path, &[("host", "rebound.test")]).status, 403);

        let cached = ("if-none-match", page.headers["etag"].to_str().unwrap());
        assert_eq!(server.get(path, &[cached]).status, 304);
    }
    let answer = server.ask("sessions");
    assert_eq!(answer.headers["cache-control"], "no-store");
    assert_eq!(answer.headers["x-content-type-options"], "nosniff");
}

#[test]
fn a_bad_question_is_told_what_is_wrong_with_it() {
    let me = User::new();
    me.report("s", "bot", &[model_call((0, 1), json!({}))]);
    let server = me.serve(&[]);
    for (path, status, words) in [
        ("sessions?since=yesterday", 400, "since"),
        ("sessions?status=running,asleep", 400, "asleep"),
        ("sessions?interruption=boredom", 400, "a type of interruption"),
        ("sessions?tag==web", 400, "`name=value`"),
        ("sessions?sort=colour", 400, "colour"),
        ("sessions?limit=-1", 400, "limit"),
        ("overview?zone=Mars/Olympus", 400, "Mars/Olympus"),
        ("search?text=%20", 400, "`text` takes"),
        ("sessions/other", 404, "no session `other`"),
        ("sessions/s/steps/9", 404, "its steps are 1 to 1"),
        ("insights?session=other", 404, "no session `other`"),
        ("media/..%2Fserver.token", 404, "no media"),
    ] {
        let reply = server.ask(path);
        let message = reply.json()["message"].to_string();
        assert!(reply.status == status && message.contains(words), "{path}: {reply:?}");
    }
    for period in
        ["since=9999-01-01T00:00:00Z", "since=0001-01-01T00:00:00Z", "until=1970-01-01T00:00:00Z"]
    {
        server.read(&format!("overview?{period}"));
    }
}
