use serde_json::json;

use super::*;
use crate::Project;

fn redactor(extra: impl IntoIterator<Item = Rule>) -> Redactor {
    Redactor::new(DigestKey::new(b"secret", &Project::default()), extra)
}

#[test]
fn recognisable_credentials_are_replaced_and_their_surroundings_kept() {
    let filler = "a1B2".repeat(9);
    let cases = [
        ("key: ", format!("sk-ant-api03-{filler}"), " ok"),
        ("密钥是", format!("sk-proj-{filler}"), "。"),
        (r"line\n", format!("ghp_{filler}"), r"\nnext"),
        ("id=", format!("AKIA{}", "Q7".repeat(8)), ";"),
        ("?key=", format!("AIza{filler}"), "&alt=sse"),
        ("", format!("eyJ{filler}.eyJ{filler}.{filler}"), ""),
        ("postgres://app:", "hu$ter@2".to_owned(), "@db/app"),
        (r#"{"content":"{\"client_secret\": \""#, "twice escaped".to_owned(), r#"\"}"}"#),
        ("SECRET_KEY = '", "django-insecure-x".to_owned(), "'"),
        ("{'SecretAccessKey': '", "wJalr/K7".to_owned(), "'}"),
        ("  DB_PASSWORD: ", "swordfish".to_owned(), "\n"),
        ("GITHUB_TOKEN=", "short1".to_owned(), ""),
        ("host=db password=", "hunter2".to_owned(), " user=app"),
        ("curl -H 'Authorization: Bearer ", "abc123def456".to_owned(), "'"),
        ("export DB_PASSWORD=\"", "correct-horse".to_owned(), "\""),
        (r#"{"password":""#, "open sesame".to_owned(), r#""}"#),
        ("", "-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----".into(), "\n$"),
        ("", "-----BEGIN PRIVATE KEY-----\nMIIE\nQUJD".to_owned(), " [cut]"),
        (
            "",
            "-----BEGIN PRIVATE KEY-----\nMIIE …\n".repeat(3) + "-----BEGIN PRIVATE KEY-----\nQUJD",
            ".",
        ),
    ];
    let redactor = redactor([]);
    for (before, secret, after) in cases {
        let text = format!("{before}{secret}{after}");
        let redacted = redactor.with(&[]).text(&text);
        let middle = redacted.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        let is_placeholder =
            |it: &str| it.starts_with("[redacted:") && it.find(']') == Some(it.len() - 1);
        assert!(middle.is_some_and(is_placeholder), "{text} became {redacted}");
        assert_eq!(redactor.with(&[]).text(&redacted), redacted);
    }
}

#[test]
fn ordinary_text_and_code_are_left_alone() {
    let redactor = redactor([Preset::Card.into(), Preset::Phone.into()]);
    for text in [
        "task-force-for-the-quarterly-planning",
        "API_KEY=$OPENAI_API_KEY and TOKEN=<yours here>",
        "https://example.com:8080/a@b",
        "SORT_KEY=created_at; connect(password=password, api_key=env['KEY_2']); password: str",
        "if password == other1 { API_KEY=process.env.KEY }",
        "order 4111111111111112 on 2026-12-25, build 1766695154000",
    ] {
        assert_eq!(redactor.with(&[]).text(text), text);
    }
}

#[test]
fn a_users_pattern_applies_even_to_a_text_that_no_built_in_rule_could_match() {
    let redactor = redactor(Rule::new("pattern", "falcon|c0ffee"));
    for text in ["falcon", "00-c0ffee"] {
        assert!(rules::is_plain(text) && has_placeholder(&redactor.with(&[]).text(text)));
    }
}

#[test]
fn one_secret_always_gets_one_placeholder_and_another_a_different_one() {
    let redactor = redactor([]);
    let redact =
        |tail: &str| redactor.with(&[]).text(&format!("sk-{}", tail.repeat(24))).into_owned();
    assert_eq!(redact("a"), redact("a"));
    assert_ne!(redact("a"), redact("b"));
}

#[test]
fn presets_and_own_patterns_apply_when_asked_for() {
    let text = "ann@example.com, +1 (415) 555-0134, 电话13812345678, 4111 1111 1111 1111, ACME-42";
    assert_eq!(redactor([]).with(&[]).text(text), text);

    let presets = [Preset::Email, Preset::Phone, Preset::Card].map(Rule::from);
    let redactor = redactor(presets.into_iter().chain(Rule::new("ticket", r"ACME-\d+")));
    let redacted = redactor.with(&[]).text(text);
    let names: Vec<_> = redacted.split(", ").filter_map(|item| item.split(':').nth(1)).collect();
    assert_eq!(names, ["email", "phone", "phone", "card", "ticket"]);
}

#[test]
fn a_requests_own_credential_is_redacted_whatever_its_shape() {
    let credentials = ["plain-looking-words".to_owned(), "ollama".to_owned()];
    let redactor = redactor([]);
    let redacted = redactor.with(&credentials).text("ollama rejects plain-looking-words");
    assert!(redacted.starts_with("ollama rejects [redacted:credential:"), "{redacted}");
}

#[test]
fn json_loses_secret_fields_and_keys_but_keeps_signatures_and_schemas() {
    let lookalike = format!("Eq-sk-{}", "x".repeat(30));
    let mut value = json!({
        "signature": lookalike,
        "input": {"DB-Password": "hunter2", "ann@example.com": 1},
        "properties": {"password": {"type": "string"}},
    });
    redactor([Preset::Email.into()]).with(&[]).json(&mut value);
    assert_eq!(value["signature"], lookalike);
    assert_eq!(value["properties"], json!({"password": {"type": "string"}}));
    assert_eq!(value["input"].to_string().matches("[redacted:").count(), 2);
}
