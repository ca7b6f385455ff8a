//! Tells conversations apart by what was said in them, whatever their ids and their source.

use std::hash::{DefaultHasher, Hash, Hasher};

use wakeline_model::Part;

use super::pieces::text;
use super::{Conversation, Turn};

impl Conversation {
    /// One for each of its own replies, which stands for all up to that reply's end.
    pub fn fingerprints(&self) -> Vec<u64> {
        let (mut hasher, mut fingerprints) = (DefaultHasher::new(), Vec::new());
        hash_words(&self.system, &mut hasher);
        for turn in &self.turns {
            match turn {
                Turn::Heard(message) => {
                    message.role.hash(&mut hasher);
                    hash_words(&message.parts, &mut hasher);
                }
                Turn::Reply(reply) => {
                    hash_words(&reply.parts, &mut hasher);
                    for tool in &reply.tools {
                        (&tool.call.name, &tool.call.arguments).hash(&mut hasher);
                    }
                    fingerprints.extend(reply.is_own().then(|| hasher.finish()));
                    let results = reply.tools.iter().filter_map(|tool| tool.result.as_ref());
                    results.for_each(|result| hash_words(&result.content, &mut hasher));
                }
            }
        }
        fingerprints
    }
}

fn hash_words(parts: &[Part], hasher: &mut DefaultHasher) {
    text(parts).trim().hash(hasher);
    for part in parts {
        if let Part::Media { source, .. } = part {
            // Some APIs put a header before the data.
            source.rsplit(',').next().hash(hasher);
        }
    }
}
