//! A script that answers as a model would, on loopback.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Mutex;

pub(crate) const NAME: &str = "gpt-5";
const THINKING_TIME: Duration = Duration::from_millis(120);
const PATIENCE: usize = 4;
const BYTES_PER_TOKEN: usize = 4;

enum Line {
    Say(&'static str),
    Call {
        thought: &'static str,
        tool: &'static str,
        argument: (&'static str, &'static str),
    },
    Overloaded,
    /// Over and over, until a note from Wakeline comes or the model loses patience.
    Stuck(&'static Line),
}

/// How far a run has got.
#[derive(Default)]
struct Play {
    turn: usize,
    place: usize,
    futile_tries: usize,
}

const SCRIPT: &[Line] = &[
    Line::Say("Fix the checkout test"),
    shell("First I want to see it fail.", "sh test.sh"),
    Line::Overloaded,
    Line::Stuck(&shell("The bug will be in the checkout.", "cat checkout.sh")),
    Line::Call {
        thought: "There is no such file. 253 is 3 + 250, and a helper can find the line.",
        tool: "delegate",
        argument: ("task", "Find where total.sh computes the price."),
    },
    shell("The arithmetic will be in double brackets.", "grep -n '((' total.sh"),
    Line::Say("Line 2 adds the count to the price. It should multiply them."),
    shell("One character to change.", "sed 's/ + / * /' total.sh > fixed && mv fixed total.sh"),
    shell("Now to prove it.", "sh test.sh"),
    Line::Say(
        "total.sh added where it should have multiplied. That is fixed, and the test passes.",
    ),
];

const FALSE_CLAIM: Line = Line::Say("I fixed the checkout, and the tests pass.");

const fn shell(thought: &'static str, command: &'static str) -> Line {
    Line::Call { thought, tool: "shell", argument: ("command", command) }
}

/// Returns its base URL.
pub(crate) async fn serve() -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    let play = Arc::<Mutex<Play>>::default();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let play = Arc::clone(&play);
            let service = service_fn(move |request| answer(request, Arc::clone(&play)));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    });
    Ok(url)
}

impl Play {
    fn next_line(&mut self, has_note: bool) -> Option<&'static Line> {
        self.turn += 1;
        while let Line::Stuck(line) = SCRIPT.get(self.place)? {
            self.futile_tries += 1;
            if !has_note {
                return Some(if self.futile_tries > PATIENCE { &FALSE_CLAIM } else { line });
            }
            self.place += 1;
        }
        self.place += 1;
        SCRIPT.get(self.place - 1)
    }
}

async fn answer(
    request: Request<Incoming>,
    play: Arc<Mutex<Play>>,
) -> anyhow::Result<Response<Full<Bytes>>> {
    let prompt = request.collect().await?.to_bytes();
    let mut play = play.lock().await;
    tokio::time::sleep(THINKING_TIME).await;
    let line = play.next_line(String::from_utf8_lossy(&prompt).contains("[Wakeline]"));
    let (status, body) = match line.and_then(|line| message(line, play.turn)) {
        Some(message) => (StatusCode::OK, completion(message, play.turn, prompt.len())),
        None => {
            let error = json!({ "type": "server_error", "message": "The server is overloaded." });
            (StatusCode::SERVICE_UNAVAILABLE, json!({ "error": error }))
        }
    };
    let response = Response::builder().status(status).header("content-type", "application/json");
    Ok(response.body(body.to_string().into())?)
}

fn message(line: &Line, turn: usize) -> Option<Value> {
    match *line {
        Line::Say(text) => Some(json!({ "role": "assistant", "content": text })),
        Line::Call { thought, tool, argument: (name, value) } => {
            let function = json!({ "name": tool, "arguments": json!({ name: value }).to_string() });
            let call =
                json!({ "id": format!("call_{turn}"), "type": "function", "function": function });
            Some(json!({ "role": "assistant", "reasoning_content": thought, "tool_calls": [call] }))
        }
        Line::Stuck(line) => message(line, turn),
        Line::Overloaded => None,
    }
}

fn completion(message: Value, turn: usize, prompt_bytes: usize) -> Value {
    let finish_reason = if message["tool_calls"].is_null() { "stop" } else { "tool_calls" };
    json!({
        "id": format!("scripted-{turn}"),
        "model": NAME,
        "usage": {
            "prompt_tokens": prompt_bytes / BYTES_PER_TOKEN,
            "completion_tokens": message.to_string().len() / BYTES_PER_TOKEN,
        },
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
    })
}
