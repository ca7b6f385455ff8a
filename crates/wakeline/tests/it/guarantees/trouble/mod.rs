//! Whatever goes wrong around Wakeline, the agent's calls pass and the user is told. A disk that is
//! really full needs a mount namespace, and so is a suite of the scenarios.

mod damage;
mod runs;
mod store;
mod upstream;

use serde_json::{Value, json};

use crate::support::{Recorder, User, chat};

fn say_hello(recorder: &Recorder<'_>) {
    let (call, answer) = chat::hello();
    recorder.exchange(call, answer);
}

fn stored_and_dropped(me: &User) -> Value {
    let total = me.json(&["token", "--period", "all"])["total"].take();
    json!([total["model_calls"], total["dropped_calls"]])
}
