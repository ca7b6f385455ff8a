//! Cuts a stream into lines of bounded length.

const LONGEST: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Lines {
    partial: Vec<u8>,
    is_too_long: bool,
    /// Whether the start of the line may be missing.
    follows_gap: bool,
}

pub(super) enum Line {
    Whole(Vec<u8>),
    /// Whole, or only the end of one.
    AfterGap(Vec<u8>),
    TooLong,
}

impl Lines {
    pub(super) fn after_gap() -> Self {
        Self { follows_gap: true, ..Self::default() }
    }

    /// The lines that these bytes complete.
    pub(super) fn push(&mut self, mut bytes: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.keep(&bytes[..end]);
            lines.push(self.finish());
            bytes = &bytes[end + 1..];
        }
        self.keep(bytes);
        lines
    }

    pub(super) fn finish(&mut self) -> Line {
        match std::mem::take(self) {
            Self { is_too_long: true, .. } => Line::TooLong,
            Self { follows_gap: true, partial, .. } => Line::AfterGap(partial),
            Self { partial, .. } => Line::Whole(partial),
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.is_too_long |= self.partial.len() + bytes.len() > LONGEST;
        if self.is_too_long {
            self.partial = Vec::new();
        } else {
            self.partial.extend_from_slice(bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_too_long_is_not_held_and_costs_only_itself() {
        let mut lines = Lines::default();
        assert!(lines.push(&vec![b' '; LONGEST + 1]).is_empty() && lines.partial.is_empty());
        let ended = lines.push(b"\n{}\n");
        assert!(matches!(&ended[..], [Line::TooLong, Line::Whole(next)] if next == b"{}"));
    }
}
