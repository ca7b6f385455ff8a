//! The decoder through its public interface.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod anthropic;
mod bedrock;
mod connections;
mod corpus;
mod embeddings;
mod encodings;
mod endpoints;
mod errors;
mod fixtures;
mod framing;
mod gemini;
mod growth;
mod mcp;
mod notes;
mod ollama;
mod openai_chat;
mod openai_responses;
mod render;
mod requests;
mod robustness;
mod support;
mod system_prompts;
mod values;
