//! What `wakeline trace` costs the processes that it follows, and what it needs itself.

pub(crate) mod build;
pub(crate) mod calls;
pub(crate) mod download;
pub(crate) mod streams;

use std::process::{Child, Command, Stdio};

use anyhow::{Result, ensure};

const CURL: [&str; 5] = ["curl", "--fail", "--no-progress-meter", "--max-time", "300"];
/// Each with curl's flag for it.
const PROTOCOLS: [(&str, &str); 2] = [("HTTP/1.1", "--http1.1"), ("HTTP/2", "--http2")];

/// Has `shell` wait until its input is closed, and then become the program in `words`.
fn hold(mut shell: Command, words: &[&str]) -> Result<Child> {
    shell.args(["-c", r#"read -r _; exec "$@""#, "sh"]).args(words);
    Ok(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)
}

/// Lets a held program run to a successful end, and returns its output.
fn finish(held: Child) -> Result<Vec<u8>> {
    let output = held.wait_with_output()?;
    ensure!(output.status.success(), "the measured program ended with {}", output.status);
    Ok(output.stdout)
}

/// The lower quartile, the median and the upper quartile.
fn quartiles(samples: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarters| samples[samples.len() * quarters / 4])
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    quartiles(samples)[1]
}
