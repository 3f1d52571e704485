//! A peer that watches a server or a recording.

use super::{joining::Target, loading::LevelLoad};
use crate::{
    api::NetError,
    client::ClientSide,
    script::Scripts,
    sim::{Sim, Stage},
    watch::Viewer,
};
use fyrox_naia_core::{
    DisconnectReason,
    feed::{FeedError, Reader},
};
use std::{fs::File, io::BufReader, path::Path, time::Duration};

pub(super) struct Watching {
    pub(super) viewer: Viewer,
    /// The connection, and where it leads. `None` for a recording.
    pub(super) link: Option<(ClientSide, Target)>,
    /// The recording's path, or the server's address.
    name: String,
    pub(super) load: Option<LevelLoad>,
    /// Whether the match on the screen is this feed's.
    pub(super) in_level: bool,
}

impl Watching {
    pub(super) fn recording(path: &Path, scripts: &Scripts) -> Result<Self, NetError> {
        let name = path.display().to_string();
        let failed = |cause: String| NetError::Recording(format!("cannot play {name}: {cause}"));
        // Opening a pipe would wait for its other end.
        if path.exists() && !path.is_file() {
            return Err(failed("it is not a file".to_owned()));
        }
        let file = File::open(path).map_err(|error| failed(error.to_string()))?;
        let reader = Reader::open(Box::new(BufReader::new(file)))
            .map_err(|error| failed(error.to_string()))?;
        let (theirs, ours) = (&reader.title().game, scripts.game().name());
        if theirs != ours {
            return Err(failed(format!(
                "it is of the game {theirs:.80?}, and this is {ours:?}"
            )));
        }
        Ok(Self {
            viewer: Viewer::of_recording(scripts.clone(), reader),
            link: None,
            name,
            load: None,
            in_level: false,
        })
    }

    pub(super) fn live(client: ClientSide, target: Target, scripts: &Scripts) -> Self {
        Self {
            viewer: Viewer::live(scripts.clone()),
            name: target.name().to_owned(),
            link: Some((client, target)),
            load: None,
            in_level: false,
        }
    }

    /// The level that must be loaded before it can go on.
    pub(super) fn wanted_level(&self, sim: &Sim) -> Option<&str> {
        (self.viewer.level()).filter(|level| !self.in_level || *level != sim.level.path())
    }

    /// Whether a level is in place with the feed's objects in it.
    pub(super) fn is_showing(&self, sim: &Sim) -> bool {
        self.in_level && self.wanted_level(sim).is_none() && self.viewer.has_shown_level()
    }

    pub(super) fn step(
        &mut self,
        stage: Option<&mut Stage>,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        let played = self
            .receive(now)
            .and_then(|()| self.viewer.advance(stage, now));
        played.map_err(|error| {
            DisconnectReason::Failed(format!("cannot play {}: {error}", self.name))
        })
    }

    fn receive(&mut self, now: Duration) -> Result<(), FeedError> {
        let Some((client, _)) = &mut self.link else {
            return Ok(());
        };
        client.receive(now, true);
        client.idle(now);
        let mut pieces = client.take_feed(now).into_iter();
        pieces.try_for_each(|(piece, is_last, age)| self.viewer.receive(&piece, is_last, age))
    }
}
