//! Decides each answer, and keeps the books.

use hyper::StatusCode;

use super::apis::{Answer, Api, Reply};
use super::{Bill, Exchange, Request, Script, conversation};

pub(super) struct Desk {
    script: Script,
    pub(super) log: Vec<Exchange>,
}

impl Desk {
    pub(super) fn new(script: Script) -> Self {
        Self { script, log: Vec::new() }
    }

    pub(super) fn answer(&mut self, request: Request) -> Answer {
        let (answer, bill) = match Api::of(&request) {
            // Codex tries a WebSocket first, and takes this status as the cue to use HTTP.
            _ if request.is_upgrade() => (Answer::Refusal(StatusCode::UPGRADE_REQUIRED), None),
            Some(api) => self.play(api, &request),
            None => (self.errand(&request), None),
        };
        let flaw = if let Answer::Malformed(flaw) = answer { Some(flaw) } else { None };
        self.log.push(Exchange { request, answer: answer.to_string(), bill, flaw });
        answer
    }

    fn play(&mut self, api: Api, request: &Request) -> (Answer, Option<Bill>) {
        if let Some(flaw) = conversation::flaw(&api.messages(&request.body)) {
            return (Answer::Malformed(flaw), None);
        }
        if self.script.is_overloaded(request) {
            return (api.overload(), None);
        }
        let Some((speaker, turn)) = self.script.next_turn(request) else {
            return (Answer::Refusal(StatusCode::BAD_REQUEST), None);
        };
        let serial = self.log.iter().filter(|exchange| exchange.bill.is_some()).count() as u64 + 1;
        let reply = Reply { serial, model: request.model(), usage: api.usage(serial), turn };
        let answer = api.render(request, &reply);
        let Reply { model, usage, turn, .. } = reply;
        (answer, Some(Bill { speaker, model, usage, turn }))
    }

    /// Answers what is not a model call, such as an account's details.
    fn errand(&self, request: &Request) -> Answer {
        match self.script.page(request.path()) {
            Some(page) => Answer::Whole(page.clone()),
            None => Answer::Refusal(StatusCode::NOT_FOUND),
        }
    }
}
