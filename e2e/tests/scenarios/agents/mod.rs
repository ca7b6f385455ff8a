//! How to start each real agent on the task, and how a model calls that agent's tools.

pub(crate) mod claude_code;
pub(crate) mod codex;
pub(crate) mod framework;
pub(crate) mod gemini_cli;
pub(crate) mod mini_swe_agent;
pub(crate) mod opencode;
pub(crate) mod sdk;
pub(crate) mod shell_agent;
