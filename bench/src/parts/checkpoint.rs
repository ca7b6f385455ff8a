//! What a checkpoint of a large tree costs when one file has changed, beside git.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wakeline_e2e::Sandbox;

use super::Bench;
use crate::report::{Table, verdict};
use crate::servers::{folder_size, peak_memory, query};
use crate::traffic::{Shape, Tree};

const FILES: usize = 100_000;
const ROUNDS: usize = 11;
const MOST_TIMES_STATUS: f64 = 1.5;
const MOST_GROWTH_KB: f64 = 10.0;
/// Git and Wakeline both read a file again while it is this fresh.
const SETTLING: Duration = Duration::from_secs(4);

const CREATE: [&str; 2] = ["checkpoint", "create"];
const COMMIT: &str = "git init -q && git add -A && git -c gc.auto=0 -c maintenance.auto=false \
                      -c user.name=A -c user.email=a@example.com commit -qm first";
const STATUS: &str = "git status";
const SHADOW: &str = "export GIT_DIR=\"$TMPDIR/shadow\" GIT_WORK_TREE=.";
const WRITE_TREE: &str = "git add -A && git write-tree";

struct Setup<'a> {
    bench: &'a Bench,
    sandbox: Sandbox,
    tree: Tree,
}

pub(crate) fn measure(bench: &Bench) -> Result<[Table<7>; 2]> {
    let caption = format!(
        "{} files of 1 KB, of which one changes before each of {ROUNDS} rounds. Times are the \
         medians, in milliseconds, of whole processes; \"write-tree\" is `{WRITE_TREE}` into a \
         second repository. Growth is the most that a round added to `WAKELINE_HOME`, the changed \
         file included. Targets: at most {MOST_TIMES_STATUS}× `{STATUS}`, less than write-tree, \
         and under {MOST_GROWTH_KB} KB.",
        bench.scaled(FILES)
    );
    let header =
        ["Tree", "Checkpoint", "`git status`", "To it", "write-tree", "Growth, KB", "Target"];
    let mut later = Table::new("Checkpoints", caption, header);
    let caption = "The same trees, into an empty store and an empty second repository.".to_owned();
    let header = ["Tree", "Seconds", "write-tree", "To it", "Peak MiB", "Tree, MB", "Stored, MB"];
    let mut first = Table::new("The first checkpoint", caption, header);

    for shape in [Shape::Nested, Shape::Flat] {
        eprintln!("checkpoint: {shape}");
        let sandbox = Sandbox::try_new()?;
        let tree = Tree::write(sandbox.workspace(), shape, bench.scaled(FILES))?;
        let mut setup = Setup { bench, sandbox, tree };
        first.push(setup.first_row(shape)?);
        later.push(setup.later_row(shape)?);
    }
    Ok([later, first])
}

impl Setup<'_> {
    fn first_row(&self, shape: Shape) -> Result<[String; 7]> {
        let tree_bytes = folder_size(&self.sandbox.workspace())?;
        self.shell(COMMIT)?;
        sleep(SETTLING);
        self.shell("sync")?;
        let (seconds, memory) = watch(self.sandbox.command(&self.bench.wakeline).args(CREATE))?;
        let peer = self.shell(&format!("{SHADOW}; git init -q && {WRITE_TREE}"))?;
        self.shell(&format!("{STATUS} && sync"))?;
        Ok([
            shape.to_string(),
            format!("{seconds:.1}"),
            format!("{peer:.1}"),
            format!("{:.2}×", seconds / peer),
            format!("{memory:.0}"),
            format!("{:.0}", tree_bytes as f64 / 1e6),
            format!("{:.0}", self.stored_bytes()? / 1e6),
        ])
    }

    fn later_row(&mut self, shape: Shape) -> Result<[String; 7]> {
        let (mut last, _) = self.checkpoint()?;
        let changed = (0..ROUNDS).map(|round| round * self.bench.scaled(FILES) / ROUNDS);
        let mut rounds =
            changed.map(|file| self.round(file, &mut last)).collect::<Result<Vec<_>>>()?;
        let mut ranked = |column: usize, rank: usize| {
            rounds.sort_by(|a, b| a[column].total_cmp(&b[column]));
            rounds[rank][column]
        };
        let [ours, status, write_tree] = [0, 1, 2].map(|column| ranked(column, ROUNDS / 2) * 1e3);
        let growth = ranked(3, ROUNDS - 1) / 1e3;
        let is_fast = ours <= MOST_TIMES_STATUS * status && ours < write_tree;
        Ok([
            shape.to_string(),
            format!("{ours:.0}"),
            format!("{status:.0}"),
            format!("{:.2}×", ours / status),
            format!("{write_tree:.0}"),
            format!("{growth:.1}"),
            verdict(is_fast && growth < MOST_GROWTH_KB),
        ])
    }

    /// The seconds of a checkpoint, of `git status` and of write-tree, and the bytes added.
    fn round(&mut self, file: usize, last: &mut String) -> Result<[f64; 4]> {
        let (path, before) = (self.tree.rewrite(file)?, self.stored_bytes()?);
        let (id, seconds) = self.checkpoint()?;
        let growth = self.stored_bytes()? - before;
        let earlier = std::mem::replace(last, id);
        let diff = ["checkpoint", "diff", &earlier, last];
        let diff = query(&self.sandbox, &self.bench.wakeline, &diff)?.to_string();
        ensure!(diff.contains(&path), "the checkpoint missed the change to {path}: {diff}");
        Ok([seconds, self.shell(STATUS)?, self.shell(&format!("{SHADOW}; {WRITE_TREE}"))?, growth])
    }

    /// Its id, and its seconds.
    fn checkpoint(&self) -> Result<(String, f64)> {
        let start = Instant::now();
        let made = query(&self.sandbox, &self.bench.wakeline, &CREATE)?;
        let seconds = start.elapsed().as_secs_f64();
        Ok((made["id"].as_str().context("the checkpoint has no id")?.to_owned(), seconds))
    }

    fn shell(&self, script: &str) -> Result<f64> {
        let start = Instant::now();
        let output = self.sandbox.command("sh").args(["-c", script]).output()?;
        ensure!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(start.elapsed().as_secs_f64())
    }

    fn stored_bytes(&self) -> Result<f64> {
        Ok(folder_size(&self.sandbox.wakeline_home())? as f64)
    }
}

/// Runs a command, and returns its seconds and its peak memory in MiB.
fn watch(command: &mut Command) -> Result<(f64, f64)> {
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stdout(Stdio::null()).spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} ended with {status}");
            return Ok((start.elapsed().as_secs_f64(), peak));
        }
        peak = peak_memory(&child).unwrap_or(peak);
        sleep(Duration::from_millis(5));
    }
}
