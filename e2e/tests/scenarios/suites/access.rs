//! `serve` and `proxy` on every address of a namespace that has only loopback.

use hyper::Request;

use crate::lab::{self, Lab, scenario, tools};
use crate::provider::Script;
use crate::recording::Service;

const LISTEN: [&str; 2] = ["--listen", "0.0.0.0:7400"];
const URL: &str = "http://127.0.0.1:7400";

#[test]
fn off_loopback_a_server_starts_only_once_there_is_a_token() {
    scenario(Script::asides_only(), |lab| {
        let serve = [&["serve"], &LISTEN[..]].concat();
        assert_refused(lab, &serve);
        let bearer = format!("Bearer {}", token(lab, "admin"));

        let server = Service::start(lab, &serve, URL, "\nOpen ");
        let named = [("host", "wakeline.corp.test"), ("content-type", "application/json")];
        assert_eq!(status("/v1/traces", &named), 401);
        assert_eq!(
            status("/v1/traces", &[&named[..], &[("authorization", &bearer)]].concat()),
            200
        );
        assert!(server.stop_and_listen().contains("unencrypted"));
    });
}

#[test]
fn off_loopback_a_proxy_starts_only_once_a_token_may_send_and_asks_everyone_for_it() {
    scenario(Script::asides_only(), |lab| {
        let proxy = [&["proxy", "--upstream", "only=http://127.0.0.1:9"], &LISTEN[..]].concat();
        token(lab, "read");
        assert_refused(lab, &proxy);
        let secret = token(lab, "ingest");

        let proxy = Service::start(lab, &proxy, URL, "Recording ");
        assert_eq!(status("/no-route", &[]), 401);
        assert_eq!(status("/no-route", &[("x-wakeline-token", &secret)]), 404);
        assert!(proxy.stop_and_listen().contains("unencrypted"));
    });
}

fn assert_refused(lab: &Lab, words: &[&str]) {
    let output = lab.command(tools::wakeline()).args(words).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("wakeline access create"), "{said}");
}

fn token(lab: &Lab, role: &str) -> String {
    let words = ["access", "create", role, "--role", role];
    lab::run(lab.command(tools::wakeline()).args(words)).trim().to_owned()
}

fn status(path: &str, headers: &[(&str, &str)]) -> u16 {
    let post = Request::post(format!("{URL}{path}"));
    let post = headers.iter().fold(post, |post, (name, value)| post.header(*name, *value));
    lab::send(post, "{}".to_owned()).0.as_u16()
}
