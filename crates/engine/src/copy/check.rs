//! Holds each session's totals in the target against those in the source.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;
use wakeline_model::{Project, SessionId};
use wakeline_store::{Cursor, SessionFilter, Store};

#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    /// Those that the target has whole, with their calls and tokens.
    pub sessions: u64,
    pub model_calls: u64,
    pub tokens: u64,
    /// They went on during the copy. Another copy brings the rest.
    pub changed_sessions: u64,
    /// The target lacks them or some of their calls, as it does those that were erased there.
    pub incomplete_sessions: Vec<SessionId>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    calls: u64,
    tokens: u64,
}

/// `end` is how far the source was copied.
pub(super) fn compare(source: &dyn Store, end: Cursor, target: &dyn Store) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    for project in source.projects()? {
        let (mut sent, arrived) = (sums(source, &project)?, sums(target, &project)?);
        for changed in source.changed_after(&project, end)? {
            sent.remove(&changed.id);
            verdict.changed_sessions += 1;
        }
        for (id, sum) in sent {
            // What the target had before may have joined it, and given it another name.
            let found = match arrived.get(&id) {
                None => known_as(target, &project, &id)?.and_then(|id| arrived.get(&id)),
                found => found,
            };
            if found.is_some_and(|it| it.calls >= sum.calls && it.tokens >= sum.tokens) {
                verdict.sessions += 1;
                verdict.model_calls += sum.calls;
                verdict.tokens = verdict.tokens.saturating_add(sum.tokens);
            } else {
                verdict.incomplete_sessions.push(id);
            }
        }
    }
    verdict.incomplete_sessions.sort();
    Ok(verdict)
}

fn sums(store: &dyn Store, project: &Project) -> Result<HashMap<SessionId, Sum>> {
    let all = SessionFilter { project: project.clone(), ..SessionFilter::default() };
    let sessions = store.sessions(&all)?.into_iter();
    let mut sums: HashMap<_, _> = sessions.map(|session| (session.id, Sum::default())).collect();
    store.visit_calls(&all, &mut |session, step| {
        let sum = sums.entry(session.id.clone()).or_default();
        let tokens = step.call().and_then(|call| call.usage()?.total_tokens());
        *sum = Sum { calls: sum.calls + 1, tokens: sum.tokens.saturating_add(tokens.unwrap_or(0)) };
    })?;
    Ok(sums)
}

fn known_as(store: &dyn Store, project: &Project, name: &SessionId) -> Result<Option<SessionId>> {
    let named = SessionFilter {
        project: project.clone(),
        session: Some(name.clone()),
        ..Default::default()
    };
    Ok(store.sessions(&named)?.pop().map(|session| session.id))
}
