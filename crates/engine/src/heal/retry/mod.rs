//! Tries a model call again. It stands below the tap, so the call stays one step.

mod attempt;
mod streaks;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::request::Parts;
use http_body_util::Full;
use tokio::runtime::Handle;
use tokio::time::timeout;
use wakeline_decode::{decompress, with_model};
use wakeline_heal::retry::{self, Reason, Verdict};
use wakeline_heal::{Action, Outcome};
use wakeline_model::Api;
use wakeline_proxy::{Gathered, Layer, Request, Sending, Upstream, boxed, gather};

use self::attempt::Attempt;
use self::streaks::{Allowance, Streaks};
use super::{Call, Healer, Undertaking};
use crate::home::random;
use crate::layers::{describe_plain_body, is_signed};

pub(super) struct Retrier {
    healer: Arc<Healer>,
    streaks: Streaks,
    fallback_model: Option<String>,
}

/// A call, in the form in which it can be sent any number of times.
struct Errand<'a> {
    call: &'a Call,
    head: Parts,
    body: Bytes,
    /// The model that is asked in place of the agent's.
    stand_in: Option<&'a str>,
    next: &'a dyn Upstream,
}

/// The step of a retry, which gets its outcome even if the agent hangs up.
struct OpenStep(Option<Undertaking>);

/// A random number from 0 to 1.
pub fn chance() -> f64 {
    f64::from(u16::from_le_bytes(random())) / f64::from(u16::MAX)
}

impl Layer for Retrier {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let Some(call) = Call::of(&request) else { return next.send(request) };
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let body = match gather(body).await? {
                Gathered::Whole(body) => body,
                Gathered::TooLarge(body) => {
                    return next.send(Request::from_parts(head, body)).await;
                }
            };
            self.persist(&Errand { call: &call, head, body, stand_in: None, next }).await.result
        })
    }
}

impl Retrier {
    pub(super) fn layer(healer: &Arc<Healer>) -> Option<Arc<dyn Layer>> {
        let retrying = healer.settings.retrying();
        retrying.is_on().then(|| {
            let settings = retrying.settings;
            let (healer, streaks) = (Arc::clone(healer), Streaks::new(settings.backoff()));
            Arc::new(Self { healer, streaks, fallback_model: settings.fallback_model }) as _
        })
    }

    async fn persist(&self, errand: &Errand<'_>) -> Attempt {
        let mut allowance = self.streaks.allow(errand.call);
        let (mut last, mut number) = (errand.attempt().await, 1);
        while let Some(trouble) = &last.trouble {
            number += 1;
            let action = |wait| retry::action(errand.name(), &trouble.cause, number, wait);
            let next = match allowance.after(trouble.failure) {
                Verdict::Wait(wait) => self.try_after(wait, errand, action(wait), number).await,
                Verdict::GiveUp(Reason::Lasting) => None,
                Verdict::GiveUp(_) => {
                    let action = action(Duration::ZERO);
                    return self
                        .fall_back(errand, &allowance, action, number)
                        .await
                        .unwrap_or(last);
                }
            };
            let Some(next) = next else { return last };
            last = next;
        }
        allowance.end_streak();
        last
    }

    /// `None` unless it works: the agent is owed the error of the model that it asked.
    async fn fall_back(
        &self,
        errand: &Errand<'_>,
        allowance: &Allowance<'_>,
        action: Action,
        number: u32,
    ) -> Option<Attempt> {
        let model = self.fallback_model.as_deref()?;
        let other = errand.for_model(model).filter(|_| allowance.may_fall_back())?;
        let action = action.with("fallback_model", model);
        let attempt = self.try_after(Duration::ZERO, &other, action, number).await?;
        if attempt.trouble.is_some() {
            allowance.note_failed_fallback();
            return None;
        }
        Some(attempt)
    }

    /// Waits out a pause too. `None` in a dry run, or if the session is stopped meanwhile.
    async fn try_after(
        &self,
        wait: Duration,
        errand: &Errand<'_>,
        action: Action,
        number: u32,
    ) -> Option<Attempt> {
        let subject = &errand.call.subject;
        let step = OpenStep(Some(self.healer.begin(subject, action).await?));
        let _ = timeout(wait, subject.stopped()).await;
        if subject.may_go_on().await.is_err() {
            step.end(Outcome::called_off()).await;
            return None;
        }
        let attempt = errand.attempt().await;
        let outcome = match errand.stand_in {
            Some(model) => retry::outcome_with(model, number, attempt.cause()),
            None => retry::outcome(number, attempt.cause()),
        };
        step.end(outcome).await;
        Some(attempt)
    }
}

impl<'a> Errand<'a> {
    async fn attempt(&self) -> Attempt {
        let request = Request::from_parts(self.head.clone(), boxed(Full::new(self.body.clone())));
        Attempt::of(self.call.api, self.next.send(request)).await
    }

    fn name(&self) -> &str {
        self.call.model.as_deref().unwrap_or("The model")
    }

    /// Another model's vectors would not compare, and Converse does not say which model answered.
    fn for_model(&self, model: &'a str) -> Option<Self> {
        let is_fixed = matches!(self.call.api, Api::Embeddings | Api::BedrockConverse);
        if is_fixed || is_signed(&self.head) || self.name() == model {
            return None;
        }
        let plain = decompress(&self.head.headers, &self.body).ok()?;
        let (url, body) = with_model(&self.head.uri, &plain, model)?;
        let mut head = self.head.clone();
        head.uri = url;
        describe_plain_body(&mut head, &body);
        Some(Self { head, body: body.into(), stand_in: Some(model), ..*self })
    }
}

impl OpenStep {
    async fn end(mut self, outcome: Outcome) {
        if let Some(mut undertaking) = self.0.take() {
            undertaking.end(outcome).await;
        }
    }
}

impl Drop for OpenStep {
    fn drop(&mut self) {
        if let Some((mut undertaking, runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            let outcome = Outcome::Done("Called off, as the agent hung up".to_owned());
            runtime.spawn(async move { undertaking.end(outcome).await });
        }
    }
}
