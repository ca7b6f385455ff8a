//! Says what is wrong with a settings file and where, and repeats no key that it may hold.

use anyhow::{Error, anyhow};
use toml::de::DeTable;

/// The settings that hold keys. A broken file cannot be trusted to show where they end.
const WITH_SECRETS: [&str; 4] = ["alert", "forward", "store", "team"];
/// How serde's messages begin when they go on to quote a value.
const QUOTING: [&str; 3] = ["invalid type", "invalid value", "unknown variant"];
/// How they begin when they go on to quote a name, and then list those that there are.
const NAMING: [&str; 2] = ["unknown field `", "unknown variant `"];
const EXPECTED: &str = ", expected ";

/// Of a file that is not TOML, or that does not have the shape of the settings.
pub(super) fn explain(mut error: toml::de::Error, text: &str) -> Error {
    let before = error.span().and_then(|span| text.get(..span.start));
    let line = before.map(|before| format!("{}: ", line_after(before))).unwrap_or_default();
    if DeTable::parse(text).is_err() {
        if !WITH_SECRETS.iter().any(|table| text.contains(table)) {
            return error.into();
        }
        let key = before.and_then(open_key).map(|key| format!(" in `{key}`"));
        return anyhow!("{line}{}{}", error.message(), key.unwrap_or_default());
    }
    // With no input, the message is followed by the name of the setting in place of its line.
    error.set_input(None);
    let whole = error.to_string();
    let setting = whole.strip_prefix(error.message()).unwrap_or_default().trim();
    anyhow!("{line}{}", reworded(error.message(), setting))
}

/// Adds the line to the error of a check, which begins with the name of its setting.
pub(super) fn place(error: Error, text: &str) -> Error {
    let message = error.to_string();
    match message.split([' ', ':']).next().and_then(|setting| text_before(setting, text)) {
        Some(before) => error.context(line_after(before)),
        None => error,
    }
}

/// The name that `word` is a slip for, or a word of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distance = |name: &'a str| {
        let lower_case = name.to_lowercase();
        let edits = strsim::damerau_levenshtein(&word, &lower_case);
        let is_slip = edits <= (word.len().max(name.len()) / 3).max(1);
        (is_slip || lower_case.split('_').any(|part| part == word)).then_some((edits, name))
    };
    known.into_iter().filter_map(distance).min().map(|(_, name)| name)
}

/// `setting` is as in "in `heal.retry`", or empty at the top of the file.
fn reworded(message: &str, setting: &str) -> String {
    let setting = if setting.is_empty() { String::new() } else { format!(" {setting}") };
    let Some((found, expected)) = message.rsplit_once(EXPECTED) else {
        // No setting is an enum that holds a table.
        return message.replace("wanted string or table", "expected a string") + &setting;
    };
    let is_secret = WITH_SECRETS.iter().any(|table| setting.contains(&format!("`{table}")));
    let opening = QUOTING.into_iter().find(|it| is_secret && found.starts_with(it));
    let shown = opening.unwrap_or(found);
    let word = NAMING.into_iter().find_map(|it| found.strip_prefix(it)?.strip_suffix('`'));
    match word.and_then(|word| nearest(word, expected.split('`').skip(1).step_by(2))) {
        Some(name) => format!("{shown}{setting}; did you mean `{name}`?"),
        None if word.is_some() => format!("{shown}{setting}{EXPECTED}{expected}"),
        None => format!("{shown}{EXPECTED}{}{setting}", without_rust(expected)),
    }
}

fn without_rust(expected: &str) -> &str {
    match expected {
        "u8" => "a whole number from 0 to 255",
        "u32" | "u64" | "i64" => "a whole number, 0 or more",
        "a nonzero u8" => "a whole number from 1 to 255",
        "a nonzero u32" => "a whole number above 0",
        "f64" => "a number",
        _ if expected.starts_with("struct ") => "a table",
        _ => expected,
    }
}

fn line_after(before: &str) -> String {
    format!("line {}", before.matches('\n').count() + 1)
}

/// The key whose value has begun on the last line. A pasted secret does not look like one.
fn open_key(before: &str) -> Option<&str> {
    let key = before.rsplit('\n').next()?.split_once('=')?.0.trim();
    let is_plain = key.chars().all(|it| matches!(it, 'a'..='z' | '_' | '.'));
    (is_plain && !key.is_empty()).then_some(key)
}

fn text_before<'a>(setting: &str, text: &'a str) -> Option<&'a str> {
    let document = DeTable::parse(text).ok()?;
    let (mut table, mut start) = (Some(document.get_ref()), 0);
    for name in setting.split('.') {
        let (key, value) = table?.iter().find(|(key, _)| key.get_ref() == name)?;
        (table, start) = (value.get_ref().as_table(), key.span().start);
    }
    text.get(..start)
}

#[cfg(test)]
mod tests {
    use super::super::load::parse;

    /// Each with one of its keys. `own` is a name that the user chooses.
    const TABLES: [(&str, &str); 34] = [
        ("", "content"),
        ("[agents.own]", "messages"),
        ("[redact]", "presets"),
        ("[proxy]", "upstreams"),
        ("[prices]", "file"),
        ("[prices.models.own]", "input"),
        ("[prices.models.own.long_context]", "above"),
        ("[forward]", "protocol"),
        ("[team]", "server"),
        ("[detect]", "enabled"),
        ("[detect.severity]", "dead_loop"),
        ("[detect.thresholds]", "same_calls"),
        ("[detect.budget]", "cost_usd"),
        ("[alerts]", "quiet_for"),
        ("[alerts.destinations.own]", "webhook"),
        ("[alerts.rules.own]", "severity"),
        ("[checkpoints]", "quota_mb"),
        ("[trace]", "ring_mb"),
        ("[[trace.agents]]", "pattern"),
        ("[retention]", "content_days"),
        ("[heal]", "mode"),
        ("[heal.retry]", "budget"),
        ("[[heal.retry.tools]]", "retries"),
        ("[heal.limits]", "max_cost"),
        ("[[heal.limits.daily]]", "max_steps"),
        ("[heal.replan]", "cool_down"),
        ("[heal.replan.reviewer]", "model"),
        ("[heal.replan.reviewer]", "command"),
        ("[heal.verify]", "attempts"),
        ("[heal.verify.judge]", "model"),
        ("[[heal.verify.checks]]", "hard"),
        ("[heal.rollback]", "after_calls"),
        ("[heal.approve]", "timeout"),
        ("[[heal.approve.rules]]", "tool"),
    ];

    /// Also beside a table that holds a key.
    fn assert_says(text: &str, expected: &[&str]) {
        for rest in ["", "[alerts.destinations.pager]\nslack = 'https://a.test/sesame'"] {
            let error = format!("{:#}", parse(&format!("{text}\n{rest}")).unwrap_err());
            let says_all = expected.iter().all(|it| error.contains(it));
            assert!(says_all && !error.contains("sesame"), "{text}: {error}");
        }
    }

    fn name_in(header: &str) -> &str {
        header.trim_matches(['[', ']'])
    }

    #[test]
    fn a_misspelt_key_is_placed_and_put_right_in_every_table() {
        for (header, key) in TABLES {
            let (wrong, right) = (format!("`{key}x`"), format!("did you mean `{key}`?"));
            let expected = ["line 3: ", name_in(header), wrong.as_str(), right.as_str()];
            assert_says(&format!("\n{header}\n{key}x = 1"), &expected);
        }
    }

    #[test]
    fn a_bad_value_is_placed_in_every_table() {
        for (header, key) in TABLES.into_iter().chain([("[tags]", "own")]) {
            let setting = format!("{}.{key}", name_in(header));
            let setting = format!("in `{}`", setting.trim_start_matches('.'));
            assert_says(&format!("\n{header}\n{key} = [[1]]"), &["line 3: ", setting.as_str()]);
        }
    }

    #[test]
    fn a_misspelt_table_is_placed_and_put_right() {
        for (header, _) in TABLES {
            let path = name_in(header);
            let name = path.rsplit('.').next().unwrap();
            if !["", "own"].contains(&name) {
                let right = format!("did you mean `{name}`?");
                let header = header.replace(path, &format!("{path}x"));
                assert_says(&format!("\n{header}"), &["line 2: ", right.as_str()]);
            }
        }
    }

    #[test]
    fn a_later_check_names_its_setting_and_its_line() {
        for (setting, value) in [
            ("protect", "['!a']"),
            ("redact.patterns", "['(']"),
            ("proxy.hosts", "['a b']"),
            ("proxy.extra_hosts", "['a b']"),
            ("proxy.upstreams", "['localhost:1']"),
            ("detect.thresholds.same_calls", "1"),
            ("detect.budget", "{ tokens = 0 }"),
            ("alerts.dashboard", "'localhost'"),
            ("alerts.rules.own", "{ halted = true }"),
            ("heal.limits.daily", "[{ per = 'user' }]"),
            ("heal.verify.attempts", "0"),
            ("heal.verify.checks", "[{ name = 'a' }]"),
            ("heal.rollback.after_calls", "0"),
            ("retention.sample_thoughts", "2"),
            ("trace.ring_mb", "3"),
        ] {
            let expected = format!("line 2: {setting}");
            assert_says(&format!("\n{setting} = {value}"), &[expected.as_str()]);
        }
    }

    #[test]
    fn only_what_is_near_is_suggested() {
        assert_says("retention.max_size = 5", &["did you mean `max_size_mb`?"]);
        assert_says("alerts.rules.own.type = 'deadloop'", &["did you mean `dead_loop`?"]);
        assert_says("retention.colour = 5", &["`colour` in `retention`, expected one of"]);
    }

    #[test]
    fn a_value_that_is_not_toml_is_placed() {
        assert_says("\ncontent = metadata", &["line 2", "content"]);
    }
}
