use std::collections::VecDeque;
use std::fmt;

const HEAD_BYTES: usize = 1_500;
/// Test runners sum up at the end.
const TAIL_BYTES: usize = 4_500;

/// The beginning and the end of an output of any length.
#[derive(Debug, Default)]
pub struct Excerpt {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: usize,
}

impl Excerpt {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.left_out += excess;
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = self.head.clone();
        if self.left_out > 0 {
            bytes.extend(format!("\n[… {} bytes left out …]\n", self.left_out).bytes());
        }
        bytes.extend(&self.tail);
        f.write_str(String::from_utf8_lossy(&bytes).trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(text: &str) -> String {
        let mut excerpt = Excerpt::default();
        text.as_bytes().chunks(7).for_each(|chunk| excerpt.push(chunk));
        excerpt.to_string()
    }

    #[test]
    fn only_the_middle_of_a_long_output_is_lost() {
        let fitting = format!("a{}", "好".repeat(1_999));
        assert_eq!(excerpt(&fitting), fitting);

        let cut = excerpt(&format!("first{}last", "-".repeat(6_991)));
        assert!(cut.starts_with("first") && cut.ends_with("last"));
        assert!(cut.contains("[… 1000 bytes left out …]"));
    }
}
