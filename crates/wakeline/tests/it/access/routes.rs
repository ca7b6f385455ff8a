//! Every route, with every kind of caller.

use std::collections::BTreeSet;

use http::Method;
use regex::Regex;
use serde_json::json;

use self::For::*;
use super::{FROM_ELSEWHERE, Key};
use crate::support::chat::{answer, assistant, call, user};
use crate::support::server::{JSON, Reply, Server, request};
use crate::support::{Answer, User};

/// Whom a route is for.
#[derive(Debug, Clone, Copy, PartialEq)]
enum For {
    Anyone,
    Senders,
    Readers,
    Admins,
    Owner,
    OwnerHere,
}

const ROUTES: &[(&str, For)] = &[
    ("GET /", Anyone),
    ("POST /", Anyone),
    ("GET /healthz", Anyone),
    ("GET /assets/app.css", Anyone),
    ("GET /assets/app.js", Anyone),
    ("POST /v3/auth/token", Anyone),
    ("POST /v1/traces", Senders),
    ("POST /v1/logs", Senders),
    ("POST /v1/metrics", Senders),
    ("POST /api/public/otel/v1/traces", Senders),
    ("POST /api/public/otel/v1/logs", Senders),
    ("POST /api/public/otel/v1/metrics", Senders),
    ("POST /opentelemetry.proto.collector.trace.v1.TraceService/Export", Senders),
    ("POST /opentelemetry.proto.collector.logs.v1.LogsService/Export", Senders),
    ("POST /opentelemetry.proto.collector.metrics.v1.MetricsService/Export", Senders),
    ("POST /v2/create_session", Senders),
    ("POST /v2/reauthorize_jwt", Senders),
    ("POST /v2/update_session", Senders),
    ("POST /v2/create_agent", Senders),
    ("POST /v2/create_events", Senders),
    ("POST /v4/logs/upload/", Senders),
    ("POST /v4/objects/upload/", Senders),
    ("POST /api/v1/events", Senders),
    ("POST /api/v1/observations", Senders),
    ("GET /metrics", Readers),
    ("GET /api/v1/access", Readers),
    ("GET /api/v1/agents", Readers),
    ("GET /api/v1/audit", Readers),
    ("GET /api/v1/changes?after=0", Readers),
    ("GET /api/v1/events?follow=false", Readers),
    ("GET /api/v1/facets", Readers),
    ("GET /api/v1/insights", Readers),
    ("GET /api/v1/interruptions", Readers),
    ("GET /api/v1/interruptions/causes", Readers),
    ("GET /api/v1/media/{digest}", Readers),
    ("GET /api/v1/openapi.json", Readers),
    ("GET /api/v1/overview", Readers),
    ("GET /api/v1/search?text=prompt", Readers),
    ("GET /api/v1/sessions", Readers),
    ("GET /api/v1/sessions/{id}", Readers),
    ("GET /api/v1/sessions/{id}/diff/{other}", Readers),
    ("GET /api/v1/sessions/{id}/diff/{other}/steps?a=1", Readers),
    ("GET /api/v1/sessions/{id}/excerpts?steps=a", Readers),
    ("GET /api/v1/sessions/{id}/steps/{step}", Readers),
    ("GET /api/v1/sessions/{id}/steps/{step}/context", Readers),
    ("GET /api/v1/sessions/{id}/steps/{step}/raw", Readers),
    ("GET /api/v1/tools", Readers),
    ("POST /api/v1/erasures", Admins),
    ("POST /api/v1/interruptions/rulings", Admins),
    ("POST /api/v1/sessions/{id}/marks", Admins),
    ("GET /api/v1/approvals", Owner),
    ("GET /api/v1/sessions/{id}/live", Owner),
    ("GET /api/v1/sessions/{id}/steps/{step}/files", Owner),
    ("POST /api/v1/approvals/{id}", OwnerHere),
    ("POST /api/v1/sessions/{id}/rollback", OwnerHere),
    ("POST /api/v1/sessions/{id}/steer", OwnerHere),
    ("GET /api/v1/sessions/{id}/steps/{step}/files/diff?path=a", OwnerHere),
    ("GET /api/v1/sessions/{id}/steps/{step}/workspace", OwnerHere),
];

/// Each has three routes, for anyone.
const PAGES: [&str; 6] = ["agents", "audit", "insights", "interruptions", "sessions", "tools"];

/// It is in all that the project `shop` has recorded, and so in no answer to another project.
const SHOPS_OWN: &str = "xyzzy";
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/// A server, with one session in the project `shop`.
struct Scene {
    server: Server,
    digest: String,
    me: User,
}

fn table() -> Vec<(String, For)> {
    let pages = PAGES
        .iter()
        .flat_map(|page| ["", "/", "/{*rest}"].map(|rest| (format!("GET /{page}{rest}"), Anyone)));
    ROUTES.iter().map(|(route, audience)| ((*route).to_owned(), *audience)).chain(pages).collect()
}

impl Scene {
    fn new() -> Self {
        let me = User::new();
        let flags = ["--project", "shop", "--agent", SHOPS_OWN, "--upstream", &me.upstream.url];
        let proxy = me.proxy_with(&flags);
        let url = format!("data:image/png;base64,{PIXEL}");
        let image =
            json!({"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]});
        let ask = || call(&[image.clone(), user("prompt xyzzy")]).in_session(SHOPS_OWN);
        proxy.exchange(ask(), answer(assistant("reply xyzzy")));
        proxy.exchange(ask(), Answer::json(400, json!({"error": {"message": SHOPS_OWN}})));
        proxy.stop();

        let server = me.serve(&[]);
        let context = server.read("sessions/xyzzy/steps/1/context?project=shop");
        let source = context["request"]["messages"][0]["parts"][0]["source"].as_str().unwrap();
        Self { digest: source.rsplit(':').next().unwrap().to_owned(), server, me }
    }

    fn call(&self, route: &str, key: Option<&Key>, more: &[(&str, &str)]) -> Reply {
        let (method, path) = route.split_once(' ').unwrap();
        let path = path.replace("{step}", "1").replace("{digest}", &self.digest);
        let path = ["{id}", "{other}", "{*rest}"]
            .iter()
            .fold(path, |it, name| it.replace(name, SHOPS_OWN));
        let bearer = key.map(Key::bearer);
        let mut headers = [&[JSON], more].concat();
        headers.extend(bearer.as_deref().map(|bearer| ("authorization", bearer)));
        let body = if method == "POST" { b"{}".into() } else { Vec::new() };
        request(method.parse().unwrap(), &format!("{}{path}", self.server.url), &headers, body)
    }
}

/// axum tells a router's paths only in its `Debug`, and a path's methods only in a 405.
#[test]
fn every_route_has_a_row() {
    let me = User::new();
    let server = me.serve(&[]);
    let (router, path) =
        (format!("{:?}", wakeline_server::routes()), Regex::new(r#""(/.*?)""#).unwrap());
    let paths = path.captures_iter(&router).map(|found| found[1].to_owned());
    let mut served = BTreeSet::new();
    for path in paths.filter(|path| !path.contains("axum_fallback")) {
        let url = format!("{}{}", server.url, path.replace(['{', '*', '}'], ""));
        let reply =
            request(Method::TRACE, &url, &[("authorization", &server.bearer())], Vec::new());
        let methods = reply.headers["allow"].to_str().unwrap().split(',');
        served.extend(methods.filter(|it| *it != "HEAD").map(|method| format!("{method} {path}")));
    }
    let rows = table().into_iter().map(|(route, _)| route.split('?').next().unwrap().to_owned());
    assert_eq!(Vec::from_iter(served.symmetric_difference(&rows.collect())), [""; 0]);
}

#[test]
fn every_route_lets_in_those_whom_it_is_for_and_nobody_else() {
    let scene = Scene::new();
    let [ingest, read, admin] = scene.me.keys(["ingest", "read", "admin"], "shop");
    let others = scene.me.key("other", "admin", "lab");
    let (revoked, guess) = (scene.me.key("gone", "admin", "shop"), Key("0".repeat(32)));
    scene.me.text(&["access", "revoke", "gone"]);
    let owner = Key::of_owner(&scene.server);
    let shop = ("x-wakeline-project", "shop");
    // With the status by which each is refused, and the routes that let it in.
    let callers: [(_, _, &[_], _, &[For]); 10] = [
        ("no token", None, &[], 401, &[]),
        ("no token, elsewhere", None, &[FROM_ELSEWHERE], 401, &[]),
        ("a guess", Some(&guess), &[], 401, &[]),
        ("revoked", Some(&revoked), &[], 401, &[]),
        ("another project's", Some(&others), &[shop], 403, &[]),
        ("ingest", Some(&ingest), &[], 403, &[Senders]),
        ("read", Some(&read), &[], 403, &[Readers]),
        ("admin", Some(&admin), &[], 403, &[Senders, Readers, Admins]),
        (
            "owner, elsewhere",
            Some(&owner),
            &[shop, FROM_ELSEWHERE],
            403,
            &[Senders, Readers, Admins, Owner],
        ),
        ("owner", Some(&owner), &[shop], 403, &[Senders, Readers, Admins, Owner, OwnerHere]),
    ];
    for (route, audience) in table() {
        for (caller, key, headers, refusal, granted) in callers {
            let reply = scene.call(&route, key, headers);
            let expected: &[u16] = match audience {
                _ if audience != Anyone && !granted.contains(&audience) => &[refusal],
                Readers | Owner => &[200],
                // The body is empty, and the session has no checkpoints.
                _ => &[200, 400, 404],
            };
            assert!(expected.contains(&reply.status), "{route}, {caller}: {reply:?}");
        }
    }
}

#[test]
fn no_route_tells_one_project_anything_of_another() {
    let scene = Scene::new();
    let (own, others) =
        (scene.me.key("own", "admin", "shop"), scene.me.key("other", "admin", "lab"));
    // The server warns of it, and shows its warnings to readers.
    own.post(&scene.server, "events", &json!({"type": SHOPS_OWN}));
    scene.server.post("/xyzzy", &[("authorization", &own.bearer())], "");
    let mut telling = 0;
    for (route, _) in table().into_iter().filter(|(_, audience)| *audience == Readers) {
        telling += usize::from(scene.call(&route, Some(&own), &[]).says(SHOPS_OWN));
        for key in [&others, &Key::of_owner(&scene.server)] {
            let reply = scene.call(&route, Some(key), &[]);
            let is_clean = match route.contains('{') {
                true => reply.status == 404,
                false => reply.status == 200 && !reply.says(SHOPS_OWN),
            };
            assert!(is_clean, "{route}: {reply:?}");
        }
    }
    assert!(telling >= 16, "{telling}");

    let server = &scene.server;
    assert_eq!(others.post(server, "sessions/xyzzy/marks", &json!({"pinned": true})).status, 404);
    let id = own.read(server, "interruptions")["interruptions"][0]["id"].take();
    others.post(server, "interruptions/rulings", &json!({"ids": [id], "as": "resolved"}));
    assert_eq!(own.read(server, "facets")["open_interruptions"], 1);

    let planted = format!("wakeline-media:{}", scene.digest);
    assert_eq!(others.post(server, "events", &super::thought("s", &planted)).status, 200);
    let streamed = others.get(server, "events?follow=false");
    assert!(streamed.says(&planted) && !streamed.says(PIXEL), "{streamed:?}");
}
