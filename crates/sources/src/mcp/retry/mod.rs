//! Tries a tool call again, by sending the same bytes once the server has answered them. The client
//! and the recorder see only the last answer.

mod http;
mod stdio;

use hashlink::LruCache;
use parking_lot::Mutex;
use wakeline_engine::config::Retrying;
use wakeline_heal::retry::ToolRule;
use wakeline_model::Report;

pub(super) use self::http::HttpRetrier;
pub(super) use self::stdio::StdioRetrier;
use crate::retry::Tries;

const MOST_TOOLS: usize = 16 * 1024;

struct Tools {
    retrying: Retrying,
    /// By server and name: whether it declares itself read-only or idempotent.
    declared: Mutex<LruCache<(String, String), bool>>,
}

impl Tools {
    fn new(retrying: Retrying) -> Self {
        Self { retrying, declared: Mutex::new(LruCache::new(MOST_TOOLS)) }
    }

    fn learn(&self, server: &str, tools: Vec<(String, bool)>) {
        let mut declared = self.declared.lock();
        for (tool, is_repeatable) in tools {
            declared.insert((server.to_owned(), tool), is_repeatable);
        }
    }

    /// `None` for a tool that is not to be called twice.
    fn tries(
        &self,
        server: &str,
        tool: String,
        record: impl Fn(Report) + Send + Sync + 'static,
    ) -> Option<Tries> {
        let Retrying { mode, settings } = &self.retrying;
        let key = (server.to_owned(), tool);
        let usual = (self.declared.lock().get(&key) == Some(&true)).then(ToolRule::default);
        let policy = settings.policy(settings.rule_for(&key.1).or(usual.as_ref())?);
        Some(Tries::new(key.1, policy, *mode, record))
    }
}
