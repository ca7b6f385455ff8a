//! Follows the main conversation, and holds a call while the changes before it are checked.

use std::sync::Arc;

use jiff::Timestamp;
use wakeline_heal::ActionKind;
use wakeline_heal::verify::{Occasion, note_of_breakage, note_of_refusal};
use wakeline_model::{Api, Part};
use wakeline_proxy::{Layer, Request, Sending, Upstream};

use super::Verifier;
use super::review::{News, State};
use crate::heal::{Answer, Call};
use crate::record::{forces_tool, prose_action};

pub(in crate::heal) struct Watch(pub(in crate::heal) Arc<Verifier>);

/// What has been heard of the agent since it last started.
#[derive(Default)]
pub(super) struct Talk {
    pub(super) has_tools: bool,
    /// The text of the last reply.
    pub(super) answer: Option<String>,
    /// Whether that reply left the agent nothing to run.
    pub(super) is_turn_over: bool,
    pub(super) has_live_hooks: bool,
    pub(super) has_asked_to_stop: bool,
}

impl Layer for Watch {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let call =
            Call::of(&request).filter(|it| it.api != Api::Embeddings && !it.identity.is_side);
        let Some(call) = call else { return next.send(request) };
        let (verifier, arrived_at) = (Arc::clone(&self.0), Timestamp::now());
        Box::pin(async move {
            let is_main = verifier.is_main(&call);
            // A task of its own, as an agent that hangs up must not cut a rollback short.
            let waited = tokio::spawn(async move {
                let mut state = verifier.state.lock().await;
                if is_main {
                    verifier.before_call(&mut state, arrived_at).await;
                }
                Arc::clone(&verifier.calls)
            });
            let (under_way, verifier) = (waited.await, Arc::clone(&self.0));
            if let Err(refusal) = call.may_go_on().await {
                return Ok(*refusal);
            }
            call.on_answer(move |answer| {
                drop(under_way);
                if is_main {
                    verifier.talk.lock().hear(answer);
                }
            });
            next.send(request).await
        })
    }
}

impl Verifier {
    /// Where the conversation offers tools, a call with none stands beside it.
    fn is_main(&self, call: &Call) -> bool {
        let Some(body) = call.split().filter(|_| call.identity.sub_agent.is_none()) else {
            return false;
        };
        let offers_tools = !body.tools.is_empty() && !forces_tool(&body.settings);
        let mut talk = self.talk.lock();
        if offers_tools && !talk.has_tools {
            (talk.has_tools, talk.is_turn_over) = (true, false);
        }
        offers_tools || !talk.has_tools || body.previous_response_id.is_some()
    }

    async fn before_call(&self, state: &mut State, arrived_at: Timestamp) {
        if let Some(occasion) = self.occasion(state).await {
            let news = self.review(state, occasion, arrived_at).await;
            self.tell_by_note(state, occasion, news).await;
        }
        state.regressions.count_call();
        state.is_final = false;
    }

    async fn occasion(&self, state: &State) -> Option<Occasion> {
        let Talk { is_turn_over, has_live_hooks, .. } = *self.talk.lock();
        // With no hook, the end of a turn shows only when the person's next prompt comes.
        let follows_turn = self.healer.is_attended && is_turn_over && !has_live_hooks;
        let is_wanted = follows_turn || self.may_roll_back || self.policy.after_each_change;
        let is_due = state.regressions.overdue(false).is_some()
            || (is_wanted && self.have_files_changed(state).await);
        is_due.then_some(if follows_turn { Occasion::Done } else { Occasion::Change })
    }

    pub(super) async fn tell_by_note(&self, state: &mut State, occasion: Occasion, news: News) {
        news.undone.into_iter().for_each(|undone| self.post(undone.note));
        let (failing, word): (_, fn(&[_]) -> _) = match occasion {
            Occasion::Done => (state.failing(), note_of_refusal),
            _ => (news.broken, note_of_breakage),
        };
        let note = word(&failing);
        if !failing.is_empty() && self.announce(state, ActionKind::Note, &failing, &note).await {
            self.post(note);
        }
    }
}

impl Talk {
    fn hear(&mut self, Answer { status, reply, .. }: &Answer) {
        if status.is_success() && reply.error.is_none() {
            let text = String::from_iter(reply.parts.iter().filter_map(Part::as_text));
            let acts_in_text = || prose_action(&reply.parts).is_some() || has_shell_block(&text);
            self.is_turn_over =
                reply.tool_calls().next().is_none() && (self.has_tools || !acts_in_text());
            self.answer = Some(text);
        }
    }
}

fn has_shell_block(text: &str) -> bool {
    let mut languages = text.lines().filter_map(|line| line.trim().strip_prefix("```"));
    languages.any(|it| matches!(it, "sh" | "shell" | "zsh") || it.contains("bash"))
}
