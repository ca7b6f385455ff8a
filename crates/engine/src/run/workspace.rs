//! Where a run happens, and who runs it.

use std::path::Path;

use wakeline_checkpoint::GitPosition;
use wakeline_model::Labels;

pub fn labels(workspace: &Path) -> Labels {
    Labels {
        folder: Some(workspace.to_string_lossy().into_owned()),
        branch: GitPosition::of(workspace).and_then(|position| position.branch),
        user: user_name(),
        host: whoami::hostname().ok(),
        ..Labels::default()
    }
}

pub fn user_name() -> Option<String> {
    std::env::var("USER").ok().or_else(|| whoami::username().ok())
}
