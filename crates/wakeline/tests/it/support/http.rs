//! Both ends of an exchange, driven step by step from a test's own thread.

use std::io;

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response};
use http_body_util::channel::{Channel, Sender};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::{Mutex, mpsc, oneshot};

type Streamed = Channel<Bytes, io::Error>;
type Arrival = (Request<Bytes>, oneshot::Sender<Response<Streamed>>);

pub(crate) struct Call {
    method: Method,
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) content_type: String,
    pub(crate) body: Bytes,
}

pub(crate) struct Upstream {
    pub(crate) url: String,
    arrivals: Mutex<mpsc::UnboundedReceiver<Arrival>>,
    client: Client<HttpConnector, Full<Bytes>>,
    runtime: Runtime,
}

/// An exchange whose answer has reached the client, and whose stream has not ended.
pub(crate) struct OpenStream<'a> {
    upstream_end: Sender<Bytes, io::Error>,
    client_end: Incoming,
    runtime: &'a Runtime,
}

/// A call that has had no response yet.
pub(crate) struct Waiting<'a> {
    response: tokio::task::JoinHandle<(u16, String)>,
    runtime: &'a Runtime,
}

impl Call {
    pub(crate) fn new(path: &str, body: impl ToString) -> Self {
        Self {
            method: Method::POST,
            path: path.to_owned(),
            headers: HeaderMap::new(),
            body: body.to_string().into(),
        }
    }

    pub(crate) fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.parse().unwrap());
        self
    }

    pub(crate) fn by(self, method: Method) -> Self {
        Self { method, ..self }
    }

    pub(crate) fn in_session(self, name: &str) -> Self {
        self.header("x-wakeline-session", name)
    }
}

impl Answer {
    pub(crate) fn json(status: u16, body: impl ToString) -> Self {
        Self { status, content_type: "application/json".to_owned(), body: body.to_string().into() }
    }

    pub(crate) fn events(events: &[impl ToString]) -> Self {
        let events = events.iter().map(|event| format!("data: {}\n\n", event.to_string()));
        Self {
            content_type: "text/event-stream".to_owned(),
            ..Self::json(200, events.collect::<String>())
        }
    }
}

impl Upstream {
    pub(crate) fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (arrived, arrivals) = mpsc::unbounded_channel();
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                let arrived = arrived.clone();
                let service = service_fn(move |request| hand_over(request, arrived.clone()));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        let client = Client::builder(TokioExecutor::new()).build_http();
        Self { url, arrivals: Mutex::new(arrivals), client, runtime }
    }

    pub(crate) fn exchange(&self, via: &str, call: Call, answer: Answer) {
        assert!(self.open(via, call, answer).end());
    }

    pub(crate) fn open(&self, via: &str, call: Call, answer: Answer) -> OpenStream<'_> {
        let sent = call.body.clone();
        let (arrived, stream) = self.forward(via, call, answer);
        assert_eq!(arrived, sent);
        stream
    }

    /// Also returns the body that arrived.
    pub(super) fn forward(&self, via: &str, call: Call, answer: Answer) -> (Bytes, OpenStream<'_>) {
        let (arrived, stream) = self.runtime.block_on(async {
            let mut request =
                Request::builder().method(&call.method).uri(format!("{via}{}", call.path));
            *request.headers_mut().unwrap() = call.headers;
            let response =
                tokio::spawn(self.client.request(request.body(call.body.into()).unwrap()));

            let (arrived, respond) = self.arrivals.lock().await.recv().await.unwrap();
            assert_eq!(arrived.uri().to_string(), call.path);
            assert_eq!(arrived.method(), call.method);
            assert!(!arrived.headers().keys().any(|name| name.as_str().starts_with("x-wakeline")));
            let (mut upstream_end, body) = Channel::new(1);
            let mut head = Response::builder().status(answer.status);
            if !answer.content_type.is_empty() {
                head = head.header("content-type", &answer.content_type);
            }
            respond.send(head.body(body).unwrap()).unwrap();
            // With healing on, the client gets no head before there is content.
            upstream_end.send_data(answer.body.clone()).await.unwrap();

            let response = response.await.unwrap().unwrap();
            assert_eq!(response.status(), answer.status);
            let (client_end, runtime) = (response.into_body(), &self.runtime);
            (arrived.into_body(), OpenStream { upstream_end, client_end, runtime })
        });
        (arrived, stream.receive(&answer.body))
    }

    /// For a call that may be held, or reach the upstream any number of times.
    pub(crate) fn begin(&self, via: &str, call: Call) -> Waiting<'_> {
        let mut request = Request::builder().method(call.method).uri(format!("{via}{}", call.path));
        *request.headers_mut().unwrap() = call.headers;
        let response = self.client.request(request.body(call.body.into()).unwrap());
        let response = self.runtime.spawn(async {
            let (head, body) = response.await.unwrap().into_parts();
            let body = body.collect().await.unwrap().to_bytes();
            (head.status.as_u16(), String::from_utf8_lossy(&body).into())
        });
        Waiting { response, runtime: &self.runtime }
    }

    /// Answers the next call in one piece, and returns its body.
    pub(crate) fn answer_next(&self, answer: Answer) -> String {
        self.runtime.block_on(async {
            let (arrived, respond) = self.arrivals.lock().await.recv().await.unwrap();
            assert!(!arrived.headers().keys().any(|name| name.as_str().starts_with("x-wakeline")));
            let (mut upstream_end, body) = Channel::new(1);
            let head = Response::builder().status(answer.status);
            let response = head.header("content-type", answer.content_type).body(body).unwrap();
            respond.send(response).unwrap();
            upstream_end.send_data(answer.body).await.unwrap();
            String::from_utf8_lossy(arrived.body()).into()
        })
    }

    /// The path and query with which a request for `url` arrives here.
    pub(crate) fn path_reached_by(&self, url: &str) -> String {
        self.runtime.block_on(async {
            tokio::spawn(self.client.get(url.parse().unwrap()));
            self.arrivals.lock().await.recv().await.unwrap().0.uri().to_string()
        })
    }

    /// The status and body of a request that never reaches this upstream.
    pub(crate) fn call_elsewhere(&self, url: &str, body: &str) -> (u16, String) {
        self.runtime.block_on(async {
            let request = Request::post(url).body(body.to_owned().into()).unwrap();
            let (head, body) = self.client.request(request).await.unwrap().into_parts();
            let body = body.collect().await.unwrap().to_bytes();
            (head.status.as_u16(), String::from_utf8_lossy(&body).into())
        })
    }
}

impl Waiting<'_> {
    /// Its status and body.
    pub(crate) fn response(self) -> (u16, String) {
        self.runtime.block_on(self.response).unwrap()
    }

    pub(crate) fn give_up(self) {
        self.response.abort();
        assert!(self.runtime.block_on(self.response).is_err());
    }
}

impl OpenStream<'_> {
    /// Sends bytes from the upstream, and waits until the client has exactly those.
    pub(crate) fn pass(mut self, bytes: Bytes) -> Self {
        self.runtime.block_on(self.upstream_end.send_data(bytes.clone())).unwrap();
        self.receive(&bytes)
    }

    fn receive(mut self, bytes: &[u8]) -> Self {
        self.runtime.block_on(async {
            let mut received = Vec::new();
            while received.len() < bytes.len() {
                received
                    .extend(self.client_end.frame().await.unwrap().unwrap().into_data().unwrap());
            }
            assert_eq!(received, bytes);
        });
        self
    }

    /// Ends the stream, and says whether the client saw a clean end and nothing more.
    pub(crate) fn end(self) -> bool {
        drop(self.upstream_end);
        self.runtime
            .block_on(self.client_end.collect())
            .is_ok_and(|rest| rest.to_bytes().is_empty())
    }

    pub(crate) fn break_off(self) {
        self.upstream_end.abort(io::ErrorKind::BrokenPipe.into());
        assert!(self.runtime.block_on(self.client_end.collect()).is_err());
    }

    /// The client leaves. Returns once the upstream has been cancelled.
    pub(crate) fn hang_up(mut self) {
        drop(self.client_end);
        self.runtime.block_on(async {
            while self.upstream_end.send_data(": ping\n\n".into()).await.is_ok() {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
        });
    }
}

async fn hand_over(
    request: Request<Incoming>,
    arrived: mpsc::UnboundedSender<Arrival>,
) -> anyhow::Result<Response<Streamed>> {
    let (head, body) = request.into_parts();
    let (respond, response) = oneshot::channel();
    arrived.send((Request::from_parts(head, body.collect().await?.to_bytes()), respond)).unwrap();
    Ok(response.await?)
}
