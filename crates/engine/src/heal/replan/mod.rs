//! Follows each conversation of a session, and steps in before a stuck one's request goes on.

mod conversation;
mod program;
mod remedy;
mod replied;
mod round;

use std::sync::Arc;

use http::request::Parts;
use jiff::Timestamp;
use tokio::runtime::Handle;
use tracing::debug;
use wakeline_heal::Mode;
use wakeline_heal::replan::{Replan, Replanner};
use wakeline_model::{Api, Tuning};
use wakeline_proxy::{Layer, Request, Sending, Upstream};

use self::conversation::{Conversation, Conversations};
use self::remedy::Intervention;
use super::{Call, Healer};
use crate::record::forces_tool;

pub(super) struct Replanning {
    healer: Arc<Healer>,
    settings: Replan,
    tuning: Tuning,
}

impl Replanning {
    /// `None` if it is switched off.
    pub(super) fn layer(healer: &Arc<Healer>) -> Option<Arc<dyn Layer>> {
        let (settings, tuning) =
            (healer.settings.healing(|it| &it.replan), healer.settings.tuning());
        let is_on = healer.mode != Mode::Off && settings.enabled;
        is_on.then(|| Arc::new(Self { healer: Arc::clone(healer), settings, tuning }) as _)
    }

    /// Shows the call's conversation what is new in it. `None` for a side call.
    fn follow(&self, call: &Call) -> Option<Arc<Conversation>> {
        let may_act = call.api != Api::Embeddings && !call.identity.is_side;
        let request = may_act.then(|| call.split())?.filter(|it| !forces_tool(&it.settings))?;
        let replanner = || Replanner::new(self.settings.clone(), &self.tuning);
        call.subject.memory::<Conversations>().lock().follow(call, &request, replanner)
    }

    async fn intervene(&self, call: &Arc<Call>, conversation: &Arc<Conversation>, head: &Parts) {
        let intervention = Intervention {
            healer: Arc::clone(&self.healer),
            reviewer: self.settings.reviewer.clone(),
            call: Arc::clone(call),
            conversation: Arc::clone(conversation),
            head: head.clone(),
        };
        // What is begun is finished, though the agent hangs up.
        if let Ok(Err(error)) = tokio::spawn(intervention.carry_out()).await {
            debug!(%error, "a replan is not carried out");
        }
    }
}

impl Layer for Replanning {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let followed = Call::of(&request).and_then(|call| Some((self.follow(&call)?, call)));
        let Some((conversation, call)) = followed else { return next.send(request) };
        Box::pin(async move {
            let (head, body) = request.into_parts();
            self.intervene(&call, &conversation, &head).await;
            if let Err(refusal) = call.may_go_on().await {
                return Ok(*refusal);
            }
            await_reply(&call, conversation);
            next.send(Request::from_parts(head, body)).await
        })
    }
}

fn await_reply(call: &Call, conversation: Arc<Conversation>) {
    let (asked_at, runtime) = (Timestamp::now(), Handle::current());
    call.on_answer(move |answer| {
        if !answer.status.is_success() || answer.reply.error.is_some() {
            return;
        }
        if let Some(outcome) = conversation.hear(answer, asked_at..Timestamp::now()) {
            runtime.spawn(async move { conversation.conclude(outcome).await });
        }
    });
}
