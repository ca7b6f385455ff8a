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
        (r#"{"password":"#, "123456".to_owned(), "}"),
        (r#"{\"api_key\": [\""#, r#"first\", \"second"#.to_owned(), r#"\"]}"#),
        (r#"{"url":"postgres:\/\/app:"#, "hunter".to_owned(), r#"@db\/app"}"#),
        (r#"{"secret_key":""#, r"wJalr\/K7\u002bMD".to_owned(), r#""}"#),
        (r"é DB_PASSWORD\u003d", "swordfish".to_owned(), r"\u0026next"),
        ("psql --password ", "hunter2".to_owned(), " app"),
        ("tool --secret-key ", "/wJalr/K7MD".to_owned(), " app"),
        ("curl -u 'bob:", "hunter2".to_owned(), "' host"),
        ("", "-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----".into(), "\n$"),
        ("", "-----BEGIN PRIVATE KEY-----\nMIIE\nQUJD".to_owned(), " [cut]"),
        ("-", "-----BEGIN PRIVATE KEY-----\n-BMIE\n------END PRIVATE KEY-----".to_owned(), "\n"),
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
fn a_private_key_with_no_end_is_redacted_whatever_its_margin() {
    let (redactor, line) = (redactor([]), "MIIE".repeat(16));
    let headers = ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,3F17", ""];
    for margin in [" ", "\n    ", "\n    12→", "\n    12\t", r"\n    12\t", "\n> ", "\n-"] {
        for headers in [&headers[..], &[]] {
            let lines = [&["-----BEGIN RSA PRIVATE KEY-----"], headers, &[line.as_str(); 3]];
            let text = lines.concat().join(margin) + " (cut short)";
            let redacted = redactor.with(&[]).text(&text);
            let key = redacted.strip_suffix(" (cut short)");
            assert!(key.is_some_and(is_placeholder), "{text} became {redacted}");
        }
    }
}

#[test]
fn what_stands_between_private_keys_with_no_end_is_kept() {
    let text = "-----BEGIN PRIVATE KEY-----\nMIIE, kept\n".repeat(1_000);
    let redacted = redactor([]).with(&[]).text(&text);
    assert_eq!((redacted.matches(", kept").count(), redacted.contains("MIIE")), (1_000, false));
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
        "give the --password option, or --token $TOKEN; docker run -u 1000:1000 --max-tokens 4096",
        r#"{"password": ["This field is required."], "input_tokens": 12345, "is_secret": 1}"#,
        r"url.match(/^postgres:\/\/([^:]+):([^@]+)@/); sed 's/https:\/\/.*:.*@//'",
        "ansible --private-key ~/.ssh/id_ed25519 --private-key /root/.ssh/id_ed25519",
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
    let lookalike = format!("{}-sk-{}", "Eq".repeat(100), "x".repeat(30));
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

#[test]
fn a_key_is_no_signature_and_a_credential_need_be_no_string() {
    let mut value = json!({
        "signature": format!("sk-ant-api03-{}", "hunter".repeat(30)),
        "password": 123_456,
        "api_key": ["hunter", "hunter"],
        "http.request.header.authorization": ["Basic hunter"],
    });
    let kept = json!({"input_tokens": 123_456, "is_secret": 1, "has_password": true});
    value["kept"] = kept.clone();
    redactor([]).with(&[]).json(&mut value);
    assert_eq!(value["kept"], kept);
    assert_eq!(value.to_string().matches("[redacted:").count(), 5, "{value}");
}

#[test]
fn logprobs_go_only_where_they_spell_a_secret() {
    let choice = |text: &str| {
        let tokens = Vec::from_iter(text.chars().map(|it| json!({"token": it.to_string()})));
        json!({"message": {"content": text}, "logprobs": {"content": tokens}})
    };
    let mut choices = json!([choice("DB_PASSWORD=swordfish"), choice("Hello")]);
    redactor([]).with(&[]).json(&mut choices);
    assert!(choices[0]["logprobs"].is_null());
    assert_eq!(choices[1], choice("Hello"));
}

#[test]
fn a_long_name_is_redacted_and_then_cut_and_stays_apart_from_others() {
    let redactor = redactor([]);
    let name = |text: &str| redactor.with(&[]).name(text).into_owned();
    let start = format!("{} ghp_{}", "好".repeat(330), "x".repeat(36));
    let [one, other] = ["a", "b"].map(|end| name(&format!("{start} {}", end.repeat(100))));
    assert!(one != other && one.len() <= LONGEST_NAME && !one.contains("ghp_"), "{one}");
    assert_eq!(name(&one), one);
}

#[test]
fn a_cut_leaves_no_start_of_a_secret() {
    for before in ["key ", r#"{"key":""#, "密钥", &"a=b&".repeat(100)] {
        let text = format!("{before}sk-{}", "x".repeat(40));
        assert_eq!(whole_words(&text, before.len() + 15), before);
        assert_eq!(whole_words(&text, text.len()), text);
    }
    assert_eq!(whole_words(&"x".repeat(600), 500).len(), 500);
}
