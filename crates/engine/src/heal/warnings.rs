//! What the user should know of a part that cannot do all of its job.

use super::Healer;

/// They may name models, which clients choose.
const MOST_WARNINGS: usize = 64;

impl Healer {
    /// A repeat is dropped.
    pub(crate) fn warn(&self, warning: String) {
        let mut warnings = self.warnings.lock();
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// The oldest first.
    pub(crate) fn warnings(&self) -> Vec<String> {
        self.warnings.lock().clone()
    }
}
