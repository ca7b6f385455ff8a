//! A replay under way: its parts, put together for a run.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use wakeline_analyze::likeness::Likeness;
use wakeline_proxy::{Layer, Layers, Request, Sending, Upstream};

use super::guard::Guard;
use super::player::Player;
use super::renames::Renames;
use super::stage::Stage;
use super::warden::Warden;
use super::{Played, Replay, mcp};
use crate::heal::{Healer, Subject};

pub(crate) struct Performance {
    player: Arc<Player>,
    warden: Arc<Warden>,
}

struct WhenLive {
    player: Arc<Player>,
    layer: Arc<dyn Layer>,
}

impl Performance {
    pub(crate) async fn open(
        Replay { setup, mut tape, places, fork }: Replay,
        run_folder: Option<&Path>,
        healer: &Arc<Healer>,
        subject: &Arc<Subject>,
    ) -> Result<Self> {
        let mut renames = Renames::default();
        places
            .recorded
            .iter()
            .for_each(|it| renames.add_folder(it, &places.copy.to_string_lossy()));
        let ignored =
            setup.tolerate.patterns()?.into_iter().chain(setup.lacking_lines()?).collect();
        let stage = Arc::new(Stage {
            likeness: Likeness::new(places.tops(), ignored),
            redactor: healer.redactor().await?,
            renames: renames.into(),
            fork,
            healer: Arc::clone(healer),
            subject: Arc::clone(subject),
            is_live: false.into(),
            served_steps: Default::default(),
            divergence: Default::default(),
        });
        if !tape.exchanges.is_empty() {
            let folder = run_folder.context("the run has no folder to serve MCP results from")?;
            mcp::open(folder, std::mem::take(&mut tape.exchanges), Arc::clone(&stage))
                .context("cannot open the socket that serves MCP results")?;
        }
        let guard = Guard::new(
            places.real,
            places.copy,
            places.folder,
            std::env::home_dir(),
            setup.tolerate.allow,
        );
        let has_tools = tape.takes.iter().any(|take| !take.tools.is_empty());
        let warden = Arc::new(Warden { guard, stage: Arc::clone(&stage), has_tools });
        Ok(Self { player: Arc::new(Player::new(tape, stage, setup.tolerate.ignore_setup)), warden })
    }

    /// Right around the tap: the player must see a request as it is recorded.
    pub(crate) fn join(&self, layers: &mut Layers) {
        layers.before_tap.push(self.warden.clone());
        layers.after_tap.insert(0, self.player.clone());
    }

    /// For a layer whose work hides behind a model, and so would slow down every served call.
    pub(crate) fn when_live(&self, layer: Arc<dyn Layer>) -> Arc<dyn Layer> {
        Arc::new(WhenLive { player: Arc::clone(&self.player), layer })
    }

    /// `is_done` says that the agent has ended by itself, so that it should have made every call.
    pub(crate) fn played(&self, is_done: bool) -> Played {
        self.player.played(is_done)
    }
}

impl Layer for WhenLive {
    fn send<'a>(&'a self, request: Request, next: &'a dyn Upstream) -> Sending<'a> {
        if self.player.is_past_recording() {
            self.layer.send(request, next)
        } else {
            next.send(request)
        }
    }
}
