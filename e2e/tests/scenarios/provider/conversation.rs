//! A request's messages in one form for all APIs, and what the strictest provider rejects in them.

use serde::Serialize;
use serde_json::Value;

/// Without marks for the cache, which move from request to request.
#[derive(Debug, PartialEq)]
pub(crate) struct Message {
    pub(super) role: Role,
    pub(super) pieces: Vec<Piece>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    System,
    /// Or a tool.
    User,
    Model,
}

#[derive(Debug, PartialEq)]
pub(super) enum Piece {
    Text(String),
    /// With its id.
    Call(Value),
    Result(Value, Vec<String>),
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Flaw {
    EmptyContent,
    RolesOutOfOrder,
    CallWithoutResult,
    ResultWithoutCall,
    ResultsNotFirst,
}

pub(super) fn flaw(messages: &[Message]) -> Option<Flaw> {
    if messages.iter().any(Message::is_empty) {
        return Some(Flaw::EmptyContent);
    }
    let roles = Vec::from_iter(messages.iter().map(|it| it.role).filter(|it| *it != Role::System));
    let is_users_turn = [roles.first(), roles.last()].iter().all(|it| *it != Some(&Role::Model));
    flaw_of_calls(messages).or((!is_users_turn).then_some(Flaw::RolesOutOfOrder))
}

fn flaw_of_calls(messages: &[Message]) -> Option<Flaw> {
    let (mut open, mut last_role) = (Vec::new(), Role::User);
    for Message { role, pieces } in messages {
        if *role == Role::Model && last_role != Role::Model && !open.is_empty() {
            return Some(Flaw::CallWithoutResult);
        }
        last_role = *role;
        for piece in pieces {
            match (role, piece) {
                (Role::Model, Piece::Call(id)) => open.push(id),
                (Role::User, Piece::Result(id, _)) => match open.iter().position(|it| *it == id) {
                    Some(index) => _ = open.remove(index),
                    None => return Some(Flaw::ResultWithoutCall),
                },
                (_, Piece::Call(_) | Piece::Result(..)) => return Some(Flaw::RolesOutOfOrder),
                (Role::User | Role::System, _) if !open.is_empty() => {
                    return Some(Flaw::ResultsNotFirst);
                }
                _ => {}
            }
        }
    }
    (!open.is_empty()).then_some(Flaw::CallWithoutResult)
}

/// Of content that is a string, or a list of parts.
pub(super) fn texts(content: &Value) -> Vec<String> {
    match content {
        Value::String(text) => vec![text.clone()],
        Value::Array(parts) => parts.iter().flat_map(|part| texts(&part["text"])).collect(),
        _ => Vec::new(),
    }
}

impl Message {
    pub(crate) fn mentions(&self, words: &str) -> bool {
        self.pieces.iter().any(|piece| match piece {
            Piece::Text(text) => text.contains(words),
            Piece::Result(_, texts) => texts.iter().any(|text| text.contains(words)),
            Piece::Call(_) | Piece::Other => false,
        })
    }

    /// One of the system may carry nothing but settings.
    fn is_empty(&self) -> bool {
        let is_blank = |piece: &Piece| matches!(piece, Piece::Text(text) if text.trim().is_empty());
        self.role != Role::System && (self.pieces.is_empty() || self.pieces.iter().any(is_blank))
    }
}

impl Role {
    pub(super) fn named(name: &Value) -> Self {
        match name.as_str() {
            Some("system" | "developer") => Self::System,
            Some("assistant" | "model") => Self::Model,
            _ => Self::User,
        }
    }
}

impl Piece {
    pub(super) fn text(text: &Value) -> Self {
        Self::Text(text.as_str().unwrap_or_default().to_owned())
    }
}
