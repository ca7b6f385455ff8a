//! What an observation itself holds of a call's text: its error and its problem.

use wakeline_model::{CallSummary, MESSAGE_NOT_KEPT, Outcome};

use super::pieces::Pieces;

const LONGEST_REMARK: usize = 2_000;

impl Pieces<'_> {
    pub(super) fn redact_remarks(&self, summary: &mut CallSummary) {
        summary.problem.iter_mut().for_each(|problem| self.shorten(problem));
        let may_quote = summary.may_error_quote();
        let Outcome::Failed(error) = &mut summary.outcome else { return };
        if may_quote {
            self.redact_remark(&mut error.message, error.code.as_deref());
        } else {
            self.shorten(&mut error.message);
        }
    }

    /// For text that can quote content of either kind. `code` stands in for it if it is not kept.
    pub(super) fn redact_remark(&self, remark: &mut String, code: Option<&str>) {
        if !self.policy.keeps_all() {
            code.unwrap_or(MESSAGE_NOT_KEPT).clone_into(remark);
        }
        self.shorten(remark);
    }

    fn shorten(&self, remark: &mut String) {
        self.redaction.in_place(remark);
        remark.truncate(remark.floor_char_boundary(LONGEST_REMARK));
    }
}
