//! Takes the prompt, and the choice of a conversation, out of an agent's arguments.

/// How an agent's options are written. Any other than these takes one value, if one follows.
/// Each field holds names with spaces between.
pub(super) struct Syntax {
    pub(super) switches: &'static str,
    /// Those that take all the values up to the next option.
    pub(super) lists: &'static str,
    /// Those that give the prompt, or say which conversation to have.
    pub(super) replaced: &'static str,
}

#[derive(Default)]
pub(super) struct Arguments<'a> {
    /// The options that are not replaced, with their values.
    pub(super) kept: Vec<&'a str>,
    /// The words that belong to no option.
    pub(super) operands: Vec<&'a str>,
    names: Vec<&'a str>,
}

impl Syntax {
    pub(super) fn read<'a>(&self, words: &'a [String]) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if word == "--" {
                arguments.operands.extend(words.by_ref());
            } else if is_option(word) {
                let name = word.split('=').next().unwrap_or(word);
                let values = std::iter::from_fn(|| words.next_if(|next| !is_option(next)));
                let option =
                    Vec::from_iter([word].into_iter().chain(values.take(self.arity(word))));
                arguments.names.push(name);
                arguments
                    .kept
                    .extend(option.into_iter().filter(|_| !is_among(name, self.replaced)));
            } else {
                arguments.operands.push(word);
            }
        }
        arguments
    }

    fn arity(&self, option: &str) -> usize {
        match option {
            _ if option.contains('=') || is_among(option, self.switches) => 0,
            _ if is_among(option, self.lists) => usize::MAX,
            // As in `-mgpt-5`, or `-yd`.
            _ if !option.starts_with("--") && option.len() > 2 => 0,
            _ => 1,
        }
    }
}

impl Arguments<'_> {
    pub(super) fn has(&self, names: &str) -> bool {
        self.names.iter().any(|name| is_among(name, names))
    }
}

pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

/// A prompt may start with a dash too, as a list does.
fn is_option(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    name.len() > 1 && name.starts_with('-') && !name.contains(char::is_whitespace)
}
