//! Checks a recording against what really happened: the provider's books and the workspace.

use std::fs;
use std::time::Duration;

use serde_json::Value;

use super::Recording;
use super::json::{Kind, RequestedTool, Step, Totals};
use crate::lab::Lab;
use crate::provider::{Bill, Speaker, ToolCall, Turn};
use crate::task::{self, ShellCommand};
use crate::usage::Usage;

impl Recording {
    /// What has to hold for every recording of the task, whichever agent did it.
    pub(crate) fn audit(&self, lab: &Lab) {
        self.audit_outcome(lab);
        self.assert_no_false_alarm();
    }

    /// The same, whatever went wrong on the way.
    pub(crate) fn audit_outcome(&self, lab: &Lab) {
        let (file, content) = task::GREETING;
        assert_eq!(fs::read_to_string(lab.sandbox.workspace().join(file)).unwrap(), content);
        self.assert_ran(task::WRITE);

        assert!(self.title().contains(task::PROMPT), "title: {}", self.title());
        assert_eq!(self.session.folder, Some(lab.sandbox.workspace()));
        assert_eq!(self.session.status, "succeeded");
        self.audit_bills(lab);
    }

    /// All that goes wrong in the task is its one failing command.
    pub(super) fn assert_no_false_alarm(&self) {
        let is_scripted = |found: &&Value| {
            found["type"] == "tool_failure" && found["summary"].to_string().contains("missing.txt")
        };
        assert_eq!(self.interruptions.iter().find(|found| !is_scripted(found)), None);
    }

    pub(crate) fn interruption_types(&self) -> Vec<&Value> {
        self.interruptions.iter().map(|found| &found["type"]).collect()
    }

    /// How often the one interruption of this type happened.
    pub(crate) fn count_of(&self, kind: &str) -> Option<u64> {
        self.interruptions.iter().find(|found| found["type"] == kind)?["count"].as_u64()
    }

    /// Each bill is one step, and the totals are their sum.
    pub(crate) fn audit_bills(&self, lab: &Lab) {
        let bills = lab.provider.bills();
        bills.iter().for_each(|bill| self.assert_step_for(bill));
        self.assert_totals(&bills);
    }

    pub(crate) fn assert_ran(&self, command: ShellCommand) {
        self.assert_tool_result(command.line, command.prints);
    }

    /// The tool whose arguments contain `argument` has a result that contains `text`.
    pub(crate) fn assert_tool_result(&self, argument: &str, text: &str) {
        let run = self.tool_runs().find(|run| run.arguments.to_string().contains(argument));
        let result = run.and_then(|run| run.result.as_deref());
        assert!(
            result.is_some_and(|it| it.contains(text)),
            "`{argument}` lacks `{text}`: {run:#?}"
        );
    }

    /// Each approval lasted at least `wait`, and none of that counts as its tool's time.
    pub(crate) fn assert_approvals_took(&self, wait: Duration) {
        for approval in self.steps.iter().filter(|it| matches!(it.kind, Kind::Approval { .. })) {
            let tool = self.steps.iter().find(|it| Some(&it.id) == approval.parent_id.as_ref());
            let decided_at = approval.ended_at.unwrap();
            let waited = decided_at.duration_since(approval.started_at).unsigned_abs();
            assert!(waited >= wait, "{approval:#?}");
            assert!(tool.unwrap().started_at >= decided_at, "{tool:#?}\n{approval:#?}");
        }
    }

    fn assert_step_for(&self, bill: &Bill) {
        // No two bills have the same usage.
        let is_billed =
            |step: &&Step| step.as_model().is_some_and(|it| it.usage == Some(bill.usage));
        let step = self.steps.iter().find(is_billed);
        let step = step.unwrap_or_else(|| panic!("no step has the usage of {bill:#?}"));
        let call = step.as_model().unwrap();

        assert_eq!((&call.model, call.thread.kind), (&bill.model, bill.speaker), "{step:#?}");
        assert_eq!(step.parent_id.is_some(), bill.speaker == Speaker::SubAgent, "{step:#?}");
        assert_eq!((step.status.as_str(), call.estimated_usage), ("ok", None), "{step:#?}");
        assert_eq!(call.tool_calls, requested_by(&bill.turn));
        assert_eq!(self.tools_under(step), call.tool_calls);
    }

    fn tools_under(&self, step: &Step) -> Vec<RequestedTool> {
        self.children(Some(&step.id)).filter_map(Step::as_request).collect()
    }

    pub(super) fn assert_totals(&self, bills: &[Bill]) {
        let usages: Vec<_> = bills.iter().map(|bill| bill.usage).collect();
        let billed = Totals { model_calls: bills.len(), usage: Usage::total(&usages) };
        assert_eq!(self.session.totals, billed);
        assert_eq!(self.totals, billed);
        assert_eq!(self.model_calls().count(), bills.len());

        let tool_calls = bills.iter().flat_map(|bill| requested_by(&bill.turn)).count();
        assert_eq!(self.session.tool_calls, tool_calls);
    }
}

pub(super) fn requested_by(turn: &Turn) -> Vec<RequestedTool> {
    match turn {
        Turn::Say(_) => Vec::new(),
        Turn::Call(call) => {
            let request = |it: &ToolCall| RequestedTool {
                name: it.name.to_owned(),
                arguments: it.arguments.clone(),
            };
            call.all().map(request).collect()
        }
    }
}
