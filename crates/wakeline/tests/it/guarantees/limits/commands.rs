use std::fs;

use crate::support::User;

#[test]
fn input_too_long_to_keep_reaches_a_command_whole_and_once() {
    for command in ["exec --retries 2", "run --check false --attempts 3"] {
        let me = User::new();
        let agent = r#"sh -c 'wc -c >> "$HOME/tries"; exit 75'"#;
        let script = format!(r#"head -c 40000000 /dev/zero | "$0" {command} -- {agent}"#);
        let mut shell = me.sandbox.command("sh");
        let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_wakeline")]).output().unwrap();
        let tries = fs::read_to_string(me.sandbox.home().join("tries")).unwrap();
        assert_eq!(tries.trim(), "40000000", "{output:?}");
    }
}
