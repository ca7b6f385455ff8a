//! Records a step other than a model call.

use std::sync::Arc;

use wakeline_analyze::signs::Output;
use wakeline_model::{
    Activity, ActivitySummary, Phase, ReportedActivity, ResultSigns, Signs, StepKind, StepStatus,
    ToolCall, ToolResult,
};

use crate::record::lineage::arguments_mark;
use crate::record::pieces::Pieces;

impl Pieces<'_> {
    pub(in crate::record) fn activity(&mut self, reported: ReportedActivity) -> Activity {
        let ReportedActivity { mut summary, arguments, result } = reported;
        let name = summary.name.clone().unwrap_or_default();
        let has_arguments = arguments.is_some();
        let call = ToolCall { id: None, name, arguments: arguments.unwrap_or_default() };
        let is_tool = summary.kind == StepKind::Tool;
        let tells_of_call = is_tool && (has_arguments || summary.phase != Phase::End);
        let signs = Signs {
            reply: summary.roll_up.as_ref().and_then(|it| self.reply_signs(it, &[])).map(Arc::new),
            intent: tells_of_call.then(|| self.intent(&call)).flatten(),
            result: is_tool.then(|| self.outcome(&mut summary, result.as_ref())).flatten(),
            files: None,
        };
        summary.started_at = summary.started_at.min(summary.ended_at);
        for remark in summary.error.iter_mut().chain(&mut summary.problem) {
            self.redact_remark(remark, None);
        }
        summary.roll_up.iter_mut().for_each(|call| self.redact_remarks(call));
        let arguments = has_arguments.then_some(call.arguments);
        Activity {
            arguments_mark: arguments.as_ref().map(|it| arguments_mark(self.key, it)),
            arguments: arguments.map(|arguments| self.arguments(arguments)),
            result: result.map(|result| self.result(result)),
            summary,
            signs,
        }
    }

    /// A result that tells of a failure makes it one, as on the wire.
    fn outcome(
        &self,
        tool: &mut ActivitySummary,
        result: Option<&ToolResult>,
    ) -> Option<Arc<ResultSigns>> {
        let output = result.map(Output::of).or(tool.error.as_deref().map(Output::of_text))?;
        // Of a process, the exit code has the last word.
        if tool.status == StepStatus::Ok && tool.pid.is_none() && output.tells_of_failure() {
            tool.status = StepStatus::Error;
        }
        let signs = self.result_signs(&output, tool.status == StepStatus::Error);
        if tool.status == StepStatus::Error {
            tool.status = ResultSigns::failure(signs.as_deref());
        }
        signs
    }
}
