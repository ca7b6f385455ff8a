//! What a model was sent: what it is made of, and how it differs from the call before.

mod align;
mod composition;
mod difference;
mod lines;
mod piece;
mod setup;

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wakeline_model::{Role, Source};

pub use self::composition::{Component, Share};
pub(super) use self::composition::{Composition, Portion, portions};
pub use self::difference::{Change, ChangeKind, Depth, Difference};
pub use self::lines::changed_lines;
pub use self::piece::Piece;
pub use self::setup::{Settings, ToolChanges, Toolset};

/// The context of one call. Calls share the pieces that they have in common.
pub struct Prompt {
    /// Two sources spell the same context differently, so theirs are never compared.
    pub source: Source,
    /// The blocks of the system prompt, where the API keeps it apart, and then the messages.
    pub pieces: Vec<Rc<Piece>>,
    pub system_blocks: usize,
    pub tools: Rc<Toolset>,
    pub settings: Rc<Settings>,
    pub has_cache_markers: bool,
}

/// Where a piece stands in a context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Place {
    /// From 1, as `show --step` numbers them. `None` in a system prompt that is no message.
    pub message: Option<usize>,
    /// `None` if it was not kept.
    pub role: Option<Role>,
}

impl Prompt {
    fn place(&self, index: usize) -> Place {
        let message = index.checked_sub(self.system_blocks).map(|index| index + 1);
        Place { message, role: self.pieces[index].role }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.tools.tokens.is_some() && self.pieces.iter().all(|piece| piece.is_whole)
    }

    /// Of what was kept.
    pub(super) fn tokens(&self) -> u64 {
        self.tools.tokens.unwrap_or(0) + self.pieces.iter().map(|it| it.weight).sum::<u64>()
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some(number) = self.message else { return f.write_str("the system prompt") };
        let role = match self.role {
            Some(Role::System) => " (system)",
            Some(Role::User) => " (user)",
            Some(Role::Assistant) => " (assistant)",
            Some(Role::Tool) => " (tool)",
            None => "",
        };
        write!(f, "message {number}{role}")
    }
}
