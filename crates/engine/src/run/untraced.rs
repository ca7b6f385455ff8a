//! Stands in for the tracer of a run on systems that have none.

use std::io;
use std::process::Command;

use anyhow::Result;

use super::{Environment, Traced};
use crate::config::Settings;
use crate::recording::Recording;

pub enum Escort {}

pub(super) type Escorting = Escort;

impl Escort {
    pub(super) fn start(self, _: &Recording, _: &Settings) -> Result<Self> {
        match self {}
    }

    pub(super) fn hold<T>(
        &self,
        _: Command,
        _: &Environment,
        _: impl FnOnce(Command) -> io::Result<T>,
    ) -> io::Result<T> {
        match *self {}
    }

    pub(super) async fn finish(self) -> Traced {
        match self {}
    }
}
