//! HTTP/2 as a real client and server speak it.

use std::sync::mpsc::{Sender, channel};

use bytes::Bytes;
use h2::server::SendResponse;
use h2::{RecvStream, client, server};
use http::{HeaderMap, HeaderValue, Request, Response};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, duplex, split};
use tokio::task::{JoinSet, spawn, yield_now};

use super::*;

const WINDOW: u32 = 1 << 30;

/// Calls all at once, each of which is answered with its own request's headers and body.
pub(super) fn echoed_calls(requests: Vec<(HeaderMap, String)>) -> Script {
    let (log, script) = channel();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let ((client, near), (far, server)) = (duplex(1 << 16), duplex(1 << 16));
        let ((from_client, to_client), (from_server, to_server)) = (split(near), split(far));
        spawn(relay(Direction::Sent, from_client, to_server, log.clone()));
        spawn(relay(Direction::Received, from_server, to_client, log));
        spawn(serve(server));
        let mut builder = client::Builder::new();
        builder.initial_connection_window_size(WINDOW).header_table_size(512);
        let (client, connection) = builder.handshake(client).await.unwrap();
        spawn(connection);
        let calls = requests.into_iter().map(|(headers, body)| call(client.clone(), headers, body));
        calls.collect::<JoinSet<_>>().join_all().await;
    });
    script.into_iter().collect()
}

async fn relay(
    direction: Direction,
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    log: Sender<(Direction, Vec<u8>)>,
) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        log.send((direction, buffer[..length].to_vec())).unwrap();
        to.write_all(&buffer[..length]).await.unwrap();
    }
}

async fn call(client: client::SendRequest<Bytes>, headers: HeaderMap, body: String) {
    let mut request = Request::post("https://api.test/v1/messages").body(()).unwrap();
    *request.headers_mut() = headers;
    let (response, mut upload) =
        client.ready().await.unwrap().send_request(request, false).unwrap();
    upload.send_data(body.into(), true).unwrap();
    read_all(response.await.unwrap().into_body()).await;
}

async fn serve(socket: DuplexStream) {
    let mut builder = server::Builder::new();
    builder.initial_connection_window_size(WINDOW).initial_window_size(WINDOW);
    let mut connection = builder.handshake(socket).await.unwrap();
    while let Some(Ok((request, responder))) = connection.accept().await {
        spawn(echo(request, responder));
    }
}

async fn echo(request: Request<RecvStream>, mut responder: SendResponse<Bytes>) {
    let (head, body) = request.into_parts();
    let body = read_all(body).await;
    let mut response = Response::new(());
    *response.headers_mut() = head.headers;
    let mut stream = responder.send_response(response, false).unwrap();
    for event in body.chunks(body.len() / 8 + 1) {
        stream.send_data(Bytes::copy_from_slice(event), false).unwrap();
        yield_now().await;
    }
    stream.send_trailers(HeaderMap::new()).unwrap();
}

async fn read_all(mut body: RecvStream) -> Vec<u8> {
    let mut all = Vec::new();
    while let Some(piece) = body.data().await.transpose().unwrap() {
        body.flow_control().release_capacity(piece.len()).unwrap();
        all.extend(piece);
    }
    all
}

/// Headers that repeat, differ and use every byte that a value may have.
fn headers_of(number: u8) -> HeaderMap {
    let rare = HeaderValue::from_bytes(&[b'<', number + 32 + u8::from(number >= 95), b'>']);
    let mut headers = HeaderMap::new();
    headers.insert("content-type", HeaderValue::from_static("application/json"));
    headers.insert("x-number", u16::from(number).into());
    headers.append("x-rare", rare.unwrap());
    headers.append("x-rare", "z".repeat(usize::from(number % 9)).parse().unwrap());
    headers
}

#[test]
fn hundreds_of_interleaved_streams_keep_their_headers_and_bodies() {
    let mut requests: Vec<_> =
        (0..223).map(|number| (headers_of(number), format!("{number},").repeat(500))).collect();
    requests[7].0.insert("x-continued", "~".repeat(20_000).parse().unwrap());
    requests[9].1 = "large".repeat(60_000);

    let mut probe = Probe::new();
    let exchanges = probe.play(&echoed_calls(requests.clone())).exchanges();

    assert_eq!(exchanges.len(), requests.len());
    for Exchange { request, response, ending, .. } in exchanges {
        let number: usize = request.headers["x-number"].to_str().unwrap().parse().unwrap();
        let ((headers, body), response) = (&requests[number], response.unwrap());
        assert_eq!(request.url, "https://api.test/v1/messages");
        assert_eq!([&request.headers, &response.headers], [headers; 2]);
        assert_eq!([&request.body, &response.body], [body.as_bytes(); 2]);
        assert_eq!(ending, Ending::Complete);
    }
    assert!(probe.connection.held_bytes() <= 4096 + 512);
}

#[test]
fn real_frames_may_be_split_anywhere() {
    let script = echoed_calls(vec![(headers_of(0), "ask".into()), (headers_of(1), "ask".into())]);
    assert_however_split(&script, &vec![answered("ask", Ending::Complete); 2]);
}
