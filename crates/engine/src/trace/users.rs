//! Whose processes are traced, and whose store the recording goes to.

use std::ffi::CString;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use nix::unistd::{self, Gid, Uid, User};
use rustix::thread::{CapabilitySet, CapabilitySets};

/// The group of a user of whom nothing is known.
const NO_GROUP: u32 = 65534;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
    pub name: String,
    pub home: PathBuf,
}

impl Account {
    /// The one who ran `sudo`, or else the one who runs this. Anyone can set `SUDO_UID`, so only
    /// root's counts.
    pub fn calling() -> Self {
        let own = Uid::current();
        let sudo = env::var("SUDO_UID").ok().filter(|_| own.is_root());
        Self::of_uid(sudo.and_then(|uid| uid.parse().ok()).unwrap_or(own.as_raw()))
    }

    /// By name, or else by number.
    pub fn named(name: &str) -> Result<Self> {
        let listed = User::from_name(name).ok().flatten().map(Self::from);
        // The system calls take the last number for "no change".
        let numbered = || name.parse().ok().filter(|uid| *uid != u32::MAX).map(Self::of_uid);
        listed.or_else(numbered).with_context(|| format!("there is no user `{name}`"))
    }

    /// One that the system does not list, as in a container, is named by its number.
    pub(super) fn of_uid(uid: u32) -> Self {
        let unlisted = || Self { uid, gid: NO_GROUP, name: uid.to_string(), home: "/".into() };
        User::from_uid(uid.into()).ok().flatten().map_or_else(unlisted, Self::from)
    }

    /// The one named, or else the owner of an existing `$WAKELINE_HOME`, or else the calling user.
    pub fn store_owner(named: Option<&str>) -> Result<Self> {
        let home = env::var_os("WAKELINE_HOME").and_then(|path| fs::metadata(path).ok());
        let unnamed = || home.map_or_else(Self::calling, |home| Self::of_uid(home.uid()));
        named.map_or_else(|| Ok(unnamed()), Self::named)
    }

    /// The store's owner, if this process is root and so can act for them.
    pub fn behind_root() -> Result<Option<Self>> {
        Uid::effective().is_root().then(|| Self::store_owner(None)).transpose()
    }

    /// Becomes this user for good. Unless that is root, no capability is left. Call it before any
    /// thread starts.
    pub fn assume(&self) -> Result<()> {
        self.adopt_home()?;
        if !self.is_current() {
            self.take_ids().with_context(|| format!("cannot become the user {}", self.name))?;
        }
        self.drop_capabilities().context("cannot give up this process's capabilities")
    }

    /// Has this process find its settings and data where this user does. Call it before any thread
    /// starts.
    #[expect(unsafe_code, reason = "libraries read HOME, and no safe call sets a variable")]
    pub fn adopt_home(&self) -> Result<()> {
        let threads = fs::read_dir("/proc/self/task").context("cannot read /proc/self")?.count();
        ensure!(threads == 1, "cannot act for the user {} once threads have started", self.name);
        if self.is_current() {
            return Ok(());
        }
        let names = env::vars_os().map(|(name, _)| name);
        let folders: Vec<_> =
            names.filter(|it| it.as_encoded_bytes().starts_with(b"XDG_")).collect();
        // SAFETY: no other thread can be reading the environment, as there is none.
        unsafe {
            folders.iter().for_each(|name| env::remove_var(name));
            env::set_var("HOME", &self.home);
            env::set_var("USER", &self.name);
            env::set_var("LOGNAME", &self.name);
        }
        Ok(())
    }

    fn is_current(&self) -> bool {
        [Uid::current(), Uid::effective()] == [self.uid.into(); 2]
    }

    fn take_ids(&self) -> Result<()> {
        let (uid, gid) = (Uid::from(self.uid), Gid::from(self.gid));
        unistd::initgroups(&CString::new(self.name.as_str())?, gid)?;
        unistd::setresgid(gid, gid, gid)?;
        Ok(unistd::setresuid(uid, uid, uid)?)
    }

    fn drop_capabilities(&self) -> Result<()> {
        rustix::thread::clear_ambient_capability_set()?;
        if self.uid != 0 {
            let none = CapabilitySet::empty();
            let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
            rustix::thread::set_capabilities(None, sets)?;
        }
        Ok(())
    }
}

impl From<User> for Account {
    fn from(user: User) -> Self {
        Self { uid: user.uid.as_raw(), gid: user.gid.as_raw(), name: user.name, home: user.dir }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_is_known_by_name_or_number() {
        assert_eq!(Account::named("root").unwrap(), Account::named("0").unwrap());
        let unlisted = Account::named("3999999999").unwrap();
        assert_eq!((unlisted.name.as_str(), unlisted.gid), ("3999999999", NO_GROUP));
        for name in ["no such user", "", "-1", "4294967295"] {
            assert_eq!(
                Account::named(name).unwrap_err().to_string(),
                format!("there is no user `{name}`")
            );
        }
    }
}
