//! The tool calls of a reply, and the results that a request brings.

use wakeline_analyze::signs::Output;
use wakeline_model::{
    CallSummary, CalledTool, Context, Digest, Keep, Message, Outcome, Part, PartRef,
    ReturnedResult, ToolCall, ToolResult,
};

use super::lineage::{Marks, arguments_mark};
use super::pieces::{Piece, Pieces};
use super::prose;
use crate::agents;

impl Pieces<'_> {
    pub(super) fn called_tools(
        &mut self,
        reply: &[Part],
        summary: &CallSummary,
        context: Option<&Context>,
        marks: &Marks<'_>,
    ) -> Vec<CalledTool> {
        // Half a tool call is never run.
        if summary.outcome != Outcome::Complete {
            return Vec::new();
        }
        if let Some(action) = prose::action(reply) {
            let called = self.called_tool(&action, None, marks);
            return vec![CalledTool { derived: Some(self.arguments(action.arguments)), ..called }];
        }
        // A call that was cut off is told of as that.
        let offer =
            Some(context.map_or(&[][..], |it| &it.tools)).filter(|_| !summary.hit_token_limit);
        let calls = reply.iter().filter_map(Part::as_tool_call);
        calls.map(|call| self.called_tool(call, offer, marks)).collect()
    }

    fn called_tool(
        &self,
        call: &ToolCall,
        offer: Option<&[Digest]>,
        marks: &Marks<'_>,
    ) -> CalledTool {
        let keeps_arguments = self.policy.tools == Keep::Full;
        let kind =
            agents::delegates_to(call).map(|kind| if keeps_arguments { kind } else { &call.name });
        let mut prompts = marks.of_arguments(&call.arguments);
        prompts.extend(call.id.as_deref().map(|id| marks.of_call_id(id)));
        CalledTool {
            id: call.id.clone(),
            name: call.name.clone(),
            arguments: arguments_mark(self.key, &call.arguments),
            prompts,
            delegates_to: kind.map(str::to_owned),
            derived: None,
            problem: offer.and_then(|offer| self.fault(call, offer)),
            intent: self.intent(call),
        }
    }

    pub(super) fn returned_in(&self, piece: &Piece<'_>, message: &Message) -> Vec<ReturnedResult> {
        let results = message.parts.iter().filter_map(Part::as_tool_result).enumerate();
        let at = |position| PartRef { document: piece.facts.digest, position };
        results.map(|(position, result)| self.returned(result, at(position))).collect()
    }

    pub(super) fn returned(&self, result: &ToolResult, stored_at: PartRef) -> ReturnedResult {
        let output = Output::of(result);
        let is_error = output.tells_of_failure();
        ReturnedResult {
            call_id: result.call_id.clone(),
            name: result.name.clone(),
            is_error,
            stored_at,
            signs: self.result_signs(&output, is_error),
        }
    }
}
