//! The questions that wait for a person.

use parking_lot::Mutex;
use tokio::sync::oneshot;
use wakeline_heal::approve::Ruling;

use crate::heal::control::{Approval, ApprovalAnswer};

/// The oldest first.
#[derive(Default)]
pub(crate) struct Desk(Mutex<Vec<(Approval, oneshot::Sender<Ruling>)>>);

impl Desk {
    pub(super) fn put(&self, approval: Approval) -> oneshot::Receiver<Ruling> {
        let (rule, ruling) = oneshot::channel();
        let mut all = self.0.lock();
        all.retain(|(_, rule)| !rule.is_closed());
        all.push((approval, rule));
        ruling
    }

    pub(crate) fn waiting(&self) -> Vec<Approval> {
        let all = self.0.lock();
        all.iter().filter(|(_, rule)| !rule.is_closed()).map(|(it, _)| it.clone()).collect()
    }

    /// `None` if it no longer waits.
    pub(crate) fn answer(&self, id: &str, answer: ApprovalAnswer) -> Option<Approval> {
        let reason = answer.reason.filter(|reason| !reason.trim().is_empty());
        let ruling =
            if answer.approve { Ruling::Approved { reason } } else { Ruling::Denied { reason } };
        let (approval, rule) = self.0.lock().extract_if(.., |(it, _)| it.id == id).next()?;
        rule.send(ruling).ok().map(|()| approval)
    }
}
