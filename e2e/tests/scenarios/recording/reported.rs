//! Checks what a framework reported against the provider's books.

use super::Recording;
use super::audit::requested_by;
use super::json::{RequestedTool, Step};
use crate::lab::Lab;
use crate::provider::Bill;
use crate::task::{PROMPT, ShellCommand};
use crate::usage::Usage;

/// How much of a bill a client passes on.
#[derive(Clone, Copy)]
pub(crate) enum Counts {
    All,
    NoReasoning,
    OnlyInputAndOutput,
}

impl Counts {
    fn of(self, bill: Bill) -> Bill {
        let usage = match self {
            Self::All => bill.usage,
            Self::NoReasoning => Usage { reasoning_tokens: None, ..bill.usage },
            Self::OnlyInputAndOutput => {
                Usage { reasoning_tokens: None, cache_read_tokens: None, ..bill.usage }
            }
        };
        Bill { usage, ..bill }
    }
}

impl Recording {
    /// Each bill is one priced model step, and each tool that it called is one tool step.
    pub(crate) fn audit_report(&self, lab: &Lab, counts: Counts, sources: &[&str]) {
        assert!(self.title().contains(PROMPT), "title: {}", self.title());
        assert_ne!(self.session.status, "failed");
        self.assert_no_false_alarm();

        let bills = Vec::from_iter(lab.provider.bills().into_iter().map(|bill| counts.of(bill)));
        self.assert_totals(&bills);
        self.model_steps().zip(&bills).for_each(|(step, bill)| assert_billed(step, bill, sources));

        let requested = Vec::from_iter(bills.iter().flat_map(|bill| requested_by(&bill.turn)));
        assert_eq!(Vec::from_iter(self.steps.iter().filter_map(Step::as_request)), requested);
    }

    /// The tool's result is the command's output and nothing else, such as a framework's envelope.
    pub(crate) fn assert_printed(&self, command: ShellCommand) {
        let step = self.step_for(command.line);
        let result = step.as_tool().and_then(|run| run.result.as_deref());
        assert_eq!(result.map(str::trim_end), Some(command.prints), "{step:#?}");
    }

    pub(crate) fn assert_failed(&self, command: ShellCommand) {
        let step = self.step_for(command.line);
        assert!(step.error.as_ref().is_some_and(|it| it.contains(command.prints)), "{step:#?}");
    }

    pub(super) fn step_for(&self, line: &str) -> &Step {
        let runs_it = |tool: RequestedTool| tool.arguments["command"] == line;
        let step = self.steps.iter().find(|step| step.as_request().is_some_and(runs_it));
        step.unwrap_or_else(|| panic!("no tool ran `{line}`"))
    }
}

fn assert_billed(step: &Step, bill: &Bill, sources: &[&str]) {
    let call = step.as_model().unwrap();
    assert_eq!((&call.model, call.usage), (&bill.model, Some(bill.usage)), "{step:#?}");
    assert_eq!((call.thread.kind, call.estimated_usage), (bill.speaker, None), "{step:#?}");
    assert_eq!(call.tool_calls, requested_by(&bill.turn), "{step:#?}");
    assert_eq!(step.sources, sources, "{step:#?}");
    assert!(call.cost_usd > Some(0.0), "{step:#?}");
}
