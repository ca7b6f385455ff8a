//! What a check prints goes to the terminal and to the model, as well as into the ledger.

use wakeline_decode::mend_utf8;
use wakeline_heal::verify::Excerpt;
use wakeline_model::redact::Redaction;

/// Far more than an excerpt keeps of either end, so no secret in it lies across two blocks.
const BLOCK: usize = 256 << 10;

/// An output of any length, redacted before it is cut.
pub(super) struct Output<'a> {
    redaction: Redaction<'a>,
    unredacted: Vec<u8>,
    excerpt: Excerpt,
}

impl<'a> Output<'a> {
    pub(super) fn new(redaction: Redaction<'a>) -> Self {
        Self { redaction, unredacted: Vec::new(), excerpt: Excerpt::default() }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.unredacted.extend_from_slice(bytes);
        // A whole block stays behind, as it may be the last.
        if self.unredacted.len() >= 2 * BLOCK {
            self.redact(self.unredacted.len() - BLOCK);
        }
    }

    pub(super) fn finish(mut self) -> String {
        self.redact(self.unredacted.len());
        self.excerpt.to_string()
    }

    fn redact(&mut self, length: usize) {
        let block = Vec::from_iter(self.unredacted.drain(..length));
        self.excerpt.push(self.redaction.text(&mend_utf8(&block)).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use wakeline_model::redact::Redactor;
    use wakeline_model::{DigestKey, Project};

    use super::*;

    #[test]
    fn a_secret_leaves_nothing_where_the_output_is_cut() {
        let redactor = Redactor::new(DigestKey::new(b"", &Project::default()), []);
        let mut output = Output::new(redactor.with(&[]));
        let line = format!("key ghp_{}\n", "Z".repeat(36));
        let lines = line.repeat(200);
        let all = [&*lines, &"-\n".repeat(2 * BLOCK), &lines].concat();
        all.as_bytes().chunks(1000).for_each(|chunk| output.push(chunk));
        let excerpt = output.finish();
        assert!(excerpt.contains("left out") && !excerpt.contains('Z'), "{excerpt}");
    }
}
