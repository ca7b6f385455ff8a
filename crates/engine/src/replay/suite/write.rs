//! Writes cases out, unless their files hold secrets.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use wakeline_checkpoint::{Entry, Protected, RelPath, Vault};
use wakeline_model::redact::Redactor;

use super::{SETUP, TAPE, files};
use crate::Home;
use crate::agents::Agent;
use crate::config::Settings;
use crate::record::{redact_command, redact_terms, redactor};
use crate::replay::case::Files;
use crate::replay::{Case, Setup, Tape};

const SCRIPT_ENDINGS: &[&str] = &[".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh"];

pub struct Writer {
    suite: PathBuf,
    redactor: Redactor,
    left_out: Protected,
}

/// A case, before it is written.
pub struct Draft {
    pub folder: PathBuf,
    setup: Setup,
    tape: Tape,
    vault: Vault,
    entries: Vec<(RelPath, Entry)>,
}

impl Writer {
    /// `left_out` is written as in `.gitignore`.
    pub fn new(
        suite: &Path,
        home: &Home,
        settings: &Settings,
        left_out: &[String],
    ) -> Result<Self> {
        let (redactor, left_out) = (redactor(home, settings)?, Protected::new(left_out)?);
        Ok(Self { suite: suite.to_owned(), redactor, left_out })
    }

    /// Writes nothing yet, so that one case's secret stops them all.
    pub fn draft(&self, Case { mut setup, mut tape, files, .. }: Case) -> Result<Draft> {
        let Files::Checkpoint(vault, mut entries) = files else {
            bail!("session {} has no checkpoint of its workspace", setup.session);
        };
        // The user may have added rules since the recording. The title names the folder.
        self.redact(&mut setup)?;
        let folder = self.suite.join(name(&setup));
        ensure!(
            !folder.exists(),
            "{} is there already; remove it to write it anew",
            folder.display()
        );
        for (path, _) in
            entries.extract_if(.., |(path, it)| self.left_out.covers(path, it.is_folder()))
        {
            let is_topmost = path.parent().is_none_or(|it| !self.left_out.covers(&it, true));
            setup.lacks.extend(is_topmost.then(|| format!("{path} (left out)")));
        }
        entries.retain(|(_, entry)| entry.skipped().is_none());
        setup.cases = cases_among(&entries);
        entries.retain(|(path, _)| !setup.cases.iter().any(|case| path.starts_with(case)));
        setup.current = Vec::from_iter(own_source(&setup, &entries));
        setup.empty_folders = empty_folders(&entries);
        tape.redact(self.redactor.with(&[]));
        Ok(Draft { folder, setup, tape, vault, entries })
    }

    fn redact(&self, setup: &mut Setup) -> Result<()> {
        let redaction = self.redactor.with(&[]);
        redact_command(&mut setup.command, redaction);
        let texts = [&mut setup.title, &mut setup.agent, &mut setup.folder].into_iter().flatten();
        texts.chain([&mut setup.session]).for_each(|text| redaction.in_place(text));
        setup.names.iter_mut().for_each(|name| *name = redaction.name(name.as_str()).into());
        // A replay would hand the agent the placeholder.
        setup.variables.retain(|_, value| redaction.first_secret(value).is_none());
        setup.heal = toml::from_str(&redact_terms(&toml::to_string(&setup.heal)?, redaction)?)?;
        Ok(())
    }

    pub fn refuse_secrets(&self, Draft { vault, entries, .. }: &Draft) -> Result<()> {
        let mut found = Vec::new();
        for (path, entry) in entries {
            let Entry::File { content, .. } = entry else { continue };
            let (bytes, mut decoder) = (vault.read(*content)?, DecodeReaderBytesBuilder::new());
            let mut decoded = Vec::new();
            decoder.utf8_passthru(true).build(&bytes[..]).read_to_end(&mut decoded)?;
            let text = String::from_utf8_lossy(&decoded);
            let secret = self.redactor.with(&[]).first_secret(&text);
            found.extend(secret.map(|(start, kind)| {
                format!("\n  {path}, line {}: {kind}", text[..start].matches('\n').count() + 1)
            }));
        }
        ensure!(
            found.is_empty(),
            "these files of its workspace hold secrets; name each in --exclude:{}",
            found.concat()
        );
        Ok(())
    }
}

impl Draft {
    /// Those that it includes, links among them.
    pub fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.entries.iter().filter(|(_, entry)| !entry.is_folder()).map(|(path, _)| path)
    }

    pub fn current(&self) -> &[RelPath] {
        &self.setup.current
    }

    pub fn lacks(&self) -> &[String] {
        &self.setup.lacks
    }

    /// All of it, or nothing.
    pub fn write(&self) -> Result<()> {
        let write = || {
            let suite = self.folder.parent().context("it is the root")?;
            fs::create_dir_all(suite)?;
            let temporary = tempfile::tempdir_in(suite)?;
            let case = temporary.path().join("case");
            files::write(&case, &self.vault, &self.entries)?;
            fs::write(case.join(SETUP), toml::to_string(&self.setup)?)?;
            fs::write(case.join(TAPE), serde_json::to_string_pretty(&self.tape)? + "\n")?;
            anyhow::Ok(fs::rename(case, &self.folder)?)
        };
        write().with_context(|| format!("cannot write {}", self.folder.display()))
    }
}

/// The start of its title, and a digest of its id. Both are recorded text.
fn name(setup: &Setup) -> String {
    let words = |text: &str, most| {
        let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        Vec::from_iter(words.take(most).map(|word| word[..word.len().min(16)].to_ascii_lowercase()))
    };
    let id = blake3::hash(setup.session.as_bytes()).to_hex()[..8].to_owned();
    [words(setup.title.as_deref().unwrap_or_default(), 5), vec![id]].concat().join("-")
}

fn cases_among(entries: &[(RelPath, Entry)]) -> Vec<RelPath> {
    let holding = |name: &str| {
        let files = entries.iter().filter(|(path, _)| path.name() == name.as_bytes());
        BTreeSet::from_iter(files.filter_map(|(path, _)| path.parent()))
    };
    holding(SETUP).intersection(&holding(TAPE)).cloned().collect()
}

/// The script that the command starts. A suite that ran the recorded one would never test it.
fn own_source(setup: &Setup, entries: &[(RelPath, Entry)]) -> Option<RelPath> {
    let folder = format!("{}/", setup.folder.as_deref()?);
    let is_script = |word: &str| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let words = setup.command.iter().enumerate().filter(|(at, word)| *at == 0 || is_script(word));
    let paths = words.map(|(_, word)| word.trim_start_matches(&folder).trim_start_matches("./"));
    let mut paths = paths.filter_map(|path| RelPath::new(path).ok());
    let is_known = Agent::by_program(setup.command.first()?.rsplit('/').next()?).is_some();
    paths.find(|path| {
        !is_known && entries.iter().any(|(it, entry)| it == path && !entry.is_folder())
    })
}

fn empty_folders(entries: &[(RelPath, Entry)]) -> Vec<RelPath> {
    let next = entries.iter().skip(1).map(|(path, _)| Some(path)).chain([None]);
    let is_empty = |((path, entry), next): &(&(RelPath, Entry), Option<&RelPath>)| {
        entry.is_folder() && next.is_none_or(|next| !next.starts_with(path))
    };
    entries.iter().zip(next).filter(is_empty).map(|((path, _), _)| path.clone()).collect()
}
