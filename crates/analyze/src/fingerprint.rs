//! Stands in for content that is only compared.

use std::hash::{DefaultHasher, Hash, Hasher};

/// It may differ from one build to the next, so it must not be stored.
pub(crate) fn fingerprint(content: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}
