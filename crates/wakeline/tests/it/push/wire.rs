//! A way to a server that a test can cut.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Whole,
    /// The server gets each request, and the connection breaks as it answers.
    LosesAnswers,
    Cut,
}

pub(super) struct Wire {
    pub(super) url: String,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    state: State,
    server: String,
    open: Vec<TcpStream>,
}

impl Wire {
    pub(super) fn to(server_url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Shared { state: State::Whole, server: String::new(), open: Vec::new() };
        let wire = Self { url, shared: Arc::new(Mutex::new(shared)) };
        wire.lead_to(server_url);
        let shared = wire.shared.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let _ = shared.lock().unwrap().connect(client);
            }
        });
        wire
    }

    pub(super) fn lead_to(&self, server_url: &str) {
        self.shared.lock().unwrap().server = server_url.replace("http://", "");
    }

    /// Also breaks the connections that are open.
    pub(super) fn set(&self, state: State) {
        let mut shared = self.shared.lock().unwrap();
        shared.state = state;
        shared.open.drain(..).for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }
}

impl Shared {
    fn connect(&mut self, mut client: TcpStream) -> io::Result<()> {
        let state = self.state;
        if state == State::Cut {
            return Ok(());
        }
        let mut server = TcpStream::connect(&self.server)?;
        self.open.push(client.try_clone()?);
        let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Write)));
        thread::spawn(move || {
            let _ = match state {
                State::Whole => io::copy(&mut server, &mut client).map(drop),
                _ => server.read_exact(&mut [0]),
            };
            client.shutdown(Shutdown::Both)
        });
        Ok(())
    }
}
