//! Writes cases out, unless their files hold secrets.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use wakeline_checkpoint::{Entry, Protected, RelPath, Vault};
use wakeline_model::redact::Redactor;

use super::{FILES, SETUP, TAPE};
use crate::Home;
use crate::config::Settings;
use crate::record::redactor;
use crate::replay::case::Files;
use crate::replay::{Case, Setup, Tape};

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
        setup.empty_folders = empty_folders(&entries);
        // The user may have added rules since the recording.
        tape.redact(self.redactor.with(&[]));
        let texts = setup.command.iter_mut().chain(&mut setup.title);
        texts.for_each(|text| self.redactor.with(&[]).in_place(text));
        Ok(Draft { folder, setup, tape, vault, entries })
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
            "these files of its workspace hold secrets; name each in --leave-out:{}",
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
            fs::create_dir_all(case.join(FILES))?;
            self.vault.unpack(&self.entries, &case.join(FILES))?;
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

fn empty_folders(entries: &[(RelPath, Entry)]) -> Vec<RelPath> {
    let next = entries.iter().skip(1).map(|(path, _)| Some(path)).chain([None]);
    let is_empty = |((path, entry), next): &(&(RelPath, Entry), Option<&RelPath>)| {
        entry.is_folder() && next.is_none_or(|next| !next.starts_with(path))
    };
    entries.iter().zip(next).filter(is_empty).map(|((path, _), _)| path.clone()).collect()
}
