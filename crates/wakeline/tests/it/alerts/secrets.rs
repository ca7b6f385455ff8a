use super::*;

#[test]
fn a_commands_complaint_is_redacted() {
    let key = format!("sk-ant-api03-{}", "aB3d".repeat(12));
    let me = User::with_settings(&format!(
        "redact.patterns = ['pin-[0-9]+']\n\
         alerts.rules.main = {{ {ON_ERRORS}, to = 'c' }}\n\
         alerts.destinations.c.command = ['sh', '-c', \
         'echo refused {key} pin-4711 $0 https://a.test/sesame >&2; exit 3', 'ann:sesame-sesame']"
    ));
    let proxy = me.proxy();
    fail(&proxy, "gpt-4o", "s");
    let tested = String::from_utf8(me.output(&["alert", "test"]).stdout).unwrap();
    let said = [proxy.stop(), me.text(&["alert", "list", "--json"]), tested];
    assert!(said.iter().all(|it| it.contains("refused")), "{said:?}");
    me.sets("");
    let all = said.concat() + &me.all_stored();
    assert!(!["aB3d", "pin-4711", "sesame"].iter().any(|it| all.contains(it)), "{said:?}");
}

#[test]
fn a_mistake_is_placed_and_its_value_is_not_repeated() {
    let me = User::with_settings("");
    for (settings, cause) in [
        ("[alerts.destinations.d]\nwebhook = 'https://a.test/sesame", "line 2: invalid literal"),
        ("[alerts.destinations.d]\nwebhok = 'sesame'", "line 2: unknown field `webhok`"),
        ("[alert.destinations.d] # sesame", "line 1: unknown field `alert`"),
        ("alerts.destinations.d.command = [\n'a'\n'sesame']", "line 3: "),
        ("alerts.destinations.d.command = 'a, expected sesame'", "in `alerts.destinations.d"),
        ("[forward]\nheaders = 'Bearer sesame'", "line 2: invalid type, expected a map"),
        ("forward.protocol = 'sesame'", "`grpc`"),
        ("alerts.rules.r = { severity = 'low', to = 'https://a.test/sesame' }", "takes names"),
    ] {
        me.sets(settings);
        let (_, message) = me.failure(&["alert", "test"]);
        assert!(message.contains("wakeline.toml") && message.contains(cause), "{message}");
        assert!(!message.contains("sesame"), "{message}");
    }
}

#[test]
fn a_variable_may_be_braced_or_part_of_a_value() {
    let hook = Endpoint::start();
    let me = User::with_settings(
        "[alerts.destinations.d]\nwebhook = '${URL}'\n\
         headers = { Authorization = 'Bearer $TOK', X-Plain = 'pa$SWORD' }",
    );
    let mut test = me.command(&["alert", "test"]);
    let unset = test.env("URL", &hook.url).output().unwrap();
    assert!(String::from_utf8_lossy(&unset.stdout).contains("TOK is not set"), "{unset:?}");
    assert!(test.env("TOK", "sesame").output().unwrap().status.success());
    let headers = &hook.requests()[0].headers;
    assert_eq!([&headers["authorization"], &headers["x-plain"]], ["Bearer sesame", "pa$SWORD"]);
}
