//! Keeps a reply from the agent until it is known to hold no call that needs approval, or a person
//! has allowed it. It stands before the tap, so each reply is recorded, the denied ones too.

mod desk;
mod hearing;
mod kept;
mod lobby;

use std::ops::ControlFlow;
use std::sync::Arc;

use http::request::Parts;
use http::{HeaderName, HeaderValue};
use http_body_util::Full;
use wakeline_decode::refusal;
use wakeline_heal::approve::{Doubt, Policy, Ruling};
use wakeline_heal::{Action, ActionKind, Mode, Outcome};
use wakeline_model::{Api, Reply};
use wakeline_proxy::{
    BoxError, Gathered, Layer, Request, Response, Sending, Upstream, boxed, gather,
};

pub(super) use self::desk::Desk;
pub(crate) use self::kept::Kept;
use self::lobby::{Held, Lobby};
use super::{Call, Healer};
use crate::layers::Note;

/// Tells the recorder that a call repeats one whose reply was denied.
pub(crate) const ASKED_AGAIN_HEADER: &str = "x-wakeline-asked-again";
const DENIED_FOR_GOOD: &str =
    "Wakeline withheld a reply that was not approved, and the request is too large to send again.";

#[derive(Clone)]
pub(super) struct Approve {
    healer: Arc<Healer>,
    policy: Arc<Policy>,
    lobby: Arc<Lobby>,
}

/// Whether the session has called a tool. Its calls that offer none are then only asides.
#[derive(Default)]
struct CallsTools(bool);

impl Approve {
    pub(super) fn new(healer: &Arc<Healer>) -> Option<Self> {
        let policy = healer.settings.healing(|it| &it.approve);
        (healer.mode != Mode::Off && policy.has_rules()).then(|| Self {
            healer: Arc::clone(healer),
            policy: policy.into(),
            lobby: Arc::default(),
        })
    }

    async fn guard(
        &self,
        call: &Call,
        request: Request,
        next: &dyn Upstream,
    ) -> Result<Response, BoxError> {
        let (mut head, body) = request.into_parts();
        let body = match gather(body).await? {
            Gathered::Whole(body) => body,
            Gathered::TooLarge(body) => {
                return self.guard_once(call, Request::from_parts(head, body), next).await;
            }
        };
        let mut denials = 0;
        loop {
            let held = match self.lobby.rejoin(call, &head) {
                Some(held) => held,
                None => {
                    let request = Request::from_parts(head.clone(), boxed(Full::new(body.clone())));
                    let response = next.send(request).await?;
                    match self.examine(call, response, denials).await? {
                        ControlFlow::Break(harmless) => return Ok(harmless),
                        ControlFlow::Continue(held) => self.lobby.enter(call, &head, held),
                    }
                }
            };
            let ruling = self.lobby.wait(&held).await;
            if let Ruling::Approved { .. } = ruling {
                return Ok(held.kept.response());
            }
            call.keep_back(&held.kept.answer());
            if ruling != Ruling::Withdrawn {
                denials = self.deny(call, &head, &held, &ruling).await;
            }
            if let Err(refusal) = self.healer.readmit(call).await {
                return Ok(*refusal);
            }
            let asked_again = HeaderName::from_static(ASKED_AGAIN_HEADER);
            head.headers.insert(asked_again, HeaderValue::from_static("1"));
        }
    }

    /// For a request that is not kept, and so can be neither sent again nor known again.
    async fn guard_once(
        &self,
        call: &Call,
        request: Request,
        next: &dyn Upstream,
    ) -> Result<Response, BoxError> {
        let response = next.send(request).await?;
        let held = match self.examine(call, response, 0).await? {
            ControlFlow::Break(harmless) => return Ok(harmless),
            ControlFlow::Continue(held) => held,
        };
        if let (Ruling::Approved { .. }, _) = held.ruling.wait().await {
            return Ok(held.kept.response());
        }
        call.keep_back(&held.kept.answer());
        Ok(refusal(call.api, DENIED_FOR_GOOD).map(|body| boxed(Full::from(body))))
    }

    /// Gives back a response that needs no approval, and puts any other to a person.
    async fn examine(
        &self,
        call: &Call,
        response: Response,
        earlier_denials: u8,
    ) -> Result<ControlFlow<Response, Held>, BoxError> {
        if !response.status().is_success() {
            return Ok(ControlFlow::Break(response));
        }
        let kept = Kept::whole(call.api, response).await?;
        let doubts = kept.doubts(|reply| self.doubts(call, reply));
        if doubts.is_empty() {
            return Ok(ControlFlow::Break(kept.response()));
        }
        let ruling = self.healer.hear(&call.subject, &doubts, self.policy.timeout);
        Ok(ControlFlow::Continue(Held { kept, doubts, ruling, earlier_denials }))
    }

    /// Tells the model, or hands the session over. Returns the denials since it was last handed over.
    async fn deny(&self, call: &Call, head: &Parts, held: &Held, ruling: &Ruling) -> u8 {
        let (subject, note) = (&call.subject, ruling.note(&held.doubts));
        let trigger = format!("A call of {} was denied", hearing::tools(&held.doubts));
        let action = Action::new(ActionKind::Note, &trigger).with("note", note.as_str());
        let mut undertaking = self.healer.undertake(subject, action).await;
        let pinned = subject.notes.pin(Note::of_action(note), call.api, head, &call.body);
        let denials = held.earlier_denials + 1;
        let (outcome, impasse) = match pinned {
            Ok(()) => (
                Outcome::Done("The model is told when it is next asked".to_owned()),
                (denials >= self.policy.denials.get())
                    .then(|| format!("{trigger}, which is denial {denials} in a row")),
            ),
            Err(error) => (
                Outcome::Failed(format!("The note cannot be added: {error}")),
                Some(format!("{trigger}, and the model cannot be told: {error}")),
            ),
        };
        undertaking.end(outcome).await;
        let Some(impasse) = impasse else { return denials };
        self.healer.hand_over(subject, impasse).await;
        0
    }

    fn doubts(&self, call: &Call, reply: &Reply) -> Vec<Doubt> {
        let memory = call.subject.memory::<CallsTools>();
        memory.lock().0 |= reply.tool_calls().next().is_some();
        self.policy.doubts(reply, || {
            let is_aside = memory.lock().0 || call.identity.is_side;
            !is_aside && call.split().is_none_or(|request| request.tools.is_empty())
        })
    }

    /// In a dry run, when the reply has already reached the agent.
    fn rehearse(&self, call: &Arc<Call>) {
        let (this, asked) = (self.clone(), Arc::downgrade(call));
        call.on_answer(move |answer| {
            let Some(call) = asked.upgrade() else { return };
            for Doubt { tool, command, rule, .. } in this.doubts(&call, &answer.reply) {
                let trigger = format!("A call of {tool} needs approval: {command}");
                let action = Action::new(ActionKind::Hold, trigger).with("rule", rule);
                let (healer, subject) = (Arc::clone(&this.healer), Arc::clone(&call.subject));
                tokio::spawn(async move { drop(healer.begin(&subject, action).await) });
            }
        });
    }
}

impl Layer for Approve {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        match Call::of(&request).filter(|call| call.api != Api::Embeddings) {
            Some(call) if self.healer.mode == Mode::On => {
                Box::pin(async move { self.guard(&call, request, next).await })
            }
            call => {
                call.iter().for_each(|call| self.rehearse(call));
                next.send(request)
            }
        }
    }
}
