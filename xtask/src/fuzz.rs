//! `cargo xtask fuzz`: builds the targets in `fuzz`, and runs each for a while under libFuzzer.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Mutex;
use std::{fmt, fs, iter, thread};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use wakeline_e2e::Sandbox;

use crate::install;
use crate::project::{self, cargo, command, files, read};

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";

const LIMITS: [&str; 3] = ["-max_len=4096", "-timeout=20", "-rss_limit_mb=2048"];

/// libFuzzer takes no longer one.
const LONGEST_WORD: usize = 64;

/// Each with the code under `crates` whose string literals make its dictionary.
const TARGETS: [Target; 18] = [
    ("connection", &["decode/src/wire/http", "decode/src/endpoint.rs"]),
    ("elf", &["ebpf/src/tls"]),
    ("encoding", &["decode/src/wire/encoding.rs"]),
    ("engine", &["engine/src/config", "engine/src/agents", "engine/src/run/program.rs"]),
    ("events", &["decode/src/events", "decode/src/agentops"]),
    ("kernel", &["ebpf/src/census", "ebpf/src/tls/files.rs"]),
    ("likeness", &["analyze/src/likeness", "analyze/src/metrics/wording.rs"]),
    ("logs", &["decode/src/logs", "decode/src/providers"]),
    ("mcp", &["decode/src/mcp", "decode/src/schemas.rs"]),
    ("otlp", &["decode/src/otlp"]),
    ("outputs", &["analyze/src/signs", "decode/src/prose.rs", "heal/src/replan/review.rs"]),
    ("redaction", &["model/src/redact"]),
    ("request", &["decode/src/request", "decode/src/providers", "decode/src/endpoint.rs"]),
    ("response", &["decode/src/providers", "decode/src/wire/sse.rs", "decode/src/failure.rs"]),
    ("server", &["server/src/access", "server/src/otlp"]),
    ("stored", &["checkpoint/src/path.rs", "checkpoint/src/tree", "model/src/references.rs"]),
    ("tool_calls", &["analyze/src/arguments.rs", "analyze/src/reach", "analyze/src/signs"]),
    ("values", &["analyze/src/metrics/windows.rs", "heal/src/retry", "proxy/src/entrance"]),
];

type Target = (&'static str, &'static [&'static str]);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run just these
    #[arg(value_name = "TARGET", value_parser = PossibleValuesParser::new(TARGETS.map(|it| it.0)))]
    targets: Vec<String>,
    /// How long each one runs
    #[arg(long, value_name = "N", default_value = "180")]
    seconds: NonZeroU32,
}

/// Runs one target for each core at a time, and fails at the end if any had a finding.
pub(crate) fn run(Args { targets: names, seconds }: &Args) -> Result<()> {
    let folder = project::target()?.join("fuzz");
    let fuzzer = Fuzzer { programs: build(&folder.join("build"))?, folder, seconds: *seconds };

    let is_chosen = |(name, _): &Target| names.is_empty() || names.iter().any(|it| it == name);
    let chosen = Vec::from_iter(TARGETS.into_iter().filter(is_chosen));
    let waiting = Mutex::new(chosen.iter().copied());
    let work = || {
        let taken = iter::from_fn(|| waiting.lock().ok()?.next());
        taken.filter(|&target| fuzzer.passes(target)).count()
    };
    let cores = thread::available_parallelism()?.get();
    let passed: usize = thread::scope(|scope| {
        let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        workers.into_iter().filter_map(|worker| worker.join().ok()).sum()
    });

    ensure!(passed == chosen.len(), "{} of {} targets failed", chosen.len() - passed, chosen.len());
    Ok(())
}

/// Returns the folder of the programs. Sanitizers need a nightly compiler, and add little to safe
/// code.
fn build(folder: &Path) -> Result<PathBuf> {
    let tools = install::once("cargo-fuzz", CARGO_FUZZ, |root| {
        let install = ["install", CARGO_FUZZ, "--locked", "--debug", "--root"];
        project::run(cargo().args(install).arg(root))
    })?;
    let host = read(command("rustc").args(["--print", "host-tuple"]))?;

    let mut build = command(tools.join("bin/cargo-fuzz"));
    build.args(["build", "--fuzz-dir=fuzz", "--features=libfuzzer", "--sanitizer=none"]);
    // Debug assertions bring overflow checks with them.
    build.args(["--debug-assertions", "--codegen-units=16", "--target", &host]);
    // For a shorter build. A panic names its line all the same.
    build.env("RUSTFLAGS", "-Cdebuginfo=0").env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "2");
    project::run(build.arg("--target-dir").arg(folder))?;
    Ok(folder.join(host).join("release"))
}

struct Fuzzer {
    programs: PathBuf,
    /// Has a folder for each target, with its corpus, its findings and its last log.
    folder: PathBuf,
    seconds: NonZeroU32,
}

impl Fuzzer {
    /// Prints how it went.
    fn passes(&self, target: Target) -> bool {
        let (name, result) = (target.0, self.run(target));
        match &result {
            Ok(outcome) => println!("{name:<12}{outcome}"),
            Err(error) => println!("{name:<12}FAILED: {error:#}"),
        }
        result.is_ok_and(|outcome| outcome.finding.is_none())
    }

    fn run(&self, (name, sources): Target) -> Result<Outcome> {
        let folder = self.folder.join(name);
        let (corpus, words) = (folder.join("corpus"), folder.join("dictionary"));
        fs::create_dir_all(&corpus)?;
        fs::write(&words, dictionary(sources)?)?;

        let sandbox = Sandbox::try_new()?;
        let mut program = sandbox.command(self.programs.join(name));
        program.args(LIMITS).arg("-print_final_stats=1");
        program.arg(format!("-max_total_time={}", self.seconds));
        program.arg(format!("-dict={}", words.display()));
        program.arg(format!("-artifact_prefix={}/", folder.display()));
        // New inputs go to the first folder.
        program.arg(corpus).arg(project::root().join("fuzz/seeds").join(name));

        let Output { status, stderr, .. } = program.output()?;
        fs::write(folder.join("log"), &stderr)?;
        let failure = (!status.success()).then(|| status.to_string());
        Ok(Outcome::read(&String::from_utf8_lossy(&stderr), failure))
    }
}

fn dictionary(sources: &[&str]) -> Result<String> {
    let mut entries = BTreeSet::new();
    for source in sources {
        for file in files(&[&format!("crates/{source}")])? {
            let code = fs::read_to_string(project::root().join(file))?;
            entries.extend(words(&code).map(|word| format!("\"{word}\"\n")));
        }
    }
    Ok(entries.into_iter().collect())
}

/// The string literals that need no escape. Those that are patterns are cut at each choice.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let literals = code.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'\\';
    let is_word =
        move |it: &&str| (2..=LONGEST_WORD).contains(&it.len()) && it.bytes().all(is_plain);
    literals.flat_map(|literal| literal.split('|')).filter(is_word)
}

#[derive(Debug, PartialEq, Eq)]
struct Outcome {
    runs: u64,
    /// The edges of the code that were reached.
    coverage: u64,
    finding: Option<String>,
}

impl Outcome {
    /// `failure` is how the program ended, unless that was well.
    fn read(log: &str, failure: Option<String>) -> Self {
        let last = |label: &str| log.rsplit_once(label)?.1.lines().next();
        let number = |label| last(label)?.split_whitespace().next()?.parse::<u64>().ok();
        let finding = failure.map(|status| {
            let panic = log.split_once("panicked at ").map(|(_, rest)| rest.lines().take(2));
            let panic = panic.map(|lines| Vec::from_iter(lines).join(" "));
            let cause = panic.as_deref().or(last("SUMMARY: libFuzzer: ")).unwrap_or(&status);
            format!("{}: {cause:.300}", last("Test unit written to ").unwrap_or("no input saved"))
        });
        Self {
            runs: number("number_of_executed_units:").unwrap_or(0),
            coverage: number(" cov:").unwrap_or(0),
            finding,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>10} runs {:>6} edges  ", self.runs, self.coverage)?;
        match &self.finding {
            Some(finding) => write!(f, "FOUND {finding}"),
            None => f.write_str("ok"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_is_listed_with_its_seeds_and_its_code() {
        let (fuzz, crates) = (project::root().join("fuzz"), project::root().join("crates"));
        assert_eq!(fs::read_dir(fuzz.join("fuzz_targets")).unwrap().count(), TARGETS.len());
        for (name, sources) in TARGETS {
            assert!(fuzz.join("seeds").join(name).is_dir(), "{name}");
            assert!(sources.iter().all(|source| crates.join(source).exists()), "{name}");
        }
    }

    #[test]
    fn words_are_the_plain_literals_and_the_choices_of_patterns() {
        let code = r#"f("role", "\n", "a", "größe", r"passed|failed")"#;
        assert_eq!(Vec::from_iter(words(code)), ["role", "passed", "failed"]);
    }

    #[test]
    fn a_finding_has_its_input_and_its_panic() {
        let log = "#2 INITED cov: 5 ft: 6\n#9 NEW cov: 7 ft: 8\n\
            thread '<unnamed>' panicked at a.rs:1:2:\nit broke\nnote: …\n\
            SUMMARY: libFuzzer: deadly signal\nTest unit written to crash-1\n\
            stat::number_of_executed_units: 12\n";

        let outcome = Outcome::read(log, Some("exit status: 77".to_owned()));

        let finding = Some("crash-1: a.rs:1:2: it broke".to_owned());
        assert_eq!(outcome, Outcome { runs: 12, coverage: 7, finding });
    }
}
