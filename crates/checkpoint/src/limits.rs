#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// A larger file is noted by its size and hash only.
    pub file_bytes: u64,
    /// A workspace with more files, or more folders, is refused.
    pub files: u64,
    /// A workspace whose held files add up to more is refused.
    pub tree_bytes: u64,
    /// What the vault may take on disk.
    pub quota_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 50 << 20, files: 250_000, tree_bytes: 4 << 30, quota_bytes: 10 << 30 }
    }
}
