//! `replay --suite`: each case in a copy of its own, one after the other.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use wakeline_engine::config::Settings;
use wakeline_engine::replay::{Fork, Scratch, suite};
use wakeline_engine::run::Finished;
use wakeline_model::Exit;

use super::junit;
use crate::commands::Context;
use crate::ui::{self, format};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Suites")]
pub(super) struct Args {
    /// Run the cases that `export --format suite` has written
    #[arg(long, value_name = "DIR", group = "what")]
    suite: Option<PathBuf>,
    /// Write the results here, as JUnit XML
    #[arg(long, value_name = "FILE", conflicts_with = "session")]
    junit: Option<PathBuf>,
}

pub(super) struct Trial {
    pub(super) name: String,
    pub(super) verdict: Verdict,
    pub(super) took: Duration,
}

pub(super) enum Verdict {
    Passed,
    Failed {
        why: String,
        details: String,
    },
    /// The case could not be run.
    Broken(String),
    /// A person stopped the suite, in this case or before it.
    Interrupted,
}

pub(super) fn execute(context: &Context, args: &super::Args) -> Result<ExitCode> {
    let folder = args.suite.suite.as_deref().context("name a session or a suite")?;
    let (cases, settings, fork) =
        (suite::cases(folder)?, context.settings()?, args.live.fork(None)?);
    let how = if fork.is_some() { "with the live model" } else { "from their recordings" };
    let count = format::count(cases.len() as u64, "case");
    ui::note(format!(
        "{count} of {}, {how}. Each runs the command in its case.toml.",
        folder.display()
    ));
    args.ask()?;
    let create = |path: &PathBuf| {
        path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
        File::create(path)
    };
    let report = args
        .suite
        .junit
        .as_ref()
        .map(|path| create(path).with_context(|| format!("cannot write {}", path.display())));
    let report = report.transpose()?;

    let mut trials: Vec<Trial> = Vec::new();
    for case in &cases {
        let (name, started) = (name_of(case), Instant::now());
        let verdict = match trials.last().map(|trial| &trial.verdict) {
            Some(Verdict::Interrupted) => Verdict::Interrupted,
            _ => try_case(context, args, &settings, case, fork.clone())
                .unwrap_or_else(|error| Verdict::Broken(format!("{error:#}"))),
        };
        trials.push(Trial { name, verdict, took: started.elapsed() });
    }
    let name = name_of(&folder.canonicalize()?);
    report
        .map(|file| junit::write(&name, &trials, file))
        .transpose()
        .context("cannot write the report")?;
    ui::print(&summary(&trials))?;
    Ok(if trials.iter().all(Trial::has_passed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn try_case(
    context: &Context,
    args: &super::Args,
    settings: &Settings,
    folder: &Path,
    fork: Option<Fork>,
) -> Result<Verdict> {
    ui::note(format!("\n=== {} ===", name_of(folder)));
    let case = suite::read(folder)?;
    let copy = Scratch::of(&case, &args.included)?;
    ui::replay::about_copy(&case, &copy);
    let finished = args.perform(context, settings.clone(), case, &copy, fork)?;
    if args.keep {
        ui::replay::about_kept(copy);
    }
    Ok(Verdict::of(finished))
}

impl Verdict {
    fn of(Finished { exit, halted, played, findings, .. }: Finished) -> Self {
        let why = match (halted, exit) {
            (Some(why), _) => why,
            (None, Exit::Code(0)) => return Self::Passed,
            (None, Exit::Stopped(_)) => return Self::Interrupted,
            (None, exit) => format!("the agent exited with code {}", exit.code().unwrap_or(-1)),
        };
        let lines = played.and_then(|it| it.divergence).into_iter().flat_map(|it| it.lines);
        let failing = findings.iter().filter(|finding| finding.blocks());
        let checks = failing.map(|it| format!("{}.\n{}", it.sentence(), it.output.trim_end()));
        Self::Failed { why, details: Vec::from_iter(lines.chain(checks)).join("\n") }
    }
}

impl Trial {
    fn has_passed(&self) -> bool {
        matches!(self.verdict, Verdict::Passed)
    }

    fn line(&self) -> String {
        use ui::style::{FAILURE, SUCCESS, WARNING, paint};
        let (style, word, remark) = match &self.verdict {
            Verdict::Passed => (SUCCESS, "passed ", String::new()),
            Verdict::Failed { why, details } => (FAILURE, "failed ", format!("\n{why}\n{details}")),
            Verdict::Broken(why) => (FAILURE, "broken ", format!("\n{why}")),
            Verdict::Interrupted => (WARNING, "skipped", String::new()),
        };
        let remark = ui::text::block(remark.trim_end()).replace('\n', "\n           ");
        format!("{}  {}{remark}\n", paint(style, word), ui::text::line(&self.name))
    }
}

fn summary(trials: &[Trial]) -> String {
    let passed = trials.iter().filter(|trial| trial.has_passed()).count();
    let all = format::count(trials.len() as u64, "case");
    format!("\n{}\n{passed} of {all} passed.\n", String::from_iter(trials.iter().map(Trial::line)))
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
