//! What an MCP client and its server say, over both transports.
//!
//! The input is a [`Message`] that starts with the method and the status of every exchange. Each
//! line of its body opens with a mark.
//!
//! | Mark | Means |
//! |---|---|
//! | `>` | The client says the rest. Over HTTP, that begins an exchange. |
//! | `<` | The server says it, in the latest exchange that is open |
//! | `.`, `-`, `!` | That exchange is complete, is left by the client, or fails |
//! | `?` | Something is lost |

#![no_main]

use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, Method, StatusCode, Uri};
use wakeline_decode::mcp::{Ending, Gist, Gists, Http, Server, Side, Stdio, recall};
use wakeline_decode::{Membership, Setup};
use wakeline_fuzz::{Message, NOW, lines, pieces};
use wakeline_model::{Exit, Labels, Report, Subject};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input);
});
wakeline_fuzz::use_structured_mutator!();

fn check(input: &[u8]) -> Option<()> {
    let Message { start, mut headers, body: script } = Message::read(input)?;
    let (method, status) = start.split_once(' ')?;
    let (method, status) = (method.parse::<Method>().ok()?, status.parse::<StatusCode>().ok()?);
    // Encodings have a target of their own.
    headers.remove(CONTENT_ENCODING);

    over_http(script, &method, status, &headers);
    for Report { subject, details, .. } in over_stdio(script) {
        if let Subject::Activity(activity) = subject {
            recall(*activity, details);
        }
    }

    let mut gists = Gists::new(&headers);
    for (_, said) in steps(script) {
        Gist::of(said);
        gists.push(said);
    }
    Some(())
}

fn over_stdio(script: &[u8]) -> Vec<Report> {
    let server = Server { name: None, address: "server".to_owned(), locator: "server".to_owned() };
    let (mut stdio, mut reports) = (Stdio::new(setup(), server), Vec::new());
    for (mark, said) in steps(script) {
        match mark {
            b'>' => reports.extend(stdio.push(Side::Client, said, NOW)),
            b'<' => reports.extend(pieces(said).flat_map(|it| stdio.push(Side::Server, it, NOW))),
            b'?' => reports.extend(stdio.skip("lost", NOW)),
            _ => {}
        }
    }
    reports.extend(stdio.close(Exit::Code(1), NOW));
    reports
}

fn over_http(script: &[u8], method: &Method, status: StatusCode, headers: &HeaderMap) {
    let url = Uri::from_static("http://localhost/mcp");
    let mut request_headers = headers.clone();
    request_headers.remove(CONTENT_TYPE);

    let (mut relay, mut open) = (Http::new(setup()), Vec::new());
    for ((mark, said), number) in steps(script).zip(0_u64..) {
        match (mark, open.last().copied()) {
            (b'>', _) => {
                relay.request(number, method.clone(), &url, &request_headers);
                relay.push(number, Side::Client, said, NOW);
                relay.response(number, status, headers);
                open.push(number);
            }
            (b'<', Some(exchange)) => _ = relay.push(exchange, Side::Server, said, NOW),
            (b'?', _) => _ = relay.skip("lost", NOW),
            (_, Some(exchange)) => {
                relay.end(exchange, &ending(mark), NOW);
                open.pop();
            }
            (_, None) => {}
        }
    }
    relay.close(NOW);
}

fn steps(script: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    lines(script).filter_map(|line| line.split_first().map(|(&mark, said)| (mark, said)))
}

fn ending(mark: u8) -> Ending {
    match mark {
        b'-' => Ending::ClientLeft,
        b'!' => Ending::Failed("reset".to_owned()),
        _ => Ending::Complete,
    }
}

fn setup() -> Setup {
    Setup { id: "relay".into(), membership: Membership::Own, labels: Labels::default() }
}
