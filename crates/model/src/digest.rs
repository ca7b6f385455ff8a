use std::fmt;

use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};

use crate::Project;

/// Nobody can choose another project's digests, so only chance could match a tag.
const TAG_LEN: usize = 4;

/// The address of a piece of content.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; Digest::LEN]);

/// A short digest, for asking whether two things are the same without holding either.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mark(pub i64);

/// Makes digests that match only within one project, and that nobody without the secret can
/// check a guess against.
#[derive(Clone)]
pub struct DigestKey([u8; blake3::KEY_LEN]);

impl Digest {
    pub const LEN: usize = 16;

    pub fn mark(self) -> Mark {
        Mark(i128::from_le_bytes(self.0) as i64)
    }
}

impl Mark {
    /// A provider's id is no secret, so this needs no key, and the fold can make it.
    pub fn of_call_id(project: &Project, id: &str) -> Self {
        DigestKey::OPEN.mark([project.as_str(), id])
    }

    /// Another for each project. In the default one it stays as it is.
    #[must_use]
    pub fn within(self, project: &Project) -> Self {
        if *project == Project::default() {
            return self;
        }
        DigestKey::OPEN.mark([project.as_str().as_bytes(), &self.0.to_le_bytes()])
    }
}

/// As `hex` would, which builds a string for each one.
impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut digits = [0; 2 * Self::LEN];
        hex::encode_to_slice(self.0, &mut digits).map_err(S::Error::custom)?;
        serializer.serialize_str(str::from_utf8(&digits).map_err(S::Error::custom)?)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl DigestKey {
    /// For what is no secret, or is keyed already.
    const OPEN: Self = Self([0; blake3::KEY_LEN]);

    pub fn new(secret: &[u8], project: &Project) -> Self {
        let base = blake3::derive_key("wakeline digest key", secret);
        Self(blake3::keyed_hash(&base, project.as_str().as_bytes()).into())
    }

    /// Digests the parts as a list: `["ab", "c"]` and `["a", "bc"]` differ.
    pub fn digest(&self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Digest {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        for part in parts {
            let part = part.as_ref();
            // The length goes last, so that a long first part is hashed in aligned chunks.
            hasher.update(part).update(&(part.len() as u64).to_le_bytes());
        }
        let mut digest = [0; Digest::LEN];
        digest.copy_from_slice(&hasher.finalize().as_bytes()[..Digest::LEN]);
        Digest(digest)
    }

    pub fn mark(&self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Mark {
        self.digest(parts).mark()
    }

    /// Stands in for a digest that was made with another key. It ends in a tag, by which
    /// [`Self::has_made`] knows it.
    pub fn adopt(&self, foreign: Digest) -> Digest {
        self.tagged(self.digest([b"adopted".as_slice(), &foreign.0]))
    }

    /// Whether content that is stored under `digest` is of this key's project.
    pub fn has_made(&self, digest: Digest, content: &[u8]) -> bool {
        self.tagged(digest) == digest || self.digest([content]) == digest
    }

    fn tagged(&self, mut digest: Digest) -> Digest {
        let (body, tag) = digest.0.split_at_mut(Digest::LEN - TAG_LEN);
        tag.copy_from_slice(&self.digest([b"tag".as_slice(), body]).0[..TAG_LEN]);
        digest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_knows_its_own_and_its_adopted_digests_from_another_projects() {
        let [ours, theirs] = ["a", "b"].map(|name| DigestKey::new(b"secret", &name.into()));
        let foreign = theirs.digest([b"image"]);
        for digest in [ours.digest([b"image"]), ours.adopt(foreign)] {
            assert!(ours.has_made(digest, b"image") && !theirs.has_made(digest, b"image"));
        }
    }

    #[test]
    fn digests_depend_on_secret_project_and_boundaries() {
        let key = |secret: &str, project: &str| DigestKey::new(secret.as_bytes(), &project.into());
        let digest = key("secret", "a").digest(["ab", "c"]);
        assert_eq!(digest, key("secret", "a").digest(["ab", "c"]));
        assert_ne!(digest, key("secret", "a").digest(["a", "bc"]));
        assert_ne!(digest, key("secret", "b").digest(["ab", "c"]));
        assert_ne!(digest, key("other", "a").digest(["ab", "c"]));
    }
}
