//! What the server's user should know, told without flooding the terminal.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use hashlink::LruCache;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use wakeline_engine::new_session_id;
use wakeline_model::redact::Redactor;
use wakeline_model::{DigestKey, GeneratedNames, Project, Report};

/// Senders repeat their mistakes every few seconds.
const QUIET_TIME: Duration = Duration::from_secs(300);
const REMEMBERED: usize = 64;

/// A parser quotes what it cannot read. Any key will do, as no warning is stored.
static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
    Redactor::new(DigestKey::new(new_session_id().as_str().as_bytes(), &Project::default()), [])
});

pub(crate) struct Warnings {
    pub(crate) tell: fn(&str),
    /// By their text without its numbers.
    troubles: Mutex<LruCache<String, Trouble>>,
    names: Mutex<GeneratedNames>,
}

#[derive(Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct Trouble {
    message: String,
    count: u64,
    last_at: Timestamp,
    #[serde(skip)]
    told_at: Instant,
}

impl Trouble {
    /// One that holds as of now, and is not remembered.
    pub(crate) fn present(message: String) -> Self {
        Self { message, count: 1, last_at: Timestamp::now(), told_at: Instant::now() }
    }
}

impl Warnings {
    pub(crate) fn new(tell: fn(&str)) -> Self {
        Self { tell, troubles: Mutex::new(LruCache::new(REMEMBERED)), names: Mutex::default() }
    }

    pub(crate) fn about(&self, message: &str) {
        let message = &*REDACTOR.with(&[]).text(message);
        let kind = message.replace(|it: char| it.is_ascii_digit(), "");
        let mut troubles = self.troubles.lock();
        let (count, told_at) = troubles.remove(&kind).map(|it| (it.count, it.told_at)).unzip();
        let told_at = told_at.filter(|at| at.elapsed() <= QUIET_TIME).unwrap_or_else(|| {
            (self.tell)(message);
            Instant::now()
        });
        let (message, count) = (message.to_owned(), count.unwrap_or_default() + 1);
        troubles.insert(kind, Trouble { message, count, last_at: Timestamp::now(), told_at });
    }

    /// The latest first.
    pub(crate) fn troubles(&self) -> Vec<Trouble> {
        self.troubles.lock().iter().rev().map(|(_, trouble)| trouble.clone()).collect()
    }

    pub(crate) fn about_agent_names(&self, reports: &[Report]) {
        let mut seen = self.names.lock();
        let names = reports.iter().filter_map(|report| report.labels.agent_name());
        names.filter_map(|name| seen.see(name)).for_each(|found| (self.tell)(&found.to_string()));
    }
}
