//! Both ends of the socket over which a relay asks a replay what its server would say.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::exchange::{Answer, Exchange};
use super::script::{Found, Script, refusal};
use crate::EnclosingRun;
use crate::replay::stage::Stage;
use crate::socket::{self, Line};

const SOCKET: &str = "understudy";
/// For a run that is suspended.
const PATIENCE: Duration = Duration::from_secs(60);

/// The relay's end.
#[derive(Clone)]
pub struct Understudy(PathBuf);

#[derive(Serialize, Deserialize)]
pub enum Verdict {
    /// With the frame for the client, if it is due one.
    Served(Option<Value>),
    /// It is for the real server.
    Live,
}

/// The run's end.
struct Prompter {
    stage: Arc<Stage>,
    script: Mutex<Script>,
}

impl Understudy {
    /// That of the enclosing run, if it is a replay.
    pub fn find() -> Option<Self> {
        Self::of(&EnclosingRun::find()?.folder)
    }

    pub(crate) fn of(run_folder: &Path) -> Option<Self> {
        run_folder.join(SOCKET).exists().then(|| Self(run_folder.to_owned()))
    }

    /// `frame` is a client's message or batch. Null asks only whether this server is served.
    pub fn ask(&self, locator: &str, frame: &Value) -> io::Result<Verdict> {
        let asked =
            Line::connect(&self.0, SOCKET, PATIENCE).and_then(|mut it| it.ask(&(locator, frame)));
        asked.map_err(|cause| io::Error::other(format!("the replay does not answer: {cause}")))
    }
}

/// Answers in the background, for as long as the run lasts.
pub(in crate::replay) fn open(
    run_folder: &Path,
    exchanges: Vec<Exchange>,
    stage: Arc<Stage>,
) -> io::Result<()> {
    let listener = socket::listen(run_folder, SOCKET)?;
    let script = Script::new(exchanges, Arc::clone(&stage)).into();
    let prompter = Arc::new(Prompter { stage, script });
    socket::serve(listener, move |relay| {
        let prompter = Arc::clone(&prompter);
        async move { socket::answer_lines(relay, |it| prompter.hear(it)).await }
    });
    Ok(())
}

impl Prompter {
    async fn hear(&self, question: String) -> io::Result<Verdict> {
        let (locator, frame): (String, Value) = serde_json::from_str(&question)?;
        let is_live = self.stage.is_live() || self.stage.is_live_at(1);
        let Some(server) = self.script.lock().server(&locator).filter(|_| !is_live) else {
            return Ok(Verdict::Live);
        };
        self.script.lock().stand_in_for(&server);
        let Value::Array(batch) = frame else { return Ok(self.respond(&server, frame).await) };
        let mut responses = Vec::new();
        for message in batch {
            match self.respond(&server, message).await {
                Verdict::Served(response) => responses.extend(response),
                Verdict::Live => return Ok(Verdict::Live),
            }
        }
        Ok(Verdict::Served((!responses.is_empty()).then(|| responses.into())))
    }

    async fn respond(&self, server: &str, message: Value) -> Verdict {
        let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) else {
            return Verdict::Served(None);
        };
        let found = self.script.lock().find(server, method, message["params"].clone());
        let answer = match found {
            Found::Answer(answer) => answer,
            Found::Live => return Verdict::Live,
            Found::Divergence(it) => refusal(&self.stage.diverge(it).await.sentence),
        };
        Verdict::Served(match answer {
            Answer::Result(result) => Some(json!({"jsonrpc": "2.0", "id": id, "result": result})),
            Answer::Error(error) => Some(json!({"jsonrpc": "2.0", "id": id, "error": error})),
            Answer::None => None,
        })
    }
}
