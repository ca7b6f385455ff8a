//! Redacts commands, in which a flag can make a secret of any word.

use std::borrow::Cow;
use std::iter;
use std::sync::LazyLock;

use regex::Regex;
use wakeline_model::redact::{Redaction, is_path};

use super::headers::names_credential;

/// They take `NAME:PASSWORD`, as in curl.
const LOGIN_FLAGS: &[&str] = &["-u", "--user", "--proxy-user"];

/// What follows a flag where a prompt speaks of it.
const WORDS_FOR_FLAGS: &[&str] = &["and", "argument", "flag", "option", "or", "parameter", "to"];

/// One word of a script, with its quotes.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:[^[:space:]'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\(?s:.))*")+"#)
        .expect("a valid pattern")
});

pub(crate) fn redact_command(words: &mut [String], redaction: Redaction<'_>) {
    let replacements = replacements(words, redaction);
    for (word, replacement) in words.iter_mut().zip(replacements) {
        if let Some(replacement) = replacement {
            *word = replacement;
        }
        redaction.in_place(word);
    }
}

/// The same for what a shell is given. Words with no secret stay as they are written.
pub(crate) fn redact_script(script: &mut String, redaction: Redaction<'_>) {
    if let Some(hidden) = hide_in_script(script, redaction) {
        *script = hidden;
    }
    redaction.in_place(script);
}

/// For a run's checks and limits, as TOML. Any text in them may be a script.
pub(crate) fn redact_terms(terms: &str, redaction: Redaction<'_>) -> anyhow::Result<String> {
    fn visit(value: &mut toml::Value, redaction: Redaction<'_>) {
        match value {
            toml::Value::String(text) => redact_script(text, redaction),
            toml::Value::Array(items) => items.iter_mut().for_each(|it| visit(it, redaction)),
            toml::Value::Table(table) => table.iter_mut().for_each(|(_, it)| visit(it, redaction)),
            _ => {}
        }
    }
    let mut terms: toml::Table = toml::from_str(terms)?;
    terms.iter_mut().for_each(|(_, value)| visit(value, redaction));
    Ok(toml::to_string(&terms)?)
}

/// Redacted, and quoted as for a shell.
pub(crate) fn command_line(command: &[String], redaction: Redaction<'_>) -> String {
    let mut words = command.to_vec();
    redact_command(&mut words, redaction);
    let mut line = Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
    // Some shapes span words, as `Bearer …` does.
    redaction.in_place(&mut line);
    line
}

/// For each word, what takes its place if a flag shows it to hold a secret.
fn replacements(words: &[String], redaction: Redaction<'_>) -> Vec<Option<String>> {
    let before = iter::once("").chain(words.iter().map(String::as_str));
    before.zip(words).map(|(before, word)| hide_in_word(before, word, redaction)).collect()
}

fn hide_in_word(before: &str, word: &str, redaction: Redaction<'_>) -> Option<String> {
    let with_own_flag = || {
        let (flag, value) = word.split_once('=')?;
        Some(format!("{flag}={}", hide_value(flag, value, redaction)?))
    };
    let is_script = word.contains(|it: char| it.is_ascii_whitespace());
    hide_value(before, word, redaction)
        // A switch such as `--with-token` takes no value.
        .filter(|_| !word.starts_with("--"))
        .or_else(with_own_flag)
        .or_else(|| if is_script { hide_in_script(word, redaction) } else { None })
}

fn hide_value(flag: &str, value: &str, redaction: Redaction<'_>) -> Option<String> {
    let hide = |secret: &str| is_literal(secret).then(|| redaction.secret(secret));
    if LOGIN_FLAGS.contains(&flag) {
        let (name, password) = login(value)?;
        return Some(format!("{name}:{}", hide(password)?));
    }
    let is_of_flag = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    let is_flag = flag.starts_with('-') && flag.chars().all(is_of_flag);
    let takes_secret = is_flag && !flag.starts_with("--no-") && names_credential(flag);
    if takes_secret && !is_harmless(flag, value) { hide(value) } else { None }
}

/// A command with a placeholder can be neither resumed nor replayed, so these must not get one.
fn is_harmless(flag: &str, value: &str) -> bool {
    let is_operator = value.chars().all(|it| "&|;<>".contains(it));
    // As `sort` takes it.
    let is_column = flag == "--key" && value.len() < 4;
    let is_prose = WORDS_FOR_FLAGS.contains(&value.trim_end_matches(['.', ',']));
    is_operator || is_column || is_prose || is_path(value)
}

fn hide_in_script(script: &str, redaction: Redaction<'_>) -> Option<String> {
    let written = Vec::from_iter(WORD.find_iter(script));
    let unquoted = written.iter().map(|it| shlex::split(it.as_str()).unwrap_or_default().concat());
    let replacements = replacements(&Vec::from_iter(unquoted), redaction);
    let (mut hidden, mut done) = (String::new(), 0);
    for (word, replacement) in written.iter().zip(replacements) {
        let Some(replacement) = replacement else { continue };
        hidden.push_str(&script[done..word.start()]);
        hidden.push_str(&quoted(&replacement));
        done = word.end();
    }
    (done > 0).then(|| hidden + &script[done..])
}

/// Other programs' `-u` takes a user and a group, which are numbers or namesakes, or a URL.
fn login(value: &str) -> Option<(&str, &str)> {
    let (name, password) = value.split_once(':')?;
    let are_numbers = [name, password].iter().all(|it| it.parse::<u32>().is_ok());
    (!are_numbers && name != password && !password.starts_with("//")).then_some((name, password))
}

/// `$TOKEN` only says where a secret is, and a replay needs it as it is.
fn is_literal(value: &str) -> bool {
    let is_of_name = |it: char| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_';
    let expands = |rest: &str| {
        let after_name = rest.trim_start_matches(is_of_name);
        rest.starts_with(['(', '{']) || matches!(after_name, "" | ";") || is_path(after_name)
    };
    !value.is_empty() && !value.strip_prefix('$').is_some_and(expands)
}

fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed(word))
}

#[cfg(test)]
mod tests {
    use wakeline_model::redact::{Redactor, has_placeholder};
    use wakeline_model::{DigestKey, Project};

    use super::*;

    /// As words, and as a script.
    fn redacted(command: &str) -> [String; 2] {
        let redactor = Redactor::new(DigestKey::new(b"", &Project::default()), []);
        let mut script = command.to_owned();
        redact_script(&mut script, redactor.with(&[]));
        [command_line(&shlex::split(command).unwrap(), redactor.with(&[])), script]
    }

    #[test]
    fn a_command_keeps_no_password_even_inside_a_script() {
        for command in [
            "curl -u bob:hunter host",
            "curl --user=bob:hunter host",
            "tool --cache-password hunter host",
            "tool -passwd=hunter host",
            "tool --no-auth --key hunter host",
            "tool --password \\\n'the hunter' host",
            "sh -c 'curl --user bob:hunter host'",
            r#"sh -c 'ssh host "tool --password '\''the hunter'\''"'"#,
        ] {
            for line in redacted(command) {
                assert!(has_placeholder(&line), "{line}");
                assert!(!line.contains("hunter") && line.contains("host"), "{line}");
            }
        }
    }

    #[test]
    fn what_only_looks_like_a_password_stays() {
        for command in [
            "sh -c 'docker run -u 1:2  x'",
            "sh -c 'tool --token \"$TOKEN\" -u bob:${PASSWORD}'",
            "redis-cli -u redis://host --max-tokens 5",
            "docker run -u node:node image",
            "claude -p 'Add a --token flag, and an --api-key option.'",
            "sh -c 'tool --no-auth tests && login --password-stdin < file'",
            "sh -c 'tool --token $TOKEN; sort --key=2 file'",
            "sh -c 'curl --key ./client.pem --key $HOME/client.pem'",
        ] {
            assert_eq!(redacted(command), [command; 2]);
        }
    }

    #[test]
    fn a_runs_terms_lose_the_passwords_of_their_checks() {
        let redactor = Redactor::new(DigestKey::new(b"", &Project::default()), []);
        let terms = "[verify]\nattempts = 2\n[[verify.checks]]\ncommand = 'tool --key \"hunter\"'";
        let terms = redact_terms(terms, redactor.with(&[])).unwrap();
        assert!(terms.contains("attempts = 2") && !terms.contains("hunter"), "{terms}");
    }
}
