//! What a tool's result shows.

use std::borrow::Cow;

use wakeline_model::{Complaint, ComplaintKind, DigestKey, Mark, Part, ResultSigns, ToolResult};

use super::envelope::Envelope;
use super::{complaints, head, phrases, test_runs};
use crate::pattern::pattern;

/// Shell tools put the exit code in a header or a footer; the output between may say anything.
const FRAME_LINES: usize = 4;
/// A longer result has news, whatever else it says.
const NOTICE_BYTES: usize = 400;

/// A result's text, out of the JSON that some agents wrap it in.
pub struct Output<'a> {
    text: Cow<'a, str>,
    /// Images, and whatever else is not text.
    others: Vec<Cow<'a, str>>,
    /// As far as a flag, a field or an exit code says.
    has_failed: Option<bool>,
}

impl<'a> Output<'a> {
    pub fn of(result: &'a ToolResult) -> Self {
        let texts = result.content.iter().filter_map(Part::as_text);
        let other = |part: &'a Part| match part {
            Part::Media { source, .. } => Some(source.into()),
            Part::Other { value, .. } => Some(value.to_string().into()),
            _ => None,
        };
        let outputs = texts.map(|text| Self::unwrapped(text.into(), result.is_error));
        let whole = outputs.reduce(|mut all, next| {
            all.text.to_mut().extend(["\n", next.text()]);
            Self { has_failed: all.has_failed.max(next.has_failed), ..all }
        });
        let others = result.content.iter().filter_map(other).collect();
        Self { others, ..whole.unwrap_or_else(|| Self::unwrapped("".into(), result.is_error)) }
    }

    pub fn of_text(text: &'a str) -> Self {
        Self::unwrapped(text.into(), false)
    }

    fn unwrapped(text: Cow<'a, str>, is_flagged: bool) -> Self {
        let envelope = Envelope::of(&text, is_flagged);
        let text = envelope.text.map_or(text, Cow::Owned);
        let has_failed = is_flagged.then_some(true).or(envelope.has_failed);
        Self { has_failed: has_failed.or_else(|| by_exit_line(&text)), text, others: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Most APIs have no flag for a failed tool, so agents say it in the result.
    pub fn tells_of_failure(&self) -> bool {
        self.has_failed.unwrap_or_else(|| complaints::opens_with_error(&self.text))
    }

    /// The line that says what went wrong.
    pub fn complaint(&self, is_flagged: bool) -> Option<&str> {
        let has_failed = is_flagged || self.tells_of_failure();
        complaints::complaint(&self.text, has_failed).map(|(_, line)| line)
    }

    /// The line of a complaint is left empty, as it must be redacted.
    pub fn signs(&self, key: &DigestKey, is_flagged: bool) -> ResultSigns {
        self.signs_and_complaint(key, is_flagged).0
    }

    /// Both from one reading.
    pub fn signs_and_complaint(
        &self,
        key: &DigestKey,
        is_flagged: bool,
    ) -> (ResultSigns, Option<&str>) {
        let has_failed = is_flagged || self.tells_of_failure();
        let said = complaints::complaint(&self.text, has_failed);
        let gist = match said {
            // The body of an error page has a new id each time.
            Some((ComplaintKind::Page(_), title)) if self.text.contains("</") => key.mark([title]),
            _ => self.gist(key, said.is_some()),
        };
        let complaint = said.map(|(kind, line)| Complaint {
            kind,
            shape: key.mark([complaints::shape(line)]),
            line: String::new(),
        });
        let signs = ResultSigns {
            gist,
            phrases: phrases::of_result(key, if complaint.is_none() { &self.text } else { "" }),
            complaint,
            tests: test_runs::summary(&self.text),
            is_pending: is_pending(&self.text),
        };
        (signs, said.map(|(_, line)| line))
    }

    fn gist(&self, key: &DigestKey, complains: bool) -> Mark {
        let timing = pattern!(
            r"(?:\b(?:in|after|[Tt]ime:?|[Tt]ook|[Dd]uration:?|[Ee]lapsed:?) +|[(\t])[0-9.]+ ?(?:m?s|sec\w*)\b",
            r#"|(?:Chunk ID|chunk_id|wall_time\w*|PG?ID|[Rr]equest.?(?:[Ii]d|ID)|duration\w*|elapsed\w*|took|timestamp)"?[:=] ?"?[0-9A-Za-z.:+_-]+"#,
        );
        let moment =
            pattern!(r"\d\d:\d\d:\d\d[0-9.,]*|\b0x[0-9a-f]{6,}|\b[0-9a-f]{8}-[0-9a-f-]{27}");
        let steady = |frame: &str| {
            let frame = timing.replace_all(frame, "");
            if complains { moment.replace_all(&frame, "").into_owned() } else { frame.into_owned() }
        };
        let (header, body, footer) = frames(self.text.trim());
        let (header, footer) = (steady(header), steady(footer));
        let others = self.others.iter().map(AsRef::as_ref);
        key.mark([body, &header, &footer].into_iter().chain(others))
    }
}

/// Cut between lines, so that the cuts do not move with the length of a timing.
fn frames(text: &str) -> (&str, &str, &str) {
    let ends = text.match_indices('\n').take(FRAME_LINES).last();
    let (header, rest) = text.split_at(ends.map_or(text.len(), |(end, _)| end));
    let starts = rest.rmatch_indices('\n').take(FRAME_LINES).last();
    let (body, footer) = rest.split_at(starts.map_or(0, |(start, _)| start));
    (header, body, footer)
}

fn by_exit_line(text: &str) -> Option<bool> {
    let exit = pattern!(
        r"^(?:(?:Exit [Cc]ode:? |Process exited with code |<returncode>)(-?\d+)(?:</returncode>)?",
        r"|Script (failed))$",
    );
    let frame = text.lines().take(FRAME_LINES).chain(text.lines().rev().take(FRAME_LINES));
    let codes = frame.filter(|line| exit.is_match(line)).filter_map(|line| exit.captures(line));
    codes.map(|found| found.extract().1 != ["0"]).max()
}

fn is_pending(text: &str) -> bool {
    let pending = pattern!(
        r"no new output|still (?:running|processing|waiting)|(?:in|to) background|not (?:yet )?(?:ready|finished|complete)",
        r#"|(?:^|(?:status|state)"?[:=>] ?"?|\bis )(?:pending|running|queued|in.progress|processing)(?:[.…]*\s*$|["<,\n])"#,
    );
    let header = head(text, NOTICE_BYTES);
    header.contains("\nProcess running with session")
        || (header == text && pending.is_match(&text.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use wakeline_model::Project;

    use super::*;

    #[test]
    fn each_agents_way_of_reporting_a_failed_command_is_understood() {
        for text in [
            "Exit code 1\nno such file",
            "Wall time: 0.1 seconds\nProcess exited with code 127\nOutput:\n",
            "<returncode>2</returncode>\n<output>",
            r#"{"exit_code":1,"output":""}"#,
            r#"{"returncode": -9, "output": ""}"#,
            r#"{"output":"Output: a\nb\nc\nd\ne\nExit Code: 1\nProcess Group PGID: 4"}"#,
            r#"{"error":"no such city"}"#,
            "Error: no such city",
            "ValueError: no such city",
            r#"{"success":false,"message":"card declined"}"#,
        ] {
            assert!(Output::of_text(text).tells_of_failure(), "{text}");
        }
    }

    #[test]
    fn success_and_talk_of_failure_are_not_failures() {
        for text in [
            "Exit code: 0\nOutput:",
            "the script ends with Exit code 1 on errors",
            "1\n2\n3\n4\nExit code 1\n1\n2\n3\n4",
            r#"{"exit_code":0,"output":"Exit code 1"}"#,
            r#"{"exit_code":0,"output":"Error: this is the log"}"#,
            r#"{"error":null,"rows":[]}"#,
            "Error handling is the subject of chapter 9.",
        ] {
            assert!(!Output::of_text(text).tells_of_failure(), "{text}");
        }
    }

    #[test]
    fn timings_make_no_new_result_and_other_numbers_do() {
        let key = DigestKey::new(b"", &Project::default());
        let gist = |text: &str| Output::of_text(text).signs(&key, false).gist;
        assert_eq!(
            gist("Chunk ID: 0e\nWall time: 0.1 seconds\nOutput:\na\nb\n2 passed in 0.11s"),
            gist("Chunk ID: f1a\nWall time: 12.5 seconds\nOutput:\na\nb\n2 passed in 12.4s"),
        );
        assert_ne!(gist("41% done"), gist("42% done"));
    }

    #[test]
    fn many_parts_are_one_text_that_has_failed_if_any_has() {
        let mut content = vec![Part::text("a"); 10_000];
        content[5_000] = Part::text("Exit code 1");
        let result = ToolResult { content, ..ToolResult::default() };
        let output = Output::of(&result);
        assert_eq!(output.text().lines().count(), 10_000);
        assert!(output.tells_of_failure());
    }
}
