//! The live part of a replay.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::request::Parts;
use http_body_util::Full;
use wakeline_decode::{with_model, with_system};
use wakeline_model::Api;
use wakeline_proxy::{Request, boxed};

use super::renames::without_fresh_ids;
use crate::heal::Call;
use crate::layers::{describe_plain_body, is_signed};

/// From where on the provider answers, and what it is asked differently.
#[derive(Debug, Clone)]
pub struct Fork {
    pub step: usize,
    pub model: Option<String>,
    pub system_prompt: Option<String>,
}

impl Fork {
    /// `text` is what was `sent`, decompressed. Side calls keep their model, and sub-agents their
    /// system prompt.
    pub(super) fn request(
        &self,
        call: &Call,
        mut head: Parts,
        text: &str,
        sent: Bytes,
    ) -> Result<Request> {
        let is_conversation = !call.identity.is_side && call.api != Api::Embeddings;
        let is_main = is_conversation && call.identity.sub_agent.is_none();
        let mut edited = match without_fresh_ids(text) {
            Cow::Owned(text) => Some(text.into_bytes()),
            Cow::Borrowed(_) => None,
        };
        if let Some(model) = self.model.as_ref().filter(|_| is_conversation) {
            let body = edited.as_deref().unwrap_or(text.as_bytes());
            let (url, body) =
                with_model(&head.uri, body, model).context("the call names no model")?;
            (head.uri, edited) = (url, Some(body));
        }
        if let Some(prompt) = self.system_prompt.as_ref().filter(|_| is_main) {
            let body = edited.as_deref().unwrap_or(text.as_bytes());
            let body = with_system(call.api, &head.uri, body, prompt);
            edited = Some(body.context("the call takes no system prompt")?);
        }
        if let Some(body) = &edited {
            ensure!(!is_signed(&head), "the call is signed, so it cannot be changed");
            describe_plain_body(&mut head, body);
        }
        Ok(Request::from_parts(head, boxed(Full::new(edited.map_or(sent, Bytes::from)))))
    }
}
