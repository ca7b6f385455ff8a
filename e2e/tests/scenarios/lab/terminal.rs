//! A screen and a keyboard, in tmux.

use std::process::Command;

use super::{Lab, run, wait_until};

pub(crate) struct Terminal<'a> {
    lab: &'a Lab,
}

impl<'a> Terminal<'a> {
    /// Starts `command`, whose exit code stays on the screen once it has ended.
    pub(crate) fn open(lab: &'a Lab, command: &Command) -> Self {
        let mut tmux = lab.wrap("tmux", command);
        tmux.env("TMUX_TMPDIR", lab.sandbox.scratch())
            .args(["new-session", "-d", "-x", "120", "-y", "50"])
            // On a line of its own, as a killed program leaves the cursor anywhere.
            .args(["sh", "-c", r#""$@"; printf '\r\nexit code %s\r\n' $?; cat"#, "sh"])
            .arg(command.get_program())
            .args(command.get_args());
        run(&mut tmux);
        Self { lab }
    }

    /// Text and Enter that arrive together would be taken for a paste.
    pub(crate) fn submit(&self, text: &str) {
        self.tmux(&["send-keys", "-l", text]);
        self.wait_for(text);
        self.press("Enter");
    }

    pub(crate) fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    pub(crate) fn wait_for(&self, text: &str) {
        wait_until(&format!("the screen shows `{text}`"), || self.screen().contains(text));
    }

    pub(crate) fn command_pid(&self) -> String {
        let shell = self.tmux(&["display-message", "-p", "#{pane_pid}"]);
        run(self.lab.command("pgrep").args(["-P", shell.trim()])).trim().to_owned()
    }

    pub(crate) fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.lab.command("tmux");
        run(tmux.env("TMUX_TMPDIR", self.lab.sandbox.scratch()).args(arguments))
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        println!("the last screen:\n{}", self.screen());
    }
}
