//! What a tool's result says went wrong.

use wakeline_model::ComplaintKind;

use super::pages::error_page;
use super::{head, tail};
use crate::pattern::pattern;

/// A longer result that is not flagged as a failure is content, whatever its words.
const BRIEF_BYTES: usize = 1_000;
const BRIEF_LINES: usize = 8;
const LINE_BYTES: usize = 240;
const TRACEBACK: &str = "Traceback (most recent call last)";

/// The line of a failed tool's result that tells what went wrong, with `…` in place of names,
/// paths and numbers.
pub(crate) fn error_shape(result: &str) -> String {
    let output = super::Output::of_text(result);
    shape(telling_line(output.text(), true).unwrap_or_default())
}

pub(super) fn shape(line: &str) -> String {
    let particular = pattern!(
        r#"(?:^|[ (=:])'[^']*'|"[^"]*"|`[^`]*`|‘[^’]*’|\[[^\]]*\]?"#,
        r"|[^ ]*(?:[/0-9]|[a-z]\.[a-z])[^ ]*",
    );
    let shape = particular.replace_all(head(line, LINE_BYTES), " … ");
    let shape = Vec::from_iter(shape.split_whitespace()).join(" ");
    // With no words left, as of JSON, all errors would look alike.
    match shape.contains(char::is_alphabetic) {
        true => pattern!(r"…(?:[ ,]*…)+").replace_all(&shape, "…").into_owned(),
        false => pattern!(r"\d+").replace_all(head(line, LINE_BYTES), "…").into_owned(),
    }
}

pub(super) fn complaint(text: &str, has_failed: bool) -> Option<(ComplaintKind, &str)> {
    if let Some((status, line)) = error_page(text) {
        return Some((ComplaintKind::Page(status), line));
    }
    let line = telling_line(text, has_failed)?;
    let told = format!("{}\n{}", head(line, LINE_BYTES), head(text, LINE_BYTES));
    Some((kind(&told.to_ascii_lowercase()), line))
}

/// Whether it is a failure in all but its flag. Most APIs have none.
pub(super) fn opens_with_error(text: &str) -> bool {
    let opening = pattern!(
        r"^\s*(?:<tool_use_error>|(?:ERROR|[\.A-Za-z]*(?:Error|Exception))(?::| executing))"
    );
    let bare_refusal = pattern!(
        r"^(?:(?:[^:\n]+: ){0,3}(?:Permission denied|Operation not permitted)|(?:Permission|Access) denied\b.*)\s*$"
    );
    text.starts_with(TRACEBACK)
        || (text.len() <= BRIEF_BYTES && (opening.is_match(text) || bare_refusal.is_match(text)))
}

fn telling_line(text: &str, has_failed: bool) -> Option<&str> {
    let end = tail(text, 2 * BRIEF_BYTES);
    if end.contains(TRACEBACK) {
        let raised = pattern!(r"^[\.A-Za-z_]+(?::|(?:Error|Exception)$)");
        return lines(end).rfind(|line| raised.is_match(line)).or(lines(end).next_back());
    }
    if !has_failed && (text.len() > BRIEF_BYTES || lines(text).nth(BRIEF_LINES).is_some()) {
        return None;
    }
    let mut said = lines(head(text, BRIEF_BYTES)).chain(lines(end)).filter(|it| !is_frame(it));
    let first = said.clone().next();
    let is_telling = |line: &&str| complains(line) && (has_failed || is_worded_as_error(line));
    said.find(is_telling).or(first.filter(|_| has_failed))
}

pub(super) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let bare = text.lines().map(|line| {
        line.trim().trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>")
    });
    bare.filter(|line| !line.is_empty())
}

/// What agents put around a command's output, and headings with nothing to them.
pub(super) fn is_frame(line: &str) -> bool {
    let frame = pattern!(
        r"^(?:Exit [Cc]ode|Process (?:exited|Group)|Chunk ID|Wall time|Script (?:completed|failed)$|Original token|Command:",
        r"|</?(?:returncode|output)>|(?:Output|Error|ERROR):$|Error: \(none\)|[=_-]{3})",
    );
    frame.is_match(line)
}

fn complains(line: &str) -> bool {
    let line = head(line, LINE_BYTES).to_ascii_lowercase();
    let complaint = pattern!(
        r"(?:^|[^_/])(?:error|exception)(?:$|[^._a-z]|\.(?: |$))|\b(?:fatal|failed|failure|cannot|can't|could ?not|unable to|no such",
        r"|not found|does not exist|invalid|denied|refused|unrecognized|illegal|not permitted",
        r"|must|missing|requires|not a (?:directory|valid)|is a directory",
        r"|timed out|unknown (?:tool|command|option))\b|错误|失败",
    );
    let all_clear = pattern!(
        r#"\b(?:0|no|without) (?:errors?|failed|failures?)\b|(?:error|failed)"?[:=] ?(?:null|false|none|0\b|"")"#
    );
    complaint.is_match(&line) && !all_clear.is_match(&line)
}

/// As a program says that it has failed, and not as a ticket or a title speaks of failure.
fn is_worded_as_error(line: &str) -> bool {
    let error = pattern!(
        r"(?:^|[^0-9]: |line \d+: )(?i-u:(?:syntax )?error|fatal|fail|cannot|can't|could|unable|no such|invalid|unknown|illegal)",
        r"|^[a-z/-][a-z/._+-]*: |(?:Error|Exception|ERROR): |(?:not found|does not exist)[.']*$|^(?:错误|失败)",
    );
    error.is_match(line)
}

fn kind(told: &str) -> ComplaintKind {
    let declined = pattern!(
        r"\buser (?:doesn't want|(?:has )?(?:rejected|declined|denied|cancell?ed|interrupted|did not allow))",
        r"|(?:rejected|declined|denied|cancell?ed|aborted|interrupted) by (?:the )?user",
        r"|operation cancell?ed",
    );
    let denied = pattern!(
        r"(?:permission|access)(?: is| was)? ?denied|(?:not|n't) have (?:permission|access)|not permitted|\b(?:eacces|eperm|forbidden)\b",
        r"|unauthori[sz]ed|not authori[sz]ed|insufficient (?:permission|privilege|scope)",
        r"|requires approval|requested permissions|blocked by|was blocked|denied by",
        r"|(?:status|code|http) 40[13]\b|outside (?:of )?the (?:sandbox|workspace|allowed)",
    );
    let invalid = pattern!(
        r"inputvalidationerror|-32602|(?:unknown|no such|unsupported) (?:tool|function|call)\b",
        r"|tool [^ ]+ (?:was )?not found|not a valid tool|failed to parse (?:function |tool )?arguments",
        r"|invalid (?:tool |input )(?:arguments|parameters)|invalid (?:arguments for|params)",
        r"|input validation|validation errors? for \w*arguments",
    );
    let kinds = [
        (declined, ComplaintKind::Declined),
        (invalid, ComplaintKind::Invalid),
        (denied, ComplaintKind::Denied),
    ];
    kinds.iter().find(|(it, _)| it.is_match(told)).map_or(ComplaintKind::Error, |(_, kind)| *kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_that_differ_in_particulars_have_one_shape() {
        for (result, shape) in [
            ("Exit code 1\ncat: a/b.txt: No such file", "cat: … No such file"),
            ("Error: user 'ann' has 3 bags", "Error: user … has … bags"),
            (&format!("{TRACEBACK}:\n  File x\nKeyError: 'a'\n[exit 1]"), "KeyError: …"),
            ("<tool_use_error>String not found.\nString: x</tool_use_error>", "String not found."),
            (r#"{"ok":false,"message":"card declined"}"#, "card declined"),
            (r#"{"error":"no city named `Oz`"}"#, "no city named …"),
        ] {
            assert_eq!(error_shape(result), shape);
        }
    }
}
