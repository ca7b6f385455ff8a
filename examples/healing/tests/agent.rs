//! The example against a scripted model, which is overloaded at its first call.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::process::Output;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use http::StatusCode;
use serde_json::json;
use tokio::net::TcpListener;
use wakeline_e2e::Sandbox;

const MISTAKE: &str = "RUN: echo spoiled > notes.txt; echo x > stray.txt; cat missing.txt";

/// `script` gives the reply to a request's body.
fn run_agent(script: fn(&str) -> &'static str) -> (Sandbox, Output) {
    let has_failed = Arc::new(AtomicBool::new(false));
    let model = Router::new().fallback(async move |request: String| {
        let reply = json!({"choices": [{"message": {"content": script(&request)}}]});
        match has_failed.swap(true, Ordering::Relaxed) {
            false => (StatusCode::SERVICE_UNAVAILABLE, "Overloaded".to_owned()),
            true => (StatusCode::OK, reply.to_string()),
        }
    });
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    runtime.spawn(async { axum::serve(listener, model).await });

    let sandbox = Sandbox::new();
    fs::write(sandbox.workspace().join("notes.txt"), "mine").unwrap();
    let mut agent = sandbox.command(env!("CARGO_BIN_EXE_wakeline-healing-example"));
    let output = agent.arg("Tidy the notes").env("OPENAI_BASE_URL", url).output().unwrap();
    (sandbox, output)
}

#[test]
fn it_outlasts_an_overload_and_its_model_hears_of_the_loop() {
    let (_, output) = run_agent(|it| if it.contains("[Wakeline]") { "Done" } else { MISTAKE });
    let said = String::from_utf8_lossy(&output.stdout);
    assert_eq!(said, "Done\nModified notes.txt\nAdded stray.txt\n", "{output:?}");
}

#[test]
fn it_puts_the_files_back_when_its_model_ignores_every_note() {
    let (sandbox, output) = run_agent(|_| MISTAKE);
    assert!(String::from_utf8_lossy(&output.stderr).contains("no replan is left"), "{output:?}");
    assert_eq!(fs::read_to_string(sandbox.workspace().join("notes.txt")).unwrap(), "mine");
    assert!(!sandbox.workspace().join("stray.txt").exists() && !output.status.success());
}
