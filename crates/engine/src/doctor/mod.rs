//! Looks at what each source needs. It sends nothing, and changes nothing.

const WITHOUT_TRACING: &str =
    "`wakeline run -- CMD` and `wakeline import --watch` record agents on any system";

/// The error of a command that has no other way to work on this system.
pub fn needs_linux(command: &str) -> anyhow::Error {
    anyhow::anyhow!("`wakeline {command}` needs Linux; {WITHOUT_TRACING}")
}
