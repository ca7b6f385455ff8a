//! What was read last, within a budget of bytes.

use std::hash::Hash;

use hashlink::LinkedHashMap;

/// As stored. Enough for the history of a call of a million tokens.
const BUDGET: usize = 4 << 20;
/// Kept whatever they weigh, as parallel tools go back and forth between a reply and its results.
const FEWEST: usize = 2;
/// About what an entry costs beside its content.
const OVERHEAD: usize = 128;

pub(super) struct Recent<K, V> {
    /// Each with its weight. The one that was used last is at the back.
    entries: LinkedHashMap<K, (V, usize)>,
    weight: usize,
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub(super) fn new() -> Self {
        Self { entries: LinkedHashMap::new(), weight: 0 }
    }

    /// `load` gives a value, and the length of the bytes that it was made from.
    pub(super) fn get_or_load<E>(
        &mut self,
        key: K,
        load: impl FnOnce() -> Result<(V, usize), E>,
    ) -> Result<V, E> {
        if let Some((value, _)) = self.entries.to_back(&key) {
            return Ok(value.clone());
        }
        let (value, bytes) = load()?;
        let weight = bytes + OVERHEAD;
        self.entries.insert(key, (value.clone(), weight));
        self.weight += weight;
        while self.weight > BUDGET
            && self.entries.len() > FEWEST
            && let Some((_, (_, freed))) = self.entries.pop_front()
        {
            self.weight -= freed;
        }
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for each letter, and returns those that had to be loaded.
    fn loads(letters: &str, bytes: usize) -> String {
        let (mut recent, mut loaded) = (Recent::new(), String::new());
        for letter in letters.chars() {
            let found = recent.get_or_load(letter, || {
                loaded.push(letter);
                Ok::<_, ()>((letter, bytes))
            });
            assert_eq!(found, Ok(letter));
        }
        loaded
    }

    #[test]
    fn what_was_unused_for_longest_makes_room() {
        assert_eq!(loads("abcadab", BUDGET / 3 - OVERHEAD), "abcdb");
    }

    #[test]
    fn two_stay_even_if_neither_fits() {
        assert_eq!(loads("ababca", 2 * BUDGET), "abca");
    }
}
