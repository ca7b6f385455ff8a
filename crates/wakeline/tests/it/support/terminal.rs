//! A person at a terminal, with a browser that only notes where it is sent.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Lines};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::{User, wait_until};

/// A process at a pseudo-terminal. It is killed when dropped.
pub(crate) struct Terminal {
    child: Child,
    screen: Lines<BufReader<File>>,
}

/// Stops the user's background server when dropped.
pub(crate) struct Desktop {
    pub(crate) user: User,
}

impl Terminal {
    pub(crate) fn start(mut command: Command) -> Self {
        let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        fcntl_setfd(&screen, FdFlags::CLOEXEC).unwrap();
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let device = rustix::fs::open(ptsname(&screen, []).unwrap(), flags, Mode::empty()).unwrap();
        command.stdin(device.try_clone().unwrap());
        let child = command.stdout(device.try_clone().unwrap()).stderr(device).spawn().unwrap();
        Self { child, screen: BufReader::new(File::from(screen)).lines() }
    }

    /// The rest of the next line that has this text.
    pub(crate) fn wait_for(&mut self, text: &str) -> String {
        let rest = |line: String| Some(line.split_once(text)?.1.to_owned());
        let found = (&mut self.screen).map_while(Result::ok).find_map(rest);
        found.unwrap_or_else(|| panic!("the screen never showed `{text}`"))
    }

    pub(crate) fn succeeds(mut self) -> bool {
        (&mut self.screen).map_while(Result::ok).for_each(drop);
        self.child.wait().unwrap().success()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Desktop {
    pub(crate) fn new() -> Self {
        let user = User::new();
        let browser = user.sandbox.scratch().join("browser");
        fs::write(&browser, "#!/bin/sh\necho \"$1\" >> \"$HOME/visited\"\n").unwrap();
        fs::set_permissions(browser, Permissions::from_mode(0o755)).unwrap();
        Self { user }
    }

    /// A server that it starts takes any free port.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.user.command(arguments);
        command.env("BROWSER", self.user.sandbox.scratch().join("browser"));
        command.env("WAKELINE_SERVE_LISTEN", "127.0.0.1:0").env("WAKELINE_NO_OTLP_PORTS", "1");
        command
    }

    /// Where the browser has been, once it has been anywhere.
    pub(crate) fn visited(&self) -> Vec<String> {
        let read =
            || fs::read_to_string(self.user.sandbox.home().join("visited")).unwrap_or_default();
        wait_until(|| read().ends_with('\n'));
        read().lines().map(str::to_owned).collect()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.user.output(&["open", "--stop"]);
    }
}
