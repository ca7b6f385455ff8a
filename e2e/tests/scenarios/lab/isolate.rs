//! Moves a test into namespaces of its own, by running the test binary again inside them.

use std::{env, thread};

use wakeline_e2e::{Sandbox, is_isolated};

/// Far beyond any scenario's needs. It only keeps a hung agent from hanging the suite.
const PATIENCE: &str = "5m";

pub(crate) fn current_test(body: impl FnOnce()) {
    current_test_with(&[], body);
}

/// `options` are for bubblewrap.
pub(crate) fn current_test_with(options: &[&str], body: impl FnOnce()) {
    if is_isolated() {
        return body();
    }
    let sandbox = Sandbox::new();
    let command = sandbox.isolated_command_with(options, "timeout");
    let mut command = command.unwrap_or_else(|error| panic!("{error}"));
    command.args(["--verbose", "--kill-after=5", PATIENCE]).arg(env::current_exe().unwrap());
    let output = command.args(["--exact", &test_name(), "--nocapture"]).output().unwrap();

    let stdout = String::from_utf8_lossy(&output.stdout);
    // Marked, so that nothing takes the inner run's closing line for a second result.
    for line in stdout.lines().chain(String::from_utf8_lossy(&output.stderr).lines()) {
        println!("| {line}");
    }
    // The exit code alone would also be 0 if the name had matched no test.
    assert!(stdout.contains("test result: ok. 1 passed"), "the scenario failed in its sandbox");
}

/// The test harness names each test's thread after it.
pub(super) fn test_name() -> String {
    thread::current().name().unwrap().to_owned()
}
