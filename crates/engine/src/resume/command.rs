//! The command that carries a session on.

use std::ffi::OsString;
use std::io::{IsTerminal, stdin, stdout};
use std::path::Path;

use anyhow::{Result, ensure};
use wakeline_model::redact::has_placeholder;

use super::conversation::Logs;
use super::runs::EarlierRun;
use crate::agents::{OWN_WORDS, Sequel};
use crate::run::{Environment, Program};

const VERB: &str = "resume";

/// Not empty.
pub(super) struct Words {
    pub(super) exact: Vec<OsString>,
    texts: Vec<String>,
    is_recorded: bool,
}

/// What can be done with an agent's own resume.
pub(super) enum Native {
    Possible {
        words: Words,
        conversation: String,
    },
    /// With why not, for an agent that has one.
    Impossible(Option<String>),
}

impl Words {
    pub(super) fn given(exact: Vec<OsString>) -> Self {
        let texts = exact.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        Self { exact, texts, is_recorded: false }
    }

    pub(super) fn recorded(run: &EarlierRun) -> Result<Self> {
        ensure_uncut(run, VERB)?;
        let exact = run.launch.command.iter().map(OsString::from).collect();
        Ok(Self { is_recorded: true, ..Self::given(exact) })
    }

    /// Fails if recording has changed a word.
    pub(super) fn whole(self) -> Result<Vec<OsString>> {
        let recorded = |word: &&String| self.is_recorded && !word.starts_with(OWN_WORDS);
        self.texts.iter().filter(recorded).try_for_each(|word| ensure_exact(word, VERB))?;
        Ok(self.exact)
    }

    pub(super) fn native(
        &self,
        runs: &[EarlierRun],
        prompt: &str,
        environment: &Environment,
        folder: &Path,
    ) -> Native {
        let program = Program::of(&self.texts, environment, folder);
        let Some(resume) = program.agent.and_then(|agent| agent.resume.as_ref()) else {
            return Native::Impossible(None);
        };
        let cannot = |why: &str| Native::Impossible(Some(format!("{} {why}", program.name)));
        let Some(position) = program.position else { return cannot("is inside a shell's script") };
        let (launchers, arguments) = self.texts.split_at(position + 1);
        let logs = Logs::new(resume, &assigned(launchers, environment.clone()), folder);
        let Some(conversation) = logs.conversation(runs, (resume.is_headless)(arguments)) else {
            return cannot(&format!("has no log of this session in {}", logs.folder.display()));
        };
        let has_terminal = stdin().is_terminal() && stdout().is_terminal();
        let sequel = Sequel { conversation: &conversation, prompt, has_terminal };
        let Some(arguments) = (resume.arguments)(arguments, sequel) else {
            return cannot("cannot resume this command");
        };
        let words = self.rewritten(launchers.iter().map(String::as_str).chain(arguments));
        Native::Possible { words, conversation }
    }

    /// The words that stay keep their exact bytes.
    fn rewritten<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Self {
        let exact = |text: &str| match self.texts.iter().position(|it| it == text) {
            Some(place) => self.exact[place].clone(),
            None => text.into(),
        };
        Self { is_recorded: self.is_recorded, ..Self::given(texts.map(exact).collect()) }
    }
}

/// Fails unless it is stored exactly. `verb` is the command of Wakeline's that wants it.
pub(crate) fn recorded_command(run: &EarlierRun, verb: &str) -> Result<Vec<String>> {
    ensure_uncut(run, verb)?;
    run.launch.command.iter().try_for_each(|word| ensure_exact(word, verb))?;
    Ok(run.launch.command.clone())
}

fn ensure_uncut(run: &EarlierRun, verb: &str) -> Result<()> {
    let is_cut = run.is_command_cut() || run.launch.command.is_empty();
    ensure!(!is_cut, "the payload policy kept only the program of the command; {}", advice(verb));
    Ok(())
}

fn ensure_exact(word: &str, verb: &str) -> Result<()> {
    ensure!(!has_placeholder(word), "a secret in the command was redacted; {}", advice(verb));
    let is_mended = word.contains(char::REPLACEMENT_CHARACTER);
    ensure!(!is_mended, "the command was not UTF-8, and is not stored exactly; {}", advice(verb));
    Ok(())
}

fn advice(verb: &str) -> String {
    format!("give it again, as in `wakeline {verb} SESSION -- CMD`")
}

/// With what `env NAME=VALUE` sets on the way to the agent.
fn assigned(launchers: &[String], mut environment: Environment) -> Environment {
    for (name, value) in launchers.iter().filter_map(|word| word.split_once('=')) {
        environment.set(name, value);
    }
    environment
}
