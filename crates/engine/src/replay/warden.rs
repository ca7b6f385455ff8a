//! Keeps a reply from the agent until the guard has seen its tool calls. It stands before the tap,
//! so a live reply that is held back is still recorded, with its cost.

use std::sync::Arc;

use wakeline_heal::approve::deeds;
use wakeline_model::{Api, Reply};
use wakeline_proxy::{BoxError, Layer, Request, Response, Sending, Upstream};

use super::Divergence;
use super::guard::Guard;
use super::player::ToolSteps;
use super::stage::Stage;
use crate::heal::{Call, Kept};

pub(super) struct Warden {
    pub(super) guard: Guard,
    pub(super) stage: Arc<Stage>,
    /// If not, the agent may act on blocks of code in a reply's text.
    pub(super) has_tools: bool,
}

impl Warden {
    async fn inspect(&self, api: Api, response: Response) -> Result<Response, BoxError> {
        let steps = response.extensions().get::<ToolSteps>().cloned().map(|it| it.0);
        let kept = Kept::whole(api, response).await?;
        match self.trespass(&kept.answer().reply, &steps.unwrap_or_default()) {
            Some(trespass) => Ok(self.stage.stop(api, trespass).await),
            None => Ok(kept.response()),
        }
    }

    fn trespass(&self, reply: &Reply, steps: &[usize]) -> Option<Divergence> {
        deeds(reply, !self.has_tools).iter().enumerate().find_map(|(position, call)| {
            let step = steps.get(position).copied();
            let is_served = |step| self.stage.served_steps.lock().contains(&step);
            if step.is_some_and(is_served) && !self.stage.is_live() {
                return None;
            }
            let why = format!("the call of {} {}", call.name, self.guard.check(call).err()?);
            Some(Divergence::stopped(step, why))
        })
    }
}

impl Layer for Warden {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        let Some(call) = Call::of(&request).filter(|call| call.api != Api::Embeddings) else {
            return next.send(request);
        };
        Box::pin(async move { self.inspect(call.api, next.send(request).await?).await })
    }
}
