//! How much longer a build of many short processes takes when it is traced.

use std::process::Child;
use std::time::Instant;
use std::{fs, thread};

use anyhow::Result;
use serde_json::Value;
use wakeline_e2e::Sandbox;

use super::{finish, hold, median, quartiles};
use crate::parts::Bench;
use crate::report::{Table, verdict};
use crate::servers::Tracer;

const FILES: usize = 300;
const PAIRS: usize = 30;
const MOST_ADDED_PERCENT: f64 = 1.0;
const MAKEFILE: &str = "\
units.so: $(patsubst %.c,%.o,$(wildcard *.c)); cc -shared -o $@ $^
%.o: %.c; cc -c -O2 -fPIC $<
";

struct Project<'a> {
    bench: &'a Bench,
    sandbox: Sandbox,
    files: usize,
}

/// Two builds, one right after the other.
struct Pair {
    untraced: f64,
    traced: Traced,
}

struct Traced {
    seconds: f64,
    processes: usize,
    /// No event was lost, and each file's compiler is a step.
    is_whole: bool,
}

pub(crate) fn measure(bench: &Bench) -> Result<Table<7>> {
    let project = Project::write(bench)?;
    let caption = format!(
        "Median seconds for `make` to compile {} small C files, with no tracer running and under \
         `trace --pid`, in {} pairs. \"Added\" is the median of the pairs' ratios, and \"Middle \
         half\" their quartiles. Target: under {MOST_ADDED_PERCENT}% added.",
        project.files,
        bench.scaled(PAIRS)
    );
    let header = ["Jobs", "Untraced", "Traced", "Added", "Middle half", "Process steps", "Target"];
    let mut table = Table::new("Tracing: a build", caption, header);
    for jobs in [1, thread::available_parallelism()?.get()] {
        eprintln!("tracing: a build with {jobs} at a time");
        table.push(project.row(jobs)?);
    }
    Ok(table)
}

impl<'a> Project<'a> {
    fn write(bench: &'a Bench) -> Result<Self> {
        let (sandbox, files) = (Sandbox::try_new()?, bench.scaled(FILES));
        fs::write(sandbox.workspace().join("Makefile"), MAKEFILE)?;
        for unit in 0..files {
            let source = format!(
                "#include <stdio.h>\nint unit{unit}(int n) {{ return printf(\"%d\", n * {unit}); }}\n"
            );
            fs::write(sandbox.workspace().join(format!("unit{unit}.c")), source)?;
        }
        Ok(Self { bench, sandbox, files })
    }

    fn row(&self, jobs: usize) -> Result<[String; 7]> {
        // Warms the caches.
        self.untraced(jobs)?;
        let pairs = (0..self.bench.scaled(PAIRS)).map(|number| self.pair(jobs, number));
        let pairs = pairs.collect::<Result<Vec<_>>>()?;
        let percents = pairs.iter().map(|it| (it.traced.seconds / it.untraced - 1.0) * 100.0);
        let [low, added, high] = quartiles(percents);
        let is_whole = pairs.iter().all(|it| it.traced.is_whole);
        let processes = median(pairs.iter().map(|it| it.traced.processes as f64));
        Ok([
            jobs.to_string(),
            format!("{:.2}", median(pairs.iter().map(|it| it.untraced))),
            format!("{:.2}", median(pairs.iter().map(|it| it.traced.seconds))),
            format!("{added:+.1}%"),
            format!("{low:+.1}% to {high:+.1}%"),
            format!("{processes}{}", if is_whole { "" } else { ", some missing" }),
            verdict(is_whole && added < MOST_ADDED_PERCENT),
        ])
    }

    /// Each goes first in every other pair.
    fn pair(&self, jobs: usize, number: usize) -> Result<Pair> {
        Ok(if number.is_multiple_of(2) {
            Pair { untraced: self.untraced(jobs)?, traced: self.traced(jobs)? }
        } else {
            Pair { traced: self.traced(jobs)?, untraced: self.untraced(jobs)? }
        })
    }

    fn untraced(&self, jobs: usize) -> Result<f64> {
        seconds(self.make(jobs)?)
    }

    fn traced(&self, jobs: usize) -> Result<Traced> {
        let make = self.make(jobs)?;
        let tracer = Tracer::follow(&self.bench.wakeline, &make)?;
        let seconds = seconds(make)?;
        let store = tracer.stop()?;
        let steps = store.steps()?;
        let compiles =
            |it: &&Value| it["input"].as_str().is_some_and(|it| it.starts_with("cc -c "));
        Ok(Traced {
            seconds,
            processes: steps.iter().filter(|step| step["kind"] == "process").count(),
            is_whole: steps.iter().filter(compiles).count() == self.files
                && store.lost_events()? == 0,
        })
    }

    fn make(&self, jobs: usize) -> Result<Child> {
        let jobs = format!("--jobs={jobs}");
        hold(self.sandbox.command("sh"), &["make", "--always-make", "--silent", &jobs])
    }
}

fn seconds(held: Child) -> Result<f64> {
    let start = Instant::now();
    finish(held).map(|_| start.elapsed().as_secs_f64())
}
